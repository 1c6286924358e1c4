#include <cmath>
#include <ranges>

#include "cli/arguments.hpp"
#include "cli/describe.hpp"
#include "data/unicode.hpp"
#include "features/pipeline.hpp"
#include "model/problem.hpp"
#include "rosenblatt/rosenblatt.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::size_t max_listed_weight_count = 200'000'000;

Settings collect_settings(const Model& model) {
  Settings settings = get_options(model.options);
  if (model.pipeline) settings.append_range(get_options(model.pipeline->options));
  return settings;
}

/// Empty unless each score is a sum over the features of one row.
Effects find_effects(const Model& model) {
  const bool counts_votes = model.options.multiclass == Multiclass::ovo && model.classes.size() > 2;
  return model.intercept.empty() || counts_votes ? Effects{} : rank_effects(model);
}

std::string describe_effects(const Model& model, std::size_t max_count) {
  const auto [columns, rules] = find_effects(model);
  if (columns.empty()) return "";
  TextTable column_rows{{"Column", "Effect"}};
  for (const auto& [column, effect] : columns | std::views::take(max_count)) {
    column_rows.push_back({column, format_text("{:.3f}", effect)});
  }
  std::string text =
      "\nAn effect is the standard deviation of what something adds to the score.\n" +
      format_table(column_rows);
  if (rules.empty()) return text;
  TextTable rule_rows{{"Rule", "Class", "Weight", "Effect"}};
  for (const auto& [rule, label, weight, effect] : rules | std::views::take(max_count)) {
    rule_rows.push_back({rule, model.classes.names[label], format_text("{:+.3f}", weight),
                         format_text("{:.3f}", effect)});
  }
  return text +
         "\nA rule's weight is what its conditions add together, beyond their separate effects.\n" +
         format_table(rule_rows);
}

Json model_to_json(const Model& model) {
  Json json = training_json(model);
  json["features"] = feature_names(model);
  json["feature_deviations"] = compute_feature_deviations(model);
  const bool lists_weights = model.intercept.size() * model.features <= max_listed_weight_count;
  json["coef"] = lists_weights ? Json::array() : Json();
  for (std::size_t v = 0; lists_weights && v < model.intercept.size(); ++v) {
    json["coef"].push_back(get_weight_vector(model, v));
  }
  json["intercept"] = model.intercept;
  const auto [columns, rules] = find_effects(model);
  json["column_effects"] = Json::array();
  for (const auto& [column, effect] : columns) {
    json["column_effects"].push_back({{"column", column}, {"effect", effect}});
  }
  json["rules"] = Json::array();
  for (const auto& [rule, label, weight, effect] : rules) {
    json["rules"].push_back({{"rule", rule},
                             {"label", label_to_json(model.classes, label)},
                             {"weight", weight},
                             {"effect", effect}});
  }
  json["settings"] = to_json(collect_settings(model));
  json["columns"] = columns_to_json(input_schema(model));
  json["probabilities"] = has_probabilities(model);
  json["history"] = Json::array();
  for (std::size_t p = 0; p < model.runs.size(); ++p) {
    std::size_t number = 0;
    for (const auto& [mistakes, updates, loss, objective, validation] : model.runs[p].epochs) {
      json["history"].push_back({{"problem", p},
                                 {"epoch", ++number},
                                 {"mistakes", mistakes},
                                 {"updates", updates},
                                 {"loss", loss},
                                 {"objective", objective},
                                 {"validation_score", or_null(validation)}});
    }
  }
  return json;
}

std::string describe_settings(const Model& model) {
  std::string text = "\nSettings:\n ";
  std::size_t line_start = text.size();
  for (const auto& [name, value] : collect_settings(model)) {
    if (text.size() - line_start > 60) line_start = (text += "\n ").size();
    text += format_text(" {}={}", name, escape_unprintable(to_string(value)));
  }
  return text + '\n';
}

std::string describe_history(const Model& model, std::span<const Problem> problems) {
  constexpr std::size_t edge_epoch_count = 5;
  std::string text = "\nMistakes in each epoch:\n";
  for (std::size_t p = 0; p < problems.size(); ++p) {
    const auto& epochs = model.runs[p].epochs;
    text += "  " + escape_unprintable(format_problem_name(problems[p], model.classes)) + ":";
    for (std::size_t e = 0; e < epochs.size(); ++e) {
      if (e < edge_epoch_count || e + edge_epoch_count >= epochs.size()) {
        text += format_text(" {}", epochs[e].mistakes);
      } else if (e == edge_epoch_count) {
        text += " ...";
      }
    }
    text += '\n';
  }
  return text;
}

using WeightList = std::vector<std::pair<std::size_t, double>>;

/// Each vector's features and weights; of sparse weights, only those that are not zero.
std::vector<WeightList> list_weights(const Model& model) {
  std::vector<WeightList> lists(model.intercept.size());
  if (const auto* sparse = std::get_if<SparseWeights>(&model.coef)) {
    sparse->for_each_weight(
        [&](std::size_t v, std::size_t j, double weight) { lists[v].emplace_back(j, weight); });
    return lists;
  }
  for (std::size_t v = 0; v < lists.size(); ++v) {
    for (const double weight : get_weight_vector(model, v)) {
      lists[v].emplace_back(lists[v].size(), weight);
    }
  }
  return lists;
}

/// If a one-vs-rest vector has more than `max_count` weights, shows those with positive effects.
std::string describe_weights(const Model& model, std::size_t vector, WeightList weights,
                             std::span<const std::string> names, std::span<const double> deviations,
                             std::size_t max_count) {
  const auto get_effect = [&](const auto& entry) { return entry.second * deviations[entry.first]; };
  const bool two_sided = model.classes.size() == 2 || model.options.multiclass == Multiclass::ovo ||
                         weights.size() <= max_count;
  const auto last =
      weights.begin() + static_cast<std::ptrdiff_t>(std::min(max_count, weights.size()));
  std::ranges::partial_sort(weights, last, {}, [&](const auto& entry) {
    return std::pair(two_sided ? -std::abs(get_effect(entry)) : -get_effect(entry), entry.first);
  });
  TextTable rows{{"Feature", "Weight", "Effect"}};
  for (const auto& entry : weights | std::views::take(max_count)) {
    rows.push_back({names[entry.first], format_text("{:.6g}", entry.second),
                    format_text("{:.3g}", get_effect(entry))});
  }
  rows.push_back({"(intercept)", format_text("{:.6g}", model.intercept[vector]), ""});
  return format_table(rows);
}

}  // namespace

int inspect(const Arguments& arguments) {
  const Model model = load(arguments.model);
  if (arguments.json) {
    print_json(model_to_json(model));
    return 0;
  }
  const auto problems = plan_problems(model.options.multiclass, model.classes.size());
  std::string text = describe_training(model) + describe_settings(model);
  if (model.epochs() > 0 && model.stop_reason() != StopReason::single_pass) {
    text += describe_history(model, problems);
  }
  if (model.intercept.empty()) {
    text += "\nThis model is not linear, so it has no weight for each feature.\n";
  }
  const std::size_t max_count = arguments.top.value_or(15);
  // Any one of thousands of overlapping conjunctions says little. With numbers alone, the weights
  // below are the columns' effects.
  const bool has_conjunctions = model.pipeline && model.pipeline->has_conjunctions;
  if (has_conjunctions || input_schema(model).count(ColumnKind::categorical) > 0) {
    text += describe_effects(model, max_count);
  }
  if (has_conjunctions && input_schema(model).count(ColumnKind::text) == 0) {
    print(text);
    return 0;
  }
  auto weights = list_weights(model);
  const auto names = feature_names(model);
  const auto deviations = compute_feature_deviations(model);
  if (!model.intercept.empty()) {
    text +=
        std::ranges::all_of(deviations, [](double deviation) { return deviation == 1; })
            ? "\nThe model records no feature deviations, so a feature's effect is its weight.\n"
            : "\nA feature's effect is its weight times its standard deviation in training.\n";
  }
  for (std::size_t v = 0; v < model.intercept.size(); ++v) {
    text +=
        format_text("\n{} for {}:\n", names.size() > max_count ? "Strongest weights" : "Weights",
                    problems[0].is_joint()
                        ? escape_unprintable(model.classes.names[v])
                        : escape_unprintable(format_problem_name(problems[v], model.classes)));
    text += describe_weights(model, v, std::move(weights[v]), names, deviations, max_count);
  }
  print(text);
  return 0;
}

}  // namespace rosenblatt::cli
