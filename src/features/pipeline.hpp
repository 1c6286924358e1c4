#pragma once

#include <memory>

#include "features/feature_transform.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// The transforms from a Table to features, in order.
struct Pipeline : FeatureSpace {
  Pipeline() = default;
  Pipeline(const Pipeline& other);
  Pipeline& operator=(const Pipeline&) = delete;

  /// Creates the unfitted transforms that `schema` and `options` call for.
  void create_transforms();
  /// Null if the pipeline has no such transform.
  template <class Transform>
  [[nodiscard]] Transform* find() const {
    for (const auto& transform : transforms) {
      if (auto* found = dynamic_cast<Transform*>(transform.get())) return found;
    }
    return nullptr;
  }

  [[nodiscard]] std::size_t features() const;
  /// The index of the first fixed feature of one of `transforms`.
  [[nodiscard]] std::size_t count_features_before(const FeatureTransform& transform) const;
  /// Whether complete numeric rows pass through unchanged.
  [[nodiscard]] bool is_identity() const;
  [[nodiscard]] std::vector<FeatureOrigin> get_feature_origins() const;
  [[nodiscard]] std::vector<std::string> feature_names() const;

  void export_state(TransformState& state) const;
  /// Returns false if the state is inconsistent.
  bool import_state(TransformState state);

  std::vector<std::unique_ptr<FeatureTransform>> transforms;
};

/// Features that own their values or, if no transform changes them, view the table's.
using Encoded = std::variant<OwnedMatrix, Matrix>;
Matrix view(const Encoded& encoded);

/// Encodes any range of the rows of a table, from any thread. Its arguments must outlive it.
class RangeEncoder {
 public:
  /// Without `includes_own_scores`, the transforms that add their own scores are left out.
  RangeEncoder(const Pipeline& pipeline, const Table& table, bool includes_own_scores = true);

  [[nodiscard]] FeatureBuilder make_builder(Vocabulary* mutable_vocabulary = nullptr) const;
  /// Appends rows [begin, end) as they are before `transform_features`.
  void append_rows(std::size_t begin, std::size_t end, FeatureBuilder& out) const;
  [[nodiscard]] OwnedMatrix encode(std::size_t begin, std::size_t end) const;
  /// The rows whose dense inputs fit in the cache.
  [[nodiscard]] std::size_t get_block_size() const {
    return std::clamp(16'384 / (width_ + 1), 1UZ, 256UZ);
  }

 private:
  const Pipeline& pipeline_;
  const Table& table_;
  std::size_t width_ = pipeline_.has_sparse_inputs() ? 0 : pipeline_.input_count;
  std::vector<RowEncoder> encoders_;
};

/// Fits a default-constructed pipeline, but for the features that `grow_pipeline` adds.
void fit_transforms(Pipeline& pipeline, const Table& table, const FeatureOptions& options);
/// Fits a default-constructed pipeline, and returns the table's features.
Encoded fit_pipeline(Pipeline& pipeline, const Table& table, const FeatureOptions& options,
                     Executor& executor);
/// Adds the table's new features to the pipeline, and leaves the fitted state of the others.
Encoded grow_pipeline(Pipeline& pipeline, const Table& table, Executor& executor);
/// Drops the features that the pipeline has not seen.
Encoded encode(const Pipeline& pipeline, const Table& table, Executor& executor);

}  // namespace rosenblatt
