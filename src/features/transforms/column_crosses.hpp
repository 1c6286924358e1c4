#pragma once

#include "features/pipeline.hpp"

namespace rosenblatt {

/// The products that `cross` names. One of numeric columns alone is a fixed feature; with
/// categorical columns there is a hashed feature for each combination of categories.
class ColumnCrosses final : public FeatureTransform {
 public:
  static bool applies_to(const FeatureSpace& space) { return !space.options.cross.empty(); }
  /// Throws OptionError unless each name is a numeric or categorical column.
  explicit ColumnCrosses(Pipeline& pipeline);

  void append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const override;
  [[nodiscard]] std::size_t count_fixed_features() const override;
  [[nodiscard]] bool uses_vocabulary() const override {
    return count_fixed_features() < products_.size();
  }
  void append_origins(std::vector<FeatureOrigin>& origins) const override;
  void propagate_deviations(std::vector<double>& deviations) const override;

 private:
  struct Product {
    std::vector<Slot> numbers;
    std::vector<std::size_t> categories;  ///< indices into `FeatureBuilder::categories`
  };
  [[nodiscard]] std::string format_name(const Product& product,
                                        std::span<const FeatureBuilder::Category> categories) const;

  const Pipeline& pipeline_;
  std::vector<Product> products_;  ///< the fixed ones first
};

}  // namespace rosenblatt
