#include "rosenblatt/compare.hpp"

#include <cmath>

#include "data/string_format.hpp"
#include "engine/registry.hpp"
#include "runtime/format.hpp"
#include "workflow/folds.hpp"

namespace rosenblatt {
namespace {

std::vector<Algorithm> get_default_algorithms(const Table& table, const FeatureOptions& features) {
  auto algorithms = list_algorithms();
  std::erase_if(algorithms, [&](Algorithm algorithm) {
    return table.rows > get_descriptor(algorithm).max_comparison_rows;
  });
  // auto builds features from a table's columns; sparse rows and products of columns are features
  // already.
  if (table.schema.columns.empty() || features.poly > 1) {
    std::erase(algorithms, Algorithm::automatic);
  }
  return algorithms;
}

void select_algorithm(Comparison& comparison, std::size_t folds) {
  const auto& results = comparison.results;
  const AlgorithmResult& best = *std::ranges::max_element(results, {}, &AlgorithmResult::accuracy);
  const double min_accuracy =
      best.accuracy - best.accuracy_std / std::sqrt(static_cast<double>(folds));
  const AlgorithmResult& pick = *std::ranges::find_if(
      results, [&](const AlgorithmResult& each) { return each.accuracy >= min_accuracy; });
  comparison.pick = pick.algorithm;
  if (&pick == results.data()) {
    comparison.advice =
        "None clearly beats always answering the commonest label. Look for better "
        "features, or compare by balanced accuracy if a class is rare.";
  } else if (&pick == &best) {
    comparison.advice = format_text("Pick {}: no other is more accurate.", pick.algorithm);
  } else {
    comparison.advice =
        format_text("Pick {}: it is the simplest within one standard error of the best, {} at {}.",
                    pick.algorithm, best.algorithm, format_percent(best.accuracy));
  }
}

}  // namespace

Comparison compare(const Table& table, std::vector<Algorithm> algorithms,
                   const FeatureOptions& features, const Folds& folds) {
  require_single_labels(table, features, "compare");
  if (algorithms.empty()) algorithms = get_default_algorithms(table, features);
  const bool is_unscaled = features.scale == Scale::none && table.numbers.columns > 0;
  std::vector<Recipe> recipes;
  std::ranges::sort(algorithms, {},
                    [](Algorithm algorithm) { return get_descriptor(algorithm).complexity_rank; });
  algorithms.erase(std::ranges::unique(algorithms).begin(), algorithms.end());
  for (const Algorithm algorithm : algorithms) {
    Recipe& recipe = recipes.emplace_back(Recipe{algorithm, features});
    recipe.options.seed = folds.seed;
    recipe.probabilities = false;
    // The others scale by themselves, so this keeps the comparison fair.
    if (is_unscaled && !recipe.options.auto_scale) recipe.features.scale = Scale::robust;
  }
  const auto validations = cross_validate(table, recipes, folds);

  Comparison comparison;
  comparison.results.push_back({"baseline", "", validations[0].mean(&Metrics::baseline),
                                validations[0].standard_deviation(&Metrics::baseline)});
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    comparison.results.push_back({std::string(to_string(recipes[i].options.algorithm)),
                                  recipes[i].features.scale != features.scale ? "scale=robust" : "",
                                  validations[i].mean(&Metrics::accuracy),
                                  validations[i].standard_deviation(&Metrics::accuracy),
                                  validations[i].seconds});
  }
  select_algorithm(comparison, folds.count);
  return comparison;
}

}  // namespace rosenblatt
