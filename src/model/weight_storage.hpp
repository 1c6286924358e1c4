// Operations on `Model::coef` in any of its forms.
#pragma once

#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Calls visit(vector, feature, weight) for the non-zero weights, in increasing feature order and,
/// within a feature, in increasing vector order.
void for_each_model_weight(const Model& model, auto visit) {
  std::visit(
      [&]<class Storage>(const Storage& coef) {
        if constexpr (std::is_same_v<Storage, SparseWeights>) {
          coef.for_each_weight(visit);
        } else {
          for (std::size_t j = 0; j < model.features; ++j) {
            for (std::size_t v = 0; v < model.intercept.size(); ++v) {
              const double weight = coef[v * model.features + j];
              if (weight != 0) visit(v, j, weight);
            }
          }
        }
      },
      model.coef);
}

/// Calls update(vector, feature, weight&) for at least the non-zero weights, which must be doubles.
void update_weights(Model& model, auto update) {
  if (auto* sparse = std::get_if<SparseWeights>(&model.coef)) {
    return sparse->for_each_weight(update);
  }
  auto& dense = std::get<std::vector<double>>(model.coef);
  for (std::size_t v = 0; v < model.intercept.size(); ++v) {
    for (std::size_t j = 0; j < model.features; ++j) update(v, j, dense[v * model.features + j]);
  }
}

inline bool suits_dense_storage(std::size_t vector_count, std::size_t feature_count) {
  return vector_count <= 2 || vector_count * feature_count <= 1 << 19;
}
/// Dense weights if `suits_dense_storage`, and otherwise `weights` as they are.
WeightStorage choose_weight_storage(SparseWeights weights);

/// Marks the features of each vector's `count` most positive and `count` most negative weights.
std::vector<bool> find_largest_features(const Model& model, std::size_t count);

/// Removes the other features from `model.coef` and `model.features`.
void keep_features(Model& model, const std::vector<bool>& is_kept);

}  // namespace rosenblatt
