#include "training/one_vs_rest/dual_solver.hpp"

#include <algorithm>
#include <cmath>

#include "data/prefetch.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

/// Fisher-Yates on a 64-bit linear congruential generator, which costs nothing to seed.
void shuffle_indices(std::span<std::uint32_t> indices, std::uint64_t& state) {
  for (std::size_t size = indices.size(); size > 1; --size) {
    state = state * 6364136223846793005 + 1442695040888963407;
    std::swap(indices[size - 1], indices[(state >> 32) * size >> 32]);
  }
}

}  // namespace

SolverContext::SolverContext(const OneVsRestProblem& problem, const OneVsRestSettings& settings,
                             Executor& executor)
    : problem(problem),
      settings(settings),
      executor(executor),
      positive_rows(problem.count_vectors()),
      row_counts(problem.x.column_count),
      mean_squares(problem.x.column_count),
      epochs(settings.epoch_count) {
  std::vector<std::pair<double, double>> sums(problem.x.column_count);  // rows, squares
  for (RowId row = 0; row < problem.x.get_row_count(); ++row) {
    if (problem.row_weights[row] == 0) continue;
    rows.push_back(row);
    for (const std::int32_t label : problem.y.get_row(row)) {
      if (!problem.is_binary() || label == 1) {
        positive_rows[problem.is_binary() ? 0 : label].push_back(row);
      }
    }
    const CompactRow x = problem.x.get_row(row);
    for (std::size_t k = 0; k < x.size; ++k) {
      const double value = x.values[k];
      ++sums[x.indices[k]].first;
      sums[x.indices[k]].second += value * value;
    }
  }
  for (std::size_t j = 0; j < sums.size(); ++j) {
    row_counts[j] = static_cast<float>(sums[j].first);
    const double mean_square = sums[j].second / static_cast<double>(std::max(rows.size(), 1UZ));
    mean_squares[j] = static_cast<float>(mean_square);
    mean_squared_norm += mean_square;
  }
  if (!(mean_squared_norm < 1e24)) {
    throw DataError("the feature values are too large for single precision; set `auto_scale`");
  }
  if (mean_squared_norm < 1e-24) mean_squared_norm = 1;
  weight_step = static_cast<float>(settings.weight_step / std::sqrt(mean_squared_norm));
  negligible_weight = static_cast<float>(weight_step / 2);
}

void SolverContext::finish_task(std::size_t task, std::size_t task_count,
                                std::span<const Epoch> task_epochs,
                                const SparseVector& first_vector) {
  const auto summarize = [&] {
    double squares = 0;
    for (const double weight : first_vector.weights) squares += weight * weight;
    return WeightSummary{std::sqrt(squares), first_vector.weights.size(), first_vector.bias};
  };
  const std::scoped_lock lock(mutex);
  for (std::size_t i = 0; i < epochs.size(); ++i) {
    epochs[i].mistakes += task_epochs[i].mistakes;
    epochs[i].updates += task_epochs[i].updates;
    // Multiples of 2^-24 add exactly, so the sum does not depend on the order of the tasks.
    epochs[i].objective = epochs[i].loss += std::round(task_epochs[i].loss * 0x1p24) * 0x1p-24;
    if (!settings.on_epoch) continue;
    settings.on_epoch({task, task_count, i + 1, epochs.size(), rows.size(), task_epochs[i],
                       i + 1 < epochs.size() ? std::nullopt : std::optional(StopReason::max_iter),
                       summarize});
  }
}

template <std::size_t Width>
void DualSolver<Width>::prepare_lane(const SolverContext& context, std::size_t lane,
                                     std::size_t vector) {
  const OneVsRestProblem& problem = context.problem;
  const double cost = 2 * context.settings.cost;
  block.negative_costs[lane] = static_cast<float>(cost);
  block.positive_costs[lane] = static_cast<float>(
      problem.label_weights.empty() ? cost : cost * problem.label_weights[vector]);
  const double mean_target = 2 * static_cast<double>(context.positive_rows[vector].size()) /
                                 static_cast<double>(std::max(context.rows.size(), 1UZ)) -
                             1;
  block.biases[lane] = static_cast<float>(!problem.start.empty() ? problem.start[vector].bias
                                          : context.settings.fit_intercept ? mean_target
                                                                           : 0);
}

template <std::size_t Width>
std::vector<Epoch> DualSolver<Width>::solve(const SolverContext& context, const CompactRows& x) {
  static DualStep<Width>* const take_step = get_dual_step<Width>();
  const OneVsRestSettings& settings = context.settings;
  block.weights = weights.data();
  block.variances = variances.data();
  block.bias_variance = settings.fit_intercept ? 0.1F : 0;

  std::vector<Epoch> history(settings.epoch_count);
  // A row that causes no update is skipped for 1, then 3, then 7 epochs.
  std::vector<std::uint8_t> backoff_epochs(examples.size());
  std::vector<std::uint8_t> skipped_epochs(examples.size());
  std::vector<std::uint32_t> order;
  std::uint64_t random_state = settings.seed;
  for (Epoch& epoch : history) {
    order.clear();
    for (std::uint32_t i = 0; i < examples.size(); ++i) {
      if (skipped_epochs[i]++ < backoff_epochs[i]) continue;
      skipped_epochs[i] = 0;
      order.push_back(i);
    }
    if (settings.shuffle) shuffle_indices(order, random_state);
    block.losses = block.mistakes = {};
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (i % 4096 == 4095) context.executor.throw_if_cancelled();
      if (i + 8 < order.size()) {
        prefetch(&examples[order[i + 8]], 1);
        prefetch_line(&x.offsets[examples[order[i + 4]].row]);
        x.prefetch_row(examples[order[i + 2]].row);
      }
      Example& example = examples[order[i]];
      const bool has_moved = take_step(block, x.get_row(example.row), example.state);
      std::uint8_t& backoff = backoff_epochs[order[i]];
      backoff = has_moved ? 0 : std::min(2 * backoff + 1, 7);
      epoch.updates += has_moved ? 1 : 0;
    }
    for (std::size_t lane = 0; lane < Width && block.negative_costs[lane] > 0; ++lane) {
      epoch.mistakes += static_cast<std::uint64_t>(block.mistakes[lane]);
      epoch.loss += block.losses[lane];
    }
    if (!std::isfinite(epoch.loss)) {
      throw DataError("the weights overflowed: the features or the sample weights are too large");
    }
    epoch.objective = epoch.loss /= static_cast<double>(std::max(context.rows.size(), 1UZ));
  }
  return history;
}

template struct DualSolver<1>;
template struct DualSolver<8>;
template struct DualSolver<max_block_width>;

}  // namespace rosenblatt
