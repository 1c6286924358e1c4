#pragma once

#include "features/moments.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct InputStatistics {
  Moments exact;           ///< of the values that are not missing
  Moments robust;          ///< the same with outliers clipped
  double fill;             ///< the value to impute
  bool is_rounding_noise;  ///< the values differ, but only by rounding error
};

/// One for each column of a dense `table.numbers`.
std::vector<InputStatistics> compute_input_statistics(const Table& table);

inline double invert_scale(double scale) { return scale > 0 ? 1 / scale : 1; }

}  // namespace rosenblatt
