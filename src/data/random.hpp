// NumPy's legacy random stream, so that a seed means here what it means in scikit-learn.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "data/rows.hpp"

namespace rosenblatt {

class Random {
 public:
  using Source = std::function<void(std::span<std::uint32_t>)>;

  /// Draws from `source` if there is one, and otherwise from MT19937.
  explicit Random(std::uint32_t seed, Source source = {});

  /// Uniform on [0, highest].
  std::uint32_t draw_integer(std::uint32_t highest) { return draw_integer(highest, 1); }
  /// Uniform on [0, 2^31 - 1), as scikit-learn draws its seeds.
  std::uint32_t seed() { return draw_integer(0x7FFFFFFE); }
  /// Uniform on [0, 1).
  double uniform();
  double normal();

  void shuffle(std::span<RowId> items);
  std::vector<RowId> permutation(std::size_t size);

 private:
  /// `min_draw_count` words are certain to be drawn. Fetching no more than that leaves an external
  /// source in the same state as NumPy would.
  std::uint32_t draw_word(std::size_t min_draw_count);
  std::uint32_t draw_integer(std::uint32_t highest, std::size_t min_draw_count);

  std::mt19937 engine_;
  Source source_;
  std::vector<std::uint32_t> fetched_;
  std::size_t used_ = 0;
  std::optional<double> spare_normal_;
};

/// 0, 1, ..., size - 1
std::vector<RowId> make_row_indices(std::size_t size);

}  // namespace rosenblatt
