#include "training/one_vs_rest/one_vs_rest.hpp"

#include <cmath>
#include <ranges>

#include "runtime/free_memory.hpp"
#include "training/one_vs_rest/dual_solver.hpp"

namespace rosenblatt {
namespace {

/// Above this many vectors times features, freed memory is released between stages.
constexpr std::size_t large_weight_count = 1 << 22;

/// Sets the prior variances of `count` vectors from `first` on, for a mean squared row norm of 1.
template <std::size_t Width>
void set_variances(const SolverContext& context, std::size_t first, std::size_t count,
                   Buffer<Lanes<Width>>& variances) {
  std::array<FrequencyRatio, Width> ratios;
  for (std::size_t lane = 0; lane < count; ++lane) {
    ratios[lane] = {context, first + lane};
    for (const RowId row : context.positive_rows[first + lane]) {
      const CompactRow x = context.problem.x.get_row(row);
      for (std::size_t k = 0; k < x.size; ++k) ++variances[x.indices[k]][lane];
    }
  }
  std::array<double, Width> squared_norms{};
  for (std::size_t j = 0; j < variances.size(); ++j) {
    const float row_count = context.row_counts[j];
    const float mean_square = context.mean_squares[j];
    for (std::size_t lane = 0; lane < Width; ++lane) {
      variances[j][lane] = ratios[lane].compute_variance(variances[j][lane], row_count);
      squared_norms[lane] += variances[j][lane] * mean_square;
    }
  }
  Lanes<Width> factors{};
  for (std::size_t lane = 0; lane < Width; ++lane) {
    factors[lane] =
        static_cast<float>(1 / std::max(squared_norms[lane], context.mean_squared_norm));
  }
  for (Lanes<Width>& lanes : variances) {
    for (std::size_t lane = 0; lane < Width; ++lane) lanes[lane] *= factors[lane];
  }
}

/// Trains `vectors`, whose indices start at `first`, on all the rows.
template <std::size_t Width>
std::vector<Epoch> train_block(const SolverContext& context, std::size_t first,
                               std::span<SparseVector> vectors) {
  const OneVsRestProblem& problem = context.problem;
  DualSolver<Width> solver;
  solver.weights.resize(problem.x.column_count);
  solver.variances.resize(problem.x.column_count);
  set_variances<Width>(context, first, vectors.size(), solver.variances);
  std::vector<std::uint16_t> positive_lanes(problem.x.get_row_count());
  for (std::size_t lane = 0; lane < vectors.size(); ++lane) {
    solver.prepare_lane(context, lane, first + lane);
    for (const RowId row : context.positive_rows[first + lane]) positive_lanes[row] |= 1U << lane;
    if (problem.start.empty()) continue;
    const SparseVector& start = problem.start[first + lane];
    for (const auto [j, weight] : std::views::zip(start.features, start.weights)) {
      solver.weights[j][lane] = weight;
    }
  }
  solver.examples.reserve(context.rows.size());
  for (const RowId row : context.rows) {
    solver.examples.push_back(
        {row, {static_cast<float>(problem.row_weights[row]), positive_lanes[row]}});
  }

  auto epochs = solver.solve(context, problem.x);
  for (std::uint32_t j = 0; j < solver.weights.size(); ++j) {
    std::uint32_t kept_lanes = 0;
    for (std::size_t lane = 0; lane < Width; ++lane) {
      kept_lanes |= (std::abs(solver.weights[j][lane]) > context.negligible_weight ? 1U : 0U)
                    << lane;
    }
    for (; kept_lanes != 0; kept_lanes &= kept_lanes - 1) {
      const int lane = std::countr_zero(kept_lanes);
      vectors[lane].features.push_back(j);
      vectors[lane].weights.push_back(solver.weights[j][lane]);
    }
  }
  for (std::size_t lane = 0; lane < vectors.size(); ++lane) {
    vectors[lane].bias = solver.block.biases[lane];
  }
  return epochs;
}

std::vector<SparseVector> train_blocks(SolverContext& context) {
  std::vector<SparseVector> vectors(context.problem.count_vectors());
  const std::size_t block_count = (vectors.size() + max_block_width - 1) / max_block_width;
  const std::size_t cost = 16 * block_count * context.problem.x.indices.size();
  context.executor.run(block_count, cost, [&](std::size_t task) {
    const std::size_t first = task * max_block_width;
    const auto block =
        std::span(vectors).subspan(first, std::min(max_block_width, vectors.size() - first));
    const auto epochs = block.size() == 1   ? train_block<1>(context, first, block)
                        : block.size() <= 8 ? train_block<8>(context, first, block)
                                            : train_block<max_block_width>(context, first, block);
    context.finish_task(task, block_count, epochs, block[0]);
  });
  return vectors;
}

}  // namespace

OneVsRestSettings make_one_vs_rest_settings(const Options& options,
                                            const TrainArguments& arguments) {
  OneVsRestSettings settings{.fit_intercept = options.fit_intercept,
                             .shuffle = options.shuffle,
                             .seed = static_cast<std::uint32_t>(options.seed),
                             .on_epoch = arguments.on_epoch};
  // The history has an entry for each epoch, and the solver converges long before this many.
  if (options.max_iter) settings.epoch_count = std::min<std::size_t>(*options.max_iter, 1000);
  if (arguments.fill_random_bits) arguments.fill_random_bits({&settings.seed, 1});
  return settings;
}

bool uses_shortlists(std::size_t vector_count, std::size_t entry_count) {
  return vector_count > 256 && vector_count * entry_count > 1'000'000'000;
}

OneVsRestResult train_one_vs_rest(const OneVsRestProblem& problem,
                                  const OneVsRestSettings& settings, Executor& executor) {
  SolverContext context(problem, settings, executor);
  const bool is_shortlisted = problem.start.empty() && settings.fit_intercept &&
                              uses_shortlists(problem.count_vectors(), problem.x.indices.size());
  const bool is_large = problem.count_vectors() * problem.x.column_count > large_weight_count;
  if (is_large) release_free_memory();
  auto vectors = is_shortlisted ? train_on_shortlists(context) : train_blocks(context);
  if (is_large) release_free_memory();
  if (settings.evidence_weight > 0) add_evidence(context, settings.evidence_weight, vectors);
  return {std::move(vectors), context.weight_step, std::move(context.epochs)};
}

SparseWeights take_weights(OneVsRestResult& result, std::size_t feature_count) {
  std::vector<std::uint32_t> sizes(feature_count);
  for (const SparseVector& vector : result.vectors) {
    for (const std::uint32_t j : vector.features) ++sizes[j];
  }
  if (result.vectors.size() * feature_count > large_weight_count) release_free_memory();
  SparseWeights coef(result.vectors.size(), sizes);
  const double step = result.weight_step;
  for (std::size_t v = 0; v < result.vectors.size(); ++v) {
    const SparseVector vector =
        std::exchange(result.vectors[v], {.features{}, .weights{}, .bias = result.vectors[v].bias});
    for (const auto [j, weight] : std::views::zip(vector.features, vector.weights)) {
      coef.append(v, j, step > 0 ? std::rint(weight / step) * step : weight);
    }
  }
  return coef;
}

}  // namespace rosenblatt
