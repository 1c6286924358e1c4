#include "io/read/cursor.hpp"

#include <algorithm>
#include <cstring>

#include "data/cell.hpp"

namespace rosenblatt {
namespace {

const char* skip_blanks(const char* position, const Dialect& dialect) {
  while (*position == ' ' || (*position == '\t' && dialect.delimiter != '\t')) ++position;
  return position;
}

const char* find_cell_end(const char* position, const Dialect& dialect) {
  if (dialect.delimiter == ' ') {
    while (*position != '\n' && *position != '\t' &&
           !(*position == ' ' && (dialect.min_space_count == 1 || position[1] == ' '))) {
      ++position;
    }
  } else {
    while (*position != '\n' && *position != dialect.delimiter) ++position;
  }
  return position;
}

}  // namespace

std::string_view Cursor::take_line() {
  const auto* stop = static_cast<const char*>(std::memchr(position, '\n', end - position));
  const std::string_view text(position, stop - position);
  position = stop + 1;
  ++line;
  return text;
}

/// Null if the cell merely starts with a quotation mark.
const char* Cursor::find_closing_quote(const Dialect& dialect) {
  const char* closing = position + 1;
  while (true) {
    closing = static_cast<const char*>(std::memchr(closing, '"', end - closing));
    if (closing == nullptr || closing[1] != '"') break;
    closing += 2;
  }
  const std::string_view inside(position, (closing != nullptr ? closing : end) - position);
  const std::size_t line_break = inside.find('\n');
  const bool spans_lines = line_break != std::string_view::npos;
  // Tab-separated files are often written with no quoting, so a tab in a later row rules out a
  // quoted cell.
  const bool tabs = dialect.delimiter == '\t';
  if (tabs && spans_lines && inside.find('\t', line_break) != std::string_view::npos) {
    return nullptr;
  }
  if (closing == nullptr) {
    quote = Quote::open_at_end;
    return nullptr;
  }
  const char* after = dialect.delimiter == ' ' ? closing + 1 : skip_blanks(closing + 1, dialect);
  if (*after == '\n' || *after == dialect.delimiter || *after == '\t') return closing;
  if (spans_lines && !tabs) quote = Quote::malformed;
  return nullptr;
}

void Cursor::finish_cell(const char* cell_end, const Dialect& dialect) {
  position = skip_blanks(cell_end, dialect);
  row_ended = *position == '\n';
  if (row_ended) ++line;
  if (row_ended || dialect.delimiter != ' ') ++position;
}

std::string_view Cursor::take_cell(const Dialect& dialect) {
  quote = Quote::valid;
  position = skip_blanks(position, dialect);
  const char* closing = *position == '"' ? find_closing_quote(dialect) : nullptr;
  if (closing == nullptr) {
    const std::string_view cell(position, find_cell_end(position, dialect) - position);
    finish_cell(cell.data() + cell.size(), dialect);
    return untrimmed_cell = trim(cell);
  }
  const std::string_view inside(position + 1, closing - position - 1);
  line += std::ranges::count(inside, '\n');
  finish_cell(closing + 1, dialect);
  if (!inside.contains('"') && !(dialect.is_workbook && inside.contains('\v'))) {
    return trim(untrimmed_cell = inside);
  }
  unquoted_.clear();
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) unquoted_ += inside[i];
  if (dialect.is_workbook) std::ranges::replace(unquoted_, '\v', '\n');
  return trim(untrimmed_cell = unquoted_);
}

void Cursor::skip_row(const Dialect& dialect) {
  do {
    take_cell(dialect);
  } while (!row_ended && quote != Quote::open_at_end);
  if (!row_ended) take_line();
}

std::size_t measure_complete_rows(std::string_view text, const Dialect& dialect) {
  // Only a row with a quotation mark can span lines.
  for (std::size_t complete_size = 0;;) {
    const std::size_t mark = text.find('"', complete_size);
    if (mark == std::string_view::npos) return text.size();
    const std::size_t row = text.rfind('\n', mark) + 1;
    Cursor cursor(text.substr(row), 0);
    cursor.skip_row(dialect);
    if (cursor.quote == Cursor::Quote::open_at_end) return row;
    complete_size = cursor.position - text.data();
  }
}

}  // namespace rosenblatt
