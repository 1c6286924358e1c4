// What every training call does before and after its algorithm runs.
#include "rosenblatt/train.hpp"

#include "algorithms/averaged/multilabel.hpp"
#include "data/checks.hpp"
#include "data/classes.hpp"
#include "data/limits.hpp"
#include "data/split.hpp"
#include "engine/registry.hpp"
#include "features/pipeline.hpp"
#include "model/consistency.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/resample.hpp"
#include "runtime/format.hpp"
#include "training/training_context.hpp"

namespace rosenblatt {
namespace {

void check_initial_weights(const TrainingContext& context) {
  const auto& [coef, intercept] =
      std::tie(context.arguments.initial_coef, context.arguments.initial_intercept);
  if (coef.empty() && intercept.empty()) return;
  const Algorithm algorithm = context.options.algorithm;
  const Capabilities& capabilities = get_capabilities(algorithm);
  if (!capabilities.accepts_initial_weights ||
      (!capabilities.restarts_on_resume && context.mode != TrainingMode::fit)) {
    throw OptionError(
        format_text("this call to {} takes no initial weights", to_string(algorithm)));
  }
  const std::size_t vectors = count_vectors(context.options.multiclass, context.y.classes.size());
  if ((!coef.empty() && coef.size() != vectors * context.features) ||
      (!intercept.empty() && intercept.size() != vectors)) {
    throw DataError(
        format_text("initial_coef has {} elements and initial_intercept {}, expected {} and {} "
                    "(vector_count={} x feature_count={})",
                    coef.size(), intercept.size(), vectors * context.features, vectors, vectors,
                    context.features));
  }
  check_finite(coef, "the initial coef");
  check_finite(intercept, "the initial intercept");
}

void check_nonzero_weights(const TrainingContext& context) {
  for (RowId row = 0; row < context.y.codes.size(); ++row) {
    if (context.sample_weight(row) > 0) return;
  }
  // scikit-learn's message for this case, which programs match.
  throw DataError(context.options.early_stopping
                      ? "The sample weights for validation set are all zero, consider using a "
                        "different random state. No row has a weight above zero."
                      : "the sample weights are all zero");
}

/// The new model, with all that is known before training.
Model initialize_model(const Model& start, const Options& options, const Matrix& x,
                       const Classes& input_labels, bool takes_new_classes) {
  Model model;
  model.options = options;
  model.classes = start.runs.empty()  ? input_labels
                  : takes_new_classes ? merge_classes(start.classes, input_labels)
                                      : start.classes;
  model.features = std::max(start.features, column_count(x));
  model.annotations = start.annotations;
  model.selection = start.selection;
  if (model.classes.size() == start.classes.size()) model.threshold = start.threshold;
  model.keeps_top_label = start.keeps_top_label;
  model.rows_visited = start.rows_visited;
  model.rows_streamed = start.rows_streamed;
  model.streamed_correct = start.streamed_correct;
  // With a fixed margin the scale of the scores is stable, so an earlier estimate still holds.
  model.logit_scale = get_capabilities(options.algorithm).has_calibration
                          ? start.logit_scale
                          : get_default_logit_scale(options.algorithm, model.classes.size());
  if (model.features == start.features) model.feature_names = start.feature_names;
  if (start.pipeline) {
    // Wider rows can do without a pipeline that changes nothing, but not without one that does.
    if (!start.pipeline->is_identity()) check_width(start.pipeline->features(), x, false);
    if (start.pipeline->features() == model.features) model.pipeline = start.pipeline;
  }

  if (model.features == 0) throw DataError("X has no columns");
  if (!takes_new_classes && !model.is_multilabel()) require_two_classes(model.classes);
  const bool has_sparse_weights =
      get_capabilities(options.algorithm).has_sparse_weights && is_sparse(x) &&
      (options.multiclass == Multiclass::joint || model.is_multilabel()) &&
      model.features <= limits::sparse_weight_features;
  if (!has_sparse_weights) {
    check_weight_count(count_vectors(options.multiclass, model.classes.size()), model.features);
  }
  return model;
}

/// `y` as lists of positions in `classes`.
Labels to_label_lists(const Labels& y, const Classes& classes) {
  Labels lists{classes, recode({y.classes, y.codes}, classes).codes, y.offsets};
  if (!y.is_multilabel()) lists.offsets.assign_range(make_row_indices(y.codes.size() + 1));
  for (std::size_t row = 0; row < lists.get_row_count(); ++row) {
    std::sort(lists.codes.begin() + lists.offsets[row],
              lists.codes.begin() + lists.offsets[row + 1]);
  }
  return lists;
}

Model train_on_label_lists(TrainingMode mode, const Model& start, Options options, const Matrix& x,
                           const Labels& y, const TrainArguments& arguments) {
  validate_for_label_lists(options);
  if (mode == TrainingMode::partial_fit) {
    throw OptionError("a stream (partial_fit) takes one label for each row, not lists of labels");
  }
  options.multiclass = Multiclass::multilabel;
  if (!start.runs.empty()) {
    check_consistent(start);
    if (!start.is_multilabel()) {
      throw DataError("the rows have lists of labels, but the model has one label for each row");
    }
    validate_change(start.options, options);
    check_width(start.features, x, false);
  }
  check_rows(x, arguments.execution);
  y.is_multilabel() ? check_label_lists(y, row_count(x)) : check_labels(y, row_count(x));
  check_sample_weights(arguments.sample_weights, row_count(x));
  Model model = initialize_model(start, options, x, y.classes, false);
  Executor executor(arguments.execution);
  train_multilabel(start, x, to_label_lists(y, model.classes), arguments, model, executor);
  model.rows_visited += model.epochs() * row_count(x);
  return model;
}

/// `held_out` is an existing validation split. The result is not finalized.
Model train(TrainingMode mode, const Model& start, const Options& options, const Matrix& x,
            const Labels& input_labels, const TrainArguments& arguments,
            std::vector<RowId> held_out = {}, bool may_reuse_start = false) {
  const AlgorithmDescriptor& algorithm = get_descriptor(options.algorithm);
  const bool is_trained = !start.runs.empty();
  const bool may_grow =
      mode == TrainingMode::partial_fit && algorithm.capabilities.grows_in_streams;
  Executor executor(arguments.execution);
  check_structure(x, executor);
  if (algorithm.capabilities.needs_sorted_indices &&
      !has_sorted_indices(x)) {  // too many passes to sort in each
    return train(mode, start, options, sort_row_indices(x), input_labels, arguments);
  }
  check_labels(input_labels, row_count(x));
  check_sample_weights(arguments.sample_weights, row_count(x));
  if (is_trained) check_width(start.features, x, mode == TrainingMode::partial_fit);
  Model model = initialize_model(start, options, x, input_labels.classes, may_grow);
  const bool has_same_classes = input_labels.classes == model.classes;
  const Labels recoded = has_same_classes ? Labels{} : recode(input_labels, model.classes);
  const Labels& y = has_same_classes ? input_labels : recoded;
  TrainingContext context{mode,
                          start,
                          options,
                          x,
                          y,
                          arguments.sample_weights,
                          compute_class_weights(options.class_weight, y, may_grow),
                          plan_problems(options.multiclass, y.classes.size()),
                          model.features,
                          arguments,
                          executor};
  context.may_reuse_start = may_reuse_start && model.classes == start.classes;
  if (!held_out.empty()) context.hold_out(std::move(held_out));
  check_initial_weights(context);
  if (!may_grow) check_nonzero_weights(context);

  model.runs.resize(context.problems.size());
  model.states.resize(context.problems.size());
  algorithm.train(context, model);
  model.rows_visited += model.epochs() * y.codes.size();
  if (is_trained &&
      (mode == TrainingMode::partial_fit || !algorithm.capabilities.restarts_on_resume)) {
    for (std::size_t p = 0; p < model.runs.size(); ++p) {
      model.runs[p].updates += start.runs[p].updates;
    }
  }
  return model;
}

/// Validation rows are set aside first, so that no copy or interpolation of one is trained on.
Model train_resampled(TrainingMode mode, const Model& start, const Options& options,
                      const Matrix& x, const Labels& y, TrainArguments arguments) {
  check_rows(x, arguments.execution);
  check_labels(y, row_count(x));
  check_sample_weights(arguments.sample_weights, row_count(x));

  const auto seed = static_cast<std::uint32_t>(options.seed);
  Random random(seed);
  Split split = options.early_stopping ? stratified_split(y, options.validation_fraction, random)
                                       : Split{make_row_indices(row_count(x)), {}};
  std::ranges::sort(split.train);
  if (!arguments.sample_weights.empty()) {
    std::erase_if(split.train, [&](RowId row) { return arguments.sample_weights[row] == 0; });
  }
  Resampled data = split.train.size() == row_count(x)
                       ? resample(x, y, options.resample, seed, arguments.execution)
                       : resample(take_rows(x, split.train), take_labels(y, split.train),
                                  options.resample, seed, arguments.execution);
  for (RowId& origin : data.origins) origin = split.train[origin];
  std::vector<RowId> held_out;
  for (const RowId row : split.test) {
    held_out.push_back(static_cast<RowId>(data.origins.size()));
    data.origins.push_back(row);
    append_row(data.x, x, row);
  }
  std::vector<double> weights;
  if (!arguments.sample_weights.empty()) {
    for (const RowId origin : data.origins) weights.push_back(arguments.sample_weights[origin]);
  }
  arguments.sample_weights = weights;
  return train(mode, start, options, data.x, take_labels(y, data.origins), arguments, held_out);
}

Model finalize_model(Model model) {
  const auto finalize = get_descriptor(model.options.algorithm).finalize_model;
  if (finalize != nullptr) finalize(model);
  return model;
}

Model validate_and_train(TrainingMode mode, const Model& start, const Options& options,
                         const Matrix& x, const Labels& y, const TrainArguments& arguments) {
  validate(options);
  if (y.is_multilabel() || options.multiclass == Multiclass::multilabel || start.is_multilabel()) {
    return train_on_label_lists(mode, start, options, x, y, arguments);
  }
  if (mode == TrainingMode::partial_fit) validate_for_stream(options);
  if (!start.runs.empty()) {
    check_consistent(start);
    validate_change(start.options, options);
  }
  return finalize_model(options.resample == Resample::none
                            ? train(mode, start, options, x, y, arguments)
                            : train_resampled(mode, start, options, x, y, arguments));
}

}  // namespace

Model fit(const Matrix& x, const Labels& y, const Options& options,
          const TrainArguments& arguments) {
  return validate_and_train(TrainingMode::fit, {}, options, x, y, arguments);
}

Model resume(const Model& model, const Matrix& x, const Labels& y,
             const TrainArguments& arguments) {
  return validate_and_train(TrainingMode::resume, model, arguments.options.value_or(model.options),
                            x, y, arguments);
}

Model partial_fit(const Model& model, const Matrix& x, const Labels& y,
                  const TrainArguments& arguments) {
  return validate_and_train(TrainingMode::partial_fit, model,
                            arguments.options.value_or(model.options), x, y, arguments);
}

OnlineLearner::OnlineLearner(Model start) : model_(std::move(start)) {
  validate(model_.options);
  validate_for_stream(model_.options);
  if (!model_.runs.empty()) check_consistent(model_);
}

void OnlineLearner::learn(const Matrix& x, const Labels& y, const TrainArguments& arguments) {
  model_ = train(TrainingMode::partial_fit, model_, model_.options, x, y, arguments, {}, true);
}

Model OnlineLearner::model() const {
  return model_.runs.empty() || !model_.intercept.empty() ? model_ : finalize_model(model_);
}

}  // namespace rosenblatt
