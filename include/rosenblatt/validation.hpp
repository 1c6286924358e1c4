#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "rosenblatt/metrics.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// The column that a split follows, if any: the name of one of `Table::kept_columns`.
struct SplitColumn {
  std::string group{};  ///< rows with the same cell stay together
  /// Numbers or dates. Every test row is later than every training row.
  std::string time{};
};

/// The training and the test rows. A random split has them in the order of scikit-learn's function.
std::pair<Table, Table> train_test_split(const Table& table, double test_size, std::uint32_t seed,
                                         const SplitColumn& split_column = {});

struct CrossValidation {
  std::vector<Metrics> folds;
  double seconds = 0;  ///< to train and score, summed over the folds

  [[nodiscard]] double mean(double Metrics::* metric) const;
  /// Unset unless every fold has the metric.
  [[nodiscard]] std::optional<double> mean(std::optional<double> Metrics::* metric) const;
  [[nodiscard]] double standard_deviation(double Metrics::* metric) const;
  [[nodiscard]] std::optional<double> roc_auc() const { return mean(&Metrics::roc_auc); }
};

struct Folds {
  std::size_t count = 5;
  std::uint32_t seed = 0;
  Execution execution{};
  /// Called with the fits done and the fits in all, from any thread but one call at a time.
  std::function<void(std::size_t, std::size_t)> on_progress{};
  /// By time, each fold tests a period after training on all earlier rows, as `TimeSeriesSplit`.
  SplitColumn split_column{};
};

/// Scores each recipe on the same folds, by default shuffled and stratified. Every step is learned
/// inside the fold. Sample weights apply to training, not to the metrics.
std::vector<CrossValidation> cross_validate(const Table& table, std::span<const Recipe> recipes,
                                            const Folds& folds = {});

/// The recipe that these settings make. They may include "algorithm".
Recipe make_recipe(const Settings& settings);

/// Every combination of the grid's values. Where the algorithm varies too, each one is given only
/// the options that it reads.
std::vector<Settings> expand_grid(const Grid& grid);

}  // namespace rosenblatt
