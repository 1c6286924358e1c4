// A fern (Ozuysal, Fua and Lepetit, 2007) is a few tests on a row's bins. Their outcomes are the
// bits of a leaf, and each leaf is a feature: a conjunction, like Rosenblatt's association units.
#pragma once

#include <algorithm>
#include <array>

#include "features/binned_column.hpp"

namespace rosenblatt {

constexpr std::size_t max_fern_depth = 6;

/// One byte for each row of a tile.
using TileBytes = std::array<std::uint8_t, tile_size>;

/// Passes for the bins from `low` to `high`.
struct BinTest {
  static BinTest make_above(std::size_t source, std::size_t bin) {
    return {static_cast<std::uint32_t>(source), static_cast<std::uint8_t>(bin + 1), 255};
  }
  static BinTest make_equal(std::size_t source, std::size_t bin) {
    return {static_cast<std::uint32_t>(source), static_cast<std::uint8_t>(bin),
            static_cast<std::uint8_t>(bin)};
  }
  [[nodiscard]] bool passes(std::uint8_t bin) const {
    return static_cast<std::uint8_t>(bin - low) <= static_cast<std::uint8_t>(high - low);
  }
  /// Sets `bit` in the leaf of each row of a tile that passes.
  void set_bits(const std::uint8_t* __restrict bins, std::uint8_t bit,
                std::uint8_t* __restrict leaves) const {
    const BinTest test = *this;
    for (std::size_t r = 0; r < tile_size; ++r) {
      leaves[r] |= bit & static_cast<std::uint8_t>(-static_cast<int>(test.passes(bins[r])));
    }
  }
  bool operator==(const BinTest&) const = default;

  std::uint32_t source;  ///< an index into the binned columns
  std::uint8_t low;
  std::uint8_t high;
};

struct Fern {
  [[nodiscard]] std::size_t count_leaves() const { return 1UZ << tests.size(); }

  /// The loop is vectorised within `run_vectorized`.
  [[nodiscard]] TileBytes find_leaves(const std::uint8_t* tile) const {
    TileBytes leaves{};
    for (std::uint8_t bit = 1; const BinTest test : tests) {
      test.set_bits(tile + test.source * tile_size, bit, leaves.data());
      bit <<= 1;
    }
    return leaves;
  }

  std::vector<BinTest> tests;
};

}  // namespace rosenblatt
