// Matches a file's labels to a model's classes across spelling variants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rosenblatt/labels.hpp"

namespace rosenblatt {

/// The name without letter case or a final full stop, and with an integer in canonical form.
std::string normalize_label(std::string_view name);

/// As `find_classes`, and failing that by `normalize_label`, unless two classes share that.
std::vector<std::int32_t> match_labels(const Classes& classes, std::span<const std::string> names);

/// Two of the classes that differ only in spelling, if there are any.
std::optional<std::pair<std::string, std::string>> find_normalization_collision(
    const Classes& classes);

/// The labels with each one that matches a known class spelled as that class is.
Labels canonicalize_labels(const Labels& labels, const Classes& known);

/// Two classes: "not `positive`", then `positive`, for a row that has it among its labels.
Labels binarize_labels(const Labels& labels, const std::string& positive);

}  // namespace rosenblatt
