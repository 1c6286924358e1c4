#include "analysis/separation/certificates.hpp"

#include <array>
#include <utility>

namespace rosenblatt {
namespace {

bool are_means_equal(SignedRows& rows, const ConvexCombination& combination) {
  // Values are relative to one of the rows, so that a large offset cannot hide a small gap.
  std::vector<double> origin(column_count(rows.x));
  const auto get_weight = [](const auto& entry) { return entry.second; };
  const RowView base = rows.read(std::ranges::max_element(combination, {}, get_weight)->first);
  std::vector<std::size_t> base_columns(base.size);
  for (std::size_t k = 0; k < base.size; ++k) base_columns[k] = base.column(k);
  for (std::size_t k = 0; k < base.size; ++k) origin[base.column(k)] = base.values[k];

  std::vector<double> offsets(origin.size());
  std::vector<double> gaps(origin.size());
  std::vector<double> magnitudes(origin.size());
  for (const auto& [row, weight] : combination) {
    const RowView x = rows.read(row);
    const auto accumulate = [&, signed_weight = rows.sign(row) * weight](std::size_t j) {
      const double term = signed_weight * std::exchange(offsets[j], 0);
      gaps[j] += term;
      magnitudes[j] += std::abs(term);
    };
    for (const std::size_t j : base_columns) offsets[j] = -origin[j];
    for (std::size_t k = 0; k < x.size; ++k) offsets[x.column(k)] += x.values[k];
    for (const std::size_t j : base_columns) accumulate(j);
    for (std::size_t k = 0; k < x.size; ++k) accumulate(x.column(k));
  }
  const auto is_small = [](double gap, double scale) { return std::abs(gap) <= 1e-9 * scale; };
  return std::ranges::equal(gaps, magnitudes, is_small);
}

}  // namespace

std::optional<double> verify_margin(SignedRows& rows, Hyperplane& plane) {
  const double norm = std::hypot(summarize_weights(plane.weights, 0).norm, plane.bias);
  for (double& weight : plane.weights) weight /= norm;
  plane.bias /= norm;
  double min_margin = std::numeric_limits<double>::infinity();
  for (RowId row = 0; row < rows.size(); ++row) {
    const RowView x = rows.read(row);
    DotEstimate score{plane.bias, std::abs(plane.bias)};
    for (std::size_t k = 0; k < x.size; ++k) {
      const double product = plane.weights[x.column(k)] * x.values[k];
      score = {score.sum + product, score.magnitude + std::abs(product)};
    }
    const double margin = rows.sign(row) * score.sum;
    if (!(margin > compute_error_bound(score, x.size + 1))) return std::nullopt;
    min_margin = std::min(min_margin, margin);
  }
  return min_margin;
}

std::optional<ConvexCombination> verify_hull_intersection(SignedRows& rows,
                                                          const ConvexCombination& combination) {
  // A tiny weight is usually rounding error, but an outlier may need one.
  for (const double min_weight : {1e-10, 1e-13, 0.0}) {
    ConvexCombination pruned = combination;
    std::erase_if(pruned, [&](const auto& entry) { return !(entry.second > min_weight); });
    std::array<double, 2> totals{};
    for (const auto& [row, weight] : pruned) totals[rows.sign(row) > 0] += weight;
    if (totals[0] == 0 || totals[1] == 0) continue;
    for (auto& [row, weight] : pruned) weight /= totals[rows.sign(row) > 0];
    if (are_means_equal(rows, pruned)) return pruned;
  }
  return std::nullopt;
}

}  // namespace rosenblatt
