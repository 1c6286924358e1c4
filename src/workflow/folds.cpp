#include "workflow/folds.hpp"

#include <cmath>
#include <mutex>

#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "workflow/prepare.hpp"
#include "workflow/split_column.hpp"

namespace rosenblatt {
namespace {

/// Tests on the rows of one part, and trains on all the others or on the earlier ones.
Split select_part(std::span<const RowId> row_parts, std::size_t test_part, bool is_ordered) {
  Split split;
  for (RowId row = 0; row < row_parts.size(); ++row) {
    if (row_parts[row] == test_part) {
      split.test.push_back(row);
    } else if (!is_ordered || row_parts[row] < test_part) {
      split.train.push_back(row);
    }
  }
  return split;
}

std::vector<RowId> assign_folds(const Table& table, const Folds& folds) {
  Random random(folds.seed);
  const SplitColumn& column = folds.split_column;
  if (is_random(column)) return assign_stratified_folds(table.labels, folds.count, random);
  if (column.time.empty()) {
    return assign_group_folds(group_rows(table, column, folds.count), assign_strata(table.labels),
                              folds.count, random);
  }
  const std::size_t period_count = folds.count + 1;
  return assign_periods(group_rows(table, column, period_count), period_count,
                        table.rows / period_count);
}

Model fit_rows(const Table& table, std::span<const RowId> rows, const Recipe& recipe,
               std::span<const double> sample_weights, const Execution& execution) {
  Table training = take_rows(table, rows);
  training.schema.label_is_inferred = false;  // the whole table's labels were plausible
  if (!sample_weights.empty()) {
    training.sample_weights.clear();
    for (const RowId row : rows) training.sample_weights.push_back(sample_weights[row]);
  }
  return fit(training, recipe, {.execution = execution});
}

}  // namespace

Split split_rows(const Table& table, double test_size, std::uint32_t seed,
                 const SplitColumn& column) {
  Random random(seed);
  if (is_random(column)) return shuffle_split(table.rows, test_size, random);
  const RowGroups groups = group_rows(table, column, 2);
  if (column.time.empty()) return split_groups(groups, test_size, random);
  const double test_row_count = std::ceil(test_size * static_cast<double>(table.rows));
  return select_part(assign_periods(groups, 2, static_cast<std::size_t>(test_row_count)), 1, true);
}

void require_single_labels(const Table& table, const FeatureOptions& features,
                           std::string_view operation) {
  if (!table.labels.is_multilabel() || features.positive) return;
  throw DataError(format_text(
      "{} needs one label a row, but these rows have lists of labels; `positive` sets one label "
      "against the rest",
      operation));
}

FoldTrainer::FoldTrainer(const Table& table, std::span<const Recipe> recipes, const Folds& folds)
    : table_(table), recipes_(recipes), folds_(folds) {
  if (folds.count < 2) throw OptionError("folds must be at least 2");
  if (folds.count > table.rows) {
    throw DataError(format_text("{} rows are too few for {} folds", table.rows, folds.count));
  }
  for (const Recipe& recipe : recipes) {
    resolve_recipe(recipe, table.schema);
    build_validated_labels(table, recipe.features);
  }
  row_folds_ = assign_folds(table, folds);
}

void FoldTrainer::train_folds(std::size_t fold_count,
                              const std::function<void(const TrainedFold&)>& on_fold,
                              std::span<const double> sample_weights) const {
  const std::size_t fit_count = recipes_.size() * fold_count;
  Executor executor(folds_.execution);
  const Execution inner = executor.make_nested_execution(std::max<std::size_t>(fit_count, 1));
  std::mutex progress_mutex;
  std::size_t finished_count = 0;
  const bool is_ordered = !folds_.split_column.time.empty();
  const std::size_t cost =
      32 * (table_.numbers.values.size() + table_.count_string_bytes() + 32 * table_.rows);
  executor.run(fit_count, fit_count * cost, [&](std::size_t task) {
    const std::size_t recipe_index = task / fold_count;
    const std::size_t fold = task % fold_count;
    const Split split = select_part(row_folds_, is_ordered ? fold + 1 : fold, is_ordered);
    const auto start = std::chrono::steady_clock::now();
    const Model model =
        fit_rows(table_, split.train, recipes_[recipe_index], sample_weights, inner);
    on_fold({recipe_index, fold, model, take_rows(table_, split.test), split.test, inner, start});
    const std::scoped_lock lock(progress_mutex);
    if (folds_.on_progress) folds_.on_progress(++finished_count, fit_count);
  });
}

}  // namespace rosenblatt
