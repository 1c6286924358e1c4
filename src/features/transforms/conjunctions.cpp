#include "features/transforms/conjunctions.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include "runtime/buffer.hpp"
#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

using Conditions = std::map<std::size_t, BinSet>;

/// The bins of each tested source that lead to `leaf`.
Conditions get_conditions(const Fern& fern, std::size_t leaf) {
  Conditions conditions;
  for (const BinTest& test : fern.tests) {
    const BinSet passing = ~BinSet() >> (255 - test.high + test.low) << test.low;
    conditions.try_emplace(test.source, ~BinSet()).first->second &=
        leaf % 2 != 0 ? passing : ~passing;
    leaf /= 2;
  }
  return conditions;
}

/// The sums of `Count` consecutive rows, each in the order of the groups.
template <std::size_t Count>
std::array<double, Count> sum_weights(const double* weights,
                                      std::span<const std::size_t> first_features,
                                      const std::uint8_t* offsets) {
  std::array<double, Count> sums{};
  for (const std::size_t first : first_features) {
    for (std::size_t i = 0; i < Count; ++i) sums[i] += weights[first + offsets[i]];
    offsets += tile_size;
  }
  return sums;
}

double compute_frequency(const BinnedColumn& source, const BinSet& bins) {
  double frequency = 0;
  for (std::size_t bin = 0; bin < source.get_bin_count(); ++bin) {
    if (bins[bin]) frequency += source.frequencies[bin];
  }
  return frequency;
}

}  // namespace

void Conjunctions::assign(Layout layout) {
  layout_ = std::move(layout);
  feature_count_ = 0;
  first_features_.clear();
  const auto add_group = [&](std::size_t size) {
    first_features_.push_back(std::exchange(feature_count_, feature_count_ + size));
  };
  for (const auto source : layout_.one_hot_sources) {
    add_group(layout_.sources[source].get_bin_count());
  }
  for (const Fern& fern : layout_.ferns) add_group(fern.count_leaves());
}

void Conjunctions::find_offsets(const std::uint8_t* tile, std::uint8_t* offsets) const {
  run_vectorized(get_best_kernels().target, [&](auto /*ops*/) {
    std::uint8_t* next = offsets;
    for (const auto source : layout_.one_hot_sources) {
      next = std::copy_n(tile + source * tile_size, tile_size, next);
    }
    for (const Fern& fern : layout_.ferns) {
      next = std::ranges::copy(fern.find_leaves(tile), next).out;
    }
  });
}

void Conjunctions::for_each_conjunction(auto visit) const {
  for (const auto source : layout_.one_hot_sources) {
    for (std::size_t bin = 0; bin < layout_.sources[source].get_bin_count(); ++bin) {
      visit(Conditions{{source, BinSet().set(bin)}});
    }
  }
  for (const Fern& fern : layout_.ferns) {
    for (std::size_t leaf = 0; leaf < fern.count_leaves(); ++leaf) {
      visit(get_conditions(fern, leaf));
    }
  }
}

void Conjunctions::add_scores(const Table& table, std::span<const double> coef,
                              std::span<double> scores, Executor& executor) const {
  const BinEncoder encoder(layout_.sources, pipeline_, table);
  const std::size_t stride = pipeline_.features();
  const std::size_t vector_count = coef.size() / stride;
  const double* weights = coef.data() + get_first_feature();
  const std::size_t cost = 2 * scores.size() * (layout_.ferns.size() + 8 * layout_.sources.size());
  executor.run_slices(count_tiles(table.rows), cost, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint8_t> tile(layout_.sources.size() * tile_size);
    Buffer<UninitializedByte> buffer(first_features_.size() * tile_size);
    auto* offsets = reinterpret_cast<std::uint8_t*>(buffer.data());
    for (std::size_t t = begin; t < end; ++t) {
      encoder.encode_tile(t, tile.data());
      find_offsets(tile.data(), offsets);
      const std::size_t row_count = std::min(tile_size, table.rows - t * tile_size);
      for (std::size_t v = 0; v < vector_count; ++v) {
        double* output = &scores[t * tile_size * vector_count + v];
        const auto add_sums = [&]<std::size_t Count>(std::size_t r) {
          const auto sums = sum_weights<Count>(weights + v * stride, first_features_, offsets + r);
          for (std::size_t i = 0; i < Count; ++i) output[(r + i) * vector_count] += sums[i];
        };
        std::size_t r = 0;
        for (; r + 8 <= row_count; r += 8) add_sums.operator()<8>(r);
        for (; r < row_count; ++r) add_sums.operator()<1>(r);
      }
    }
  });
}

void Conjunctions::append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const {
  if (feature_count_ == 0) return;
  const BinEncoder encoder(layout_.sources, pipeline_, table);
  const std::size_t tile_bytes = first_features_.size() * tile_size;
  std::vector<std::uint8_t> offsets(count_tiles(table.rows) * tile_bytes);
  std::vector<std::uint8_t> tile(layout_.sources.size() * tile_size);
  for (std::size_t t = 0; t < count_tiles(table.rows); ++t) {
    encoder.encode_tile(t, tile.data());
    find_offsets(tile.data(), &offsets[t * tile_bytes]);
  }
  encoders.emplace_back(
      RowEncoder::last, [this, offsets = std::move(offsets), tile_bytes,
                         first = get_first_feature()](std::size_t row, FeatureBuilder& out) {
        const std::uint8_t* row_offsets = &offsets[row / tile_size * tile_bytes + row % tile_size];
        for (std::size_t group = 0; group < first_features_.size(); ++group) {
          out.add_fixed(static_cast<std::int64_t>(first + first_features_[group] +
                                                  row_offsets[group * tile_size]),
                        1);
        }
      });
}

void Conjunctions::append_origins(std::vector<FeatureOrigin>& origins) const {
  for_each_conjunction([&](const Conditions& conditions) {
    FeatureOrigin origin{FeatureOrigin::Kind::conjunction, "", {}};
    bool is_possible = true;
    for (const auto& [index, bins] : conditions) {
      const BinnedColumn& source = layout_.sources[index];
      is_possible = is_possible && (bins[0] || compute_frequency(source, bins) > 0);
      if (!std::ranges::contains(origin.columns, source.column)) {
        origin.columns.push_back(source.column);
      }
      const std::string condition = format_condition(source, pipeline_, bins);
      origin.name += (origin.name.empty() || condition.empty() ? "" : " and ") + condition;
    }
    if (!is_possible || origin.name.empty()) origin.name = is_possible ? "(always)" : "(never)";
    origins.push_back(std::move(origin));
  });
}

/// The columns are taken to be independent.
void Conjunctions::propagate_deviations(std::vector<double>& deviations) const {
  deviations.resize(get_first_feature(), 1);
  for_each_conjunction([&](const Conditions& conditions) {
    double frequency = 1;
    for (const auto& [index, bins] : conditions) {
      frequency *= compute_frequency(layout_.sources[index], bins);
    }
    deviations.push_back(std::sqrt(std::max(frequency * (1 - frequency), 0.0)));
  });
}

}  // namespace rosenblatt
