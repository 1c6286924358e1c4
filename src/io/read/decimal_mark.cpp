// Infers whether a point or a comma is the decimal mark, for a file and for each of its columns.

#include <cmath>

#include "data/amount.hpp"
#include "data/cell.hpp"
#include "data/unicode.hpp"
#include "io/read/layout.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

struct MarkEvidence {
  void add(std::string_view cell, std::size_t line) {
    const auto with_point = parse_localized_number(cell, '.');
    const auto with_comma = parse_localized_number(cell, ',');
    point_count += with_point && !with_comma ? 1 : 0;
    comma_count += with_comma && !with_point ? 1 : 0;
    if (!with_point || !with_comma) return;
    const std::size_t at = cell.find_first_of(".,");
    if (at == std::string_view::npos) {
      has_three_digit_integer = has_three_digit_integer || std::abs(*with_point) >= 100;
      return;
    }
    has_trailing_zero = has_trailing_zero || cell.ends_with('0');
    if (!ambiguous_mark) {
      std::tie(ambiguous_mark, ambiguous_cell, ambiguous_line) = std::tuple(cell[at], cell, line);
    }
  }

  [[nodiscard]] std::optional<char> get_certain_mark() const {
    if (point_count + comma_count == 0) return std::nullopt;
    return comma_count > point_count ? ',' : '.';
  }

  int point_count = 0;
  int comma_count = 0;
  std::optional<char> ambiguous_mark;  ///< of a cell such as 1.050
  std::string ambiguous_cell;
  std::size_t ambiguous_line = 0;
  bool has_trailing_zero = false;        ///< in an ambiguous cell
  bool has_three_digit_integer = false;  ///< such as 947
};

MarkEvidence collect_evidence(const Layout& layout, std::size_t c, bool has_unit) {
  MarkEvidence evidence;
  for (const SampleRow& row : layout.rows) {
    const auto amount = has_unit ? split_amount(row.cells[c]) : std::nullopt;
    evidence.add(amount ? amount->number : row.cells[c], row.line);
    if (evidence.point_count + evidence.comma_count > 20) break;
  }
  return evidence;
}

}  // namespace

void infer_decimal_marks(Layout& layout, const ReadRequest& request, std::span<const Slot> slots,
                         Schema& schema) {
  if (request.options.decimal) {
    schema.decimal = *request.options.decimal;
    for (Field& column : schema.columns) column.decimal.reset();
    return;
  }
  std::vector<MarkEvidence> columns(layout.width);
  MarkEvidence file;
  for (std::size_t c = 0; c < layout.width; ++c) {
    if (slots[c].kind != ColumnKind::numeric) continue;
    const Field& column = schema.columns[slots[c].column];
    if (column.date_format) continue;
    columns[c] = collect_evidence(layout, c, !column.unit.empty());
    file.point_count += columns[c].point_count;
    file.comma_count += columns[c].comma_count;
  }

  const auto file_mark = file.get_certain_mark();
  const bool uses_semicolons = layout.dialect.delimiter == ';';
  const char trained_mark = schema.decimal;
  const bool is_like_training =
      request.trained != nullptr && layout.dialect.delimiter == schema.delimiter;
  schema.decimal = file_mark.value_or(is_like_training ? trained_mark : '.');

  for (std::size_t c = 0; c < layout.width; ++c) {
    if (slots[c].kind != ColumnKind::numeric) continue;
    Field& column = schema.columns[slots[c].column];
    const MarkEvidence& evidence = columns[c];
    char mark = evidence.get_certain_mark().value_or(
        is_like_training && column.decimal ? *column.decimal : schema.decimal);
    if (!evidence.get_certain_mark() && evidence.ambiguous_mark) {
      const std::string location =
          format_text("{} {}, column {}: {}", request.get_line_noun(), evidence.ambiguous_line,
                      c + 1, quote(evidence.ambiguous_cell));
      // No format writes both 947 and the fraction 1.050.
      const bool is_grouped =
          evidence.has_three_digit_integer &&
          (evidence.has_trailing_zero || (uses_semicolons && !file_mark && !is_like_training));
      if (is_grouped && mark == evidence.ambiguous_mark) {
        mark = mark == '.' ? ',' : '.';
        layout.notes.push_back(location + " was read with a thousands separator; see `decimal`");
      } else if (!is_grouped && !file_mark && !is_like_training) {
        if (evidence.ambiguous_mark == ',') {
          throw DataError(
              format_text("{}, {} could have a decimal comma or a thousands separator; "
                          "pass `decimal=,` or `decimal=.`",
                          request.file, location));
        }
        if (uses_semicolons) {
          layout.notes.push_back(location +
                                 " was read as a fraction; for thousands, pass `decimal=,`");
        }
      }
    }
    column.decimal = mark == schema.decimal ? std::nullopt : std::optional(mark);
  }
}

}  // namespace rosenblatt
