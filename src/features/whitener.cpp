#include "features/whitener.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "features/moments.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_matrix_width = 64;
/// In deviations. A sample may miss most of a column's range, and floats must not overflow.
constexpr double max_magnitude = 1e6;

/// The inverse of the Cholesky factor of a row-major matrix, of which the lower triangle is read.
std::vector<double> invert_cholesky_factor(std::vector<double> lower, std::size_t width) {
  std::vector<double> inverse(width * width);
  for (std::size_t i = 0; i < width; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double& entry = lower[i * width + j];
      for (std::size_t k = 0; k < j; ++k) entry -= lower[i * width + k] * lower[j * width + k];
      entry = i == j ? std::sqrt(entry) : entry / lower[j * width + j];
    }
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = i == j ? 1 : 0;
      for (std::size_t k = j; k < i; ++k) sum -= lower[i * width + k] * inverse[k * width + j];
      inverse[i * width + j] = sum / lower[i * width + i];
    }
  }
  return inverse;
}

}  // namespace

Whitener::Whitener(std::span<const double> sample, std::size_t width) {
  std::vector<Moments> columns(width);
  for (std::size_t start = 0; start < sample.size(); start += width) {
    for (std::size_t j = 0; j < width; ++j) columns[j].add(sample[start + j]);
  }
  for (const Moments& column : columns) {
    const bool is_usable = column.has_variation() && std::isfinite(column.variance);
    means_.push_back(is_usable ? column.mean : 0);
    factors_.push_back(is_usable ? 1 / std::sqrt(column.variance) : 0);
  }
  if (width > 1 && width <= max_matrix_width) fit_matrix(sample);
}

void Whitener::fit_matrix(std::span<const double> sample) {
  const std::size_t width = means_.size();
  const auto row_count = static_cast<double>(sample.size()) / static_cast<double>(width);
  std::vector<double> correlations(width * width);
  std::array<float, max_matrix_width> row{};
  for (std::size_t start = 0; start < sample.size(); start += width) {
    transform(&sample[start], row.data());
    for (std::size_t i = 0; i < width; ++i) {
      const double term = row[i] / row_count;
      for (std::size_t j = 0; j <= i; ++j) correlations[i * width + j] += term * row[j];
    }
  }
  // Directions with less variance than this are not amplified.
  const double shrinkage = 0.05 + static_cast<double>(width) / row_count;
  for (std::size_t i = 0; i < width; ++i) correlations[i * width + i] += shrinkage;
  const auto inverse = invert_cholesky_factor(std::move(correlations), width);
  auto variance = static_cast<double>(width);
  for (const double entry : inverse) variance -= shrinkage * entry * entry;
  const double scale = std::sqrt(static_cast<double>(width) / std::max(variance, 0.5));
  matrix_.resize(width * width);
  for (std::size_t k = 0; k < matrix_.size(); ++k) {
    matrix_[k] = static_cast<float>(scale * inverse[k % width * width + k / width]);
  }
}

float Whitener::transform(const double* row, float* output) const {
  const std::size_t width = means_.size();
  for (std::size_t j = 0; j < width; ++j) {
    const double value = factors_[j] == 0 ? 0 : (row[j] - means_[j]) * factors_[j];
    output[j] = static_cast<float>(std::min(std::max(value, -max_magnitude), max_magnitude));
  }
  if (!matrix_.empty()) {
    std::array<float, max_matrix_width> sums{};
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = j / 4 * 4; i < width; ++i) sums[i] += matrix_[j * width + i] * output[j];
    }
    std::copy_n(sums.begin(), width, output);
  }
  float squared_norm = 0;
  for (std::size_t j = 0; j < width; ++j) squared_norm += output[j] * output[j];
  return squared_norm;
}

void Whitener::restore_weights(std::span<double> weights, double& bias) const {
  const std::size_t width = means_.size();
  for (std::size_t j = 0; j < width; ++j) {
    if (!matrix_.empty()) {
      double sum = 0;  // the matrix is triangular, so no earlier weight is read
      for (std::size_t i = j; i < width; ++i) sum += matrix_[j * width + i] * weights[i];
      weights[j] = sum;
    }
    weights[j] *= factors_[j];
    bias -= weights[j] * means_[j];
  }
}

}  // namespace rosenblatt
