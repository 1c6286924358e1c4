// A column, or a part of a date, as one byte for each row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct Pipeline;

/// Bins are stored in tiles: this many rows of one column, then the same rows of the next.
constexpr std::size_t tile_size = 64;
constexpr std::size_t max_bin_count = 256;

/// Bin 0 has the missing numbers, or the categories that have no bin of their own.
struct BinnedColumn {
  enum class Kind : std::uint8_t { number, category, hour, weekday, month };

  [[nodiscard]] bool is_ordered() const { return kind != Kind::category; }
  [[nodiscard]] std::size_t get_bin_count() const { return frequencies.size(); }

  Kind kind = Kind::number;
  std::size_t column = 0;             ///< of the schema, or the index of a sparse input
  std::size_t index = 0;              ///< among the table's numeric columns, or its string columns
  std::uint8_t missing_bin = 0;       ///< 0, or the median's bin if no training value was missing
  std::vector<double> edges{};        ///< bin b + 2 has the values above edges[b]
  std::vector<std::uint64_t> keys{};  ///< the category of bin b + 1
  std::vector<double> frequencies{};  ///< of each bin in training
};

/// The unfitted columns and date parts of the pipeline's input.
std::vector<BinnedColumn> list_binnable_columns(const Pipeline& pipeline);
/// Chooses the bins from a sample: quantiles, or the commonest categories that recur.
void fit_bins(BinnedColumn& column, const Pipeline& pipeline, const Table& sample);

/// One value of dense rows, or of sparse rows with sorted indices.
inline double get_number(const OwnedMatrix& numbers, std::size_t row, std::size_t index) {
  if (numbers.offsets.empty()) {
    return index < numbers.columns ? numbers.values[row * numbers.columns + index] : 0;
  }
  const auto last = numbers.indices.begin() + numbers.offsets[row + 1];
  const auto found = std::lower_bound(numbers.indices.begin() + numbers.offsets[row], last,
                                      static_cast<std::int64_t>(index));
  return found != last && std::cmp_equal(*found, index)
             ? numbers.values[found - numbers.indices.begin()]
             : 0;
}

/// The hour (0 to 23), weekday (1 for Monday) or month (1 to 12) of days since 1970.
double get_date_part(double days, BinnedColumn::Kind kind);

/// Bins the rows of one table. Its arguments must outlive it.
class BinEncoder {
 public:
  BinEncoder(std::span<const BinnedColumn> columns, const Pipeline& pipeline, const Table& table);

  /// Writes `tile_size` bytes for each column. Those past the table's last row are 0.
  void encode_tile(std::size_t tile_index, std::uint8_t* tile) const;

 private:
  std::span<const BinnedColumn> columns_;
  const Table& table_;
  std::vector<std::vector<std::uint8_t>> category_bins_;  ///< for each column, by code
};

inline std::size_t count_tiles(std::size_t row_count) {
  return (row_count + tile_size - 1) / tile_size;
}

}  // namespace rosenblatt
