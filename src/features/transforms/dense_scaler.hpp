#pragma once

#include <cmath>
#include <ranges>

#include "features/feature_transform.hpp"

namespace rosenblatt {

/// Maps each dense input x to (x - offset) * factor.
class DenseScaler final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) {
    return !space.has_sparse_inputs() && space.scales_columns();
  }

  void fit(const Table& table, std::span<const InputStatistics> inputs) override {
    for (const InputStatistics& input : inputs) {
      const Moments& moments = space_.options.scale == Scale::robust ? input.robust : input.exact;
      const double variance = moments.variance * (moments.count / static_cast<double>(table.rows));
      offsets_.push_back(moments.mean);
      factors_.push_back(input.is_rounding_noise ? 0 : invert_scale(std::sqrt(variance)));
    }
    if (space_.options.scale == Scale::minmax) fit_ranges(table.numbers, inputs);
  }

  void transform_inputs(std::span<double> block) const override {
    const std::size_t width = factors_.size();
    for (double* row = block.data(); row < block.data() + block.size(); row += width) {
      for (std::size_t j = 0; j < width; ++j) row[j] = (row[j] - offsets_[j]) * factors_[j];
    }
  }

  void propagate_deviations(std::vector<double>& deviations) const override {
    for (auto [deviation, factor] : std::views::zip(deviations, factors_)) deviation *= factor;
  }

  void export_state(TransformState& state) const override {
    state["offset"] = offsets_;
    state["factor"] = factors_;
  }

  bool import_state(TransformState& state) override {
    state.read("offset", offsets_);
    state.read("factor", factors_);
    return offsets_.size() == space_.input_count && factors_.size() == space_.input_count;
  }

 private:
  void fit_ranges(const OwnedMatrix& numbers, std::span<const InputStatistics> inputs) {
    std::vector<double>& minima = offsets_;
    minima.assign_range(inputs | std::views::transform(&InputStatistics::fill));
    std::vector<double> maxima = minima;
    for (std::size_t start = 0; start < numbers.values.size(); start += numbers.columns) {
      for (std::size_t j = 0; j < numbers.columns; ++j) {
        minima[j] = std::fmin(minima[j], numbers.values[start + j]);
        maxima[j] = std::fmax(maxima[j], numbers.values[start + j]);
      }
    }
    for (std::size_t j = 0; j < numbers.columns; ++j) {
      if (factors_[j] != 0) factors_[j] = invert_scale(maxima[j] - minima[j]);
    }
  }

  std::vector<double> offsets_;
  std::vector<double> factors_;
};

}  // namespace rosenblatt
