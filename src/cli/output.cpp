#include "cli/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/terminal.hpp"
#include "io/file.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {

void check_output(const std::string& output, const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  if (output.empty()) return;
  if (output == "-") throw OptionError("this cannot go to standard output; name a file");
  std::error_code ignored;
  for (const auto& input : inputs) {
    if (!fs::equivalent(output, input == "-" ? "/dev/stdin" : input, ignored)) continue;
    throw OptionError(
        format_text("that would overwrite the data in {}; choose another name", output));
  }
  // fs::equivalent refuses pipes.
  struct stat file{};
  struct stat standard_output{};
  if (stat(output.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &standard_output) == 0 &&
      !S_ISCHR(file.st_mode) && file.st_dev == standard_output.st_dev &&
      file.st_ino == standard_output.st_ino) {
    redirect_results();
  }
  if (fs::is_directory(output, ignored)) throw_file_error("write", output, EISDIR);
  if (!fs::exists(output, ignored) &&
      access(fs::absolute(output).parent_path().c_str(), W_OK) != 0) {
    throw_file_error("write", output);
  }
}

void create_output_directory(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw_file_error("create", path, error.value());
}

}  // namespace rosenblatt::cli
