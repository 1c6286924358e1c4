#include "model/consistency.hpp"

#include "data/checks.hpp"
#include "data/limits.hpp"
#include "model/problem.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

std::size_t count_weights(const WeightStorage& coef) {
  if (const auto* sparse = std::get_if<SparseWeights>(&coef)) {
    return sparse->get_vector_count() * sparse->get_feature_count();
  }
  return coef.index() == 0 ? std::get<0>(coef).size() : std::get<1>(coef).size();
}

void check_consistent(const Model& model) {
  const auto check_size = [](std::string_view name, std::size_t size, std::size_t expected) {
    if (size == expected) return;
    throw DataError(
        format_text("invalid model: {} has {} elements, expected {}", name, size, expected));
  };
  if (model.runs.empty()) throw DataError("the model has not been trained");
  const std::size_t class_count = model.classes.size();
  check_size("classes", class_count, std::clamp(class_count, 1UZ, limits::classes));
  check_size("features", model.features, std::clamp(model.features, 1UZ, limits::features));
  if (!model.feature_names.empty()) {
    check_size("feature_names", model.feature_names.size(), model.features);
  }
  const std::size_t problem_count = plan_problems(model.options.multiclass, class_count).size();
  check_size("runs", model.runs.size(), problem_count);
  check_size("states", model.states.size(), problem_count);

  const std::size_t vector_count = count_vectors(model.options.multiclass, class_count);
  if (!std::holds_alternative<SparseWeights>(model.coef)) {
    check_weight_count(vector_count, model.features);
  }
  if (!model.weight_steps.empty()) {
    check_size("weight_steps", model.weight_steps.size(), vector_count);
  }
  if (!model.intercept.empty()) check_size("intercept", model.intercept.size(), vector_count);
  check_size("coef", count_weights(model.coef), model.intercept.size() * model.features);
  if (const auto* sparse = std::get_if<SparseWeights>(&model.coef)) {
    check_size("a feature of coef", sparse->get_vector_count(), vector_count);
  }
}

void check_width(std::size_t features, const Matrix& x, bool any_sparse_width) {
  if (column_count(x) == features || (any_sparse_width && is_sparse(x))) return;
  throw DataError(format_text("X has {} features, but the model is expecting {} features as input",
                              column_count(x), features));
}

}  // namespace rosenblatt
