// CSV and other delimited text.

#include <cmath>

#include "data/cell.hpp"
#include "data/number.hpp"
#include "data/unicode.hpp"
#include "io/read/column_parser.hpp"
#include "io/read/summary_rows.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

class TableParser final : public ColumnParser {
 public:
  TableParser(const ReadRequest& request, const Block& sample) : ColumnParser(request) {
    Layout layout = find_layout(request, sample, schema);
    if (layout.has_all_rows) {
      footer_line_ = remove_summary_rows(layout, line_noun_);
    } else {
      summary_detector_.emplace(
          std::span(layout.rows).first(std::min<std::size_t>(layout.rows.size(), 1000)));
    }
    resolve_columns(request, layout);
    resolve_notation(request, layout);
    dialect_ = layout.dialect;
    for (const Slot& slot : slots_) plain_marks_.push_back(get_plain_mark(slot));
    for (const std::size_t column : kept_columns_) plain_marks_[column] = 0;
    if (weight_column_) plain_marks_[*weight_column_] = 0;
    first_line_ = layout.first_line;
    if (header_.empty()) possible_header_line_ = first_line_;
    preamble_size = layout.preamble_size;
  }

  [[nodiscard]] std::size_t measure_complete_rows(std::string_view lines) const override {
    return rosenblatt::measure_complete_rows(lines, dialect_);
  }

  void remove_footer(Block& block) override {
    std::size_t line = block.first_line + std::ranges::count(block.text, '\n');
    for (std::size_t count = 0; !block.text.empty(); --line) {
      const std::size_t start =
          std::string_view(block.text).substr(0, block.text.size() - 1).rfind('\n') + 1;
      Cursor cursor(std::string_view(block.text).substr(start), 0);
      std::vector<std::string> cells;
      while (!cursor.at_end() && cells.size() < slots_.size()) {
        cells.emplace_back(cursor.take_cell(dialect_));
      }
      if (!footer_line_ || line <= *footer_line_) {
        if (!summary_detector_ || count == SummaryRowDetector::max_row_count) return;
        if (requires_labels_ && std::ranges::all_of(cells, &std::string::empty)) {
          block.text.resize(start);
          continue;
        }
        if (!summary_detector_->is_summary(cells, line - first_line_)) return;
        notes.push_back(describe_summary_row(line_noun_, line - 1));
        ++count;
      }
      block.text.resize(start);
    }
  }

 private:
  /// The decimal mark for `take_plain_number`, or 0 if the slot's cells need `read_number`.
  [[nodiscard]] char get_plain_mark(const Slot& slot) const {
    if (slot.kind != ColumnKind::numeric) return 0;
    const Field& column = schema.columns[slot.column];
    const char mark = dialect_.is_workbook ? '.' : column.decimal.value_or(schema.decimal);
    const bool numbers_may_be_missing = std::ranges::any_of(schema.missing, [](const auto& marker) {
      return marker.find_first_of("0123456789") != std::string::npos;
    });
    return column.date_format || mark == dialect_.delimiter || numbers_may_be_missing ? '\0' : mark;
  }

  /// The fast path: a plain number and then its delimiter.
  bool take_plain_number(Cursor& cursor, char decimal, double& value) const {
    while (*cursor.position == ' ') ++cursor.position;
    const auto [stop, error] =
        fast_float::from_chars_advanced(cursor.position, cursor.end, value,
                                        fast_float::parse_options(fast_float::general, decimal));
    if (error != std::errc{} || !std::isfinite(value)) return false;
    if (*stop != '\n' && (*stop != dialect_.delimiter || *stop == ' ')) return false;
    cursor.row_ended = *stop == '\n';
    cursor.line += cursor.row_ended ? 1 : 0;
    cursor.position = stop + 1;
    return true;
  }

  std::string_view take_cell(Cursor& cursor) const {
    const std::string_view cell = cursor.take_cell(dialect_);
    if (cursor.quote != Cursor::Quote::valid && dialect_.delimiter != '\t') {
      throw CellParseError{"the quote that opens " + quote(cell) + " is not closed"};
    }
    return cell;
  }

  /// Whether the line has nothing but separators and empty cells.
  [[nodiscard]] bool is_blank_row(const char* at) const {
    while (*at != '\n' && (*at == dialect_.delimiter || *at == ' ' || *at == '\t' ||
                           (at[0] == '"' && at[1] == '"'))) {
      at += *at == '"' ? 2 : 1;
    }
    return *at == '\n';
  }

  /// Consumes a blank row. For prediction it is a row of missing values, so that the output lines
  /// up; but an empty line is no row, unless the table has just one column.
  bool parse_blank_row(Cursor& cursor, Output& out) const {
    const std::string_view line = cursor.take_line();
    const bool has_cells =
        line.contains('"') || (dialect_.delimiter != ' ' && line.contains(dialect_.delimiter));
    if (requires_labels_ || (!has_cells && slots_.size() > 1)) return false;
    double* numbers = append_numbers(out);
    for (; out.column < slots_.size(); ++out.column) {
      store_cell("", numbers, out);
      keep_cell(out.column, "", out);
    }
    return true;
  }

  bool parse_row(Cursor& cursor, Output& out) const override {
    if (is_blank_row(cursor.position)) return parse_blank_row(cursor, out);
    double* numbers = append_numbers(out);
    cursor.row_ended = false;
    for (const Slot& slot : slots_) {
      if (cursor.row_ended) {
        throw CellParseError{
            format_text("the row ends after {} of its {} cells", out.column, slots_.size())};
      }
      const char mark = plain_marks_[out.column];
      if (mark == 0 || !take_plain_number(cursor, mark, numbers[slot.index])) {
        const bool is_plain_number = dialect_.is_workbook && *cursor.position != '"';
        store_cell(take_cell(cursor), numbers, out, is_plain_number);
        if (!kept_columns_.empty()) keep_cell(out.column, cursor.untrimmed_cell, out);
      }
      ++out.column;
    }
    for (; !cursor.row_ended; ++out.column) {
      if (const auto extra = take_cell(cursor); !extra.empty()) {
        throw CellParseError{format_text("the row has more than the {} cells expected: {}",
                                         slots_.size(), quote(extra))};
      }
    }
    return true;
  }

  void skip_row(Cursor& cursor) const override { cursor.skip_row(dialect_); }

  Dialect dialect_;
  std::size_t first_line_ = 0;
  std::vector<char> plain_marks_;                       ///< for each slot
  std::optional<std::size_t> footer_line_;              ///< if the sample had the summary rows
  std::optional<SummaryRowDetector> summary_detector_;  ///< if the sample ended before the input
};

}  // namespace

const FormatDescriptor table_format{
    Format::table, [](const ReadRequest&, const Block&) { return true; }, make_parser<TableParser>};

}  // namespace rosenblatt
