// Naive Bayes weights. They have less variance than the solver's, so a blend of the two is often
// more accurate on few or noisy rows (Wang and Manning, 2012).
#include <cmath>
#include <ranges>

#include "training/one_vs_rest/dual_solver.hpp"

namespace rosenblatt {

namespace {

/// Marks the features that over a third of the classes have, or all of them for a single vector.
std::vector<bool> find_common_features(const SolverContext& context) {
  const std::size_t vector_count = context.positive_rows.size();
  std::vector<bool> is_common(context.row_counts.size(), vector_count == 1);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> counts(is_common.size());
  for (std::uint32_t v = 1; v <= vector_count; ++v) {
    for (const RowId row : context.positive_rows[v - 1]) {
      const CompactRow x = context.problem.x.get_row(row);
      for (const std::uint32_t j : std::span(x.indices, x.size)) {
        auto& [last_vector, class_count] = counts[j];
        class_count += std::exchange(last_vector, v) != v ? 1 : 0;
      }
    }
  }
  for (std::size_t j = 0; j < counts.size(); ++j) {
    if (3UZ * counts[j].second > vector_count) is_common[j] = true;
  }
  return is_common;
}

}  // namespace

void add_evidence(const SolverContext& context, double weight, std::span<SparseVector> vectors) {
  const OneVsRestProblem& problem = context.problem;
  const double mean_row_size = static_cast<double>(problem.x.indices.size() + 1) /
                               static_cast<double>(problem.x.get_row_count());
  const auto factor =
      static_cast<float>(weight / std::sqrt(context.mean_squared_norm * mean_row_size));
  const auto is_common = find_common_features(context);
  std::vector<std::uint32_t> features;  // the common ones, and then the others of one vector
  for (std::uint32_t j = 0; j < is_common.size(); ++j) {
    if (is_common[j]) features.push_back(j);
  }
  const std::size_t common_count = features.size();
  std::vector<float> counts(is_common.size());
  std::vector<float> sums(is_common.size());
  for (std::size_t v = 0; v < vectors.size(); ++v) {
    context.executor.throw_if_cancelled();
    features.resize(common_count);
    for (const RowId row : context.positive_rows[v]) {
      const CompactRow x = problem.x.get_row(row);
      for (const std::uint32_t j : std::span(x.indices, x.size)) {
        if (counts[j]++ == 0 && !is_common[j]) features.push_back(j);
      }
    }
    const FrequencyRatio ratio(context, v);
    for (const std::uint32_t j : features) {
      // Shifting a feature's weight in every class changes no prediction, and keeps it sparse.
      const float shift = is_common[j] ? 0 : FrequencyRatio().compute(0, context.row_counts[j]);
      sums[j] = factor * (ratio.compute(counts[j], context.row_counts[j]) - shift);
    }
    for (const auto [j, value] : std::views::zip(vectors[v].features, vectors[v].weights)) {
      if (counts[j] == 0 && !is_common[j]) features.push_back(j);
      sums[j] += value;
    }
    vectors[v].features.clear();
    vectors[v].weights.clear();
    vectors[v].features.reserve(features.size());
    vectors[v].weights.reserve(features.size());
    for (const std::uint32_t j : features) {
      counts[j] = 0;
      const float sum = std::exchange(sums[j], 0);
      if (std::abs(sum) <= context.negligible_weight) continue;
      vectors[v].features.push_back(j);
      vectors[v].weights.push_back(sum);
    }
  }
}

OneVsRestResult compute_evidence(const OneVsRestProblem& problem, Executor& executor) {
  const OneVsRestSettings settings;
  const SolverContext context(problem, settings, executor);
  OneVsRestResult result{std::vector<SparseVector>(problem.count_vectors()), 0, {}};
  add_evidence(context, 1, result.vectors);
  return result;
}

}  // namespace rosenblatt
