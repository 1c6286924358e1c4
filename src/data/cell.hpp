// What one cell of a table means, whether it comes from a file or from a program.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// Thrown with the cause alone. The reader adds the location.
struct CellParseError {
  std::string cause;
};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::array<std::string_view, 2> minus_signs{"-", "\u2212"};

/// Remove the first of `marks` that matches, and return whether one did.
bool drop_prefix(std::string_view& text, std::span<const std::string_view> marks);
bool drop_suffix(std::string_view& text, std::span<const std::string_view> marks);

std::string_view trim(std::string_view cell);
bool is_missing(std::string_view cell, const Schema& schema);

/// A formatted number: with this decimal mark, and perhaps thousands separators, a
/// currency sign or a percent sign. It may be NaN or infinite.
std::optional<double> parse_localized_number(std::string_view cell, char decimal);

/// The same with the `preferred` decimal mark or, failing that, the other.
std::optional<double> parse_with_either_mark(std::string_view cell, char preferred = '.');
inline bool is_number(std::string_view cell) { return parse_with_either_mark(cell).has_value(); }

/// Python's None, which pandas reads as missing. In a categorical column it may be a category.
constexpr std::string_view python_none = "None";

/// A finite number in the notation of `column`, or NaN if the cell is missing.
double read_number(std::string_view cell, const Field& column, const Schema& schema);
/// A categorical or text cell; empty if it is missing.
std::string_view parse_string_cell(std::string_view cell, const Schema& schema);
/// A label; an integer in a localized notation becomes plain digits.
std::string read_label(std::string_view cell, char decimal, const Schema& schema);

/// Throws CellParseError unless the bytes are UTF-8.
void require_text(std::string_view bytes);

}  // namespace rosenblatt
