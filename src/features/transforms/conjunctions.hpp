#pragma once

#include "features/bin_names.hpp"
#include "features/fern.hpp"
#include "features/pipeline.hpp"

namespace rosenblatt {

/// The indicator features that auto adds: one for each bin of some columns, and then one for each
/// leaf of each fern. It has none until `assign` is called.
class Conjunctions final : public FeatureTransform {
 public:
  static bool applies_to(const FeatureSpace& space) { return space.has_conjunctions; }
  explicit Conjunctions(Pipeline& pipeline) : FeatureTransform(pipeline), pipeline_(pipeline) {}

  struct Layout {
    std::vector<BinnedColumn> sources;
    std::vector<std::uint64_t> one_hot_sources;  ///< those with a feature for each bin
    std::vector<Fern> ferns;
  };
  void assign(Layout layout);
  [[nodiscard]] const Layout& get_layout() const { return layout_; }
  /// The index in the pipeline of this transform's first feature.
  [[nodiscard]] std::size_t get_first_feature() const {
    return pipeline_.count_features_before(*this);
  }

  /// Adds the weights of each row's features to its scores, without building the features. `coef`
  /// has all the pipeline's weights, and both it and `scores` are row-major.
  void add_scores(const Table& table, std::span<const double> coef, std::span<double> scores,
                  Executor& executor) const;

  void append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const override;
  [[nodiscard]] bool adds_own_scores() const override { return true; }
  [[nodiscard]] std::size_t count_fixed_features() const override { return feature_count_; }
  [[nodiscard]] bool uses_vocabulary() const override { return feature_count_ > 0; }
  void append_origins(std::vector<FeatureOrigin>& origins) const override;
  void propagate_deviations(std::vector<double>& deviations) const override;
  void export_state(TransformState& state) const override;
  bool import_state(TransformState& state) override;

 private:
  /// Writes a tile of each row's offset in each group: a one-hot source's features, or a fern's.
  void find_offsets(const std::uint8_t* tile, std::uint8_t* offsets) const;
  /// Calls visit(conditions) for each feature, with a (source, bins) for each source that it tests.
  void for_each_conjunction(auto visit) const;

  const Pipeline& pipeline_;
  Layout layout_;
  std::vector<std::size_t> first_features_;  ///< of each group
  std::size_t feature_count_ = 0;
};

}  // namespace rosenblatt
