#include "data/frame.hpp"

#include <cmath>

#include "data/cell.hpp"
#include "data/leading_index.hpp"
#include "data/limits.hpp"
#include "data/number.hpp"
#include "data/string_column.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/buffer.hpp"
#include "runtime/executor.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// Whether `copy_numbers` gives values in the units of `field`.
bool has_field_units(CellType type, const Field& field) {
  if (!field.date_format) return type == CellType::number || type == CellType::mixed;
  return type == (field.date_format->empty() ? CellType::time_of_day : CellType::timestamp);
}

/// The missing-value markers that are numbers, such as -999.
std::vector<double> find_numeric_markers(const Schema& schema) {
  std::vector<double> markers;
  for (const std::string& marker : schema.missing) {
    const auto number = parse_number(marker);
    if (number && std::isfinite(*number)) markers.push_back(*number);
  }
  return markers;
}

/// Copies the cells that are numbers already, and parses the others as a file's would be.
void fill_numbers(Table& table, const Frame& frame, std::size_t c, const Slot& slot,
                  std::span<const double> markers, std::size_t begin, std::size_t end) {
  const FrameColumn& column = frame.columns[c];
  const Field& field = table.schema.columns[slot.column];
  const std::size_t stride = table.numbers.columns;
  double* out = table.numbers.values.data() + begin * stride + slot.index;
  const bool is_copied = has_field_units(column.get_type(), field);
  if (is_copied) column.copy_numbers(begin, end, out, stride);
  const char decimal = field.decimal.value_or(table.schema.decimal);
  std::string buffer;
  for (std::size_t row = begin; row < end; ++row, out += stride) {
    const bool is_number = is_copied && std::isfinite(*out);
    if (is_number && (markers.empty() || !std::ranges::contains(markers, *out))) continue;
    try {
      *out = read_number(is_number ? "" : column.format_cell(row, decimal, buffer), field,
                         table.schema);
    } catch (const CellParseError& error) {
      frame.throw_cell_error(row, c, error.cause);
    }
  }
}

/// Parses each value of the dictionary once. `row` is where the parser is.
void add_categories(const CategoryArray& cells, const Schema& schema, StringColumnBuilder& builder,
                    std::size_t& row) {
  constexpr std::uint32_t no_code = UINT32_MAX;
  std::vector<std::uint32_t> codes(cells.dictionary->size, no_code);
  std::vector<double> indices(cells.size);
  cells.indices->copy_numbers(0, cells.size, indices.data(), 1);
  std::string buffer;
  for (row = 0; row < cells.size; ++row) {
    const bool is_listed = indices[row] >= 0 && indices[row] < static_cast<double>(codes.size());
    std::uint32_t* code = is_listed ? &codes[static_cast<std::size_t>(indices[row])] : nullptr;
    if (code != nullptr && *code != no_code) {
      builder.column.codes.push_back(*code);
      continue;
    }
    builder.add_cell(trim(cells.format_cell(row, schema.decimal, buffer)), schema);
    if (code != nullptr) *code = builder.column.codes.back();
  }
}

StringColumn build_strings(const Frame& frame, std::size_t c, const Schema& schema) {
  StringColumnBuilder builder;
  builder.column.codes.reserve(frame.columns[c].size());
  std::string buffer;
  for (const auto& [cells, begin, end] : frame.columns[c].get_chunks()) {
    std::size_t row = 0;
    try {
      const auto* categories = dynamic_cast<const CategoryArray*>(cells.get());
      if (categories != nullptr && categories->dictionary->size < cells->size) {
        add_categories(*categories, schema, builder, row);
        continue;
      }
      for (; row < cells->size; ++row) {
        builder.add_cell(trim(cells->format_cell(row, schema.decimal, buffer)), schema);
      }
    } catch (const CellParseError& error) {
      frame.throw_cell_error(begin + row, c, error.cause);
    }
  }
  return std::move(builder.column);
}

/// The slot of each of the frame's columns, for a model with `schema`. May append to `notes`.
std::vector<Slot> match_frame(const Schema& schema, const Frame& frame,
                              std::vector<std::string>& notes) {
  auto slots = match_columns(schema, frame.names, frame.columns.size(), std::nullopt);
  if (!matches_by_position(schema, frame.names) ||
      !std::ranges::contains(slots, ColumnKind::label, &Slot::kind)) {
    return slots;
  }
  std::vector<std::vector<std::string>> sample_rows(std::min(frame.count_rows(), 100UZ));
  std::string buffer;
  for (std::size_t row = 0; row < sample_rows.size(); ++row) {
    for (std::size_t c = 0; c < frame.columns.size(); ++c) {
      try {
        sample_rows[row].emplace_back(frame.columns[c].format_cell(row, schema.decimal, buffer));
      } catch (const CellParseError& error) {
        frame.throw_cell_error(row, c, error.cause);
      }
    }
  }
  resolve_leading_index(slots, schema, sample_rows, notes);
  return slots;
}

}  // namespace

void FrameColumn::append_chunk(std::unique_ptr<CellArray> chunk) {
  const std::size_t begin = size();
  const std::size_t end = begin + chunk->size;
  if (end > begin) chunks_.emplace_back(std::move(chunk), begin, end);
}

const FrameColumn::Chunk* FrameColumn::find_chunk(std::size_t row) const {
  return std::to_address(std::ranges::upper_bound(chunks_, row, {}, &Chunk::end));
}

std::string_view FrameColumn::format_cell(std::size_t row, char decimal,
                                          std::string& buffer) const {
  const Chunk& chunk = *find_chunk(row);
  return trim(chunk.cells->format_cell(row - chunk.begin, decimal, buffer));
}

void FrameColumn::copy_numbers(std::size_t begin, std::size_t end, double* out,
                               std::size_t stride) const {
  std::size_t row = begin;
  for (const Chunk* chunk = find_chunk(begin); row < end; ++chunk) {
    const std::size_t stop = std::min(end, chunk->end);
    chunk->cells->copy_numbers(row - chunk->begin, stop - chunk->begin,
                               out + (row - begin) * stride, stride);
    row = stop;
  }
}

std::size_t Frame::count_rows() const {
  const std::size_t row_count = columns.empty() ? 0 : columns[0].size();
  for (const FrameColumn& column : columns) {
    if (column.size() != row_count) throw DataError("the columns differ in length");
  }
  if (row_count > limits::rows) {
    throw DataError(format_text("there are more rows than the limit of {}", limits::rows));
  }
  return row_count;
}

void Frame::throw_cell_error(std::size_t row, std::size_t column, std::string_view cause) const {
  throw DataError(format_text("row {}, column {}: {}", row,
                              names.empty() ? std::to_string(column) : quote(names[column]),
                              cause));
}

void fill_table(Table& table, const Frame& frame, std::span<const Slot> slots,
                const Execution& execution) {
  table.rows = frame.count_rows();
  const std::size_t width = table.numbers.columns = table.schema.count(ColumnKind::numeric);
  table.numbers.values = make_large_vector<double>(table.rows * width);
  table.string_columns.resize(table.schema.count_string_columns());
  std::vector<std::size_t> string_indices;
  for (std::size_t c = 0; c < slots.size(); ++c) {
    if (is_feature(slots[c].kind) && slots[c].kind != ColumnKind::numeric) {
      string_indices.push_back(c);
    }
  }
  const auto markers = find_numeric_markers(table.schema);

  // A task is a string column, or a block of numbers that stays in cache while it is transposed.
  const std::size_t block_size = std::max(4096 / (width + 1), 32UZ);
  const std::size_t block_count = width == 0 ? 0 : (table.rows + block_size - 1) / block_size;
  const auto run_task = [&](std::size_t task) {
    if (task < string_indices.size()) {
      const std::size_t c = string_indices[task];
      table.string_columns[slots[c].index] = build_strings(frame, c, table.schema);
      return;
    }
    const std::size_t begin = (task - string_indices.size()) * block_size;
    const std::size_t end = std::min(begin + block_size, table.rows);
    for (std::size_t c = 0; c < slots.size(); ++c) {
      if (slots[c].kind != ColumnKind::numeric) continue;
      fill_numbers(table, frame, c, slots[c], markers, begin, end);
    }
  };
  Executor(execution).run(string_indices.size() + block_count,
                          table.rows * (6 * width + 60 * string_indices.size()), run_task);
}

Table make_table(const Schema& schema, const Frame& frame, const Execution& execution) {
  Table table;
  table.schema = add_default_columns(schema);
  fill_table(table, frame, match_frame(table.schema, frame, table.notes), execution);
  return table;
}

}  // namespace rosenblatt
