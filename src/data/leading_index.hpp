// Unlabelled rows with a leading index column are as wide as labelled rows. This tells them apart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/columns.hpp"

namespace rosenblatt {

/// The number of values that are 1 above the previous one.
std::size_t count_increments(std::span<const std::int64_t> values);

/// Given `slots` that were matched by position and include the label, checks them against the cells
/// of `sample_rows`. If the first column is an index instead, shifts the slots and appends a note.
/// Throws DataError if the cells are ambiguous.
void resolve_leading_index(std::vector<Slot>& slots, const Schema& schema,
                           std::span<const std::vector<std::string>> sample_rows,
                           std::vector<std::string>& notes);

}  // namespace rosenblatt
