#include "engine/registry.hpp"
#include "features/transforms/sparse_inputs.hpp"
#include "rosenblatt/probability.hpp"
#include "workflow/fit_steps.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {

Model fit_fixed_features(const Table& table, const Recipe& recipe,
                         const TrainArguments& arguments) {
  const Recipe resolved = resolve_recipe(recipe, table.schema);
  const Labels y = build_validated_labels(table, resolved.features);
  Executor executor(arguments.execution);
  const auto pipeline = std::make_shared<Pipeline>();
  const Encoded x = fit_pipeline(*pipeline, table, resolved.features, executor);
  if (pipeline->has_sparse_inputs() && !resolved.options.auto_scale) {
    pipeline->find<SparseInputs>()->measure_deviations(table.numbers);
  }
  Model model = *resolved.probabilities ? fit_calibrated(view(x), y, resolved.options, arguments)
                                        : fit(view(x), y, resolved.options, arguments);
  if (!*resolved.probabilities) {
    model.logit_scale = get_default_logit_scale(model.options.algorithm, model.classes.size());
  }
  model.pipeline = pipeline;
  return model;
}

}  // namespace rosenblatt
