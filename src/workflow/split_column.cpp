#include "workflow/split_column.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include "data/cell.hpp"
#include "data/columns.hpp"
#include "data/timestamp.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

const KeptColumn& find_kept_column(const Table& table, const std::string& name) {
  const auto found = std::ranges::find(table.kept_columns, name, &KeptColumn::name);
  if (found != table.kept_columns.end()) return *found;
  throw OptionError(
      format_text("cannot split by {}: it is not among the table's `keep_columns`", quote(name)));
}

/// The notation of a time column: as the reader inferred it, unless it was not read as numbers.
Field infer_time_field(const KeptColumn& column, const Schema& schema) {
  const auto known = std::ranges::find(schema.columns, column.name, &Field::name);
  if (known != schema.columns.end() && known->kind == ColumnKind::numeric) return *known;
  std::vector<std::string_view> cells;
  cells.reserve(column.cells.dictionary.size());
  for (std::size_t i = 0; i < column.cells.dictionary.size(); ++i) {
    cells.push_back(trim(column.cells.dictionary[i]));
  }
  const auto [date_format, is_ambiguous] = find_date_format(cells);
  if (is_ambiguous) {
    throw DataError(format_text(
        "the dates of the time column {} could have the day or the month first; write them as "
        "YYYY-MM-DD",
        quote(column.name)));
  }
  return {.name = column.name, .date_format = date_format};
}

/// A long double holds a timestamp in nanoseconds exactly.
std::vector<long double> parse_times(const KeptColumn& column, const Schema& schema) {
  const Field field = infer_time_field(column, schema);
  std::vector<long double> times;
  for (std::size_t i = 0; i < column.cells.dictionary.size(); ++i) {
    const std::string_view cell = trim(column.cells.dictionary[i]);
    try {
      const auto integer = field.date_format ? std::nullopt : parse_integer(cell);
      times.push_back(integer ? static_cast<long double>(*integer)
                              : read_number(cell, field, schema));
      if (std::isnan(times.back())) throw CellParseError{"the value is missing"};
    } catch (const CellParseError& error) {
      const auto row = std::ranges::find(column.cells.codes, i) - column.cells.codes.begin();
      throw DataError(format_text("the time column {} needs a number or a date in row {}: {}",
                                  quote(column.name), row + 1, error.cause));
    }
  }
  return times;
}

/// The rows of each distinct key, in the order of the keys, which are those of the dictionary.
template <class Key>
RowGroups group_by_key(const StringColumn& cells, const std::vector<Key>& keys) {
  std::map<Key, std::vector<RowId>> groups;
  for (RowId row = 0; row < cells.codes.size(); ++row) {
    groups[keys[cells.codes[row]]].push_back(row);
  }
  return {std::from_range, groups | std::views::values | std::views::as_rvalue};
}

}  // namespace

RowGroups group_rows(const Table& table, const SplitColumn& column, std::size_t min_count) {
  if (!column.group.empty() && !column.time.empty()) {
    throw OptionError("a split follows either `group` or `time`, not both");
  }
  const bool is_time = !column.time.empty();
  const KeptColumn& kept = find_kept_column(table, is_time ? column.time : column.group);
  std::vector<std::string_view> names;
  for (std::size_t i = 0; !is_time && i < kept.cells.dictionary.size(); ++i) {
    names.push_back(trim(kept.cells.dictionary[i]));
  }
  RowGroups groups = is_time ? group_by_key(kept.cells, parse_times(kept, table.schema))
                             : group_by_key(kept.cells, names);
  if (groups.size() < min_count) {
    throw DataError(format_text("this split needs {} distinct values in the {} column {}, not {}",
                                min_count, is_time ? "time" : "group", quote(kept.name),
                                groups.size()));
  }
  return groups;
}

}  // namespace rosenblatt
