// The scores of a model on raw rows.

#include "analysis/top_labels.hpp"
#include "features/transforms/conjunctions.hpp"
#include "model/consistency.hpp"
#include "model/model_pipeline.hpp"
#include "rosenblatt/workflow.hpp"
#include "runtime/buffer.hpp"

namespace rosenblatt {
namespace {

/// Null unless the model has conjunctions with dense weights.
const Conjunctions* find_conjunctions(const Model& model) {
  const bool has_dense_weights = std::holds_alternative<std::vector<double>>(model.coef) &&
                                 !model.intercept.empty() &&
                                 model.options.multiclass != Multiclass::ovo;
  return model.pipeline && has_dense_weights && model.pipeline->features() == model.features
             ? model.pipeline->find<Conjunctions>()
             : nullptr;
}

/// Scores the plain features block by block, and then looks up the weights of the conjunctions.
Scores score_with_conjunctions(const Model& model, const Conjunctions& conjunctions,
                               const Table& table, Executor& executor) {
  check_consistent(model);
  Scores scores{make_large_vector<double>(table.rows * model.intercept.size()),
                model.intercept.size()};
  const RangeEncoder encoder(*model.pipeline, table, false);
  const std::size_t block_size = encoder.get_block_size();
  const std::size_t cost =
      32 * (table.numbers.values.size() + table.rows * table.string_columns.size());
  executor.run((table.rows + block_size - 1) / block_size, cost, [&](std::size_t block) {
    const std::size_t begin = block * block_size;
    const OwnedMatrix x = encoder.encode(begin, std::min(begin + block_size, table.rows));
    std::ranges::copy(decision_function(model, x, {.threads = 1}).values,
                      &scores.values[begin * scores.columns]);
  });
  conjunctions.add_scores(table, std::get<std::vector<double>>(model.coef), scores.values,
                          executor);
  return scores;
}

}  // namespace

Scores decision_function(const Model& model, const Table& table, const Execution& execution) {
  Executor executor(execution);
  if (const Conjunctions* conjunctions = find_conjunctions(model)) {
    return score_with_conjunctions(model, *conjunctions, table, executor);
  }
  const Encoded x = encode(*get_pipeline(model), table, executor);
  return decision_function(model, view(x), execution);
}

TopLabels predict_top_k(const Model& model, const Table& table, std::size_t count,
                        bool with_probabilities, const Execution& execution) {
  if (find_conjunctions(model) != nullptr) {
    return select_top_labels(model, decision_function(model, table, execution), count,
                             with_probabilities);
  }
  Executor executor(execution);
  const Encoded x = encode(*get_pipeline(model), table, executor);
  return predict_top_k(model, view(x), count, with_probabilities, execution);
}

}  // namespace rosenblatt
