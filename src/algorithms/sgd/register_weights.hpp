#pragma once

#include "algorithms/sgd/weights.hpp"

namespace rosenblatt {

/// The largest magnitude in the rows. The first epoch computes it, to save a pass over the data.
template <class T>
struct MaxAbsValue {
  T value = 0;
  std::size_t rows_seen = 0;  ///< in this epoch
  bool is_known = false;
};

/// Replaces SgdWeights on short rows, without penalty or averaging. The weights stay in registers,
/// so that an update reaches the next score without a store and a load.
template <class Ops, class T, std::size_t Groups>
class RegisterWeights {
  using Row = ShortRow<T, Groups>;

 public:
  RegisterWeights(SgdWeights<T>& weights, MaxAbsValue<T>& max_abs, double threshold)
      : bias(weights.bias),
        backing_weights_(weights),
        raw_(weights.raw.data(), weights.raw.size()),
        running_max_abs_(max_abs.value),
        max_abs_(max_abs),
        threshold_(threshold) {
    update_margin_bound(0);
  }

  template <class>
  DotEstimate estimate_dot(Row x, auto& /*fetch*/) const {
    return raw_.estimate_dot(x);
  }
  [[nodiscard]] double to_score(double dot) const { return static_cast<T>(dot) + bias; }
  [[nodiscard]] static double scale() { return 1; }
  void add(Row x, double step) {
    raw_.add(x, static_cast<T>(step));
    update_margin_bound(step);
  }

  /// A cheaper test that precedes `certify_score`.
  [[nodiscard]] bool exceeds_margin_bound(Row x, double y) {
    if (!max_abs_.is_known) [[unlikely]] {
      raw_.track_max_abs(x);
      return false;
    }
    return raw_.approximate_dot(x) * static_cast<T>(y) > static_cast<T>(margin_bound_ - y * bias);
  }

  double compute_exact_score(Row x, auto& prefetcher) {
    store();
    return backing_weights_.compute_exact_score(x, prefetcher);
  }

  void store() {
    raw_.store(backing_weights_.raw.data(), backing_weights_.raw.size());
    backing_weights_.bias = bias;
    running_max_abs_ = std::max(running_max_abs_, raw_.get_max_abs());
  }

  double bias;

 private:
  /// `error` is the dot product's error bound, with the epsilon of T, for the worst possible row.
  /// The other terms cover rounding, underflow and a pending bias change of at most `step`.
  void update_margin_bound(double step) {
    const T error = (raw_.approximate_l1_norm() * (max_abs_.value * 2)) *
                    (Groups * group_size * std::numeric_limits<T>::epsilon());
    margin_bound_ =
        error + (threshold_ + 0x1p-21 * (threshold_ + std::abs(bias) + std::abs(step)) + 0x1p-120);
  }

  SgdWeights<T>& backing_weights_;
  Ops::template RegisterVector<T, Groups> raw_;
  T& running_max_abs_;
  const MaxAbsValue<T> max_abs_;  ///< its value at construction
  double threshold_;
  double margin_bound_ = 0;  ///< an approximate margin above this is provably above the threshold
};

}  // namespace rosenblatt
