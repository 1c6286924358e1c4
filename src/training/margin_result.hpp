// One margin for binary and joint problems, so that each update rule serves both.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "model/problem.hpp"
#include "training/trainer.hpp"

namespace rosenblatt {

/// A row's margin, and the weight vectors that an update would change.
struct MarginResult {
  static constexpr std::int32_t none = -1;
  double margin;  ///< positive if the row is classified correctly
  std::int32_t promoted_index;
  std::int32_t demoted_index;

  /// Calls move(vector, signed step) for each vector that the step moves.
  void apply(double step, auto update) const {
    if (promoted_index != none) update(promoted_index, step);
    if (demoted_index != none) update(demoted_index, -step);
  }
};

/// Binary: the margin is y times the score. Joint (Crammer and Singer, 2003): it is the lead of the
/// row's class over its strongest rival, which is the first of those within `tie_tolerance` of each
/// other. If there are `eligible` flags, only the classes that they mark can be the rival.
inline MarginResult compute_margin(const Problem& problem, std::span<const double> scores,
                                   std::int32_t label, double tie_tolerance = 0,
                                   std::span<const double> eligible = {}) {
  MarginResult result{0, label, MarginResult::none};
  if (problem.is_joint()) {
    for (std::int32_t k = 0; k < std::ssize(scores); ++k) {
      if (k == label || (!eligible.empty() && eligible[k] == 0)) continue;
      if (result.demoted_index == MarginResult::none ||
          scores[k] > scores[result.demoted_index] + tie_tolerance) {
        result.demoted_index = k;
      }
    }
    result.margin = scores[label] - scores[result.demoted_index];
  } else {
    const int positive = int{label == problem.positive};
    result = {problem.sign(label) * scores[0], positive - 1, -positive};
  }
  if (!std::isfinite(result.margin)) throw Overflow{};
  return result;
}

/// Whether these scores predict the label.
inline bool is_prediction_correct(const Problem& problem, std::span<const double> scores,
                                  std::int32_t label) {
  return best_class(scores) == (problem.is_joint() ? label : int{label == problem.positive});
}

}  // namespace rosenblatt
