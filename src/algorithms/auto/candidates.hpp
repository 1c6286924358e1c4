// Trains auto's candidates, and blends those that validation supports.
#pragma once

#include <memory>

#include "algorithms/auto/fold_perceptron.hpp"

namespace rosenblatt {

struct TrainedCandidate {
  Candidate report;
  std::unique_ptr<FoldPerceptron> perceptron;
  double factor = 0;  ///< of its scores in the model's logits
};

struct CandidateResults {
  std::vector<TrainedCandidate> candidates;  ///< the first has only plain features
  std::vector<double> offsets;               ///< of the logits
  std::size_t validation_row_count = 0;
  bool prefers_plain = true;
};

/// Reads `seed`, `max_iter` and `aggressiveness`. Past a few thousand rows the candidates are
/// compared on a sample, and only those that are chosen learn all the rows.
CandidateResults train_candidates(const TiledRows& rows, const Options& options,
                                  Executor& executor);

}  // namespace rosenblatt
