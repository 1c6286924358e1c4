#include "rosenblatt/validation.hpp"

#include <cmath>
#include <mutex>
#include <utility>

#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "workflow/folds.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_combinations = 100'000;

Algorithm find_algorithm(const Settings& settings) {
  const auto found = std::ranges::find(settings, "algorithm", &Settings::value_type::first);
  return found == settings.end() ? Algorithm::automatic : parse_algorithm(to_string(found->second));
}

}  // namespace

std::pair<Table, Table> train_test_split(const Table& table, double test_size, std::uint32_t seed,
                                         const SplitColumn& split_column) {
  if (!(test_size > 0 && test_size < 1)) throw OptionError("test_size must be above 0 and below 1");
  const Split split = split_rows(table, test_size, seed, split_column);
  if (split.train.empty()) {
    throw DataError(format_text("test_size {} leaves none of the {} rows to train on",
                                format_number(test_size), table.rows));
  }
  return {take_rows(table, split.train), take_rows(table, split.test)};
}

double CrossValidation::mean(double Metrics::* metric) const {
  double sum = 0;
  for (const Metrics& fold : folds) sum += fold.*metric;
  return sum / static_cast<double>(folds.size());
}

double CrossValidation::standard_deviation(double Metrics::* metric) const {
  const double centre = mean(metric);
  double squares = 0;
  for (const Metrics& fold : folds) squares += (fold.*metric - centre) * (fold.*metric - centre);
  return std::sqrt(squares / static_cast<double>(folds.size()));
}

std::optional<double> CrossValidation::mean(std::optional<double> Metrics::* metric) const {
  double sum = 0;
  for (const Metrics& fold : folds) {
    if (!(fold.*metric)) return std::nullopt;
    sum += *(fold.*metric);
  }
  return sum / static_cast<double>(folds.size());
}

std::vector<CrossValidation> cross_validate(const Table& table, std::span<const Recipe> recipes,
                                            const Folds& folds) {
  const FoldTrainer trainer(table, recipes, folds);
  std::vector<CrossValidation> results(recipes.size(), {std::vector<Metrics>(folds.count)});
  std::mutex seconds_mutex;
  trainer.train_folds(folds.count, [&](const TrainedFold& fold) {
    CrossValidation& result = results[fold.recipe_index];
    result.folds[fold.index] = evaluate(fold.model, fold.test, fold.execution);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - fold.start;
    const std::scoped_lock lock(seconds_mutex);
    result.seconds += elapsed.count();
  });
  return results;
}

Recipe make_recipe(const Settings& settings) {
  Recipe recipe{find_algorithm(settings)};
  for (const auto& [name, value] : settings) {
    if (name != "algorithm") set_option(recipe, name, value);
  }
  validate(recipe.options);
  validate(recipe.features);
  if (recipe.threshold && recipe.probabilities == false) {
    throw OptionError("`threshold` is a probability, so it contradicts `probabilities=false`");
  }
  return recipe;
}

std::vector<Settings> expand_grid(const Grid& grid) {
  std::vector<Settings> combinations{{}};
  bool algorithm_varies = false;
  for (const auto& [name, values] : grid) {
    if (combinations.size() * values.size() > max_combinations) {
      throw OptionError(format_text("the grid has more than {} combinations", max_combinations));
    }
    algorithm_varies = algorithm_varies || (name == "algorithm" && values.size() > 1);
    for (const Settings& partial : std::exchange(combinations, {})) {
      for (const OptionValue& value : values) {
        combinations.emplace_back(partial).emplace_back(name, value);
      }
    }
  }
  if (!algorithm_varies) return combinations;

  const auto options = describe_options();
  std::vector<Settings> distinct;
  for (Settings& settings : combinations) {
    const Algorithm algorithm = find_algorithm(settings);
    std::erase_if(settings, [&](const auto& setting) {
      const auto option = std::ranges::find(options, setting.first, &OptionInfo::name);
      return option != options.end() && !option->algorithms.empty() &&
             std::ranges::count(option->algorithms, algorithm) == 0;
    });
    if (std::ranges::count(distinct, settings) == 0) distinct.push_back(settings);
  }
  return distinct;
}

}  // namespace rosenblatt
