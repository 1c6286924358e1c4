#include "rosenblatt/workflow.hpp"

#include <cmath>

#include "model/trainer_state.hpp"
#include "workflow/fit_steps.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {

namespace {

TrainArguments add_table_weights(TrainArguments arguments, const Table& table) {
  if (arguments.sample_weights.empty()) arguments.sample_weights = table.sample_weights;
  return arguments;
}

Model fit_weights(const Table& table, const Recipe& recipe, const TrainArguments& arguments) {
  if (recipe.max_model_size) return fit_compressed(table, recipe, arguments);
  return recipe.options.algorithm == Algorithm::automatic
             ? fit_auto_table(table, recipe, arguments)
             : fit_fixed_features(table, recipe, arguments);
}

}  // namespace

Model fit(const Table& table, const Recipe& recipe, const TrainArguments& arguments) {
  const TrainArguments weighted = add_table_weights(arguments, table);
  if (!recipe.threshold) return fit_weights(table, recipe, weighted);
  Recipe calibrated = recipe;
  calibrated.probabilities = true;
  const double threshold = choose_threshold(table, calibrated, weighted);
  Model model = fit_weights(table, calibrated, weighted);
  model.threshold = threshold;
  model.keeps_top_label = false;
  return model;
}

Model resume(const Model& model, const Table& table, const TrainArguments& arguments) {
  Executor executor(arguments.execution);
  const auto pipeline = get_pipeline(model);
  const Encoded x = encode(*pipeline, table, executor);
  return resume(model, view(x), get_training_labels(table, pipeline->options, model.classes),
                add_table_weights(arguments, table));
}

Schema input_schema(const Model& model) { return get_input_schema(model); }

std::vector<std::string> feature_names(const Model& model) {
  return get_pipeline(model)->feature_names();
}

std::vector<double> compute_feature_deviations(const Model& model) {
  std::vector<double> deviations;
  if (const auto shared = get_shared_state(model, false); shared->scaler) {
    const Scaler& scaler = *shared->scaler;
    for (std::size_t j = 0; j < model.features; ++j) {
      deviations.push_back(std::sqrt(scaler.column(j).variance));
    }
  } else if (model.pipeline) {
    deviations = model.pipeline->deviations;
    for (const auto& transform : model.pipeline->transforms) {
      transform->propagate_deviations(deviations);
    }
  }
  deviations.resize(model.features, 1);
  return deviations;
}

}  // namespace rosenblatt
