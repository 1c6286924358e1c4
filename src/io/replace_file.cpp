#include "io/replace_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "io/file.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

namespace fs = std::filesystem;
using Parts = std::span<const std::string_view>;

/// Returns `result`, or throws errno if it is negative.
auto check_call(auto result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  int number;
};

void write_parts(int descriptor, Parts parts) {
  for (std::string_view part : parts) {
    while (!part.empty()) {
      part.remove_prefix(
          check_call(TEMP_FAILURE_RETRY(write(descriptor, part.data(), part.size()))));
    }
  }
}

void write_in_place(const fs::path& path, Parts parts) {
  const Descriptor file(check_call(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC)));
  write_parts(file.number, parts);
}

/// The file that a chain of symbolic links ends at, which need not exist.
fs::path resolve_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::absolute(path);
}

/// Returns false if this process may not give the file that owner.
bool copy_ownership(int descriptor, const fs::path& source, const struct stat& status) {
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0 && errno == EPERM) return false;
  constexpr const char* acl_name = "system.posix_acl_access";
  std::array<char, 4096> acl{};
  if (const auto size = getxattr(source.c_str(), acl_name, acl.data(), acl.size()); size > 0) {
    check_call(fsetxattr(descriptor, acl_name, acl.data(), size, 0));
  }
  // Some file systems have no permissions to set.
  if (fchmod(descriptor, status.st_mode & 07777) != 0 && errno != EPERM && errno != ENOTSUP) {
    check_call(-1);
  }
  return true;
}

/// The next version of a file. It has no name while it is written, so a kill leaves nothing behind.
/// The temporary name that `rename` needs is fixed and locked, so a later save removes a stale one.
class PendingFile {
 public:
  explicit PendingFile(const fs::path& target)
      : target_(target),
        temporary_(target.parent_path() /
                   format_text(".rosenblatt-{:x}.tmp", fs::hash_value(target.filename()))),
        file_(open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)) {
    if (file_.number < 0) {  // NFS and FAT have no unnamed files
      claim_temporary_name([&] {
        return file_.number =
                   open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
      });
    }
    flock(file_.number, LOCK_EX);
  }
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() {
    if (has_name_) unlink(temporary_.c_str());
  }

  [[nodiscard]] int get_descriptor() const { return file_.number; }

  void commit() {
    check_call(fsync(file_.number));
    const std::string self = format_text("/proc/self/fd/{}", file_.number);
    const auto link_as = [&](const fs::path& name) {
      return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW);
    };
    if (!has_name_) {
      if (link_as(target_) == 0) return;
      claim_temporary_name([&] { return link_as(temporary_); });
    }
    check_call(rename(temporary_.c_str(), target_.c_str()));
    has_name_ = false;
  }

 private:
  void claim_temporary_name(auto create) {
    while (create() < 0) {
      if (errno != EEXIST) check_call(-1);
      const Descriptor other(
          open(temporary_.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
      if (other.number < 0 && errno == ENOENT) continue;
      flock(check_call(other.number), LOCK_EX);  // waits for a writer that is alive
      std::error_code ignored;
      if (fs::equivalent(temporary_, format_text("/proc/self/fd/{}", other.number), ignored)) {
        check_call(unlink(temporary_.c_str()));
      }
    }
    has_name_ = true;
  }

  fs::path target_;
  fs::path temporary_;
  Descriptor file_;
  bool has_name_ = false;
};

}  // namespace

void replace_file(const fs::path& path, std::string_view bytes) {
  replace_file(path, std::span(&bytes, 1));
}

void replace_file(const fs::path& path, Parts parts) try {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) check_call(-1);
  if (exists && !S_ISREG(status.st_mode)) return write_in_place(path, parts);
  if (exists) check_call(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));

  const fs::path target = resolve_links(path);
  {
    PendingFile file(target);
    const bool keeps_owner = !exists || copy_ownership(file.get_descriptor(), target, status);
    write_parts(file.get_descriptor(), parts);
    if (keeps_owner) return file.commit();
  }
  // Another user's file can keep its owner only by being overwritten. The copy showed that it fits.
  write_in_place(target, parts);
} catch (const std::system_error& error) {
  throw_file_error("write", path.string(), error.code().value());
}

}  // namespace rosenblatt
