#pragma once

#include <string>
#include <string_view>

namespace rosenblatt {

/// Whether this is UTF-8 with no NUL in it.
bool is_text(std::string_view bytes);

/// The form in which text is compared: NFKC, case-folded.
std::string fold_case(std::string_view text);

/// Whether the folded text equals one of `candidates`.
bool matches_any(std::string_view text, std::initializer_list<std::string_view> candidates);

enum class CharacterKind {
  space,
  letter,     ///< or digit, or accent
  ideograph,  ///< a letter of a script that puts no spaces between words
  symbol
};

struct Character {
  std::size_t bytes;
  CharacterKind kind;
};
Character decode_first_character(std::string_view text);

bool has_currency_sign(std::string_view text);

/// The columns that the text takes on a terminal.
std::size_t measure_display_width(std::string_view text);

/// The text with control characters and stray bytes spelled out, so that a terminal only shows it.
std::string escape_unprintable(std::string_view text);
/// The printable text, cut short with an ellipsis if it takes more columns than this.
std::string truncate_text(std::string_view text, std::size_t columns);
/// The start of the text, printable and in quotes, for a message.
std::string quote(std::string_view text);

}  // namespace rosenblatt
