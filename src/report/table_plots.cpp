// Plots of a model on the raw rows of a table.
#include <cmath>

#include "data/classes.hpp"
#include "data/columns.hpp"
#include "data/label_matching.hpp"
#include "features/transforms/dense_inputs.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/workflow.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

/// The model's classes, and then any that only the tables have.
Classes collect_classes(const Model& model, std::span<const Labels> labels) {
  Classes classes = model.classes;
  for (const Labels& table_labels : labels) {
    for (const auto& name : table_labels.classes.names) {
      if (find_classes(classes, {&name, 1})[0] < 0) classes.names.push_back(name);
    }
  }
  return classes;
}

/// `row_count` copies of the column's most frequent value; of tied values, the first in sort order.
StringColumn repeat_mode(const StringColumn& column, std::size_t row_count) {
  std::vector<std::ptrdiff_t> counts(column.dictionary.size());
  for (const std::uint32_t code : column.codes) ++counts[code];
  const auto mode = std::ranges::min(column.codes, {}, [&](auto code) {
    return std::pair(-counts[code], column.dictionary[code]);
  });
  StringColumn repeated{{}, std::vector<std::uint32_t>(row_count)};
  repeated.dictionary.push_back(column.dictionary[mode]);
  return repeated;
}

OwnedMatrix impute_numbers(const Table& table, const Pipeline& pipeline) {
  OwnedMatrix x = table.numbers;
  const auto& fill = pipeline.find<DenseInputs>()->fill;
  for (std::size_t k = 0; k < x.values.size(); ++k) {
    if (std::isnan(x.values[k])) x.values[k] = fill.at(k % x.columns);
  }
  return x;
}

}  // namespace

Figure plot_regions(const Model& model, const Table& training, const Table* test, RegionStyle style,
                    const std::vector<std::string>& columns) {
  if (!columns.empty() && columns.size() != 2) throw OptionError("choose two features to plot");
  if (model.is_multilabel()) {
    throw OptionError("cannot plot decision regions: the labels of a multi-label model overlap");
  }
  const auto pipeline = get_pipeline(model);
  // Axes are in the table's own units if they are two of its columns, and otherwise in features.
  const bool by_inputs =
      !pipeline->has_sparse_inputs() &&
      (!columns.empty() || (pipeline->input_count <= 2 && training.string_columns.empty()));
  RegionOptions options{style, {}, pipeline->feature_names()};
  if (by_inputs) options.names.resize(pipeline->input_count);
  if (!columns.empty()) {
    const auto find = [&](std::size_t axis) {
      return find_column(columns.at(axis), options.names, options.names.size());
    };
    options.features = {find(0), find(1)};
  }
  if (model.intercept.size() == 1 && !by_inputs) options.normal = get_weight_vector(model, 0);

  const Execution execution;
  Executor executor(execution);
  std::vector<Encoded> rows;
  std::vector<Labels> labels;
  for (const Table* table : {&training, test}) {
    if (table == nullptr) continue;
    labels.push_back(get_training_labels(*table, pipeline->options, model.classes));
    rows.push_back(by_inputs ? Encoded(impute_numbers(*table, *pipeline))
                             : encode(*pipeline, *table, executor));
  }
  const Classes classes = collect_classes(model, labels);
  const auto part = [&](std::size_t i) {
    return PlotRows{view(rows[i]), recode(labels[i], classes)};
  };

  const auto score = [&](const OwnedMatrix& x) {
    if (!by_inputs) return decision_function(model, Matrix(x));
    Table grid;
    grid.schema = training.schema;
    grid.rows = row_count(x);
    grid.numbers = x;
    for (const StringColumn& column : training.string_columns) {
      grid.string_columns.push_back(repeat_mode(column, grid.rows));
    }
    return decision_function(model, grid);
  };
  Figure figure = plot_regions(score, part(0),
                               test != nullptr ? std::optional(part(1)) : std::nullopt, options);
  if (by_inputs && !training.string_columns.empty() && pipeline->input_count == 2) {
    figure.notes.emplace_back(
        "A slice: the regions hold the other columns at their commonest values.");
  }
  if (model.threshold) {
    figure.notes.emplace_back("The regions are of the likeliest class, whatever the threshold.");
  }
  return figure;
}

Figure plot_weights(const Model& model, std::size_t top, const Table& table) {
  const Execution execution;
  Executor executor(execution);
  return plot_weights(model, top, view(encode(*get_pipeline(model), table, executor)));
}

}  // namespace rosenblatt
