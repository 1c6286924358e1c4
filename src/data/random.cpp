#include "data/random.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace rosenblatt {

Random::Random(std::uint32_t seed, Source source) : engine_(seed), source_(std::move(source)) {}

std::uint32_t Random::draw_word(std::size_t min_draw_count) {
  if (!source_) return static_cast<std::uint32_t>(engine_());
  if (used_ == fetched_.size()) {
    fetched_.resize(std::min<std::size_t>(min_draw_count, 1 << 16));
    source_(fetched_);
    used_ = 0;
  }
  return fetched_[used_++];
}

std::uint32_t Random::draw_integer(std::uint32_t highest, std::size_t min_draw_count) {
  if (highest == 0) return 0;
  const std::uint32_t mask = ~std::uint32_t{0} >> std::countl_zero(highest);
  while (true) {
    if (const std::uint32_t value = draw_word(min_draw_count) & mask; value <= highest) {
      return value;
    }
  }
}

double Random::uniform() {
  const double high = draw_word(2) >> 5;
  const double low = draw_word(1) >> 6;
  return (high * 0x1p26 + low) * 0x1p-53;
}

// Marsaglia's polar method, which yields two values at a time.
double Random::normal() {
  if (spare_normal_) return *std::exchange(spare_normal_, std::nullopt);
  while (true) {
    const double a = 2 * uniform() - 1;
    const double b = 2 * uniform() - 1;
    const double radius = a * a + b * b;
    if (radius >= 1 || radius == 0) continue;
    const double scale = std::sqrt(-2 * std::log(radius) / radius);
    spare_normal_ = scale * a;
    return scale * b;
  }
}

void Random::shuffle(std::span<RowId> items) {
  for (std::size_t i = items.size(); i-- > 1;) {
    std::swap(items[i], items[draw_integer(static_cast<std::uint32_t>(i), i)]);
  }
}

std::vector<RowId> Random::permutation(std::size_t size) {
  std::vector<RowId> items = make_row_indices(size);
  shuffle(items);
  return items;
}

std::vector<RowId> make_row_indices(std::size_t size) {
  std::vector<RowId> rows(size);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace rosenblatt
