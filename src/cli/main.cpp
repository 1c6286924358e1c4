#include <csignal>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/arguments.hpp"
#include "cli/terminal.hpp"
#include "rosenblatt/error.hpp"

int main(int argc, char** argv) {
  using namespace rosenblatt;
  const auto fail = [](std::string_view message, int status) {
    cli::note("rosenblatt: " + std::string(message));
    return status;
  };
  std::signal(SIGPIPE, SIG_DFL);  // exit quietly on a closed pipe, even if the parent ignores it
#ifdef __GLIBC__
  // Batches allocate and free megabytes. Retaining that memory avoids page faults.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  try {
    cli::Arguments arguments;
    if (const auto status = cli::parse_arguments(argc, argv, arguments)) return *status;
    return arguments.command(arguments);
  } catch (const OptionError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; train --stream needs far less", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
