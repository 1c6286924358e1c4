#pragma once

#include <cmath>

#include "simd/kernels.hpp"
#include "training/quantized_rows.hpp"

namespace rosenblatt {

/// An approximate copy of the raw weights, updated in floats from 8-bit rows. It can score with the
/// floats quantized to 16-bit multiples of `unit_`, which is several times as fast.
class QuantizedWeightCache {
  using Record = QuantizedRows::Record;

 public:
  explicit QuantizedWeightCache(const QuantizedRows& rows)
      : rows_(rows), floats_(rows.width), integers_(rows.width) {}

  template <class Ops, class T>
  void copy(std::span<const T> raw, bool use_int16) {
    use_int16_ = use_int16;
    unit_ = 0;
    std::ranges::transform(raw, floats_.begin(), [](T w) { return static_cast<float>(w); });
    quantize<Ops>(Ops::QuantizedOps::squares(floats_.data(), rows_.width));
    accumulated_error_ = 0;
  }

  template <class Ops>
  void add(const Record& x, double step) {
    const auto factor = static_cast<float>(step * x.scale);
    quantize<Ops>(Ops::QuantizedOps::add(floats_.data(), x.q, rows_.width, factor));
    // `error_bound` covers the row's residual; the last term, rounding in the cache and weights.
    accumulated_error_ = (accumulated_error_ + std::abs(step) * x.error_bound + 0x1p-21 * norm_) *
                         (1 + rows_.relative_error);
  }

  template <class Ops>
  [[nodiscard]] double dot(const Record& x) const {
    if (!use_int16_) return Ops::QuantizedOps::dot(floats_.data(), x.q, rows_.width) * x.scale;
    return Ops::QuantizedOps::dot(integers_.data(), x.q, rows_.width) * (unit_ * x.scale);
  }

  /// Bounds the difference between `dot` and the left-to-right sum of the original row with weights
  /// that received the same updates. By Cauchy-Schwarz, a weight error of d adds d |x| to it.
  [[nodiscard]] double compute_error_bound(const Record& x) const {
    return norm_ * x.error_bound +
           (accumulated_error_ + unit_ * quantization_error_) * x.norm_bound;
  }

 private:
  /// Scales the norm to 32,000 units, so that neither a weight nor a dot product overflows.
  template <class Ops>
  void quantize(float squares) {
    norm_ = (std::sqrt(squares) + QuantizedRows::min_magnitude) * (1 + rows_.relative_error);
    if (!use_int16_ || !std::isfinite(norm_)) return;  // then no error bound is finite either
    const auto factor = static_cast<float>(32'000 / norm_);
    Ops::QuantizedOps::round(floats_.data(), rows_.width, factor, integers_.data());
    unit_ = 1.0 / factor;
  }

  const QuantizedRows& rows_;
  Buffer<float> floats_;
  Buffer<std::int16_t> integers_;
  double quantization_error_ = 0.51 * std::sqrt(rows_.width);  ///< an upper bound, in units
  bool use_int16_ = false;
  double unit_ = 0;
  double norm_ = 0;               ///< an upper bound on the norm of `floats_`
  double accumulated_error_ = 0;  ///< bounds the distance from `floats_` to the weights
};

}  // namespace rosenblatt
