#include "io/read/json_sample.hpp"

#include <list>
#include <map>

#include "data/cell.hpp"
#include "data/limits.hpp"
#include "io/read/json_row.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// Calls `visit(cells, line)` for each well-formed line, while it returns true.
/// Returns the first error.
std::string visit_rows(const Block& sample, auto visit) {
  JsonRowParser parser;
  std::string first_error;
  for (Cursor cursor(sample.text, sample.first_line); !cursor.at_end();) {
    const std::string_view line = trim(cursor.take_line());
    try {
      if (!line.empty() && !visit(parser.parse(line), cursor.line - 1)) break;
    } catch (const CellParseError& error) {
      if (first_error.empty()) first_error = format_text("{}: {}", cursor.line - 1, error.cause);
    }
  }
  return first_error;
}

/// Orders the keys as the widest row does, with any other key after its predecessor in a row.
std::vector<std::string> collect_keys(const ReadRequest& request, const Block& sample) {
  struct KeyState {
    std::list<std::string>::iterator position;
    bool has_value = false;
  };
  std::list<std::string> order;
  std::map<std::string, KeyState, std::less<>> keys;
  std::size_t max_width = 0;
  const auto error = visit_rows(sample, [&](std::span<const JsonCell> cells, std::size_t) {
    const bool is_widest = cells.size() > max_width;
    max_width = std::max(max_width, cells.size());
    auto next = order.begin();
    for (const JsonCell& cell : cells) {
      auto found = keys.find(cell.key);
      if (found == keys.end()) {
        found = keys.emplace(cell.key, KeyState{order.emplace(next, cell.key)}).first;
      } else if (is_widest) {
        order.splice(next, order, found->second.position);
      }
      found->second.has_value = found->second.has_value || cell.type != JsonType::null;
      next = std::next(found->second.position);
    }
    return true;
  });
  if (keys.empty() && !error.empty()) {
    throw DataError(format_text("{}, {} {}", request.file, request.get_line_noun(), error));
  }
  if (keys.size() > limits::columns) {
    throw DataError(
        format_text("{} has more keys than the limit of {}", request.file, limits::columns));
  }
  // A null in place of a nested object is no column.
  order.remove_if([&](const std::string& key) {
    const auto member = keys.lower_bound(key + '.');
    return !keys.at(key).has_value && member != keys.end() && member->first.starts_with(key + '.');
  });
  return {std::from_range, order};
}

std::size_t measure_csv_row(std::span<const std::string> cells) {
  std::size_t size = 0;
  for (const std::string& cell : cells) {
    const bool is_quoted = cell.find_first_of(",\"\n") != std::string::npos;
    size += cell.size() + 1 + (is_quoted ? 2 + std::ranges::count(cell, '"') : 0);
  }
  return size;
}

}  // namespace

JsonSample sample_json(const ReadRequest& request, const Block& sample) {
  JsonSample result;
  Layout& layout = result.layout;
  std::map<std::string, std::size_t, std::less<>> columns;
  for (const std::string& key : collect_keys(request, sample)) {
    columns.emplace(key, layout.width);
    append_column(result, key);
  }
  layout.first_line = sample.first_line;
  layout.has_all_rows = sample.is_last;
  std::size_t csv_bytes = measure_csv_row(layout.header);
  visit_rows(sample, [&](std::span<const JsonCell> cells, std::size_t line) {
    SampleRow row{std::vector<std::string>(layout.width), 0, line};
    std::vector<bool> is_number(layout.width);
    for (const JsonCell& cell : cells) {
      const auto found = columns.find(cell.key);
      if (found == columns.end()) continue;
      const std::size_t c = found->second;
      row.cells[c] = trim(cell.text);
      is_number[c] = cell.type == JsonType::number;
      if (cell.is_list()) layout.list_columns[c] = true;
      if (cell.type > JsonType::string_list) result.has_unreadable_lists[c] = true;
    }
    if (std::ranges::all_of(row.cells, &std::string::empty)) return true;
    csv_bytes += measure_csv_row(row.cells);
    const std::size_t csv_row_count = layout.rows.size() + 1;  // with the header
    if (csv_row_count > 1 &&
        (csv_row_count >= max_sample_rows || csv_row_count * layout.width >= max_sample_cells ||
         (csv_bytes > sample_bytes && csv_row_count >= 20))) {
      return layout.has_all_rows = false;
    }
    layout.rows.push_back(std::move(row));
    result.is_number.push_back(std::move(is_number));
    return true;
  });
  return result;
}

void append_column(JsonSample& sample, const std::string& key) {
  Layout& layout = sample.layout;
  layout.header.push_back(key);
  layout.list_columns.push_back(false);
  sample.has_unreadable_lists.push_back(false);
  for (SampleRow& row : layout.rows) row.cells.emplace_back();
  for (auto& flags : sample.is_number) flags.push_back(false);
  ++layout.width;
}

}  // namespace rosenblatt
