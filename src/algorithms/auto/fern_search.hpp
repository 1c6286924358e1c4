#pragma once

#include "algorithms/auto/fold_perceptron.hpp"

namespace rosenblatt {

struct FernSearchSettings {
  std::size_t row_count;  ///< the first rows, which are the only ones whose labels are read
  std::size_t fern_count;
  std::size_t sample_size;  ///< about the most rows that choose one fern's tests
};

/// Chooses each fern's tests greedily, to fit the errors that the ferns before it leave. The
/// weights that this needs are discarded.
std::vector<Fern> search_ferns(const TiledRows& rows, std::vector<double> source_weights,
                               const FernSearchSettings& settings, std::mt19937& random,
                               Executor& executor);

}  // namespace rosenblatt
