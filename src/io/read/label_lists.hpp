// Cells that hold several labels.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/read/column_profile.hpp"

namespace rosenblatt {

/// The trimmed, non-empty parts of `cell`; the whole cell if `separator` is empty. With the
/// separator ",", a list in brackets such as `['a', 'b']` gives its elements.
std::vector<std::string_view> split_labels(std::string_view cell, std::string_view separator);

/// The column whose cells `separator` splits into the fewest parts that recur, if there is one.
std::optional<std::size_t> find_label_list_column(std::span<const ColumnProfile> profiles,
                                                  std::string_view separator);

/// A note that suggests `label_separator`, if the label's cells look like joined lists.
std::optional<std::string> describe_joined_labels(const ColumnProfile& profile);

}  // namespace rosenblatt
