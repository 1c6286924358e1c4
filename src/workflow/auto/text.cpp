// auto on a table with text: each class against the rest, on n-grams that validation chooses.
#include <ranges>

#include "data/checks.hpp"
#include "data/random.hpp"
#include "features/transforms/text_ngrams.hpp"
#include "model/weight_storage.hpp"
#include "runtime/format.hpp"
#include "workflow/auto/text_selection.hpp"
#include "workflow/fit_steps.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

/// The first option that only the averaged perceptron honours, if any is set.
std::optional<std::string_view> find_unsupported_option(const Recipe& recipe,
                                                        const Schema& schema) {
  const Options& options = recipe.options;
  const Options defaults(options.algorithm);
  if (options.aggressiveness != defaults.aggressiveness) return "aggressiveness";
  if (options.resample != Resample::none) return "resample";
  if (options.multiclass == Multiclass::ovo) return "multiclass";
  if (recipe.features.scale == Scale::unit) return "scale";
  if (recipe.features.hash_bits < FeatureOptions().hash_bits) return "hash_bits";
  if (recipe.features.scale == Scale::none && schema.count(ColumnKind::numeric) > 0) {
    return "auto_scale";
  }
  return std::nullopt;
}

/// Fits the pipeline to every column but the text, and returns the features of those.
OwnedMatrix fit_other_columns(Pipeline& pipeline, const Table& table, const FeatureOptions& options,
                              Executor& executor) {
  Table others;
  others.schema = table.schema;
  others.rows = table.rows;
  others.numbers = table.numbers;
  others.labels = table.labels;
  others.string_columns.resize(table.string_columns.size(),
                               {{"", {0}}, std::vector<std::uint32_t>(table.rows)});
  for (const Slot& slot : find_slots(table.schema, ColumnKind::categorical)) {
    others.string_columns[slot.index] = table.string_columns.at(slot.index);
  }
  return std::get<OwnedMatrix>(fit_pipeline(pipeline, others, options, executor));
}

/// Makes the terms that have a weight the last features of the pipeline and of the model.
void add_terms(const TextCorpus& corpus, std::span<const CorpusFeature> terms, Pipeline& pipeline,
               Model& model) {
  const std::size_t other_count = pipeline.features();
  std::vector<bool> is_kept(model.features);
  std::fill_n(is_kept.begin(), other_count, true);
  for_each_model_weight(model, [&](auto, std::size_t j, double) { is_kept[j] = true; });
  if (!std::ranges::contains(is_kept, true)) is_kept[0] = true;
  // The file needs names only for the terms that `inspect` lists first.
  const auto is_named = find_largest_features(model, 8000 / model.intercept.size() + 10);

  Vocabulary& vocabulary = pipeline.vocabulary;
  vocabulary.entries.reserve(std::ranges::count(is_kept, true));
  for (std::size_t t = 0; t < terms.size(); ++t) {
    if (!is_kept[other_count + t]) continue;
    Vocabulary::Entry& entry = vocabulary.insert(terms[t].key | Vocabulary::text_bit);
    vocabulary.factors[entry.index] = terms[t].factor;
    if (is_named[other_count + t]) {
      vocabulary.set_name(entry, corpus.format_name(terms[t].occurrence));
    }
  }
  keep_features(model, is_kept);
}

Model fit_with_averaged_rule(const Table& table, const Recipe& recipe,
                             const TrainArguments& arguments, std::string_view option) {
  Model model = fit_fixed_features(table, recipe, arguments);
  model.selection = {format_text("{}, without validation, because {} is set",
                                 describe_ngrams(recipe.features), option)};
  return model;
}

}  // namespace

Model fit_auto_text(const Table& table, const Recipe& recipe, const TrainArguments& arguments) {
  Recipe resolved = resolve_recipe(recipe, table.schema);
  if (const auto option = find_unsupported_option(resolved, table.schema)) {
    return fit_with_averaged_rule(table, recipe, arguments, *option);
  }
  Labels y = build_validated_labels(table, resolved.features);
  y.is_multilabel() ? check_label_lists(y, table.rows) : check_labels(y, table.rows);
  if (!y.is_multilabel() && resolved.options.multiclass == Multiclass::multilabel) {
    y.offsets.assign_range(make_row_indices(table.rows + 1));
  }
  check_sample_weights(arguments.sample_weights, table.rows);
  const LabelWeights weights =
      compute_label_weights(y, resolved.options.class_weight, arguments.sample_weights);
  // Only terms with a weight are stored, so the longest keys cost little and seldom collide.
  if (resolved.features.hash_bits == FeatureOptions().hash_bits) resolved.features.hash_bits = 30;

  Executor executor(arguments.execution);
  const auto pipeline = std::make_shared<Pipeline>();
  const OwnedMatrix others = fit_other_columns(*pipeline, table, resolved.features, executor);
  const TextCorpus corpus(table, executor);
  if (corpus.tokens.dictionary.bytes.empty()) return fit_fixed_features(table, recipe, arguments);
  OneVsRestSettings settings = make_one_vs_rest_settings(resolved.options, arguments);
  settings.weight_step = 0.02;
  const FeatureOptions defaults;
  const bool selects_ngrams = recipe.selects_ngrams && recipe.features.ngrams == defaults.ngrams &&
                              recipe.features.char_ngrams == defaults.char_ngrams;
  TextChoice choice = select_text_features({corpus, others, y, weights}, resolved.features,
                                           selects_ngrams, settings, executor);

  const bool is_same_problem = choice.encoded.has_value();
  EncodedCorpus encoded = is_same_problem
                              ? std::move(*choice.encoded)
                              : encode_corpus(corpus, make_row_indices(table.rows), choice.options,
                                              others, choice.other_scale, executor);
  if (encoded.x.column_count == 0) return fit_fixed_features(table, recipe, arguments);
  Model model;
  model.options = resolved.options;
  model.options.multiclass = y.is_multilabel() ? Multiclass::multilabel : Multiclass::joint;
  model.classes = y.classes;
  model.features = encoded.x.column_count;
  model.selection = std::move(choice.selection);
  fit_validated({encoded.x, y, weights.row_weights, weights.label_weights}, std::move(choice.trial),
                is_same_problem, model, executor, [&] { encoded.x = {}; });
  model.rows_visited = model.epochs() * table.rows;
  if (!*resolved.probabilities && !model.is_multilabel()) model.logit_scale.reset();
  if (choice.other_scale != 1) {
    update_weights(model, [&](std::size_t v, std::size_t j, double& weight) {
      const double step = model.weight_steps[v];
      if (j < others.columns) weight = std::rint(weight / step) * choice.other_scale * step;
    });
  }

  pipeline->options = choice.options;
  pipeline->find<TextNgrams>()->groups_terms = true;
  add_terms(corpus, encoded.features, *pipeline, model);
  model.pipeline = pipeline;
  return model;
}

}  // namespace rosenblatt
