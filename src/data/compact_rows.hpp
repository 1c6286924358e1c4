#pragma once

#include <span>
#include <vector>

#include "runtime/buffer.hpp"
#include "simd/block_kernels.hpp"

namespace rosenblatt {

/// Sparse training rows at six bytes for each entry. A row's indices are distinct, in any order.
struct CompactRows {
  [[nodiscard]] std::size_t get_row_count() const { return offsets.size() - 1; }
  [[nodiscard]] CompactRow get_row(std::size_t row) const {
    return {indices.data() + offsets[row], values.data() + offsets[row],
            offsets[row + 1] - offsets[row]};
  }

  void prefetch_row(std::size_t row) const {
    const CompactRow x = get_row(row);
    for (std::size_t k = 0; k < std::min(x.size + 15, 128UZ); k += 16) {
      prefetch_line(x.indices + k);
      prefetch_line(x.values + k);
    }
  }

  [[nodiscard]] CompactRows take_rows(std::span<const std::uint32_t> rows) const {
    CompactRows copy{.column_count = column_count};
    for (const std::uint32_t row : rows) {
      const CompactRow x = get_row(row);
      copy.indices.append_range(std::span(x.indices, x.size));
      copy.values.append_range(std::span(x.values, x.size));
      copy.finish_row();
    }
    return copy;
  }

  void add_entry(std::size_t column, double value) {
    indices.push_back(static_cast<std::uint32_t>(column));
    values.emplace_back(static_cast<float>(value));
  }
  void finish_row() { offsets.push_back(indices.size()); }

  std::size_t column_count = 0;
  std::vector<std::size_t> offsets{0};
  std::vector<std::uint32_t> indices{};
  std::vector<BFloat16> values{};
};

}  // namespace rosenblatt
