#pragma once

#include "data/frame.hpp"
#include "rosenblatt/read.hpp"

namespace rosenblatt {

/// The table that `read_table` gives for a file of the frame's columns and then the labels, except
/// that its schema has no label column. Without `infers_kinds`, a column is numeric unless an
/// option names it.
Table make_training_table(const Frame& frame, Labels labels, const ReadOptions& options,
                          bool infers_kinds = true);

}  // namespace rosenblatt
