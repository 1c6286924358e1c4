// auto on a table: validates bins and conjunctions, and keeps the plain model unless they beat it.

#include <ranges>

#include "data/checks.hpp"
#include "data/string_format.hpp"
#include "features/transforms/conjunctions.hpp"
#include "model/problem.hpp"
#include "rosenblatt/error.hpp"
#include "training/one_vs_rest/label_weights.hpp"
#include "workflow/auto/table_model.hpp"
#include "workflow/fit_steps.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t min_row_count = 40;
constexpr std::size_t max_class_count = 128;
/// Of plain features times vectors. Each takes 320 bytes over the candidates' folds.
constexpr std::size_t max_plain_weight_count = 1 << 20;

/// The first option that the candidates cannot honour, if any is set.
std::optional<std::string_view> find_plain_option(const Recipe& recipe, const Schema& schema) {
  const Options& options = recipe.options;
  if (options.multiclass != Multiclass::joint) return "multiclass";
  if (options.resample != Resample::none) return "resample";
  if (!options.fit_intercept) return "fit_intercept";
  if (!options.shuffle) return "shuffle";
  if (!options.auto_scale) return "auto_scale";
  if (!options.calibrate) return "calibrate";
  const Scale scale = recipe.features.scale;
  if (scale == Scale::unit || (scale != Scale::none && schema.columns.empty())) return "scale";
  return std::nullopt;
}

/// Why no candidates are trained; empty if they are.
std::string explain_skipping(const Table& table, const Labels& y,
                             std::span<const double> row_weights, const Recipe& recipe) {
  if (const auto option = find_plain_option(recipe, table.schema)) {
    return format_text("{} is set", *option);
  }
  if (y.is_multilabel()) return "the rows have lists of labels";
  if (y.classes.size() > max_class_count) {
    return format_text("there are over {} classes", max_class_count);
  }
  if (table.rows - std::ranges::count(row_weights, 0) < min_row_count) {
    return format_text("there are under {} rows to validate on", min_row_count);
  }
  if (10 * table.numbers.values.size() < table.rows * table.numbers.columns) {
    return "the rows are sparse";
  }
  // A text has about one term for every 3 bytes, and the commonest words recur.
  std::size_t feature_count = table.numbers.columns;
  for (const auto& [kind, index, column] : get_slots(table.schema)) {
    if (kind == ColumnKind::categorical) {
      feature_count += table.string_columns[index].dictionary.size();
    }
    if (kind == ColumnKind::text) {
      feature_count += table.string_columns[index].dictionary.bytes.size() / 8;
    }
  }
  const std::size_t vector_count = count_vectors(Multiclass::joint, y.classes.size());
  return feature_count * vector_count > max_plain_weight_count ? "there are too many features" : "";
}

/// Empty if every row weighs 1.
std::vector<double> compute_row_weights(const Labels& y, const Options& options,
                                        std::span<const double> sample_weights) {
  if (y.is_multilabel() || (sample_weights.empty() && options.class_weight == ClassWeight{})) {
    return {};
  }
  check_sample_weights(sample_weights, y.codes.size());
  return compute_label_weights(y, options.class_weight, sample_weights).row_weights;
}

std::string summarize_features(const Pipeline& pipeline) {
  const auto& [sources, one_hot_sources, ferns] = pipeline.find<Conjunctions>()->get_layout();
  std::vector<std::string> parts{"plain columns"};
  if (!one_hot_sources.empty()) parts.emplace_back("quantile bins");
  if (std::ranges::any_of(sources,
                          [](const auto& each) { return each.kind >= BinnedColumn::Kind::hour; })) {
    parts.emplace_back("date parts");
  }
  if (!ferns.empty()) parts.push_back(format_count(ferns.size(), "fern") + " of conjunctions");
  return format_list(parts);
}

/// The model has no runs if the plain features validate as well.
Model fit_candidates(const Table& table, const Labels& y, std::span<const double> row_weights,
                     const Recipe& recipe, const Execution& execution) {
  Executor executor(execution);
  const PreparedTable prepared = prepare_table(table, y, row_weights, recipe, executor);
  const CandidateResults results = train_candidates(prepared.rows, recipe.options, executor);
  Model model;
  model.selection = {
      "plain columns, since bins and conjunctions validate no better",
      results.validation_row_count,
      {std::from_range, results.candidates | std::views::transform(&TrainedCandidate::report)}};
  if (results.prefers_plain) return model;
  model.options = recipe.options;
  model.options.auto_scale = false;
  model.classes = y.classes;
  assemble_model(prepared, results, model);
  if (*recipe.probabilities) model.logit_scale = y.classes.size() == 2 ? 0.5 : 1;
  model.selection->summary = summarize_features(*model.pipeline);
  return model;
}

}  // namespace

Model fit_auto_table(const Table& table, const Recipe& recipe, const TrainArguments& arguments) {
  if (!arguments.initial_coef.empty() || !arguments.initial_intercept.empty()) {
    throw OptionError("this call to auto takes no initial weights");
  }
  const std::size_t text_count = table.schema.count(ColumnKind::text);
  if (text_count > 0 && text_count == table.schema.count_feature_columns()) {
    return fit_auto_text(table, recipe, arguments);
  }
  const Recipe resolved = resolve_recipe(recipe, table.schema);
  const Labels y = build_validated_labels(table, resolved.features);
  const auto row_weights = compute_row_weights(y, recipe.options, arguments.sample_weights);
  const std::string reason = explain_skipping(table, y, row_weights, recipe);
  Selection selection{"plain columns, without validation, because " + reason};
  if (reason.empty()) {
    check_labels(y, table.rows);
    Model model = fit_candidates(table, y, row_weights, resolved, arguments.execution);
    if (!model.runs.empty()) return model;
    selection = std::move(*model.selection);
  }
  if (text_count > 0) return fit_auto_text(table, recipe, arguments);
  Model model = fit_fixed_features(table, recipe, arguments);
  model.selection = std::move(selection);
  return model;
}

}  // namespace rosenblatt
