#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

namespace rosenblatt {

/// Owns a file descriptor.
struct FileDescriptor {
  explicit FileDescriptor(int value = -1) : value(value) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  int value;
};

/// A program whose output is read through a pipe. It is killed if it outlives this object.
class ChildProcess {
 public:
  /// Runs `arguments[0]`, found on PATH, with no shell. Throws FileError.
  ChildProcess(std::span<const std::string> arguments, int input_descriptor);
  ~ChildProcess();

  /// The number of bytes read: 0 if none came within `timeout_ms`, and nothing at the end.
  std::optional<std::size_t> read(std::span<char> destination, int timeout_ms);
  /// Reaps the process. Call it once the output has ended.
  void wait_for_exit();
  /// The last 64 kB that it has written to standard error.
  [[nodiscard]] std::string read_error_output() const;

 private:
  FileDescriptor output_;
  FileDescriptor error_output_;
  pid_t process_id_ = 0;
};

}  // namespace rosenblatt
