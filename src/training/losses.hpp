// Smooth losses. Each returns the loss of a row and overwrites `scores` with its gradient.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "model/problem.hpp"

namespace rosenblatt {

/// The negative log-probability of `label`: a sigmoid of one score, or a softmax of several.
inline double cross_entropy(const Problem& problem, std::span<double> scores, std::int32_t label) {
  if (!problem.is_joint()) {
    const double y = problem.sign(label);
    const double margin = y * scores[0];
    const double odds = std::exp(-std::abs(margin));
    scores[0] = -y * (margin > 0 ? odds : 1) / (1 + odds);
    return std::log(1 + odds) - std::min(margin, 0.0);
  }
  const double max_score = std::ranges::max(scores);
  const double gap = max_score - scores[label];
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - max_score);
  for (double& score : scores) score /= total;
  scores[label] -= 1;
  return std::log(total) + gap;
}

inline double squared_hinge(const Problem& problem, std::span<double> scores, std::int32_t label) {
  const double y = problem.sign(label);
  const double gap = std::max(1 - y * scores[0], 0.0);
  scores[0] = -2 * y * gap;
  return gap * gap;
}

}  // namespace rosenblatt
