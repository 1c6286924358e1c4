#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Writes a temporary file and renames it, so `path` holds the old model or the new one, whole.
void save(const Model& model, const std::filesystem::path& path);
/// Throws DataError if the file is damaged, foreign or from a newer release.
Model load(const std::filesystem::path& path);

/// The bytes of a model file, which docs/model-format.md specifies.
std::string serialize(const Model& model);
Model deserialize(std::string_view bytes);

}  // namespace rosenblatt
