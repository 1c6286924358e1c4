#pragma once

#include <cmath>

#include "features/feature_transform.hpp"

namespace rosenblatt {

/// One feature for each numeric column. Imputes missing values and clamps dates.
class DenseInputs final : public FeatureTransform {
 public:
  static bool applies_to(const FeatureSpace& space) { return !space.has_sparse_inputs(); }

  explicit DenseInputs(FeatureSpace& space) : FeatureTransform(space) {
    for (const Slot& slot : find_slots(space.schema, ColumnKind::numeric)) {
      if (!space.schema.columns[slot.column].date_format.value_or("").empty()) {
        date_inputs_.push_back(slot.index);
      }
    }
  }

  void fit(const Table& table, std::span<const InputStatistics> inputs) override {
    space_.input_count = table.numbers.columns;
    for (const InputStatistics& input : inputs) {
      fill.push_back(input.fill);
      space_.deviations.push_back(std::sqrt(input.robust.variance));
    }
  }

  void append_encoders(const Table&, std::vector<RowEncoder>& encoders) const override {
    encoders.emplace_back(0, [](std::size_t, FeatureBuilder& out) {
      for (std::int64_t column = 0; const double value : out.dense_inputs) {
        out.add_fixed(column++, value);
      }
    });
  }

  void transform_inputs(std::span<double> block) const override {
    if (fill.empty()) return;
    for (double* row = block.data(); row < block.data() + block.size(); row += fill.size()) {
      // Later rows have later dates, along which a trend should not be extrapolated.
      for (const std::size_t j : date_inputs_) {
        const double radius = 2 * space_.deviations[j];
        row[j] = std::clamp(row[j], fill[j] - radius, fill[j] + radius);
      }
      for (std::size_t j = 0; j < fill.size(); ++j) row[j] = std::isnan(row[j]) ? fill[j] : row[j];
    }
  }

  [[nodiscard]] std::size_t count_fixed_features() const override { return space_.input_count; }

  void append_origins(std::vector<FeatureOrigin>& origins) const override {
    for (const Slot& slot : find_slots(space_.schema, ColumnKind::numeric)) {
      origins.push_back(
          {FeatureOrigin::Kind::input, space_.schema.columns[slot.column].name, {slot.column}});
    }
  }

  void export_state(TransformState& state) const override { state["fill"] = fill; }

  bool import_state(TransformState& state) override {
    state.read("fill", fill);
    const auto is_valid = [&](const std::vector<double>& values) {
      return values.size() == space_.input_count || (values.empty() && date_inputs_.empty());
    };
    return space_.input_count == space_.schema.count(ColumnKind::numeric) && is_valid(fill) &&
           is_valid(space_.deviations);
  }

  std::vector<double> fill;  ///< for each input, the value to impute; empty for a Matrix model

 private:
  std::vector<std::size_t> date_inputs_;
};

}  // namespace rosenblatt
