// The losses, as functions of the label y (+1 or -1) and the score. The grouping of each formula
// is part of the contract with scikit-learn.
#pragma once

#include <algorithm>
#include <cmath>

#include "rosenblatt/options.hpp"

namespace rosenblatt {

struct LossValue {
  double loss = 0;
  double slope = 0;  ///< with respect to the score
};

inline LossValue compute_log_loss(double y, double score) {
  const double target = (y + 1) / 2;
  if (score <= -37) {
    const double odds = std::exp(score);
    return {odds - target * score, odds - target};
  }
  const double inverse_odds = std::exp(-score);
  const double softplus = score <= -2     ? std::log1p(std::exp(score))
                          : score <= 18   ? std::log(1 + std::exp(score))
                          : score <= 33.3 ? score + inverse_odds
                                          : score;
  return {softplus - target * score, ((1 - target) - target * inverse_odds) / (1 + inverse_odds)};
}

/// The hinge loss, or with a threshold of 0 the perceptron's.
struct LinearLoss {
  [[nodiscard]] LossValue operator()(double y, double score) const {
    const double margin = y * score;
    return margin <= threshold ? LossValue{threshold - margin, -y} : LossValue{};
  }

  double threshold;  ///< on the margin, y x score
  static constexpr bool has_threshold = true;
};

class LossFunction : public LinearLoss {
 public:
  explicit LossFunction(const Options& options)
      : LinearLoss{options.loss == Loss::perceptron ? 0.0 : 1.0},
        is_linear(options.loss == Loss::perceptron || options.loss == Loss::hinge),
        has_threshold(is_linear || options.loss == Loss::squared_hinge ||
                      options.loss == Loss::modified_huber),
        kind_(options.loss),
        epsilon_(options.epsilon) {}

  [[nodiscard]] LossValue operator()(double y, double score) const {
    if (is_linear) return LinearLoss::operator()(y, score);
    const auto [loss, slope] = compute_nonlinear(y, score);
    return {loss, std::clamp(slope, -1e12, 1e12)};
  }

  bool is_linear;      ///< the slope is constant up to the threshold
  bool has_threshold;  ///< loss and slope are zero above the threshold

 private:
  [[nodiscard]] LossValue compute_nonlinear(double y, double score) const {
    const double violation = 1 - y * score;
    const double residual = score - y;
    const double excess = std::abs(residual) - epsilon_;
    const double residual_sign = residual >= 0 ? 1 : -1;
    switch (kind_) {
      case Loss::log_loss:
        return compute_log_loss(y, score);
      case Loss::modified_huber:
        if (!(y * score >= -1)) return {-4 * y * score, -4 * y};
        [[fallthrough]];
      case Loss::squared_hinge:
        return violation > 0 ? LossValue{violation * violation, -2 * y * violation} : LossValue{};
      case Loss::huber:
        if (!(excess <= 0)) {
          return {epsilon_ * (std::abs(residual) - epsilon_ / 2), residual_sign * epsilon_};
        }
        [[fallthrough]];
      case Loss::squared_error:
        return {0.5 * residual * residual, residual};
      case Loss::epsilon_insensitive:
        return excess > 0 ? LossValue{excess, residual_sign} : LossValue{};
      default:
        return excess > 0 ? LossValue{excess * excess, 2 * residual_sign * excess} : LossValue{};
    }
  }

  Loss kind_;
  double epsilon_;
};

}  // namespace rosenblatt
