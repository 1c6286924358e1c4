#pragma once

#include <cstdint>
#include <span>

#include "rosenblatt/state_dict.hpp"

namespace rosenblatt {

/// Weight vectors that are mostly zero, as a sorted list of (vector, weight) for each feature. A
/// list that passes a quarter of the vectors becomes dense, so that it can be read with SIMD.
class SparseWeights {
 public:
  SparseWeights(std::size_t vector_count, std::size_t feature_count)
      : vector_count_(vector_count), lists_(feature_count) {}
  /// Allocates exactly `sizes[j]` weights for feature j, which `append` then fills.
  SparseWeights(std::size_t vector_count, std::span<const std::uint32_t> sizes);
  /// Imports the arrays whose names start with `prefix`.
  SparseWeights(const StateDict& arrays, const std::string& prefix, std::size_t vector_count);
  void export_arrays(StateDict& arrays, const std::string& prefix) const;

  [[nodiscard]] std::size_t get_vector_count() const { return vector_count_; }
  [[nodiscard]] std::size_t get_feature_count() const { return lists_.size(); }
  /// All the weights, in no order, and some zeros.
  [[nodiscard]] std::span<const double> get_values() const { return values_; }
  void widen(std::size_t feature_count) { lists_.resize(feature_count); }
  /// Removes the other features, and renumbers these.
  void keep_features(const std::vector<bool>& is_kept);

  /// Sets an allocated weight. A feature's weights must come in increasing order of `vector`.
  void append(std::size_t vector, std::size_t feature, double weight) {
    List& list = lists_[feature];
    const std::size_t index = list.offset + (list.size == vector_count_ ? vector : list.size++);
    vectors_[index] = static_cast<std::uint32_t>(vector);
    values_[index] = weight;
  }
  [[nodiscard]] double get(std::size_t vector, std::size_t feature) const;
  /// Inserts a zero if the weight is absent. Invalidates earlier references.
  double& at(std::size_t vector, std::size_t feature);
  /// The feature's weight in every vector, or null if it has none.
  double* densify_feature(std::size_t feature);
  /// Sets `scores` to each vector's dot product with a row, summed in the order of its entries.
  void compute_scores(std::span<const std::int32_t> features, const double* values,
                      std::span<double> scores) const;

  /// Calls visit(vector, feature, weight) for the non-zero weights, in increasing feature order.
  void for_each_weight(this auto& self, auto visit) {
    for (std::size_t feature = 0; feature < self.lists_.size(); ++feature) {
      const auto [offset, size] = self.lists_[feature];
      for (std::size_t i = offset; i < offset + size; ++i) {
        if (self.values_[i] != 0) visit(std::size_t{self.vectors_[i]}, feature, self.values_[i]);
      }
    }
  }

  bool operator==(const SparseWeights& other) const;

 private:
  /// A range of `vectors_` and `values_`. Unless it is dense or starts before `exact_end_`, its
  /// capacity is the next power of two.
  struct List {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };
  /// Moves a list to the end of the arrays. A `capacity` of `vector_count_` makes it dense.
  void relocate_list(List& list, std::size_t capacity);

  std::size_t vector_count_;
  std::size_t exact_end_ = 0;
  std::vector<List> lists_;
  std::vector<std::uint32_t> vectors_;
  std::vector<double> values_;
};

}  // namespace rosenblatt
