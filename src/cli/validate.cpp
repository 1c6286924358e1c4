// The cv and tune commands.

#include <cmath>
#include <ranges>

#include "cli/describe.hpp"
#include "cli/describe_metrics.hpp"
#include "cli/option_text.hpp"
#include "cli/output.hpp"
#include "cli/splitting.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/rosenblatt.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

std::vector<CrossValidation> run_folds(const Arguments& arguments, const Table& table,
                                       std::span<const Recipe> recipes) {
  Progress progress;
  return cross_validate(table, recipes, make_folds(arguments, table, recipes[0], progress));
}

/// The mean over the folds, of the squared difference from `centre` if there is one. Unset unless
/// every fold has the metric.
std::optional<double> average_folds(const CrossValidation& result, const MetricDescriptor& metric,
                                    std::optional<double> centre = {}) {
  double sum = 0;
  for (const Metrics& fold : result.folds) {
    const auto value = metric.get_value(fold);
    if (!value) return std::nullopt;
    sum += centre ? std::pow(*value - *centre, 2) : *value;
  }
  return sum / static_cast<double>(result.folds.size());
}

Json summary_to_json(const CrossValidation& result) {
  Json json;
  for (const auto& metric : list_metrics()) {
    json[metric.name] = or_null(average_folds(result, metric));
  }
  json.update({{"accuracy_std", result.standard_deviation(&Metrics::accuracy)},
               {"baseline", result.mean(&Metrics::baseline)},
               {"coverage", result.mean(&Metrics::coverage)}});
  return json;
}

/// A percentage comes with its standard deviation.
std::string format_mean(const CrossValidation& result, const MetricDescriptor& metric) {
  const auto mean = average_folds(result, metric);
  if (!mean || !metric.is_percentage) return metric.format_value(mean);
  return format_text("{} ± {:.2f}", metric.format_value(mean),
                     100 * std::sqrt(*average_folds(result, metric, mean)));
}

/// Appends a row of `cells` and then format(metric) for each metric.
void add_row(TextTable& rows, std::vector<std::string> cells,
             std::span<const MetricDescriptor> metrics, auto format) {
  for (const MetricDescriptor& metric : metrics) cells.emplace_back(std::invoke(format, metric));
  rows.push_back(std::move(cells));
}

/// The settings that vary, as they would be typed.
std::string format_flags(const Settings& settings, const Grid& varied) {
  std::string text;
  for (const auto& [name, value] : settings) {
    if (std::ranges::contains(varied, name, &Grid::value_type::first)) {
      text += (text.empty() ? "" : " ") + format_flag(name + '=' + to_string(value));
    }
  }
  return text;
}

/// The axes of --grid or, without any, those of the algorithm's default grid that are not set.
Grid choose_varied_axes(const Arguments& arguments) {
  const auto is_fixed = [&](const auto& axis) {
    return std::ranges::count(arguments.settings, axis.first, &Settings::value_type::first) > 0;
  };
  if (std::ranges::any_of(arguments.grid, is_fixed)) {
    throw OptionError("an option cannot be both set and in the grid");
  }
  if (!arguments.grid.empty()) return arguments.grid;
  Grid axes = get_descriptor(make_recipe(arguments.settings).options.algorithm).make_default_grid();
  std::erase_if(axes, is_fixed);
  return axes;
}

std::size_t find_best(std::span<const CrossValidation> results, const MetricDescriptor& metric) {
  const auto get_score = [&](const CrossValidation& result) {
    const auto mean = average_folds(result, metric);
    if (!mean) throw DataError(format_text("{} is undefined: a fold lacks a class", metric.name));
    return metric.is_loss ? -*mean : *mean;
  };
  return std::ranges::max_element(results, {}, get_score) - results.begin();
}

}  // namespace

int cv(const Arguments& arguments) {
  const Recipe recipe = make_recipe(arguments.settings);
  const Table table = read_table_to_split(arguments);
  const CrossValidation result = run_folds(arguments, table, {&recipe, 1})[0];
  if (arguments.json) {
    Json json{{"rows", table.rows}, {"skipped", table.skipped.size()}};
    json.update(summary_to_json(result));
    for (const Metrics& fold : result.folds) json["folds"].push_back(metrics_json(fold));
    print_json(json);
    return 0;
  }
  const Metrics& first_fold = result.folds[0];
  auto metrics = select_metrics(first_fold);
  if (recipe.threshold) metrics.append_range(list_decision_metrics(first_fold));
  TextTable rows;
  add_row(rows, {"Fold", "Rows"}, metrics, &MetricDescriptor::title);
  std::uint64_t tested_row_count = 0;
  for (const Metrics& fold : result.folds) {
    add_row(rows, {std::to_string(rows.size()), std::to_string(fold.rows)}, metrics,
            [&](const auto& metric) { return metric.format_value(metric.get_value(fold)); });
    tested_row_count += fold.rows;
  }
  add_row(rows, {"All", std::to_string(tested_row_count)}, metrics,
          std::bind_front(format_mean, std::cref(result)));
  print(format_table(rows) +
        format_text("\nMajority baseline: {}\n", format_percent(result.mean(&Metrics::baseline))));
  return 0;
}

int tune(const Arguments& arguments) {
  check_output(arguments.output, {arguments.data});
  const Grid varied = choose_varied_axes(arguments);
  Grid grid = varied;
  for (const auto& [name, value] : arguments.settings) grid.push_back({name, {value}});
  const auto combinations = expand_grid(grid);
  std::vector recipes(std::from_range, combinations | std::views::transform(make_recipe));
  for (Recipe& recipe : recipes) {
    if (arguments.metric != "log_loss") continue;
    if (recipe.probabilities == false) throw OptionError("--metric log_loss needs --probabilities");
    recipe.probabilities = true;
  }

  const Table table = read_table_to_split(arguments);
  const auto results = run_folds(arguments, table, recipes);
  const Metrics& first_fold = results[0].folds[0];
  const MetricDescriptor& ranked_metric =
      find_metric(arguments.metric.value_or(first_fold.is_multilabel ? "micro_f1" : "accuracy"));
  const std::size_t best = find_best(results, ranked_metric);
  std::optional<Model> model;
  if (!arguments.output.empty()) {
    model = fit(table, recipes[best], {.execution = arguments.read.execution});
    save(*model, arguments.output);
  }

  if (arguments.json) {
    Json json{{"rows", table.rows},
              {"skipped", table.skipped.size()},
              {"metric", ranked_metric.name},
              {"best", to_json(combinations[best])}};
    json.update(summary_to_json(results[best]));
    for (std::size_t i = 0; i < results.size(); ++i) {
      json["results"].emplace_back(summary_to_json(results[i]))["options"] =
          to_json(combinations[i]);
    }
    if (model) json["model"] = training_json(*model);
    print_json(json);
    return 0;
  }
  auto metrics = select_metrics(first_fold);
  if (!std::ranges::contains(metrics, ranked_metric.name, &MetricDescriptor::name)) {
    metrics.push_back(ranked_metric);
  }
  TextTable rows;
  add_row(rows, {"Options"}, metrics, &MetricDescriptor::title);
  for (std::size_t i = 0; i < results.size(); ++i) {
    add_row(rows, {format_flags(combinations[i], varied)}, metrics,
            std::bind_front(format_mean, std::cref(results[i])));
  }
  print(format_table(rows) + format_text("\nBest {}: {}\n", ranked_metric.name,
                                         format_flags(combinations[best], varied)));
  if (model) print('\n' + describe_training(*model));
  return 0;
}

}  // namespace rosenblatt::cli
