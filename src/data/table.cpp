#include "rosenblatt/table.hpp"

#include <array>

#include "data/classes.hpp"
#include "data/frame.hpp"
#include "data/string_column.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::vector<MixedCell> view_cells(const RawColumn& column) {
  const auto view_cell = [](const auto& cell) -> MixedCell { return cell; };
  std::vector<MixedCell> views;
  std::visit(
      [&](const auto& cells) {
        for (const auto& cell : cells) {
          if constexpr (requires { cell.index(); }) {
            views.push_back(std::visit(view_cell, cell));
          } else {
            views.push_back(view_cell(cell));
          }
        }
      },
      column.cells);
  return views;
}

}  // namespace

std::string_view to_string(ColumnKind kind) {
  constexpr std::array names{"numeric", "categorical", "text", "label", "identifier", "ignored"};
  return names.at(static_cast<std::size_t>(kind));
}

std::size_t Schema::count(ColumnKind kind) const {
  return std::ranges::count(columns, kind, &Field::kind);
}

std::size_t Schema::count_string_columns() const {
  return count(ColumnKind::categorical) + count(ColumnKind::text);
}

std::size_t Table::count_string_bytes() const {
  std::size_t byte_count = 0;
  for (const StringColumn& column : string_columns) {
    for (const std::uint32_t code : column.codes) byte_count += column.dictionary[code].size();
  }
  return byte_count;
}

Table take_rows(const Table& table, std::span<const RowId> rows) {
  Table taken;
  taken.schema = table.schema;
  taken.rows = rows.size();
  taken.numbers = take_rows(table.numbers, rows);
  if (table.labels.get_row_count() > 0) taken.labels = take_labels(table.labels, rows);
  if (!table.sample_weights.empty()) {
    for (const RowId row : rows) taken.sample_weights.push_back(table.sample_weights[row]);
  }
  const auto take_cells = [&](const StringColumn& column) {
    StringColumnBuilder builder;
    builder.add_rows(column, rows);
    return std::move(builder.column);
  };
  for (const auto& column : table.string_columns) {
    taken.string_columns.push_back(take_cells(column));
  }
  for (const auto& [name, cells] : table.kept_columns) {
    taken.kept_columns.emplace_back(name, take_cells(cells));
  }
  return taken;
}

Table make_table(const Schema& schema, std::span<const RawColumn> columns) {
  Frame frame;
  for (const RawColumn& column : columns) {
    frame.columns.emplace_back().append_chunk(make_mixed_array(view_cells(column)));
    frame.names.push_back(column.name);
  }
  if (std::ranges::all_of(frame.names, &std::string::empty)) frame.names.clear();
  return make_table(schema, frame);
}

Table make_table(const Schema& schema, const std::vector<std::vector<std::string>>& rows) {
  if (rows.empty()) throw DataError("there are no rows");
  std::vector<RawColumn> columns(rows[0].size(), {"", std::vector<std::string>{}});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].size() != columns.size()) {
      throw DataError(
          format_text("row {} has {} cells, but row 0 has {}", i, rows[i].size(), columns.size()));
    }
    for (std::size_t c = 0; c < columns.size(); ++c) {
      std::get<std::vector<std::string>>(columns[c].cells).push_back(rows[i][c]);
    }
  }
  return make_table(schema, columns);
}

}  // namespace rosenblatt
