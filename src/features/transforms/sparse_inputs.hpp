#pragma once

#include <cmath>
#include <utility>

#include "data/rows.hpp"
#include "features/feature_transform.hpp"

namespace rosenblatt {

/// One feature for each LIBSVM index: fixed below `input_count`, hashed from there on.
class SparseInputs final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) { return space.has_sparse_inputs(); }

  /// Every index gets a fixed feature, unless most of them would be unused.
  void grow(const Table& table) override {
    const std::size_t width = table.numbers.columns;
    space_.schema.width = std::max(space_.schema.width, width);
    const std::size_t max_width = std::max<std::size_t>(1 << 20, table.numbers.values.size() / 4);
    if (!space_.vocabulary.keys.empty() || width > max_width) return;
    if (space_.has_conjunctions && space_.input_count > 0) return;  // their features come next
    space_.input_count = std::max(space_.input_count, width);
  }

  void append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const override {
    encoders.emplace_back(
        0, [this, numbers = Matrix(table.numbers)](std::size_t row, FeatureBuilder& out) {
          std::visit([&](const auto& view) { encode_row(get_row_view(view, row), out); }, numbers);
        });
  }

  [[nodiscard]] std::size_t count_fixed_features() const override { return space_.input_count; }
  [[nodiscard]] bool uses_vocabulary() const override { return true; }

  void append_origins(std::vector<FeatureOrigin>& origins) const override {
    for (std::size_t j = 0; j < space_.input_count; ++j) {
      origins.push_back(
          {FeatureOrigin::Kind::input, space_.get_input_name(static_cast<std::int64_t>(j)), {j}});
    }
  }

  [[nodiscard]] std::optional<FeatureOrigin> find_origin(std::size_t index) const override {
    const std::string& name = space_.vocabulary.names[index];
    if (!parse_integer(name)) return std::nullopt;
    return FeatureOrigin{FeatureOrigin::Kind::input, name, {space_.parse_input_name(name)}};
  }

  /// Sets the `deviations` of the feature space.
  void measure_deviations(const OwnedMatrix& numbers) {
    std::vector<double> sums(space_.input_count);
    std::vector<double>& squares = space_.deviations = sums;
    for (std::size_t k = 0; k < numbers.indices.size(); ++k) {
      if (std::cmp_greater_equal(numbers.indices[k], sums.size())) continue;
      sums[numbers.indices[k]] += numbers.values[k];
      squares[numbers.indices[k]] += numbers.values[k] * numbers.values[k];
    }
    const double weight = 1 / static_cast<double>(row_count(numbers));
    for (std::size_t j = 0; j < sums.size(); ++j) {
      squares[j] = std::sqrt(std::max((squares[j] - sums[j] * sums[j] * weight) * weight, 0.0));
    }
  }

 private:
  void encode_row(auto row, FeatureBuilder& out) const {
    out.operand_values.clear();
    out.operand_ids.clear();
    for (std::size_t k = 0; k < row.size; ++k) {
      const auto input = static_cast<std::int64_t>(row.column(k));
      if (row.values[k] == 0) continue;
      if (row.column(k) < space_.input_count) {
        out.add_fixed(input, row.values[k]);
      } else {
        out.add_hashed(hash_indices({&input, 1}), std::nullopt, row.values[k],
                       [&] { return space_.get_input_name(input); });
      }
      out.operand_values.push_back(row.values[k]);
      out.operand_ids.push_back(input);
    }
  }
};

}  // namespace rosenblatt
