// Replaces the left-to-right dot product with a vector sum if both provably give the same update.
#pragma once

#include <optional>

#include "simd/kernels.hpp"

namespace rosenblatt {

struct CertifiedScore {
  /// All scores above the threshold give the same update, so one value represents them.
  static CertifiedScore above(double y, double threshold) { return {y * (threshold + 1), 0, true}; }

  double value;
  double error = 0;  ///< bounds the difference between the loss at `value` and the exact loss
  bool is_above_threshold = false;
};

/// The exact sum lies within `compute_error_bound` of the estimate, and `to_score` is monotonic, so
/// the exact margin lies between `worst` and `best`. Any NaN or infinity in the row fails every
/// test. Without `inexact_loss`, only rows that have no loss get a score.
template <class Ops>
std::optional<CertifiedScore> certify_score(auto& weights, auto x, double y, double threshold,
                                            bool inexact_loss, auto& prefetcher) {
  if constexpr (requires { weights.exceeds_margin_bound(x, y); }) {
    if (weights.exceeds_margin_bound(x, y)) return CertifiedScore::above(y, threshold);
    asm("" : "+r"(x.values));  // forces a reload; the compiler would spill every value for reuse
  }
  const DotEstimate estimate = weights.template estimate_dot<Ops>(x, prefetcher);
  const double error = y * compute_error_bound(estimate, x.size);
  const double worst = weights.to_score(estimate.sum - error);
  // This unpredictable branch is only a heuristic, so it tests the value with the lowest latency.
  if (estimate.sum * (y * weights.scale()) > threshold - y * weights.bias) {
    if (y * worst > threshold) return CertifiedScore::above(y, threshold);
  } else if (inexact_loss) {
    const double best = weights.to_score(estimate.sum + error);
    // The sign of the margin decides whether the row is a mistake, so it must be certain too.
    if (y * best <= 0 || (y * worst > 0 && y * best <= threshold)) {
      return CertifiedScore{weights.to_score(estimate.sum), y * (best - worst)};
    }
  }
  return std::nullopt;
}

}  // namespace rosenblatt
