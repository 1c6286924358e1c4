#include "analysis/conflicts.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <ranges>

#include "data/row_view.hpp"

namespace rosenblatt {

std::vector<std::vector<RowId>> find_conflicts(const Matrix& x, const Labels& y) {
  // Rows are compared by 128-bit hash. A separability result that uses a pair verifies it.
  std::vector<std::pair<std::pair<std::uint64_t, std::uint64_t>, RowId>> hashed_rows;
  hashed_rows.reserve(y.codes.size());
  RowBuffer buffer;
  std::vector<double> entries;
  for (RowId row = 0; row < y.codes.size(); ++row) {
    const RowView features = buffer.read(x, row);
    entries.clear();
    for (std::size_t k = 0; k < features.size; ++k) {
      if (features.values[k] == 0) continue;
      entries.push_back(static_cast<double>(features.column(k)));
      entries.push_back(features.values[k]);
    }
    const auto hash = XXH3_128bits(entries.data(), entries.size() * sizeof(double));
    hashed_rows.emplace_back(std::pair(hash.high64, hash.low64), row);
  }
  std::ranges::sort(hashed_rows);

  std::vector<std::vector<RowId>> conflicts;
  const auto has_same_hash = [](const auto& a, const auto& b) { return a.first == b.first; };
  for (const auto duplicates : std::views::chunk_by(hashed_rows, has_same_hash)) {
    const auto rows = std::views::values(duplicates);
    const auto has_other_label = [&](RowId row) { return y.codes[row] != y.codes[rows[0]]; };
    if (std::ranges::any_of(rows, has_other_label)) conflicts.emplace_back(std::from_range, rows);
  }
  std::ranges::sort(conflicts);
  return conflicts;
}

}  // namespace rosenblatt
