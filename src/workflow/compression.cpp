// `Recipe::max_model_size`.
#include <cmath>

#include "data/classes.hpp"
#include "data/random.hpp"
#include "engine/registry.hpp"
#include "model/pruning.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "runtime/format.hpp"
#include "workflow/fit_steps.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

/// For what is set after compression: its figures, a threshold, and a front end's annotations.
constexpr std::size_t reserved_byte_count = 1000;
constexpr std::size_t max_held_out_row_count = 5000;
constexpr std::size_t max_measured_row_count = 20'000;

/// The model itself if its file is small enough, and otherwise the least pruned copy whose file is.
Model compress(const Model& model, const Table& table, std::uint64_t max_size, Executor& executor) {
  const auto measure_size = [](const Model& candidate) {
    return serialize(candidate).size() + reserved_byte_count;
  };
  if (measure_size(model) <= max_size) return model;
  auto rows = Random(0).permutation(table.rows);
  rows.resize(std::min(rows.size(), max_measured_row_count));
  const Pruner pruner(model, view(encode(*model.pipeline, take_rows(table, rows), executor)));

  Model best = pruner.prune(1 - 1e-9);
  if (const std::size_t min_size = measure_size(best); min_size > max_size) {
    throw OptionError(format_text(
        "`max_model_size` is {} bytes, but this model needs {} with only its largest weight",
        max_size, min_size));
  }
  double too_low = -20;  // as logarithms of the threshold
  double high_enough = 0;
  while (high_enough - too_low > 0.02) {
    executor.throw_if_cancelled();
    const double middle = (too_low + high_enough) / 2;
    Model candidate = pruner.prune(std::exp2(middle));
    const bool fits = measure_size(candidate) <= max_size;
    (fits ? high_enough : too_low) = middle;
    if (fits) best = std::move(candidate);
  }
  return best;
}

/// The weighted fraction of the rows whose top label is one of theirs.
double measure_accuracy(const Model& model, const Table& table, std::span<const double> weights,
                        const Execution& execution) {
  const Labels y = get_training_labels(table, model.pipeline->options, model.classes);
  const TopLabels top = predict_top_k(model, table, 1, false, execution);
  const auto positions = find_classes(y.classes, model.classes.names);
  double correct_weight = 0;
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (std::ranges::contains(y.get_row(i), positions[top.classes[i]])) {
      correct_weight += weights[i];
    }
  }
  return correct_weight / std::ranges::fold_left(weights, 0.0, std::plus{});
}

/// Trains and compresses a second model without some rows, and scores both forms on those.
Compression measure_cost(const Table& table, const Recipe& recipe, std::uint64_t max_size,
                         TrainArguments arguments, Executor& executor) {
  std::vector<double> weights(std::from_range, arguments.sample_weights);
  weights.resize(table.rows, 1);
  std::vector<RowId> train_rows;
  std::vector<RowId> test_rows;
  std::vector<bool> is_trained(table.labels.classes.size());
  for (const RowId row :
       Random(static_cast<std::uint32_t>(recipe.options.seed)).permutation(table.rows)) {
    const auto labels = table.labels.get_row(row);
    const bool is_held_out =
        weights[row] > 0 &&
        test_rows.size() < std::min(table.rows / 5 + 1, max_held_out_row_count) &&
        std::ranges::all_of(labels, [&](std::int32_t k) { return is_trained[k]; });
    (is_held_out ? test_rows : train_rows).push_back(row);
    for (const std::int32_t k : labels) is_trained[k] = is_trained[k] || weights[row] > 0;
  }
  if (test_rows.empty()) {
    throw DataError("`max_model_size` needs a class with two or more rows, to measure its cost");
  }
  std::ranges::sort(train_rows);
  const auto take_weights = [&](std::span<const RowId> rows) {
    std::vector<double> taken;
    for (const RowId row : rows) taken.push_back(weights[row]);
    return taken;
  };
  const auto train_weights = take_weights(train_rows);
  if (!arguments.sample_weights.empty()) arguments.sample_weights = train_weights;
  arguments.on_epoch = nullptr;
  Table train = take_rows(table, train_rows);
  train.schema.label_is_inferred = false;  // the whole table has passed that check
  const Table test = take_rows(table, test_rows);
  const Model model = fit(train, recipe, arguments);
  const auto test_weights = take_weights(test_rows);
  return {measure_accuracy(model, test, test_weights, arguments.execution),
          measure_accuracy(compress(model, train, max_size, executor), test, test_weights,
                           arguments.execution)};
}

}  // namespace

Model fit_compressed(const Table& table, const Recipe& recipe, const TrainArguments& arguments) {
  if (get_descriptor(recipe.options.algorithm).make_scorer != nullptr) {
    throw OptionError(format_text("`max_model_size` needs a linear model, and {} is not one",
                                  to_string(recipe.options.algorithm)));
  }
  Recipe unlimited = recipe;
  unlimited.max_model_size.reset();
  unlimited.threshold.reset();
  const std::uint64_t max_size = recipe.max_model_size.value();
  Executor executor(arguments.execution);
  const Model original = fit(table, unlimited, arguments);
  Model model = compress(original, table, max_size, executor);
  model.compression = measure_cost(table, unlimited, max_size, arguments, executor);
  if (const std::size_t weight_count = count_nonzero_weights(original); weight_count > 0) {
    model.compression->kept_fraction =
        static_cast<double>(count_nonzero_weights(model)) / static_cast<double>(weight_count);
  }
  return model;
}

}  // namespace rosenblatt
