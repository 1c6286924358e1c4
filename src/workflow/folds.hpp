// Held-out rows, and the models that never learned them.
#pragma once

#include <chrono>

#include "data/split.hpp"
#include "rosenblatt/validation.hpp"

namespace rosenblatt {

/// The rows of `train_test_split`.
Split split_rows(const Table& table, double test_size, std::uint32_t seed,
                 const SplitColumn& column);

/// Throws DataError if the rows have lists of labels, which `operation` does not support.
void require_single_labels(const Table& table, const FeatureOptions& features,
                           std::string_view operation);

struct TrainedFold {
  std::size_t recipe_index;
  std::size_t index;
  const Model& model;
  const Table& test;
  std::span<const RowId> test_rows;  ///< in the whole table
  const Execution& execution;
  std::chrono::steady_clock::time_point start;  ///< of training
};

/// Trains recipes on the same folds of a table. Its arguments must outlive it.
class FoldTrainer {
 public:
  /// Validates the recipes and the labels, and assigns the rows to folds.
  FoldTrainer(const Table& table, std::span<const Recipe> recipes, const Folds& folds);

  /// Trains each recipe for each of the first `fold_count` folds, and calls `on_fold` concurrently.
  /// `sample_weights`, if any, replace the table's.
  void train_folds(std::size_t fold_count, const std::function<void(const TrainedFold&)>& on_fold,
                   std::span<const double> sample_weights = {}) const;

 private:
  const Table& table_;
  std::span<const Recipe> recipes_;
  const Folds& folds_;
  std::vector<RowId> row_folds_;  // by time, periods: fold i tests period i + 1
};

}  // namespace rosenblatt
