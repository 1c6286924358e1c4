// The candidates' features that depend on the labels only through each column's relevance.
#pragma once

#include "algorithms/auto/fold_perceptron.hpp"

namespace rosenblatt {

/// Each source's mutual information with the label, less what chance would give.
std::vector<double> measure_relevance(const TiledRows& rows);

/// Draws indices in proportion to weights, alike with every standard library.
class WeightedSampler {
 public:
  explicit WeightedSampler(std::vector<double> weights);
  std::size_t draw(std::mt19937& random) const;

 private:
  std::vector<double> cumulative_;
};

/// relevance^power plus a floor, since a column may matter only together with another. It is 0 for
/// a constant column.
std::vector<double> compute_source_weights(const TiledRows& rows, std::span<const double> relevance,
                                           bool takes_root, double floor);

/// The most relevant ordered sources, each at several resolutions.
std::vector<CoarseBins> make_coarse_bins(const TiledRows& rows, std::span<const double> relevance,
                                         float share);

/// Each test compares a source with its value in a random row.
std::vector<Fern> draw_ferns(const TiledRows& rows, const WeightedSampler& sources,
                             std::size_t count, std::size_t depth, std::mt19937& random);

}  // namespace rosenblatt
