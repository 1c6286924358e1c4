#pragma once

#include "features/pipeline.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Makes ever smaller copies of a linear model that has a pipeline.
class Pruner {
 public:
  /// `x` has the features of some training rows. `model` must outlive this.
  Pruner(const Model& model, const Matrix& x);

  /// The model without its resume state and the weights whose effect is under `threshold` times the
  /// largest. The others are rounded to a grid that is as coarse, and unused terms are removed.
  [[nodiscard]] Model prune(double threshold) const;

 private:
  [[nodiscard]] double get_effect(std::size_t feature, double weight) const {
    return std::abs(weight) * feature_scales_[feature];
  }
  void prune_vocabulary(Model& model) const;

  const Model& model_;
  std::vector<double> feature_scales_;  ///< the effect of a weight of 1
  std::vector<double> feature_means_;
  double max_effect_ = 0;
  double max_scale_ = 0;  ///< of the features that have a weight
};

std::size_t count_nonzero_weights(const Model& model);

}  // namespace rosenblatt
