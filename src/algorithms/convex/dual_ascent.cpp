#include "algorithms/convex/dual_ascent.hpp"

namespace rosenblatt {

void DualAscent::learn_row(RowId row) {
  const RowView x = rows_.read(row);
  double& multiplier = multipliers_[row];
  const double diagonal = 0.5 / costs_[row];
  const double gradient = 1 - compute_margin(x, row) - diagonal * multiplier;
  const double curvature = squared_norm(x, kernels_) + bias_input_ + diagonal;
  const double step = std::max(gradient / curvature, -multiplier);
  if (step == 0) return;
  multiplier += step;
  weights.add(x, 0, rows_.sign(row) * step);
}

DualAscent::DualAscent(SignedRows& rows, std::vector<double> costs, bool has_bias,
                       std::uint32_t seed)
    : weights(rows.make_zero_weights(has_bias)),
      rows_(rows),
      costs_(std::move(costs)),
      multipliers_(rows.size()),
      active_rows_(make_row_indices(rows.size())),
      bias_input_(has_bias ? 1 : 0),
      random_(seed) {
  std::erase_if(active_rows_, [&](RowId row) { return costs_[row] == 0; });
}

double DualAscent::compute_margin(const RowView& x, RowId row) const {
  double score = 0;
  weights.score(x, {&score, 1});
  return rows_.sign(row) * score;
}

DualAscent::IterationStatistics DualAscent::run_iteration(Executor& executor) {
  const std::size_t pass_count =
      std::clamp<std::size_t>(2 * rows_.size() / (active_rows_.size() + 1), 2, 10);
  for (std::size_t pass = 0; pass < pass_count; ++pass) {
    executor.throw_if_cancelled();
    random_.shuffle(active_rows_);
    for (const RowId row : active_rows_) learn_row(row);
  }

  IterationStatistics result;
  active_rows_.clear();
  for (RowId row = 0; row < rows_.size(); ++row) {
    if (costs_[row] == 0) continue;
    const double margin = compute_margin(rows_.read(row), row);
    const double multiplier = multipliers_[row];
    if (margin < 1 || multiplier > 0) active_rows_.push_back(row);
    if (margin < 1) result.loss += costs_[row] * (1 - margin) * (1 - margin);
    result.mistakes += margin > 0 ? 0 : 1;
    result.min_margin = std::min(result.min_margin, margin);
    result.multiplier_sum += multiplier;
    result.dual += multiplier - multiplier * multiplier / (4 * costs_[row]);
  }
  result.norm = std::hypot(weights.norm(), weights.bias[0]);
  result.primal = result.loss + result.norm * result.norm / 2;
  result.dual -= result.norm * result.norm / 2;
  return result;
}

}  // namespace rosenblatt
