#include "rosenblatt/sparse_weights.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "data/limits.hpp"
#include "data/state_access.hpp"
#include "runtime/buffer.hpp"
#include "runtime/format.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {
namespace {

void check_capacity(std::size_t weight_count) {
  if (weight_count <= limits::weights) return;
  throw DataError(format_text("{} sparse weights exceed the limit of {} weights", weight_count,
                              limits::weights));
}

}  // namespace

SparseWeights::SparseWeights(std::size_t vector_count, std::span<const std::uint32_t> sizes)
    : SparseWeights(vector_count, sizes.size()) {
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    const bool is_dense = 3UZ * sizes[j] > vector_count;
    lists_[j] = {static_cast<std::uint32_t>(exact_end_),
                 static_cast<std::uint32_t>(is_dense ? vector_count : 0)};
    exact_end_ += is_dense ? vector_count : sizes[j];
  }
  check_capacity(exact_end_);
  values_ = make_large_vector<double>(exact_end_);
  vectors_ = make_large_vector<std::uint32_t>(exact_end_);
  for (const auto [offset, size] : lists_) {
    std::ranges::iota(std::span(vectors_).subspan(offset, size), 0);
  }
}

SparseWeights::SparseWeights(const StateDict& arrays, const std::string& prefix,
                             std::size_t vector_count)
    : SparseWeights(vector_count, get_state_array(arrays, prefix + "sizes").size()) {
  const auto sizes = get_state_array(arrays, prefix + "sizes");
  const auto values = get_state_array(arrays, prefix + "values");
  const auto vectors = get_state_array(arrays, prefix + "vectors", values.size());
  std::size_t i = 0;
  for (std::size_t feature = 0; feature < sizes.size(); ++feature) {
    const std::size_t end = i + to_state_index(sizes[feature], values.size() - i + 1, "sizes");
    for (; i < end; ++i) {
      at(to_state_index(vectors[i], vector_count, "vectors"), feature) = values[i];
    }
  }
  if (i != values.size()) throw_bad_state(prefix + "sizes");
}

void SparseWeights::export_arrays(StateDict& arrays, const std::string& prefix) const {
  auto& sizes = arrays[prefix + "sizes"] = std::vector<double>(lists_.size());
  auto& vectors = arrays[prefix + "vectors"];
  auto& values = arrays[prefix + "values"];
  for_each_weight([&](std::size_t vector, std::size_t feature, double weight) {
    ++sizes[feature];
    vectors.push_back(static_cast<double>(vector));
    values.push_back(weight);
  });
}

bool SparseWeights::operator==(const SparseWeights& other) const {
  StateDict arrays;
  StateDict other_arrays;
  export_arrays(arrays, "");
  other.export_arrays(other_arrays, "");
  return vector_count_ == other.vector_count_ && arrays == other_arrays;
}

void SparseWeights::keep_features(const std::vector<bool>& is_kept) {
  std::size_t kept_count = 0;
  for (std::size_t feature = 0; feature < lists_.size(); ++feature) {
    const List list = lists_[feature];
    if (is_kept[feature]) {
      lists_[kept_count++] = list;
    } else {
      std::ranges::fill(std::span(values_).subspan(list.offset, list.size), 0);
    }
  }
  lists_.resize(kept_count);
}

void SparseWeights::relocate_list(List& list, std::size_t capacity) {
  const std::size_t offset = values_.size();
  const bool is_dense = capacity == vector_count_;
  check_capacity(offset + capacity);
  values_.resize(offset + capacity);
  vectors_.resize(offset + capacity);
  std::ranges::iota(std::span(vectors_).last(capacity), 0);
  for (std::size_t i = 0; i < list.size; ++i) {
    const std::size_t target = offset + (is_dense ? vectors_[list.offset + i] : i);
    vectors_[target] = vectors_[list.offset + i];
    values_[target] = std::exchange(values_[list.offset + i], 0);
  }
  list.offset = static_cast<std::uint32_t>(offset);
  if (is_dense) list.size = static_cast<std::uint32_t>(capacity);
}

double SparseWeights::get(std::size_t vector, std::size_t feature) const {
  const auto [offset, size] = lists_[feature];
  if (size == vector_count_) return values_[offset + vector];
  const auto present = std::span(vectors_).subspan(offset, size);
  const std::size_t index = std::ranges::lower_bound(present, vector) - present.begin();
  return index < size && present[index] == vector ? values_[offset + index] : 0;
}

double& SparseWeights::at(std::size_t vector, std::size_t feature) {
  List& list = lists_[feature];
  if (list.size == vector_count_) return values_[list.offset + vector];
  const auto present = std::span(vectors_).subspan(list.offset, list.size);
  const std::size_t index = std::ranges::lower_bound(present, vector) - present.begin();
  if (index < list.size && present[index] == vector) return values_[list.offset + index];

  if (list.size == 0 || std::has_single_bit(list.size) || list.offset < exact_end_) {
    const std::size_t capacity = std::bit_ceil(list.size + 1UZ);
    relocate_list(list, 4 * capacity > vector_count_ ? vector_count_ : capacity);
    if (list.size == vector_count_) return values_[list.offset + vector];
  }
  ++list.size;
  std::ranges::shift_right(std::span(vectors_).subspan(list.offset + index, list.size - index), 1);
  std::ranges::shift_right(std::span(values_).subspan(list.offset + index, list.size - index), 1);
  vectors_[list.offset + index] = static_cast<std::uint32_t>(vector);
  return values_[list.offset + index] = 0;
}

double* SparseWeights::densify_feature(std::size_t feature) {
  List& list = lists_[feature];
  if (list.size == 0) return nullptr;
  if (list.size < vector_count_) relocate_list(list, vector_count_);
  return &values_[list.offset];
}

void SparseWeights::compute_scores(std::span<const std::int32_t> features, const double* values,
                                   std::span<double> scores) const {
  static const Kernels& kernels = get_best_kernels();
  const auto get_list = [&](std::size_t feature) {
    return feature < lists_.size() ? lists_[feature] : List{};
  };
  for (const std::int32_t feature : features) {
    prefetch_line(values_.data() + get_list(feature).offset);
    prefetch_line(vectors_.data() + get_list(feature).offset);
  }
  std::ranges::fill(scores, 0);
  for (std::size_t k = 0; k < features.size(); ++k) {
    const auto [offset, size] = get_list(features[k]);
    if (size == vector_count_) {
      kernels.add(scores.data(), {&values_[offset], size}, values[k]);
    } else {
      for (std::size_t i = offset; i < offset + size; ++i) {
        scores[vectors_[i]] += values_[i] * values[k];
      }
    }
  }
}

}  // namespace rosenblatt
