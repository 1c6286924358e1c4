#pragma once

#include <cmath>
#include <limits>

#include "features/feature_transform.hpp"

namespace rosenblatt {

/// Clips each dense input to its central 99% of values, widened by that range on each side. Beyond
/// it the conjunctions are constant, and so should the linear terms be.
class InputClipper final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) {
    return space.has_conjunctions && !space.has_sparse_inputs();
  }

  void fit(const Table& table, std::span<const InputStatistics> inputs) override {
    const std::size_t width = inputs.size();
    lower_.assign(width, std::numeric_limits<double>::lowest());
    upper_.assign(width, std::numeric_limits<double>::max());
    std::vector<double> values;
    for (std::size_t j = 0; j < width; ++j) {
      values.clear();
      for (std::size_t row = 0; row < std::min(table.rows, 2000UZ); ++row) {
        const double value = table.numbers.values[row * width + j];
        values.push_back(std::isnan(value) ? inputs[j].fill : value);
      }
      // Each tail has at least one row, so that a single outlier is clipped in a small table too.
      const auto tail = std::min(std::ssize(values) / 200 + 1, std::ssize(values) / 2);
      const auto middle = values.begin() + tail + 1;
      std::ranges::partial_sort(values, middle);
      const double low = values[tail];
      std::ranges::partial_sort(values, middle, std::greater{});
      const double range = values[tail] - low;
      if (range > 0 && std::isfinite(std::abs(low) + 2 * range)) {
        std::tie(lower_[j], upper_[j]) = std::pair(low - range, low + 2 * range);
      }
    }
  }

  void transform_inputs(std::span<double> block) const override {
    const std::size_t width = lower_.size();
    for (double* row = block.data(); row < block.data() + block.size(); row += width) {
      for (std::size_t j = 0; j < width; ++j) {
        row[j] = std::min(std::max(row[j], lower_[j]), upper_[j]);
      }
    }
  }

  void export_state(TransformState& state) const override {
    state["clip_lower"] = lower_;
    state["clip_upper"] = upper_;
  }

  bool import_state(TransformState& state) override {
    state.read("clip_lower", lower_);
    state.read("clip_upper", upper_);
    return lower_.size() == space_.input_count && upper_.size() == space_.input_count;
  }

 private:
  std::vector<double> lower_;
  std::vector<double> upper_;
};

}  // namespace rosenblatt
