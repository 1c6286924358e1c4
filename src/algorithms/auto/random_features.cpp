#include "algorithms/auto/random_features.hpp"

#include <cmath>
#include <numeric>

namespace rosenblatt {
namespace {

constexpr std::size_t max_binned_source_count = 48;

/// The lowest and the highest bin that training rows have.
std::pair<std::size_t, std::size_t> get_used_bins(const BinnedColumn& source) {
  std::size_t high = source.get_bin_count() - 1;
  while (high > 0 && source.frequencies[high] == 0) --high;
  return {source.frequencies[0] > 0 ? 0 : 1, high};
}

double compute_entropy_term(double count) { return count > 0 ? count * std::log(count) : 0; }

}  // namespace

std::vector<double> measure_relevance(const TiledRows& rows) {
  const std::size_t row_count = std::min(rows.get_row_count(), 4096UZ);
  const auto total = static_cast<double>(row_count);
  std::vector<double> class_counts(rows.class_count);
  for (std::size_t row = 0; row < row_count; ++row) ++class_counts[rows.labels[row]];
  double label_term = compute_entropy_term(total);
  for (const double count : class_counts) label_term -= compute_entropy_term(count);

  const auto source_count = static_cast<double>(rows.sources.size());
  std::vector<double> relevance;
  for (std::size_t s = 0; s < rows.sources.size(); ++s) {
    const BinnedColumn& source = rows.sources[s];
    std::array<std::size_t, max_bin_count> levels{};  // octiles, or the categories
    double below = 0;
    for (std::size_t bin = 1; bin < source.get_bin_count(); ++bin) {
      const double rank = (below += source.frequencies[bin]) - source.frequencies[bin] / 2;
      levels[bin] = source.is_ordered() ? 1 + static_cast<std::size_t>(8 * rank) : bin;
    }
    std::vector<double> counts((std::ranges::max(levels) + 1) * rows.class_count);
    for (std::size_t row = 0; row < row_count; ++row) {
      ++counts[levels[rows.get_bin(row, s)] * rows.class_count + rows.labels[row]];
    }
    double information = label_term;
    double level_count = 0;
    for (std::size_t start = 0; start < counts.size(); start += rows.class_count) {
      const auto level = std::span(counts).subspan(start, rows.class_count);
      const double level_total = std::accumulate(level.begin(), level.end(), 0.0);
      if (level_total > 0) level_count += 1;
      information -= compute_entropy_term(level_total);
      for (const double count : level) information += compute_entropy_term(count);
    }
    // By chance, the information has a gamma distribution with this mean and variance. With many
    // sources for the rows, a chance excess must not count, or validation would be optimistic.
    const double chance = (level_count - 1) * static_cast<double>(rows.class_count - 1) / 2;
    const double margin =
        std::min(2 * source_count / total, 1.5) * std::sqrt(2 * chance * std::log(source_count));
    relevance.push_back(std::max(information - chance - margin, 0.0) / total);
  }
  return relevance;
}

WeightedSampler::WeightedSampler(std::vector<double> weights) : cumulative_(std::move(weights)) {
  std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
}

std::size_t WeightedSampler::draw(std::mt19937& random) const {
  const double target = static_cast<double>(random()) * 0x1p-32 * cumulative_.back();
  return std::upper_bound(cumulative_.begin(), cumulative_.end() - 1, target) - cumulative_.begin();
}

std::vector<double> compute_source_weights(const TiledRows& rows, std::span<const double> relevance,
                                           bool takes_root, double floor) {
  std::vector<double> weights;
  for (const double value : relevance) weights.push_back(takes_root ? std::sqrt(value) : value);
  const double mean =
      std::accumulate(weights.begin(), weights.end(), 1e-9) / static_cast<double>(weights.size());
  for (std::size_t s = 0; s < weights.size(); ++s) {
    const auto [low, high] = get_used_bins(rows.sources[s]);
    weights[s] = low < high ? weights[s] / mean + floor : 0;
  }
  return weights;
}

std::vector<CoarseBins> make_coarse_bins(const TiledRows& rows, std::span<const double> relevance,
                                         float share) {
  std::vector<std::size_t> chosen;
  for (std::size_t s = 0; s < rows.sources.size(); ++s) {
    // The plain feature suffices for two values.
    const auto [low, high] = get_used_bins(rows.sources[s]);
    const bool is_plain = rows.sources[s].kind == BinnedColumn::Kind::number && low > 0;
    if (rows.sources[s].is_ordered() && high > low + (is_plain ? 1 : 0)) chosen.push_back(s);
  }
  std::ranges::stable_sort(chosen, std::greater{}, [&](std::size_t s) { return relevance[s]; });
  chosen.resize(std::min(chosen.size(), max_binned_source_count));

  std::vector<CoarseBins> bins;
  for (const std::size_t s : chosen) {
    const std::size_t bin_count = rows.sources[s].get_bin_count();
    for (const auto& [level_count, fraction] :
         {std::pair(3UZ, 0.4F), {8, 0.3F}, {32, 0.2F}, {256, 0.1F}}) {
      const auto multiplier =
          static_cast<std::uint16_t>(std::min(256 * level_count / bin_count, 256UZ));
      if (bins.empty() || bins.back().source != s || bins.back().multiplier != multiplier) {
        bins.push_back({s, std::min(level_count, bin_count), multiplier, 0});
      }
      bins.back().share += fraction * share / static_cast<float>(chosen.size());
    }
  }
  return bins;
}

std::vector<Fern> draw_ferns(const TiledRows& rows, const WeightedSampler& sources,
                             std::size_t count, std::size_t depth, std::mt19937& random) {
  std::vector<Fern> ferns(count);
  for (Fern& fern : ferns) {
    for (std::size_t level = 0; level < depth; ++level) {
      const std::size_t s = sources.draw(random);
      const std::size_t bin = rows.get_bin(random() * rows.get_row_count() >> 32, s);
      const auto [low, high] = get_used_bins(rows.sources[s]);
      // The threshold is on either side of the row's bin, and has rows on both of its own sides.
      const std::size_t first_above =
          std::clamp<std::size_t>(bin + random() % 2, low + 1, std::max(high, low + 1));
      const BinTest test = rows.sources[s].is_ordered() ? BinTest::make_above(s, first_above - 1)
                                                        : BinTest::make_equal(s, bin);
      if (!std::ranges::contains(fern.tests, test)) fern.tests.push_back(test);
    }
  }
  return ferns;
}

}  // namespace rosenblatt
