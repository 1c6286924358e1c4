// Combines the candidates' out-of-fold scores into calibrated logits (stacking: Wolpert, 1992).
#pragma once

#include "algorithms/auto/tiled_rows.hpp"

namespace rosenblatt {

/// Row-major, with one score for each vector, for the rows of a range.
using ScoreView = std::span<const float>;

struct Blend {
  std::vector<double> factors;  ///< of each candidate's scores; none is negative
  std::vector<double> offsets;  ///< for each vector
  std::vector<float> logits;
  std::vector<double> row_losses;  ///< weighted
  double log_loss = 0;
  double accuracy = 0;
};

/// Minimises the log loss over the factors, and over a multiple of the classes' log frequencies.
Blend fit_blend(const TiledRows& rows, RowRange range, std::span<const ScoreView> candidates);

/// Whether the loss of `rich` is lower than that of `simple` by a margin that is neither chance nor
/// negligible.
bool is_clearly_better(const Blend& rich, const Blend& simple);

}  // namespace rosenblatt
