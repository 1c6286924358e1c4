#pragma once

#include "data/group_split.hpp"
#include "rosenblatt/validation.hpp"

namespace rosenblatt {

inline bool is_random(const SplitColumn& column) {
  return column.group.empty() && column.time.empty();
}

/// The rows of each group, or of each time in increasing order. Throws DataError if there are fewer
/// than `min_count` of those, or a time is missing or malformed.
RowGroups group_rows(const Table& table, const SplitColumn& column, std::size_t min_count);

}  // namespace rosenblatt
