#pragma once

#include <cstdint>
#include <future>
#include <span>

#include "data/rows.hpp"
#include "runtime/buffer.hpp"

namespace rosenblatt {

/// The order in which each epoch visits the rows.
class RowOrder {
 public:
  static RowOrder as_given(std::size_t row_count) { return {Kind::as_given, row_count, 0}; }
  /// scikit-learn's order: one permutation, applied again in each epoch.
  static RowOrder repeated_shuffle(std::size_t row_count, std::uint32_t seed) {
    return {Kind::repeated, row_count, seed};
  }
  /// A new permutation per epoch, from only the seed and epoch number, so that training can resume.
  static RowOrder fresh_shuffles(std::size_t row_count, std::uint32_t seed,
                                 std::uint64_t epoch_count) {
    return {Kind::fresh, row_count, (std::uint64_t{seed} << 32) + epoch_count};
  }

  /// With `precompute`, another thread computes the following epoch's order in the background.
  std::span<const RowId> next_epoch(bool precompute = false);

 private:
  enum class Kind { as_given, repeated, fresh };
  RowOrder(Kind kind, std::size_t row_count, std::uint64_t seed);
  /// Writes the order that follows `order_` to `next`, which may alias `order_`.
  void advance(Buffer<RowId>& next);

  Kind kind_;
  std::uint64_t seed_;
  bool started_ = false;
  Buffer<RowId> order_;
  Buffer<RowId> permutation_;
  Buffer<RowId> next_order_;
  std::future<void> pending_;
};

}  // namespace rosenblatt
