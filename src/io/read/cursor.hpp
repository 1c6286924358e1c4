// Splitting text into cells. The text must end in '\n'.
#pragma once

#include <string>
#include <string_view>

namespace rosenblatt {

struct Dialect {
  char delimiter = ',';             ///< '\0' if a row is one cell
  std::size_t min_space_count = 1;  ///< for the delimiter ' ': between two cells
  /// The converter's CSV, with a line for each row of a sheet. Only text cells are quoted, and a
  /// vertical tab stands for a line break in them.
  bool is_workbook = false;
};

class Cursor {
 public:
  Cursor(std::string_view text, std::size_t line)
      : position(text.data()), end(position + text.size()), line(line) {}

  [[nodiscard]] bool at_end() const { return position == end; }

  /// The next line, without its end.
  std::string_view take_line();

  /// The next cell, trimmed and unquoted. Valid until the next call.
  std::string_view take_cell(const Dialect& dialect);
  void skip_row(const Dialect& dialect);

  const char* position;
  const char* end;
  std::size_t line;
  std::string_view untrimmed_cell;  ///< the last cell, with any spaces inside its quotes
  bool row_ended = true;            ///< whether the last cell taken was the last of its row
  /// Whether the last cell opens a quote that is not properly closed, and so was taken as written.
  enum class Quote { valid, malformed, open_at_end } quote = Quote::valid;

 private:
  const char* find_closing_quote(const Dialect& dialect);
  void finish_cell(const char* cell_end, const Dialect& dialect);

  std::string unquoted_;
};

/// The size of the complete rows at the start of the text.
std::size_t measure_complete_rows(std::string_view text, const Dialect& dialect);

}  // namespace rosenblatt
