#pragma once

#include <cstddef>

namespace rosenblatt {

/// Tracks whether a filter saves more than it costs.
class FilterCostModel {
 public:
  /// The cost of a row that was not prefetched.
  static constexpr std::size_t cache_miss_cost = 8192;

  /// In bytes read.
  struct Costs {
    [[nodiscard]] bool exceed_savings(std::size_t row_count, std::size_t uncertain_count) const {
      return row_count * (quantized + 128) + uncertain_count * (original + extra) >
             row_count * original;
    }

    std::size_t quantized;
    std::size_t original;
    std::size_t extra;  ///< for an uncertain row, in addition to its unfiltered cost
  };

  /// Returns false for `backoff_blocks_` blocks if filtering cost more than it saved over at least
  /// 4,096 rows. Each failure doubles the backoff.
  bool should_filter(Costs costs) {
    if (tested_row_count >= 4096) {
      const bool has_failed = costs.exceed_savings(tested_row_count, uncertain_row_count);
      if (has_failed) remaining_blocks_ = (backoff_blocks_ *= 2);
      tested_row_count = uncertain_row_count = 0;
    }
    if (remaining_blocks_ > 0) --remaining_blocks_;
    return remaining_blocks_ == 0;
  }

  std::size_t tested_row_count = 0;
  std::size_t uncertain_row_count = 0;

 private:
  std::size_t backoff_blocks_ = 1;
  std::size_t remaining_blocks_ = 0;
};

}  // namespace rosenblatt
