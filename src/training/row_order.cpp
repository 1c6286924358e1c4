#include "training/row_order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rosenblatt {
namespace {

/// Forward Fisher-Yates, where draw(n) is in [0, n).
void shuffle(std::span<RowId> order, auto draw) {
  const auto size = static_cast<std::uint32_t>(order.size());
  for (std::uint32_t i = 0; i + 1 < size; ++i) std::swap(order[i], order[i + draw(size - i)]);
}

auto make_xorshift(std::uint32_t seed) {
  return [state = seed == 0 ? 1 : seed](std::uint32_t bound) mutable {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (state & 0x7FFFFFFF) % bound;
  };
}

/// SplitMix64 needs no warm-up, which matters for epochs of a few rows.
auto make_splitmix(std::uint64_t seed) {
  const auto mix = [](std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  };
  return [mix, state = mix(seed)](std::uint32_t bound) mutable {
    state += 0x9E3779B97F4A7C15;
    return static_cast<std::uint32_t>((mix(state) >> 32) * bound >> 32);
  };
}

}  // namespace

RowOrder::RowOrder(Kind kind, std::size_t row_count, std::uint64_t seed)
    : kind_(kind), seed_(seed), order_(row_count) {
  std::iota(order_.begin(), order_.end(), 0);
}

void RowOrder::advance(Buffer<RowId>& next) {
  next.resize(order_.size());
  if (kind_ == Kind::fresh) {
    std::iota(next.begin(), next.end(), 0);
    shuffle(next, make_splitmix(seed_++));
  } else if (!std::exchange(started_, true)) {
    shuffle(next, make_xorshift(static_cast<std::uint32_t>(seed_)));
  } else {
    // Powers of one permutation commute, so the next can be computed in place.
    if (permutation_.empty()) permutation_ = order_;
    std::ranges::transform(order_, next.begin(), [&](RowId row) { return permutation_[row]; });
  }
}

std::span<const RowId> RowOrder::next_epoch(bool precompute) {
  if (kind_ == Kind::as_given) return order_;
  if (pending_.valid()) {
    pending_.get();
    order_.swap(next_order_);
  } else {
    advance(order_);
  }
  if (precompute) pending_ = std::async(std::launch::async, [this] { advance(next_order_); });
  return order_;
}

}  // namespace rosenblatt
