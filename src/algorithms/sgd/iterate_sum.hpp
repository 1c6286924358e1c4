#pragma once

#include <span>
#include <utility>

#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

/// The sum of the weights after every step, at a cost proportional to the updates.
///
/// The weights are scale * raw, and the true sum is `sum` + raw * `pending_scale_`. So either call
/// `flush` before raw changes, or subtract the change in that product from `sum`.
template <class T>
class IterateSum {
 public:
  explicit IterateSum(std::size_t feature_count) : sum(feature_count) {}

  void record_step(double scale, double bias) {
    pending_scale_ += scale;
    bias_sum += bias;
    ++step_count;
  }

  void flush(std::span<const T> raw) {
    const double scale = std::exchange(pending_scale_, 0);
    if (scale != 0) add_loop(sum.data(), DenseRow<T>{raw.data(), raw.size()}, scale);
  }

  AverageAccumulator get_accumulator() { return {sum.data(), pending_scale_}; }

  Buffer<double> sum;  ///< complete after `flush`
  double bias_sum = 0;
  double step_count = 0;

 private:
  double pending_scale_ = 0;
};

}  // namespace rosenblatt
