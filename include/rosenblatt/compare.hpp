#pragma once

#include "rosenblatt/validation.hpp"

namespace rosenblatt {

struct AlgorithmResult {
  std::string algorithm;  ///< or "baseline", which always answers the commonest label
  std::string options;    ///< a setting besides the defaults, as name=value
  double accuracy = 0;
  double accuracy_std = 0;  ///< the standard deviation over the folds
  double seconds = 0;       ///< to train and score, summed over the folds
};

struct Comparison {
  std::vector<AlgorithmResult> results;  ///< the baseline, and then from the simplest on
  std::string pick;                      ///< the first within a standard error of the best
  std::string advice;
};

/// Cross-validates the algorithms on the same folds. With none given it takes them all, but for
/// classic and sgd, for voted where that would be slow, and for auto on sparse rows or with `poly`.
Comparison compare(const Table& table, std::vector<Algorithm> algorithms = {},
                   const FeatureOptions& features = {}, const Folds& folds = {});

}  // namespace rosenblatt
