#include "data/cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "data/amount.hpp"
#include "data/number.hpp"
#include "data/timestamp.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// The cell in C notation; nothing if its separators are not between thousands.
std::optional<std::string> normalize_number(std::string_view cell, char decimal) {
  constexpr std::array<std::string_view, 5> units{"$", "\u20ac", "\u00a3", "\u00a5", "%"};
  const std::array<std::string_view, 6> separators{
      decimal == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f"};

  const bool in_brackets = cell.size() > 2 && cell.starts_with('(') && cell.ends_with(')');
  if (in_brackets) cell = cell.substr(1, cell.size() - 2);
  std::string plain =
      in_brackets || drop_prefix(cell, minus_signs) || drop_suffix(cell, minus_signs) ? "-" : "";
  const bool percent = cell.ends_with('%');
  if (drop_prefix(cell, units) || drop_suffix(cell, units)) cell = trim(cell);
  const bool allows_pairs = decimal == '.' && !cell.contains(' ');  // Indian: 12,34,567

  std::size_t digits = 0;
  bool grouped = false;
  while (!cell.empty()) {
    if (is_digit(cell[0]) || (plain.empty() && (cell[0] == '+' || cell[0] == '-'))) {
      digits += is_digit(cell[0]) ? 1 : 0;
      plain += cell[0];
      cell.remove_prefix(1);
    } else if (drop_prefix(cell, separators)) {
      if (grouped ? digits != 3 && !(digits == 2 && allows_pairs)
                  : digits == 0 || digits > 3 || plain[plain.size() - digits] == '0') {
        return {};
      }
      grouped = true;
      digits = 0;
    } else {
      break;
    }
  }
  if ((grouped && digits != 3) || (cell.size() == 1 && cell[0] == ',')) return {};
  for (const char c : cell) plain += c == decimal ? '.' : c;
  return percent ? plain + "e-2" : plain;
}

double read_timestamp(std::string_view cell, const std::string& date_format) {
  // A DataFrame passes its dates in ISO 8601, whatever the training file had.
  const auto days = parse_timestamp(cell, date_format).or_else([&] {
    return date_format.empty() ? std::nullopt : parse_timestamp(cell, "%F");
  });
  if (days) return *days;
  throw CellParseError{format_text(
      "{} is not a timestamp in the column's format, {}; correct it, list it in `missing`, or "
      "train with the column in `ignore`",
      quote(cell), date_format.empty() ? "%T" : escape_unprintable(date_format))};
}

}  // namespace

bool drop_prefix(std::string_view& text, std::span<const std::string_view> marks) {
  const auto found = std::ranges::find_if(marks, [&](auto mark) { return text.starts_with(mark); });
  if (found != marks.end()) text.remove_prefix(found->size());
  return found != marks.end();
}

bool drop_suffix(std::string_view& text, std::span<const std::string_view> marks) {
  const auto found = std::ranges::find_if(marks, [&](auto mark) { return text.ends_with(mark); });
  if (found != marks.end()) text.remove_suffix(found->size());
  return found != marks.end();
}

std::string_view trim(std::string_view cell) {
  constexpr std::array<std::string_view, 5> spaces{" ", "\t", "\u00a0", "\u3000", "\ufeff"};
  const auto is_bare = [](char c) { return c > ' ' && c < 0x7F; };
  while (!cell.empty() && !is_bare(cell.front()) && drop_prefix(cell, spaces)) {
  }
  while (!cell.empty() && !is_bare(cell.back()) && drop_suffix(cell, spaces)) {
  }
  return cell;
}

bool is_missing(std::string_view cell, const Schema& schema) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return cell.empty() || std::ranges::any_of(schema.missing, [&](const std::string& marker) {
           return std::ranges::equal(cell, marker, {}, lower, lower);
         });
}

std::optional<double> parse_localized_number(std::string_view cell, char decimal) {
  if (decimal == '.' || cell.find_first_of(".,") == std::string_view::npos) {
    if (const auto number = parse_number(cell)) return number;
  }
  if (cell.size() > 64) return std::nullopt;
  const bool full_width = cell.find("\xef\xbc") != std::string_view::npos && is_text(cell);
  if (!full_width && std::ranges::none_of(cell, is_digit)) return std::nullopt;
  const auto plain = normalize_number(full_width ? fold_case(cell) : cell, decimal);
  return plain ? parse_number(*plain) : std::nullopt;
}

std::optional<double> parse_with_either_mark(std::string_view cell, char preferred) {
  const auto number = parse_localized_number(cell, preferred);
  return number ? number : parse_localized_number(cell, preferred == '.' ? ',' : '.');
}

void require_text(std::string_view bytes) {
  if (is_text(bytes)) return;
  const bool has_nul = bytes.find('\0') != std::string_view::npos;
  throw CellParseError{format_text(
      "this is not UTF-8 text{}; name its encoding with `encoding` (such as GBK, UTF-16 or CP1252)",
      has_nul ? ", or is damaged: it has a NUL byte" : "")};
}

double read_number(std::string_view cell, const Field& column, const Schema& schema) {
  const auto impute = [&] {
    if (schema.imputes) return std::numeric_limits<double>::quiet_NaN();
    throw CellParseError{"the value is missing, and this model was trained without imputation"};
  };
  if (is_missing(cell, schema) || cell == python_none) return impute();
  if (column.date_format) return read_timestamp(cell, *column.date_format);

  const char decimal = column.decimal.value_or(schema.decimal);
  const auto amount = column.unit.empty() ? std::nullopt : split_amount(cell);
  const auto [unit, factor] = !amount                       ? std::pair(column.unit, 1.0)
                              : column.unit.ends_with("#*") ? split_magnitude(amount->unit)
                                                            : std::pair(amount->unit, 1.0);
  if (unit != column.unit) {
    throw CellParseError{
        format_text("{} does not have the column's unit, {} with # for the number; convert it",
                    quote(cell), quote(column.unit))};
  }
  const std::string_view digits = amount ? amount->number : cell;
  if (const auto number = parse_localized_number(digits, decimal)) {
    if (std::isfinite(*number * factor)) return *number * factor;
    if (std::isnan(*number)) return impute();
    throw CellParseError{format_text(
        "{} is infinity, not a finite number; if it means a missing value, list it in `missing`",
        quote(cell))};
  }
  require_text(cell);
  if (is_number(digits)) {
    throw CellParseError{
        format_text("{} does not use the decimal mark '{}'; see `decimal`", quote(cell), decimal)};
  }
  throw CellParseError{
      format_text("{} is not a number, but the column is numeric; correct it, list it in "
                  "`missing`, or train with the column in `categorical`",
                  quote(cell))};
}

std::string_view parse_string_cell(std::string_view cell, const Schema& schema) {
  require_text(cell);
  return is_missing(cell, schema) ? std::string_view() : cell;
}

std::string read_label(std::string_view cell, char decimal, const Schema& schema) {
  if (cell.size() > 2 && cell.starts_with('\'') && cell.ends_with('\'')) {
    cell = cell.substr(1, cell.size() - 2);
  }
  if (parse_string_cell(cell, schema).empty()) {
    throw CellParseError{
        format_text("the label is missing ({}); `skip_bad_lines` leaves such rows out, and "
                    "`missing` lists the missing-value markers",
                    quote(cell))};
  }
  if (cell.find('\n') != std::string_view::npos) {
    throw CellParseError{"the label has a line break in it"};
  }
  const auto number = parse_localized_number(cell, decimal);
  const bool is_integer = number && std::isfinite(*number) && *number == std::trunc(*number);
  return is_integer && parse_number(cell) != number ? format_text("{:.0f}", *number)
                                                    : std::string(cell);
}

}  // namespace rosenblatt
