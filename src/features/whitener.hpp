#pragma once

#include <span>
#include <vector>

namespace rosenblatt {

/// Standardises dense rows and, if they are narrow, removes most of the correlation between their
/// columns, along which a perceptron converges slowly.
class Whitener {
 public:
  /// `sample` is row-major.
  Whitener(std::span<const double> sample, std::size_t width);

  /// Writes a row whose values have a mean square of about 1, and returns its squared norm.
  float transform(const double* row, float* output) const;
  /// Converts the weights for transformed rows to those for the original rows.
  void restore_weights(std::span<double> weights, double& bias) const;

 private:
  void fit_matrix(std::span<const double> sample);

  std::vector<double> means_;
  std::vector<double> factors_;
  std::vector<float> matrix_;  ///< input-major; empty for the identity
};

}  // namespace rosenblatt
