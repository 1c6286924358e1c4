#pragma once

#include <cmath>

#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// The learning rate at step t, which counts from 1.
class Schedule {
 public:
  explicit Schedule(const Options& options)
      : base_rate(options.eta0),
        kind_(options.learning_rate),
        alpha_(options.alpha),
        power_(options.power_t) {
    // Bottou's offset, which makes the first rate alpha^(-1/4).
    if (kind_ == LearningRate::optimal) offset_ = 1 / (std::sqrt(1 / std::sqrt(alpha_)) * alpha_);
  }

  [[nodiscard]] double get_rate(double t) const {
    if (kind_ == LearningRate::optimal) return 1 / (alpha_ * (offset_ + t - 1));
    if (kind_ == LearningRate::invscaling) return base_rate / std::pow(t, power_);
    return base_rate;
  }

  /// Whether the rate is `base_rate` throughout an epoch.
  [[nodiscard]] bool is_constant() const {
    return kind_ != LearningRate::optimal && kind_ != LearningRate::invscaling;
  }

  /// Lowers an adaptive rate, and returns whether it did.
  bool reduce_learning_rate() {
    if (kind_ != LearningRate::adaptive || base_rate <= 1e-6) return false;
    base_rate /= 5;
    return true;
  }

  double base_rate;

 private:
  LearningRate kind_;
  double alpha_;
  double power_;
  double offset_ = 0;
};

}  // namespace rosenblatt
