#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "algorithms/sgd/iterate_sum.hpp"
#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

/// The weights scale * raw, so that shrinking them is one multiplication (Bottou, 2012), with the
/// cumulative L1 penalty and the average, which depend on every update. Each cast to T is a
/// rounding that scikit-learn makes on float32 data.
template <class T>
class SgdWeights {
 public:
  /// Converts a dot product with `raw` to a score. Monotonically non-decreasing in `dot`.
  [[nodiscard]] double to_score(double dot) const { return static_cast<T>(dot * scale_) + bias; }

  template <class Ops>
  DotEstimate estimate_dot(auto x, auto& prefetcher) const {
    return Ops::estimate_dot(raw.data(), x, prefetcher);
  }

  double compute_exact_score(auto x, auto& prefetcher) const {
    return to_score(ordered_dot(raw.data(), x, prefetcher));
  }

  void shrink(T factor) {
    scale_ *= factor;
    cached_norms.squares *= factor * factor;
    cached_norms.absolutes *= factor;
    if (scale_ < (sizeof(T) == sizeof(float) ? 1e-6 : 1e-9)) fold_scale();
  }

  template <class Row>
  void add(Row x, double step) {
    const auto scale = static_cast<T>(scale_);
    const T raw_step = scale == 1 ? static_cast<T>(step) : static_cast<T>(step) / scale;
    step_sum += raw_step;
    if (Row::sparse && (tracks_norms || average)) {
      update_norms(kernels_.get_steps<Row>().add(raw.data(), x, raw_step, get_accumulator()));
    } else {
      if (average) average->flush(raw);
      add_loop(raw.data(), x, raw_step);
      if (tracks_norms) recompute_norms();
    }
    if (!tracks_norms) return;
    cached_norms = {raw_norms_.squares * (scale * scale), raw_norms_.absolutes * scale};
  }

  template <class Row>
  void truncate(Row x, double penalty) {
    total_penalty += penalty;
    step_sum = non_row_update;
    if (!Row::sparse && average) average->flush(raw);
    update_norms(kernels_.get_steps<Row>().truncate(raw.data(), x, applied_penalty.data(),
                                                    total_penalty, scale_, get_accumulator()));
  }

  void add_to_average() { average->record_step(scale_, bias); }

  [[gnu::noinline]] void fold_scale() {
    if (average) average->flush(raw);
    if (scale_ == 1) return;
    for (T& weight : raw) weight *= static_cast<T>(scale_);
    scale_ = 1;
    step_sum = non_row_update;
    if (tracks_norms) recompute_norms();
  }

  /// Recomputes the norms of `raw`.
  [[gnu::noinline]] Norms recompute_norms() {
    // Near overflow, the summation order could decide between a finite norm and infinity.
    if (!exact_norms) raw_norms_ = kernels_.uniform<T>().norms(raw.data(), raw.size());
    if (exact_norms || !(raw_norms_.squares < 1e30)) {
      raw_norms_ = compute_ordered_norms(raw.data(), raw.size());
    }
    return raw_norms_;
  }

  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] bool is_finite() const {
    return std::isfinite(bias) && kernels_.uniform<T>().all_finite(raw.data(), raw.size());
  }

  std::span<T> raw;
  double bias = 0;
  /// The multiple of a row added to `raw` since this was set to 0, or `non_row_update`.
  double step_sum = 0;
  static constexpr double non_row_update = std::numeric_limits<double>::infinity();

  Buffer<T> applied_penalty;  ///< the L1 penalty applied to each weight
  double total_penalty = 0;   ///< the maximum that could have been applied
  std::optional<IterateSum<T>> average;

  bool tracks_norms = false;
  bool exact_norms = false;
  Norms cached_norms;  ///< as of the last `add`, shrunk since; `truncate` does not update them

 private:
  AverageAccumulator get_accumulator() {
    return average ? average->get_accumulator() : AverageAccumulator{};
  }

  void update_norms(Norms delta) {
    raw_norms_ = {std::max(raw_norms_.squares + delta.squares, 0.0),
                  std::max(raw_norms_.absolutes + delta.absolutes, 0.0)};
  }

  const Kernels& kernels_ = get_best_kernels();
  double scale_ = 1;
  Norms raw_norms_;
};

}  // namespace rosenblatt
