#pragma once

#include <cmath>
#include <ranges>

#include "features/feature_transform.hpp"

namespace rosenblatt {

/// Scales sparse inputs and their products without shifting them. A factor is set once, from the
/// first table that has its column.
class SparseScaler final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) {
    return space.has_sparse_inputs() && space.scales_columns();
  }

  void fit_features(const OwnedMatrix& x, std::size_t first_new) override {
    std::vector<double>& hashed_factors = space_.vocabulary.factors;
    if (factors_.size() == space_.input_count && first_new == hashed_factors.size()) return;
    std::vector<Summary> columns(x.columns);
    for (std::size_t k = 0; k < x.indices.size(); ++k) columns[x.indices[k]].add(x.values[k]);
    const auto rows = static_cast<double>(row_count(x));
    for (std::size_t j = factors_.size(); j < space_.input_count; ++j) {
      factors_.push_back(compute_factor(columns[j], rows));
    }
    for (std::size_t v = first_new; v < hashed_factors.size(); ++v) {
      hashed_factors[v] = compute_factor(columns[space_.input_count + v], rows);
    }
  }

  void transform_features(OwnedMatrix& x) const override {
    for (std::size_t k = 0; k < x.indices.size(); ++k) {
      const std::size_t j = x.indices[k];
      x.values[k] *=
          j < factors_.size() ? factors_[j] : space_.vocabulary.factors[j - factors_.size()];
    }
  }

  void propagate_deviations(std::vector<double>& deviations) const override {
    for (auto [deviation, factor] : std::views::zip(deviations, factors_)) deviation *= factor;
  }

  void export_state(TransformState& state) const override { state["factor"] = factors_; }

  bool import_state(TransformState& state) override {
    state.read("factor", factors_);
    return factors_.size() == space_.input_count;
  }

 private:
  /// Of a column's stored values.
  struct Summary {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< about the mean
    double max_magnitude = 0;

    void add(double value) {
      const double step = value - mean;
      mean += step / ++count;
      squares += step * (value - mean);
      max_magnitude = std::max(max_magnitude, std::abs(value));
    }
  };

  [[nodiscard]] double compute_factor(const Summary& column, double rows) const {
    if (space_.options.scale == Scale::minmax) return invert_scale(column.max_magnitude);
    const double density = column.count / rows;
    return invert_scale(
        std::sqrt(column.squares / rows + density * (1 - density) * column.mean * column.mean));
  }

  std::vector<double> factors_;  ///< of the fixed features; the vocabulary holds the others
};

}  // namespace rosenblatt
