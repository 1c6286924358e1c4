// Detects columns whose variance comes from a few extreme values, so that standardising by it would
// leave the other values nearly constant.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/rows.hpp"

namespace rosenblatt {

struct Interval {
  double lower;
  double upper;
};

/// The interval to which the values should be clipped when their scale is estimated; nothing if
/// `deviation`, that of the whole column, suits them. `sample` is in row order, and is reordered.
std::optional<Interval> find_inlier_interval(std::span<double> sample, double deviation);

/// The positions of evenly spaced rows that suffice for `find_inlier_interval`.
std::vector<RowId> select_sample_rows(std::size_t row_count, double values_per_row);

}  // namespace rosenblatt
