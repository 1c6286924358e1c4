#include "model/model_pipeline.hpp"

#include "features/transforms/dense_inputs.hpp"

namespace rosenblatt {

std::shared_ptr<const Pipeline> get_pipeline(const Model& model) {
  if (model.pipeline) return model.pipeline;
  auto identity = std::make_shared<Pipeline>();
  identity->input_count = identity->schema.width = model.features;
  identity->schema.imputes = false;
  identity->schema.named = !model.feature_names.empty();
  for (const auto& name : model.feature_names) identity->schema.columns.push_back({name});
  identity->create_transforms();
  return identity;
}

Schema get_input_schema(const Model& model) {
  const auto pipeline = get_pipeline(model);
  TrainingSummary summary{model.classes, pipeline->options.positive.has_value(), {}, {}};
  if (const auto* inputs = pipeline->find<DenseInputs>();
      inputs != nullptr && !inputs->fill.empty()) {
    summary.means = inputs->fill;
    summary.deviations = pipeline->deviations;
  }
  Schema schema = pipeline->schema;
  schema.training = std::make_shared<TrainingSummary>(std::move(summary));
  return schema;
}

}  // namespace rosenblatt
