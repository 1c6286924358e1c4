#pragma once

#include <cmath>

#include "features/feature_transform.hpp"
#include "simd/kernels.hpp"

namespace rosenblatt {

/// Scales each row to unit Euclidean norm.
class RowNormalizer final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) { return space.options.scale == Scale::unit; }

  void transform_features(OwnedMatrix& x) const override {
    const Kernels& kernels = get_best_kernels();
    for (std::size_t row = 0, rows = row_count(x); row < rows; ++row) {
      const std::size_t begin = x.offsets.empty() ? row * x.columns : x.offsets[row];
      const auto values = std::span(x.values).subspan(
          begin, x.offsets.empty() ? x.columns : x.offsets[row + 1] - begin);
      const double norm =
          std::sqrt(kernels.uniform<double>().norms(values.data(), values.size()).squares);
      for (double& value : values) value /= norm > 0 ? norm : 1;
    }
  }
};

}  // namespace rosenblatt
