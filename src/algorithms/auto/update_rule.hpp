// A passive-aggressive step on the Huberised hinge loss, for every fold at once. Unlike the hinge,
// this loss has the class probability as its minimiser, so the scores rank and calibrate well.
#pragma once

#include <span>

#include "algorithms/auto/tiled_rows.hpp"

namespace rosenblatt {

/// One value for each fold.
using Lanes [[gnu::vector_size(fold_count * sizeof(float))]] = float;

/// Replaces each vector's score with the change that would remove the row's loss, and sets `loss`
/// to the largest violation of the margin 1.
inline void compute_steps(std::span<Lanes> scores, std::int32_t label, Lanes& loss) {
  constexpr Lanes zero{};
  constexpr Lanes max_loss = zero + 2;
  if (scores.size() == 1) {
    const auto sign = static_cast<float>(2 * label - 1);
    loss = 1 - sign * scores[0];
    loss = loss > zero ? loss : zero;
    scores[0] = sign * (loss < max_loss ? loss : max_loss);
    return;
  }
  // The row's class gains what its rivals lose, each in proportion to its violation.
  const Lanes floor = scores[label] - 1;
  scores[label] = floor;
  Lanes sum = zero + 1e-9F;
  loss = zero;
  for (Lanes& score : scores) {
    score = score > floor ? score - floor : zero;
    loss = score > loss ? score : loss;
    sum += score;
  }
  const Lanes step = (loss < max_loss ? loss : max_loss) / 2;
  const Lanes factor = -step / sum;
  for (Lanes& score : scores) score *= factor;
  scores[label] = step;
}

}  // namespace rosenblatt
