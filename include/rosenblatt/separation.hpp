// Linear separability, with a certificate that is verified before it is returned.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rosenblatt/execution.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/matrix.hpp"

namespace rosenblatt {

/// One class against the rest. As in the mistake bound, each row has a 1 appended for the bias.
struct Separation {
  std::string label;
  /// Empty after a timeout, or if the margin is too small to decide in double precision.
  std::optional<bool> separable;

  // If separable: a hyperplane of norm 1, with the class on its positive side.
  std::vector<double> coef;
  double intercept = 0;
  double radius = 0;            ///< R, the maximum row norm
  double margin = 0;            ///< gamma, the minimum of y (coef . x + intercept)
  bool margin_is_best = false;  ///< whether it is proved that no margin is 0.1% wider
  /// The result of the classic perceptron, from zero weights and in row order, with a work limit.
  std::uint64_t updates = 0;
  std::uint64_t epochs = 0;
  bool converged = false;

  // If not: rows whose weighted means, within the class and outside it, are the same point.
  std::vector<std::uint32_t> rows;
  std::vector<double> weights;  ///< they sum to 1 on each side

  /// Novikoff's bound on the updates.
  [[nodiscard]] double bound() const { return (radius / margin) * (radius / margin); }
};

/// One result per class or, with two classes, one for the second class.
std::vector<Separation> separate(const Matrix& x, const Labels& y, double seconds = 20,
                                 const Execution& execution = {});

}  // namespace rosenblatt
