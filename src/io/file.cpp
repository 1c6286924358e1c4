#include "io/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

void throw_file_error(std::string_view action, const std::string& name, int code) {
  throw FileError(
      format_text("cannot {} {}: {}", action, name, std::generic_category().message(code)), code);
}

int create_temporary_file() {
  const std::string directory = std::filesystem::temp_directory_path();
  std::string name = directory + "/rosenblatt-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw_file_error("make a temporary file in", directory);
  unlink(name.c_str());
  return descriptor;
}

InputFile::InputFile(const std::filesystem::path& path)
    : name(path == "-" ? "standard input" : path.string()),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_file_error("open", name);
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size = status.st_size;
}

InputFile::~InputFile() { close(descriptor_); }

std::size_t InputFile::read(std::span<char> destination) {
  while (true) {
    const ssize_t count = ::read(descriptor_, destination.data(), destination.size());
    if (count >= 0) return count;
    if (errno != EINTR) throw_file_error("read", name);
  }
}

std::size_t InputFile::read_in_parallel(std::span<char> destination, Executor& executor) {
  const off_t start = lseek(descriptor_, 0, SEEK_CUR);
  std::atomic<std::size_t> total = 0;
  executor.run_slices(
      destination.size(), destination.size() / 16, [&](std::size_t begin, std::size_t end) {
        const ssize_t count =
            pread(descriptor_, &destination[begin], end - begin, start + static_cast<off_t>(begin));
        if (count < 0) throw_file_error("read", name);
        total += count;
      });
  lseek(descriptor_, static_cast<off_t>(total), SEEK_CUR);
  return total;
}

bool InputFile::is_ready(int milliseconds) const {
  pollfd request{descriptor_, POLLIN, 0};
  return poll(&request, 1, milliseconds) > 0;
}

}  // namespace rosenblatt
