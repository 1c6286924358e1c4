#include "algorithms/auto/fold_perceptron.hpp"

#include <cmath>
#include <numeric>

#include "algorithms/auto/update_rule.hpp"
#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

constexpr float bias_share = 0.02F;
/// A smaller step in every fold is not worth a pass over the row's weights.
constexpr float negligible_step = 2e-3F;

Lanes* as_lanes(float* values) { return reinterpret_cast<Lanes*>(values); }
const Lanes* as_lanes(const float* values) { return reinterpret_cast<const Lanes*>(values); }

/// std::shuffle differs between standard libraries.
void shuffle_items(auto&& items, std::mt19937& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() * i >> 32]);
}

}  // namespace

/// The indicators of the rows of one tile, and a row's scores.
struct FoldPerceptron::Tile {
  explicit Tile(const FoldPerceptron& owner)
      : width(owner.first_features_.size()),
        features(tile_size * width),
        scores(owner.vector_count_ * fold_count) {}
  [[nodiscard]] std::span<const std::uint32_t> get_features(std::size_t row) const {
    return {features.data() + row % tile_size * width, width};
  }

  std::size_t width;
  std::vector<std::uint32_t> features;  ///< row-major
  Buffer<float> scores;
};

struct FoldPerceptron::Totals {
  Lanes mistakes{};
  Lanes updates{};
  Lanes loss{};
};

FoldPerceptron::FoldPerceptron(const TiledRows& rows, FeatureSet feature_set, std::uint32_t seed)
    : features(std::move(feature_set)), rows_(rows), random_(seed) {
  for (const CoarseBins& bins : features.bins) {
    first_features_.push_back(std::exchange(first_sparse_, first_sparse_ + bins.level_count));
  }
  for (const Fern& fern : features.ferns) {
    first_features_.push_back(std::exchange(first_sparse_, first_sparse_ + fern.count_leaves()));
  }
  first_dense_ = first_sparse_ + rows.sparse_count;
  bias_index_ = first_dense_ + rows.dense_count;
  gains_.resize(bias_index_ + 1);
  weights_.resize(gains_.size() * vector_count_ * fold_count);
  average_.resize(weights_.size());
  set_gains();
}

void FoldPerceptron::set_gains() {
  const std::size_t row_count = std::min(rows_.get_row_count(), 2048UZ);
  std::vector<float> counts(gains_.size());
  Tile tile(*this);
  run_vectorized(get_best_kernels().target, [&](auto /*ops*/) {
    for (std::size_t row = 0; row < row_count; ++row) {
      if (row % tile_size == 0) load_tile(row / tile_size, tile);
      for (const std::uint32_t feature : tile.get_features(row)) ++counts[feature];
      for (const auto& [feature, value] : rows_.get_sparse_row(row)) {
        counts[first_sparse_ + feature] += value * value;
      }
    }
  });
  // Features [begin, end) get gains whose sum over a row has the mean `share`.
  const auto distribute = [&](std::size_t begin, std::size_t end, float share) {
    float total = 1e-9F;
    for (std::size_t j = begin; j < end; ++j) {
      gains_[j] = 1 / std::sqrt(counts[j] + 2 + static_cast<float>(row_count) / 200);
      total += gains_[j] * counts[j];
    }
    for (std::size_t j = begin; j < end; ++j) {
      gains_[j] *= share * static_cast<float>(row_count) / total;
    }
  };
  for (std::size_t i = 0; i < first_features_.size(); ++i) {
    distribute(
        first_features_[i], i + 1 < first_features_.size() ? first_features_[i + 1] : first_sparse_,
        i < features.bins.size() ? features.bins[i].share
                                 : features.fern_share / static_cast<float>(features.ferns.size()));
  }
  // A row's plain features have a squared norm of about 1 for each column.
  const float sparse_norm = std::accumulate(&counts[first_sparse_], &counts[first_dense_], 0.F) /
                            static_cast<float>(row_count);
  const float column_share =
      features.plain_share / std::max(sparse_norm + static_cast<float>(rows_.dense_count), 1.F);
  if (sparse_norm > 0) distribute(first_sparse_, first_dense_, column_share * sparse_norm);
  std::fill(&gains_[first_dense_], &gains_[bias_index_], column_share);
  gains_[bias_index_] = bias_share;
}

void FoldPerceptron::load_tile(std::size_t index, Tile& tile) const {
  const std::uint8_t* bins = rows_.get_tile(index);
  std::size_t column = 0;
  const auto add_column = [&](const TileBytes& offsets) {
    const std::uint32_t first = first_features_[column];
    std::uint32_t* destination = &tile.features[column++];
    for (std::size_t r = 0; r < tile_size; ++r) destination[r * tile.width] = first + offsets[r];
  };
  for (const CoarseBins& coarse : features.bins) {
    TileBytes levels;
    for (std::size_t r = 0; r < tile_size; ++r) {
      levels[r] = coarse.get_level(bins[coarse.source * tile_size + r]);
    }
    add_column(levels);
  }
  for (const Fern& fern : features.ferns) add_column(fern.find_leaves(bins));
}

void FoldPerceptron::score_row(const float* weights, std::size_t row, Tile& tile) const {
  const auto indicators = tile.get_features(row);
  const float* dense = rows_.dense.data() + row * rows_.dense_count;
  const std::size_t stride = vector_count_;
  for (std::size_t v = 0; v < stride; ++v) {
    const Lanes* w = as_lanes(weights) + v;
    // Four sums, so that the additions overlap.
    Lanes a = w[bias_index_ * stride];
    Lanes b{};
    Lanes c{};
    Lanes d{};
    std::size_t i = 0;
    for (; i + 4 <= indicators.size(); i += 4) {
      a += w[indicators[i] * stride];
      b += w[indicators[i + 1] * stride];
      c += w[indicators[i + 2] * stride];
      d += w[indicators[i + 3] * stride];
    }
    for (; i < indicators.size(); ++i) a += w[indicators[i] * stride];
    for (const auto& [feature, value] : rows_.get_sparse_row(row)) {
      b += w[(first_sparse_ + feature) * stride] * value;
    }
    for (i = 0; i + 2 <= rows_.dense_count; i += 2) {
      c += w[(first_dense_ + i) * stride] * dense[i];
      d += w[(first_dense_ + i + 1) * stride] * dense[i + 1];
    }
    if (i < rows_.dense_count) c += w[(first_dense_ + i) * stride] * dense[i];
    as_lanes(tile.scores.data())[v] = (a + b) + (c + d);
  }
}

float FoldPerceptron::compute_squared_norm(std::size_t row, const Tile& tile) const {
  const auto indicators = tile.get_features(row);
  std::array<float, 4> sums{bias_share, gains_[first_dense_] * rows_.dense_norms[row]};
  std::size_t i = 0;
  for (; i + 4 <= indicators.size(); i += 4) {
    for (std::size_t k = 0; k < 4; ++k) sums[k] += gains_[indicators[i + k]];
  }
  for (; i < indicators.size(); ++i) sums[2] += gains_[indicators[i]];
  for (const auto& [feature, value] : rows_.get_sparse_row(row)) {
    sums[3] += gains_[first_sparse_ + feature] * value * value;
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void FoldPerceptron::learn_row(std::size_t row, float rate, Tile& tile, Totals& totals) {
  score_row(weights_.data(), row, tile);
  const std::span steps(as_lanes(tile.scores.data()), vector_count_);
  constexpr Lanes zero{};
  constexpr Lanes fold_indices{0, 1, 2, 3, 4, 5, 6, 7};
  const Lanes is_training = fold_indices == static_cast<float>(rows_.folds[row]) ? zero : zero + 1;
  Lanes loss;
  compute_steps(steps, rows_.labels[row], loss);
  totals.loss += loss * is_training;
  totals.mistakes += loss >= 1 ? is_training : zero;
  totals.updates += loss > 0 ? is_training : zero;

  const float* dense = rows_.dense.data() + row * rows_.dense_count;
  const float dense_gain = gains_[first_dense_];
  float factor = 0;
  const std::size_t stride = vector_count_;
  const float* gains = gains_.data();
  for (std::size_t v = 0; v < stride; ++v) {
    const Lanes unscaled = steps[v] * is_training;
    const auto is_large = unscaled * unscaled > negligible_step * negligible_step;
    const auto words = std::bit_cast<std::array<std::uint64_t, 4>>(is_large);
    if ((words[0] | words[1] | words[2] | words[3]) == 0) continue;
    if (factor == 0) {
      factor = std::min(rate * rows_.weights[row], 1.F) / compute_squared_norm(row, tile);
    }
    const Lanes step = unscaled * factor;
    Lanes* w = as_lanes(weights_.data()) + v;
#pragma GCC unroll 4
    for (const std::size_t feature : tile.get_features(row)) {
      w[feature * stride] += step * gains[feature];
    }
    for (const auto& [feature, value] : rows_.get_sparse_row(row)) {
      w[(first_sparse_ + feature) * stride] += step * (gains[first_sparse_ + feature] * value);
    }
    const Lanes dense_step = step * dense_gain;
    for (std::size_t j = 0, count = rows_.dense_count; j < count; ++j) {
      w[(first_dense_ + j) * stride] += dense_step * dense[j];
    }
    w[bias_index_ * stride] += step * bias_share;
  }
}

/// Snapshot t has the weight t in the average.
void FoldPerceptron::update_average() {
  const float weight = 2 / (++snapshot_count_ + 1);
  for (std::size_t j = 0; j < weights_.size(); ++j) {
    average_[j] += (weights_[j] - average_[j]) * weight;
  }
}

void FoldPerceptron::train(RowRange range, std::size_t epoch_count, float rate,
                           Executor& executor) {
  const std::int64_t target = get_best_kernels().target;
  std::vector<std::size_t> tile_order(count_tiles(range.size()));
  std::ranges::iota(tile_order, range.begin / tile_size);
  // A snapshot costs a pass over the weights, so it comes after several times as many updates.
  const std::size_t row_width =
      first_features_.size() + rows_.dense_count + rows_.get_sparse_row(0).size() + 1;
  const std::size_t snapshot_interval = std::max(6 * gains_.size() / (row_width * tile_size), 1UZ);
  Tile tile(*this);
  std::array<std::size_t, tile_size> row_order{};
  epochs.clear();
  for (std::size_t epoch = 0; epoch < epoch_count; ++epoch) {
    shuffle_items(tile_order, random_);
    std::array<double, 3> sums{};
    for (std::size_t position = 0; position < tile_order.size(); ++position) {
      if (position % 16 == 0) executor.throw_if_cancelled();
      const std::size_t first = tile_order[position] * tile_size;
      const auto tile_rows = std::span(row_order).first(std::min(tile_size, range.end - first));
      std::ranges::iota(tile_rows, first);
      shuffle_items(tile_rows, random_);
      run_vectorized(target, [&](auto /*ops*/) {
        Totals totals;
        load_tile(first / tile_size, tile);
        for (const std::size_t row : tile_rows) learn_row(row, rate, tile, totals);
        if ((tile_order.size() - 1 - position) % snapshot_interval == 0) update_average();
        for (std::size_t fold = 0; fold < fold_count; ++fold) {
          sums = {sums[0] + totals.mistakes[fold], sums[1] + totals.updates[fold],
                  sums[2] + totals.loss[fold]};
        }
      });
    }
    const double loss = sums[2] / static_cast<double>((fold_count - 1) * range.size());
    epochs.push_back({static_cast<std::uint64_t>(sums[0]) / (fold_count - 1),
                      static_cast<std::uint64_t>(sums[1]) / (fold_count - 1),
                      loss,
                      loss,
                      {}});
  }
}

std::vector<float> FoldPerceptron::score_held_out(RowRange range) const {
  std::vector<float> scores(range.size() * vector_count_);
  Tile tile(*this);
  run_vectorized(get_best_kernels().target, [&](auto /*ops*/) {
    for (std::size_t row = range.begin; row < range.end; ++row) {
      if (row % tile_size == 0) load_tile(row / tile_size, tile);
      score_row(average_.data(), row, tile);
      for (std::size_t v = 0; v < vector_count_; ++v) {
        scores[(row - range.begin) * vector_count_ + v] =
            tile.scores[v * fold_count + rows_.folds[row]];
      }
    }
  });
  return scores;
}

MeanWeights FoldPerceptron::compute_mean_weights() const {
  const auto get_means = [&](std::size_t begin, std::size_t end) {
    std::vector<double> means((end - begin) * vector_count_);
    const float* lanes = average_.data() + begin * vector_count_ * fold_count;
    for (double& mean : means) {
      mean = std::accumulate(lanes, lanes + fold_count, 0.0) / fold_count;
      lanes += fold_count;
    }
    return means;
  };
  return {get_means(0, first_sparse_), get_means(first_sparse_, first_dense_),
          get_means(first_dense_, bias_index_), get_means(bias_index_, bias_index_ + 1)};
}

}  // namespace rosenblatt
