// POSIX file input. Failures throw FileError, naming the path.
#pragma once

#include <cerrno>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "runtime/executor.hpp"

namespace rosenblatt {

[[noreturn]] void throw_file_error(std::string_view action, const std::string& name,
                                   int code = errno);

/// A temporary file with no name, which closing deletes, even on a crash. Returns its descriptor.
int create_temporary_file();

class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Reads the available bytes, and blocks only if there are none. Returns 0 at the end.
  std::size_t read(std::span<char> destination);
  /// The next part of a regular file, on several threads. Returns the bytes read.
  std::size_t read_in_parallel(std::span<char> destination, Executor& executor);
  /// Whether input is available within this timeout.
  [[nodiscard]] bool is_ready(int milliseconds) const;
  [[nodiscard]] int get_descriptor() const { return descriptor_; }

  std::string name;      ///< for messages
  std::size_t size = 0;  ///< 0 for a pipe

 private:
  int descriptor_;
};

}  // namespace rosenblatt
