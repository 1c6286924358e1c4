#include "model/weight_storage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rosenblatt {

WeightStorage choose_weight_storage(SparseWeights weights) {
  const std::size_t feature_count = weights.get_feature_count();
  const std::size_t weight_count = weights.get_vector_count() * feature_count;
  if (!suits_dense_storage(weights.get_vector_count(), feature_count)) return weights;
  std::vector<double> dense(weight_count);
  weights.for_each_weight(
      [&](std::size_t v, std::size_t j, double weight) { dense[v * feature_count + j] = weight; });
  return dense;
}

std::vector<bool> find_largest_features(const Model& model, std::size_t count) {
  using Item = std::pair<float, std::uint32_t>;  // the negated magnitude, and the feature
  std::vector<std::vector<Item>> heaps(2 * model.intercept.size());
  for_each_model_weight(model, [&](std::size_t v, std::size_t j, double weight) {
    auto& heap = heaps[2 * v + (weight > 0 ? 1 : 0)];
    const Item item(-std::abs(weight), j);
    if (heap.size() == count) {
      if (item > heap[0]) return;
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    heap.push_back(item);
    std::ranges::push_heap(heap);
  });
  std::vector<bool> is_largest(model.features);
  for (const auto& heap : heaps) {
    for (const Item& item : heap) is_largest[item.second] = true;
  }
  return is_largest;
}

void keep_features(Model& model, const std::vector<bool>& is_kept) {
  const std::size_t kept_count = std::ranges::count(is_kept, true);
  std::visit(
      [&]<class Storage>(Storage& coef) {
        if constexpr (std::is_same_v<Storage, SparseWeights>) {
          coef.keep_features(is_kept);
        } else {
          std::size_t size = 0;
          for (std::size_t v = 0; v < model.intercept.size(); ++v) {
            for (std::size_t j = 0; j < model.features; ++j) {
              if (is_kept[j]) coef[size++] = coef[v * model.features + j];
            }
          }
          coef.resize(size);
        }
      },
      model.coef);
  model.features = kept_count;
}

}  // namespace rosenblatt
