#include "features/binned_column.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "features/pipeline.hpp"
#include "features/transforms/one_hot_encoder.hpp"

namespace rosenblatt {
namespace {

using Kind = BinnedColumn::Kind;

/// A threshold in [low, high), which is an integer if both are.
double choose_edge(double low, double high) {
  const double middle = std::midpoint(low, high);
  const double edge =
      low == std::floor(low) && high == std::floor(high) ? std::floor(middle) : middle;
  return edge < high ? edge : low;
}

void fit_quantiles(BinnedColumn& column, const Table& sample) {
  std::vector<double> values;
  values.reserve(sample.rows);
  for (std::size_t row = 0; row < sample.rows; ++row) {
    const double value = get_number(sample.numbers, row, column.index);
    if (!std::isnan(value)) values.push_back(get_date_part(value, column.kind));
  }
  std::ranges::sort(values);
  std::size_t distinct_count = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    distinct_count += values[i] != values[i - 1] ? 1 : 0;
  }

  // Each bin takes an equal share of the remaining rows, so a frequent value uses only one.
  column.frequencies = {static_cast<double>(sample.rows - values.size())};
  std::size_t start = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] == values[i - 1]) continue;
    const std::size_t remaining_count = max_bin_count - column.frequencies.size();
    if (distinct_count-- >= remaining_count &&
        (i - start) * remaining_count < values.size() - start) {
      continue;
    }
    column.edges.push_back(choose_edge(values[i - 1], values[i]));
    column.frequencies.push_back(static_cast<double>(i - std::exchange(start, i)));
  }
  column.frequencies.push_back(static_cast<double>(values.size() - start));
  if (values.size() == sample.rows) {
    const auto median = std::ranges::lower_bound(column.edges, values[values.size() / 2]);
    column.missing_bin = static_cast<std::uint8_t>(1 + median - column.edges.begin());
  }
}

void fit_categories(BinnedColumn& column, const OneHotEncoder& encoder, const Table& sample) {
  const StringColumn& cells = sample.string_columns[column.index];
  std::vector<double> code_counts(cells.dictionary.size());
  for (const std::uint32_t code : cells.codes) ++code_counts[code];
  std::map<std::uint64_t, double> key_counts;
  for (std::size_t code = 0; code < code_counts.size(); ++code) {
    key_counts[encoder.compute_key(cells.dictionary[code], column.index)] += code_counts[code];
  }
  std::vector<std::pair<std::uint64_t, double>> ranked(std::from_range, key_counts);
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.second; });
  column.frequencies = {static_cast<double>(sample.rows)};
  for (const auto& [key, count] : ranked | std::views::take(max_bin_count - 1)) {
    if (count < 2) break;  // the model stores no name for it
    column.keys.push_back(key);
    column.frequencies.push_back(count);
    column.frequencies[0] -= count;
  }
}

/// A binary search for all the rows at once, with no branch that depends on a value.
void find_bins(const BinnedColumn& column, std::span<const double> values, std::uint8_t* bins) {
  std::array<std::uint32_t, tile_size> positions{};
  for (std::size_t size = column.edges.size() + 1; size > 1; size -= size / 2) {
    const auto half = static_cast<std::uint32_t>(size / 2);
    const double* edges = column.edges.data() + half - 1;
    for (std::size_t r = 0; r < values.size(); ++r) {
      positions[r] += half * static_cast<std::uint32_t>(edges[positions[r]] < values[r]);
    }
  }
  for (std::size_t r = 0; r < values.size(); ++r) {
    bins[r] =
        std::isnan(values[r]) ? column.missing_bin : static_cast<std::uint8_t>(positions[r] + 1);
  }
}

}  // namespace

double get_date_part(double days, Kind kind) {
  if (kind == Kind::number) return days;
  if (!(std::abs(days) < 1e7)) return NAN;
  const auto time = std::chrono::sys_seconds(std::chrono::seconds(std::llround(days * 86'400)));
  const auto date = std::chrono::floor<std::chrono::days>(time);
  if (kind == Kind::weekday) return std::chrono::weekday(date).iso_encoding();
  if (kind == Kind::month) return static_cast<unsigned>(std::chrono::year_month_day(date).month());
  return static_cast<double>(std::chrono::floor<std::chrono::hours>(time - date).count());
}

std::vector<BinnedColumn> list_binnable_columns(const Pipeline& pipeline) {
  std::vector<BinnedColumn> columns;
  for (std::size_t j = 0; pipeline.has_sparse_inputs() && j < pipeline.input_count; ++j) {
    columns.push_back({Kind::number, j, j});
  }
  for (const auto& [kind, index, column] : get_slots(pipeline.schema)) {
    if (kind == ColumnKind::categorical) columns.push_back({Kind::category, column, index});
    if (kind != ColumnKind::numeric) continue;
    columns.push_back({Kind::number, column, index});
    if (pipeline.schema.columns[column].date_format.value_or("").empty()) continue;
    for (const Kind part : {Kind::hour, Kind::weekday, Kind::month}) {
      columns.push_back({part, column, index});
    }
  }
  return columns;
}

void fit_bins(BinnedColumn& column, const Pipeline& pipeline, const Table& sample) {
  if (column.is_ordered()) {
    fit_quantiles(column, sample);
  } else {
    fit_categories(column, *pipeline.find<OneHotEncoder>(), sample);
  }
  for (double& frequency : column.frequencies) frequency /= static_cast<double>(sample.rows);
}

BinEncoder::BinEncoder(std::span<const BinnedColumn> columns, const Pipeline& pipeline,
                       const Table& table)
    : columns_(columns), table_(table), category_bins_(columns.size()) {
  const auto* encoder = pipeline.find<OneHotEncoder>();
  for (auto [column, bins] : std::views::zip(columns, category_bins_)) {
    if (column.is_ordered()) continue;
    const Strings& values = table.string_columns[column.index].dictionary;
    for (std::size_t code = 0; code < values.size(); ++code) {
      const auto found =
          std::ranges::find(column.keys, encoder->compute_key(values[code], column.index));
      bins.push_back(found == column.keys.end()
                         ? 0
                         : static_cast<std::uint8_t>(1 + found - column.keys.begin()));
    }
  }
}

void BinEncoder::encode_tile(std::size_t tile_index, std::uint8_t* tile) const {
  const std::size_t first_row = tile_index * tile_size;
  const std::size_t row_count = std::min(tile_size, table_.rows - first_row);
  if (row_count < tile_size) std::fill_n(tile, columns_.size() * tile_size, 0);
  std::array<double, tile_size> buffer{};
  const auto values = std::span(buffer).first(row_count);
  for (std::size_t c = 0; c < columns_.size(); ++c, tile += tile_size) {
    const BinnedColumn& column = columns_[c];
    if (!column.is_ordered()) {
      const std::uint32_t* codes = &table_.string_columns[column.index].codes[first_row];
      for (std::size_t r = 0; r < row_count; ++r) tile[r] = category_bins_[c][codes[r]];
      continue;
    }
    for (std::size_t r = 0; r < row_count; ++r) {
      values[r] = get_number(table_.numbers, first_row + r, column.index);
    }
    if (column.kind != Kind::number) {
      for (double& value : values) value = get_date_part(value, column.kind);
    }
    find_bins(column, values, tile);
  }
}

}  // namespace rosenblatt
