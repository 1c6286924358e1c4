// An averaged perceptron on plain features and on indicators of bins and conjunctions. It trains
// the models of all the folds at once, one in each lane of a vector register.
#pragma once

#include <random>

#include "algorithms/auto/tiled_rows.hpp"
#include "features/fern.hpp"
#include "rosenblatt/model.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// One indicator for each of `level_count` runs of a source's bins.
struct CoarseBins {
  [[nodiscard]] std::uint8_t get_level(std::uint8_t bin) const {
    return static_cast<std::uint8_t>(static_cast<std::uint16_t>(bin * multiplier) >> 8);
  }

  std::size_t source;
  std::size_t level_count;
  std::uint16_t multiplier;  ///< at most 256
  float share;               ///< of a step
};

/// The features of one candidate. Its shares are fractions of a step's effect on the row's score.
struct FeatureSet {
  std::vector<CoarseBins> bins{};
  std::vector<Fern> ferns{};
  float fern_share = 0;
  float plain_share = 1;
};

/// The mean of the folds' models. Each array is feature-major, with a weight for each vector.
struct MeanWeights {
  std::vector<double> indicators;  ///< the levels of each CoarseBins, then the leaves of each fern
  std::vector<double> sparse;
  std::vector<double> dense;
  std::vector<double> bias;
};

class FoldPerceptron {
 public:
  FoldPerceptron(const TiledRows& rows, FeatureSet features, std::uint32_t seed);

  /// `rate` is the fraction of a row's loss that one step removes.
  void train(RowRange range, std::size_t epoch_count, float rate, Executor& executor);
  /// Row-major scores, each from the averaged model that did not learn the row.
  [[nodiscard]] std::vector<float> score_held_out(RowRange range) const;
  [[nodiscard]] MeanWeights compute_mean_weights() const;

  const FeatureSet features;
  std::vector<Epoch> epochs;  ///< of the latest `train`, as the mean over the folds

 private:
  struct Tile;
  struct Totals;

  /// Sets each feature's step size, which is larger for a rarer indicator.
  void set_gains();
  void load_tile(std::size_t index, Tile& tile) const;
  void score_row(const float* weights, std::size_t row, Tile& tile) const;
  /// The change in the row's score that a step of 1 makes.
  [[nodiscard]] float compute_squared_norm(std::size_t row, const Tile& tile) const;
  void learn_row(std::size_t row, float rate, Tile& tile, Totals& totals);
  void update_average();

  const TiledRows& rows_;
  std::mt19937 random_;
  std::size_t vector_count_ = rows_.get_vector_count();
  std::vector<std::uint32_t> first_features_;  ///< of each CoarseBins and each fern
  std::size_t first_sparse_ = 0;
  std::size_t first_dense_ = 0;
  std::size_t bias_index_ = 0;  ///< the last feature
  std::vector<float> gains_;
  Buffer<float> weights_;  ///< by feature, then vector, then fold
  Buffer<float> average_;
  float snapshot_count_ = 0;
};

}  // namespace rosenblatt
