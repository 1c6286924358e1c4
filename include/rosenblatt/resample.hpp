#pragma once

#include <cstdint>

#include "rosenblatt/execution.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/matrix.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

struct Resampled {
  OwnedMatrix x;
  Labels y;
  std::vector<std::uint32_t> origins;  ///< the row that each row is, or was made from
};

/// Gives every class as many rows as the largest (over, smote) or the smallest (under).
/// `Options::resample` does this inside `fit`, to the training rows alone.
Resampled resample(const Matrix& x, const Labels& y, Resample method, std::uint32_t seed,
                   const Execution& execution = {});

}  // namespace rosenblatt
