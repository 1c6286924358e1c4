#pragma once

#include <algorithm>

#include "data/classes.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

/// As in OneVsRestProblem.
struct LabelWeights {
  std::vector<double> row_weights;  ///< those that are not zero have a mean of 1
  std::vector<double> label_weights;
};

/// A class weight applies to a whole row of that class, but in a list of labels only to its label.
inline LabelWeights compute_label_weights(const Labels& y, const ClassWeight& class_weight,
                                          std::span<const double> sample_weights) {
  LabelWeights weights{{std::from_range, sample_weights},
                       compute_class_weights(class_weight, y, false)};
  weights.row_weights.resize(y.get_row_count(), 1);
  if (!y.is_multilabel()) {
    for (std::size_t row = 0; row < y.codes.size(); ++row) {
      weights.row_weights[row] *= weights.label_weights[y.codes[row]];
    }
    weights.label_weights.clear();
  }
  const auto nonzero_count =
      std::ranges::count_if(weights.row_weights, [](double weight) { return weight > 0; });
  if (nonzero_count == 0) throw DataError("the sample weights are all zero");
  const double mean = std::ranges::fold_left(weights.row_weights, 0.0, std::plus{}) /
                      static_cast<double>(nonzero_count);
  for (double& weight : weights.row_weights) weight /= mean;
  return weights;
}

}  // namespace rosenblatt
