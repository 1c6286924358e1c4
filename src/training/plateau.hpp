#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace rosenblatt {

/// Counts the consecutive epochs that fail to improve on the best value by `tol`.
///
/// A value may be known only to lie in [low, high]. Rounding is monotonic, so a comparison that has
/// the same result at both ends has that result for the exact value.
class Plateau {
 public:
  explicit Plateau(double tol) : tol_(tol) {}

  /// Returns false if the interval is too wide to tell whether the epoch failed.
  bool record(double low, double high) {
    const bool fails = low > best_high_ - tol_;
    const bool passes = high <= best_low_ - tol_;
    failure_count = fails ? failure_count + 1 : 0;
    best_low_ = std::min(best_low_, low);
    best_high_ = std::min(best_high_, high);
    return fails || passes;
  }

  std::int64_t failure_count = 0;

 private:
  double tol_;
  double best_low_ = std::numeric_limits<double>::infinity();
  double best_high_ = std::numeric_limits<double>::infinity();
};

}  // namespace rosenblatt
