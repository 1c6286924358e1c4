#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace rosenblatt {

/// Puts `bytes` at `path` atomically: a reader, or a crash, sees the old file or the new one.
/// Symbolic links, the owner and the permissions stay. Throws FileError.
void replace_file(const std::filesystem::path& path, std::string_view bytes);
void replace_file(const std::filesystem::path& path, std::span<const std::string_view> parts);

}  // namespace rosenblatt
