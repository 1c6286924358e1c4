#include "cli/csv_writer.hpp"

#include <algorithm>

#include "data/cell.hpp"
#include "data/number.hpp"
#include "data/unicode.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::string_view whitespace = " \t\r\n";

/// With either decimal mark.
bool is_plain_number(std::string_view text) {
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  return std::ranges::any_of(number, is_digit) && !number.contains('(') &&
         parse_number(number).has_value();
}

bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return !text.empty() && std::string_view("=+-@").contains(text[0]) && !is_plain_number(text);
}

bool is_control_character(char c) {
  return (static_cast<unsigned char>(c) < 0x20 && !whitespace.contains(c)) || c == 0x7F;
}

}  // namespace

std::string format_csv_cell(std::string_view text) {
  std::string cell = std::ranges::any_of(text, is_control_character) ? escape_unprintable(text)
                                                                     : std::string(text);
  if (is_formula(cell)) cell.insert(0, 1, '\'');
  // Spreadsheets in some locales also split at semicolons and tabs.
  if (cell.find_first_of(",;\t\r\n\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace rosenblatt::cli
