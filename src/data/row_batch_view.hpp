#pragma once

#include <span>

#include "data/rows.hpp"

namespace rosenblatt {

/// Rows to visit, in order, with all that a learner reads of them.
struct RowBatchView {
  Matrix x;
  const std::int32_t* labels;
  std::span<const double> weights;       ///< empty if all are 1
  std::span<const RowId> ids{};          ///< of the rows, in the three above
  std::span<const RowId> origins = ids;  ///< of the same rows in the user's matrix

  [[nodiscard]] RowBatchView with(std::span<const RowId> rows) const {
    return {x, labels, weights, rows};
  }
};

inline double get_sample_weight(std::span<const double> weights, RowId row) {
  return weights.empty() ? 1 : weights[row];
}

}  // namespace rosenblatt
