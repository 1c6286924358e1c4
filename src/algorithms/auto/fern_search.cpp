#include "algorithms/auto/fern_search.hpp"

#include <cmath>
#include <numeric>

#include "algorithms/auto/random_features.hpp"
#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t sources_per_test = 4;
constexpr float shrinkage = 0.3F;
constexpr float leaf_penalty = 8;  ///< in rows

/// The sums of the residuals and of the weights of rows inside the margin.
using Sums [[gnu::vector_size(2 * sizeof(float))]] = float;

float compute_gain(Sums sums) { return sums[0] * sums[0] / (sums[1] + leaf_penalty); }

class FernSearch {
 public:
  FernSearch(const TiledRows& rows, std::vector<double> source_weights,
             const FernSearchSettings& settings, std::mt19937& random)
      : rows_(rows),
        settings_(settings),
        random_(random),
        source_weights_(std::move(source_weights)) {
    std::ranges::copy_n(rows.weights.begin(), static_cast<std::ptrdiff_t>(settings.row_count),
                        weights_.begin());
    const float total = std::accumulate(weights_.begin(), weights_.end(), 0.F);
    for (std::size_t v = 0; v < vector_count_; ++v) {
      const auto label = static_cast<std::int32_t>(vector_count_ == 1 ? 1 : v);
      float* signs = &signs_[v * padded_count_];
      for (std::size_t row = 0; row < settings.row_count; ++row) {
        signs[row] = rows.labels[row] == label ? 1 : -1;
      }
      const float mean = std::inner_product(weights_.begin(), weights_.end(), signs, 0.F) / total;
      std::fill_n(&scores_[v * padded_count_], padded_count_, mean);
      errors_[v] = std::sqrt(total * std::max(1 - mean * mean, 0.F)) + 1e-3;
    }
  }

  /// With `is_pruned`, a test past the first two is kept only if its gain is significant.
  Fern find_fern(bool is_pruned) {
    sample_rows(WeightedSampler(errors_).draw(random_));
    const WeightedSampler sampler(source_weights_);
    Fern fern;
    for (std::size_t level = 0; level < max_fern_depth; ++level) {
      const auto [test, gain] = find_test(sampler, fern.count_leaves());
      // By chance, the gain is chi-squared with one degree of freedom for each leaf.
      const auto leaf_count = static_cast<float>(fern.count_leaves());
      const bool is_significant = gain > noise_variance_ * (leaf_count + 3 * std::sqrt(leaf_count));
      if (std::ranges::contains(fern.tests, test) || (is_pruned && level >= 2 && !is_significant)) {
        continue;
      }
      const std::uint8_t* bins = rows_.get_tile(0) + test.source * tile_size;
      const auto bit = static_cast<std::uint32_t>(fern.count_leaves());
      for (SampledRow& row : sample_) {
        row.leaf |= bit * static_cast<std::uint32_t>(test.passes(bins[row.offset]));
      }
      fern.tests.push_back(test);
    }
    fit_leaves(fern);
    return fern;
  }

 private:
  struct SampledRow {
    std::uint32_t offset;  ///< of the row's first bin
    std::uint32_t leaf;
    Sums sums;
  };
  /// A source's histogram has a cell for each leaf and each run of 2^shift bins.
  struct Histogram {
    std::size_t source;
    std::uint32_t shift;
    std::uint32_t bin_offset;  ///< random, so that every threshold can be chosen
    std::uint32_t cell_count;  ///< in a leaf
    std::vector<Sums> cells;
  };

  /// Fills `residuals_` for the Huberised hinge loss of one class against the rest.
  void compute_residuals(std::size_t vector) {
    const float* signs = &signs_[vector * padded_count_];
    const float* scores = &scores_[vector * padded_count_];
    for (std::size_t row = 0; row < padded_count_; ++row) {
      const float loss = std::min(std::max(1 - signs[row] * scores[row], 0.F), 2.F);
      residuals_[2 * row] = signs[row] * loss * weights_[row];
      residuals_[2 * row + 1] = loss > 0 ? weights_[row] : 0;
    }
  }
  [[nodiscard]] Sums get_sums(std::size_t row) const {
    return Sums{residuals_[2 * row], residuals_[2 * row + 1]};
  }

  /// Systematic sampling, in proportion to the residual plus a floor. Sums are weighted to match.
  void sample_rows(std::size_t vector) {
    compute_residuals(vector);
    const auto get_size = [&](std::size_t row) {
      return std::abs(residuals_[2 * row]) + 0.2F * residuals_[2 * row + 1];
    };
    const std::size_t estimate_count = std::min(settings_.row_count, 1024UZ);
    float total = 1e-6F;
    for (std::size_t row = 0; row < estimate_count; ++row) total += get_size(row);
    const float factor = static_cast<float>(settings_.sample_size * estimate_count) /
                         (total * static_cast<float>(settings_.row_count));
    sample_.resize(settings_.row_count);
    constexpr std::uint32_t one = 1 << 16;
    std::uint32_t remainder = random_() % one;
    std::size_t count = 0;
    for (std::size_t row = 0; row < settings_.row_count; ++row) {
      const float probability = std::min(get_size(row) * factor, 1.F);
      const std::size_t offset =
          row / tile_size * tile_size * rows_.sources.size() + row % tile_size;
      sample_[count] = {static_cast<std::uint32_t>(offset), 0,
                        get_sums(row) / std::max(probability, 1e-9F)};
      remainder += static_cast<std::uint32_t>(probability * one);
      count += remainder / one;
      remainder %= one;
    }
    sample_.resize(count);
    Sums squares{0, 1e-6F};
    for (const SampledRow& row : sample_) squares += Sums{row.sums[0] * row.sums[0], row.sums[1]};
    noise_variance_ = squares[0] / squares[1];
  }

  void prepare_histogram(Histogram& histogram, std::size_t source, std::size_t leaf_count) {
    const auto bin_count = static_cast<std::uint32_t>(rows_.sources[source].get_bin_count());
    std::uint32_t shift = 0;
    while (rows_.sources[source].is_ordered() && bin_count >> shift > 4 &&
           (bin_count >> shift) * leaf_count > sample_.size() / 4) {
      ++shift;
    }
    histogram.source = source;
    histogram.shift = shift;
    histogram.bin_offset = random_() % (1 << shift);
    histogram.cell_count = ((bin_count - 1 + histogram.bin_offset) >> shift) + 1;
    histogram.cells.assign(histogram.cell_count * leaf_count, Sums{});
  }

  /// The test with the largest gain, and that gain over no test.
  [[nodiscard]] std::pair<BinTest, float> find_best_test(const Histogram& histogram) const {
    const bool is_ordered = rows_.sources[histogram.source].is_ordered();
    std::array<float, max_bin_count + 1> gains{};
    float base_gain = 0;
    for (std::size_t start = 0; start < histogram.cells.size(); start += histogram.cell_count) {
      const auto cells = std::span(histogram.cells).subspan(start, histogram.cell_count);
      const Sums total = std::accumulate(cells.begin(), cells.end(), Sums{});
      if (total[1] == 0) continue;
      base_gain += compute_gain(total);
      Sums side{};
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        side = is_ordered ? side + cells[cell] : cells[cell];
        gains[cell] += compute_gain(side) + compute_gain(total - side);
      }
    }
    const std::size_t cell = std::max_element(gains.begin(), gains.begin() + histogram.cell_count -
                                                                 (is_ordered ? 1 : 0)) -
                             gains.begin();
    const std::size_t last_bin = ((cell + 1) << histogram.shift) - 1 - histogram.bin_offset;
    return {is_ordered ? BinTest::make_above(histogram.source, last_bin)
                       : BinTest::make_equal(histogram.source, cell),
            gains[cell] - base_gain};
  }

  std::pair<BinTest, float> find_test(const WeightedSampler& sampler, std::size_t leaf_count) {
    std::array<std::size_t, sources_per_test> sources{};
    for (std::size_t i = 0; i < sources_per_test; ++i) {
      for (int attempt = 0; attempt < 4; ++attempt) {
        sources[i] = sampler.draw(random_);
        if (!std::ranges::contains(std::span(sources).first(i), sources[i])) break;
      }
      prepare_histogram(histograms_[i], sources[i], leaf_count);
    }
    fill_histograms();

    std::array<std::pair<BinTest, float>, sources_per_test> results{};
    std::ranges::transform(histograms_, results.begin(),
                           [&](const auto& each) { return find_best_test(each); });
    const auto [best, best_gain] =
        std::ranges::max(results, {}, [](const auto& result) { return result.second; });
    // Sources that compete well are tried more often.
    for (const auto& [test, gain] : results) {
      const double ratio = best_gain > 0 ? std::max(gain / best_gain, 0.F) : 0.5;
      source_weights_[test.source] +=
          0.1 * (0.1 + 3 * ratio * ratio - source_weights_[test.source]);
    }
    return {best, best_gain};
  }

  /// One pass for all the histograms, whose stores then overlap.
  void fill_histograms() {
    struct Target {
      const std::uint8_t* bins;
      Sums* cells;
      std::uint32_t cell_count, bin_offset, shift;
    };
    std::array<Target, sources_per_test> targets{};
    std::ranges::transform(histograms_, targets.begin(), [&](Histogram& each) {
      return Target{rows_.get_tile(0) + each.source * tile_size, each.cells.data(), each.cell_count,
                    each.bin_offset, each.shift};
    });
    for (const auto [offset, leaf, sums] : sample_) {
#pragma GCC unroll 4
      for (const Target& target : targets) {
        target.cells[leaf * target.cell_count +
                     ((target.bins[offset] + target.bin_offset) >> target.shift)] += sums;
      }
    }
  }

  void fit_leaves(const Fern& fern) {
    for (std::size_t t = 0; t < padded_count_ / tile_size; ++t) {
      std::ranges::copy(fern.find_leaves(rows_.get_tile(t)), &leaves_[t * tile_size]);
    }
    constexpr std::size_t leaf_limit = 1 << max_fern_depth;
    for (std::size_t v = 0; v < vector_count_; ++v) {
      if (vector_count_ > 1) compute_residuals(v);
      // Consecutive rows add to different copies, so that a large leaf is no bottleneck.
      std::array<std::array<Sums, leaf_limit>, 4> sums{};
      std::array<float, 4> squares{};
      for (std::size_t row = 0; row < padded_count_; row += 4) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 4; ++i) {
          sums[i][leaves_[row + i]] += get_sums(row + i);
          squares[i] += residuals_[2 * (row + i)] * residuals_[2 * (row + i)];
        }
      }
      errors_[v] = std::sqrt(squares[0] + squares[1] + squares[2] + squares[3]) + 1e-3;
      std::array<float, leaf_limit> steps{};
      for (std::size_t leaf = 0; leaf < fern.count_leaves(); ++leaf) {
        const Sums total = sums[0][leaf] + sums[1][leaf] + sums[2][leaf] + sums[3][leaf];
        steps[leaf] = shrinkage * total[0] / (total[1] + leaf_penalty);
      }
      float* scores = &scores_[v * padded_count_];
      for (std::size_t row = 0; row < padded_count_; ++row) scores[row] += steps[leaves_[row]];
    }
  }

  const TiledRows& rows_;
  const FernSearchSettings& settings_;
  std::mt19937& random_;
  std::vector<double> source_weights_;
  std::size_t vector_count_ = rows_.get_vector_count();
  std::size_t padded_count_ = count_tiles(settings_.row_count) * tile_size;
  std::vector<float> weights_ = std::vector<float>(padded_count_);  ///< 0 past the last row
  std::vector<float> signs_ = std::vector<float>(vector_count_ * padded_count_);  ///< vector-major
  std::vector<float> scores_ = signs_;
  std::vector<float> residuals_ = std::vector<float>(2 * padded_count_);  ///< a Sums for each row
  std::vector<double> errors_ = std::vector<double>(vector_count_);
  std::vector<std::uint8_t> leaves_ = std::vector<std::uint8_t>(padded_count_);
  std::vector<SampledRow> sample_;
  float noise_variance_ = 0;  ///< of a sum of the sample's residuals, for each unit of weight
  std::array<Histogram, sources_per_test> histograms_{};
};

}  // namespace

std::vector<Fern> search_ferns(const TiledRows& rows, std::vector<double> source_weights,
                               const FernSearchSettings& settings, std::mt19937& random,
                               Executor& executor) {
  FernSearch search(rows, std::move(source_weights), settings, random);
  std::vector<Fern> ferns;
  while (ferns.size() < settings.fern_count) {
    executor.throw_if_cancelled();
    // Short ferns find the clear structure. The later, full ones average like random ferns.
    run_vectorized(get_best_kernels().target, [&](auto /*ops*/) {
      ferns.push_back(search.find_fern(ferns.size() < settings.fern_count / 2));
    });
  }
  return ferns;
}

}  // namespace rosenblatt
