#pragma once

#include "features/feature_transform.hpp"

namespace rosenblatt {

/// One feature for each category, the missing value included. Spelling variants share a feature,
/// unless their labels differ significantly.
class OneHotEncoder final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) {
    return space.schema.count(ColumnKind::categorical) > 0;
  }

  /// `column` is an index into `Table::string_columns`.
  [[nodiscard]] std::uint64_t compute_key(std::string_view cell, std::size_t column) const;
  [[nodiscard]] bool is_distinct(std::string_view cell, std::size_t column) const;

  void fit(const Table& table, std::span<const InputStatistics> inputs) override;
  void append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const override;
  [[nodiscard]] bool uses_vocabulary() const override { return true; }
  [[nodiscard]] std::optional<FeatureOrigin> find_origin(std::size_t index) const override;

  void export_state(TransformState& state) const override {
    state["distinct_spellings"] = distinct_spellings_;
  }

  bool import_state(TransformState& state) override {
    state.read("distinct_spellings", distinct_spellings_);
    return std::ranges::is_sorted(distinct_spellings_);
  }

 private:
  std::vector<Slot> slots_ = find_slots(space_.schema, ColumnKind::categorical);
  std::vector<std::uint64_t> distinct_spellings_;
};

struct SpellingAnalysis {
  /// The sorted hashes of the spellings that are categories of their own.
  std::vector<std::uint64_t> distinct_spellings;
  std::vector<std::string> notes;  ///< which variants are merged, and which are not
};

SpellingAnalysis analyze_spellings(const Table& table);

}  // namespace rosenblatt
