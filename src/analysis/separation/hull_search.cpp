#include "analysis/separation/hull_search.hpp"

#include <numeric>
#include <ranges>

#include "data/random.hpp"

namespace rosenblatt {

constexpr std::size_t candidate_count = 200;
constexpr double violation_tolerance = 1e-7;  // relative to the squared residual

double HullSearch::AugmentedVector::dot(const RowView& x, double y) const {
  double score = 0;
  head.score(x, {&score, 1});
  return y * score + last;
}

void HullSearch::AugmentedVector::add(const ActiveRow& active, double step) {
  head.add(active.x, 0, active.y * step);
  last += step;
}

double HullSearch::AugmentedVector::squared_norm() const {
  const double norm = head.norm();
  return norm * norm + head.bias[0] * head.bias[0] + last * last;
}

HullSearch::HullSearch(SignedRows& rows)
    : rows_(rows), residual_{rows.make_zero_weights(true), 1}, scratch_{residual_.head} {
  // Initially all violations are equal, and the rows may be sorted by class.
  candidates_ = Random(0).permutation(rows.size());
  candidates_.resize(std::min(candidates_.size(), candidate_count));
}

bool HullSearch::run_iteration(const std::function<bool()>& should_continue) {
  const double before = get_squared_residual();
  std::vector<double> violations;
  while (!candidates_.empty() && should_continue()) {
    violations.clear();
    for (const RowId row : candidates_) violations.push_back(compute_violation(row));
    const auto largest = std::ranges::max_element(violations);
    if (!(*largest > violation_tolerance * get_squared_residual())) break;
    const auto chosen = candidates_.begin() + (largest - violations.begin());
    if (activate(*chosen)) solve_weights();
    candidates_.erase(chosen);
    if (get_squared_residual() < 1e-8 * before) break;  // the hulls may intersect
  }
  // Iterative refinement: each solve removes most of the previous one's rounding error.
  solve_weights();
  solve_weights();
  select_candidates();
  return get_squared_residual() < before * (1 - 1e-12) && !candidates_.empty();
}

/// The projection of `vector` on the span of the active rows, in an orthonormal basis.
std::vector<double> HullSearch::project(const AugmentedVector& vector) const {
  std::vector<double> dots;
  dots.reserve(active_rows_.size() + 1);
  for (const ActiveRow& active : active_rows_) dots.push_back(vector.dot(active.x, active.y));
  factor_.solve_lower(dots);
  return dots;
}

/// Returns false if the row is linearly dependent on the active rows, up to rounding.
bool HullSearch::activate(RowId row) {
  ActiveRow active{row, rows_.sign(row), {}, rows_.read(row)};
  active.x = active.copy.keep(active.x);
  scratch_.head.clear();
  scratch_.last = 0;
  scratch_.add(active, 1);
  const double squares = scratch_.squared_norm();
  std::vector<double> projection = project(scratch_);
  double squared_distance =
      squares - std::inner_product(projection.begin(), projection.end(), projection.begin(), 0.0);
  if (squared_distance < 1e-4 * squares) {  // cancellation, so orthogonalize explicitly
    std::vector<double> correction = projection;
    for (int pass = 0; pass < 2; ++pass) {
      factor_.solve_upper(correction);
      for (auto [other, c] : std::views::zip(active_rows_, correction)) scratch_.add(other, -c);
      correction = project(scratch_);
      if (pass > 0) break;
      std::ranges::transform(projection, correction, projection.begin(), std::plus{});
    }
    squared_distance = scratch_.squared_norm();
  }
  if (!(squared_distance > 1e-24 * squares)) return false;
  factor_.append(std::move(projection), std::sqrt(squared_distance));
  active_rows_.push_back(std::move(active));
  return true;
}

/// Moves to the least-squares weights of the active rows, removing any whose weight reaches 0.
void HullSearch::solve_weights() {
  while (true) {
    std::vector<double> steps = project(residual_);
    factor_.solve_upper(steps);
    double step_size = 1;
    std::size_t blocking = steps.size();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!(active_rows_[i].weight + step_size * steps[i] < 0)) continue;
      step_size = active_rows_[i].weight / -steps[i];
      blocking = i;
    }
    for (auto [active, step] : std::views::zip(active_rows_, steps)) {
      active.weight = std::max(active.weight + step_size * step, 0.0);
      residual_.add(active, -step_size * step);
    }
    if (blocking == steps.size()) return;
    factor_.remove(blocking);
    active_rows_.erase(active_rows_.begin() + static_cast<std::ptrdiff_t>(blocking));
  }
}

void HullSearch::select_candidates() {
  const double threshold = violation_tolerance * get_squared_residual();
  std::vector<std::pair<double, RowId>> violators;
  min_margin_ = std::numeric_limits<double>::infinity();
  for (RowId row = 0; row < rows_.size(); ++row) {
    const double violation = compute_violation(row);
    min_margin_ = std::min(min_margin_, residual_.last - violation);
    if (violation > threshold) violators.emplace_back(-violation, row);
  }
  const auto kept = std::views::take(violators, candidate_count);
  std::ranges::partial_sort(violators, kept.end());
  candidates_.assign_range(kept | std::views::values);
}

Hyperplane HullSearch::get_plane() const {
  Hyperplane plane{residual_.head.flatten(), -residual_.head.bias[0]};
  for (double& weight : plane.weights) weight = -weight;
  return plane;
}

ConvexCombination HullSearch::get_combination() const {
  ConvexCombination result;
  for (const ActiveRow& active : active_rows_) result[active.row] += active.weight;
  return result;
}

double HullSearch::get_margin_bound() const {
  double total = 0;
  for (const ActiveRow& active : active_rows_) total += active.weight;
  return std::hypot(residual_.head.norm(), residual_.head.bias[0]) / total;
}

}  // namespace rosenblatt
