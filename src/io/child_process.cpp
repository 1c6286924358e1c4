#include "io/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <vector>

#include "io/file.hpp"

namespace rosenblatt {

FileDescriptor::~FileDescriptor() {
  if (value >= 0) close(value);
}

ChildProcess::ChildProcess(std::span<const std::string> arguments, int input_descriptor)
    : error_output_(memfd_create("standard error", MFD_CLOEXEC)) {
  std::array<int, 2> pipe_ends{};
  if (error_output_.value < 0 || pipe2(pipe_ends.data(), O_CLOEXEC) != 0) {
    throw_file_error("run", arguments[0]);
  }
  output_.value = pipe_ends[0];
  const FileDescriptor write_end(pipe_ends[1]);
  std::vector<char*> pointers;
  for (const auto& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input_descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, write_end.value, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, error_output_.value, STDERR_FILENO);
  // In its own process group it gets no Ctrl-C, so an interrupted stream can still stop cleanly.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&process_id_, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw_file_error("run", arguments[0], error);
}

ChildProcess::~ChildProcess() {
  if (process_id_ > 0 && waitpid(process_id_, nullptr, WNOHANG) == 0) {
    kill(process_id_, SIGKILL);
    wait_for_exit();
  }
}

std::optional<std::size_t> ChildProcess::read(std::span<char> destination, int timeout_ms) {
  pollfd request{output_.value, POLLIN, 0};
  if (poll(&request, 1, timeout_ms) <= 0) return 0;
  const ssize_t count = ::read(output_.value, destination.data(), destination.size());
  if (count < 0) throw_file_error("read", "the output of a child process");
  return count > 0 ? std::optional<std::size_t>(count) : std::nullopt;
}

void ChildProcess::wait_for_exit() {
  while (process_id_ > 0 && waitpid(process_id_, nullptr, 0) < 0 && errno == EINTR) {
  }
  process_id_ = 0;
}

std::string ChildProcess::read_error_output() const {
  struct stat status{};
  fstat(error_output_.value, &status);
  const off_t size = std::min<off_t>(status.st_size, 1 << 16);
  std::string text(size, '\0');
  const ssize_t count = pread(error_output_.value, text.data(), size, status.st_size - size);
  text.resize(std::max<ssize_t>(count, 0));
  return text;
}

}  // namespace rosenblatt
