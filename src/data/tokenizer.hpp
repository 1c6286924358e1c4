#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "data/unicode.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

struct Token {
  std::string_view text;
  CharacterKind kind = CharacterKind::space;  ///< `space` is a boundary that no term crosses
};

/// Appends the words of case-folded text: runs of letters, single ideographs, and the symbols that
/// carry meaning, which is all but the punctuation that merely separates.
void append_tokens(std::string_view folded, std::vector<Token>& tokens);

/// A run of tokens, or a run of characters within one.
struct Term {
  std::uint32_t first = 0;
  std::uint32_t token_count = 1;
  /// For characters, the byte range in the word with a mark at each edge: "<word>".
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] bool is_within_word() const { return end > 0; }
};

/// The characters of a term within `word`, without the marks.
inline std::string_view get_word_part(std::string_view word, const Term& term) {
  const std::uint32_t begin = std::max(term.begin, 1U);
  return word.substr(begin - 1, term.end - begin);
}

/// The most tokens in a term that starts with one of this kind.
inline std::size_t get_max_token_count(CharacterKind kind, const FeatureOptions& options) {
  return kind == CharacterKind::ideograph ? std::max(options.ngrams, options.char_ngrams)
                                          : options.ngrams;
}

/// Calls visit(begin, end) for the runs of 2 to `max_length` characters of the marked word.
void for_each_character_range(std::string_view word, std::int64_t max_length, auto visit) {
  const auto size = static_cast<std::uint32_t>(word.size() + 2);
  const auto skip_character = [&](std::uint32_t position) {
    while (position < word.size() && (word[position] & 0xC0) == 0x80) ++position;
    return position + 1;
  };
  for (std::uint32_t begin = 0; begin < size; begin = skip_character(begin)) {
    std::uint32_t end = begin;
    for (std::int64_t length = 1; length <= max_length && end < size; ++length) {
      end = skip_character(end);
      if (length >= std::min<std::int64_t>(max_length, 2)) visit(begin, end);
    }
  }
}

/// Calls visit(term) for each word and character n-gram.
void for_each_term(std::span<const Token> tokens, const FeatureOptions& options, auto visit) {
  for (std::uint32_t first = 0; first < tokens.size(); ++first) {
    const std::size_t limit =
        std::min(get_max_token_count(tokens[first].kind, options), tokens.size() - first);
    for (std::uint32_t n = 0; n < limit && tokens[first + n].kind != CharacterKind::space; ++n) {
      visit(Term{first, n + 1});
    }
    if (options.char_ngrams == 0 || tokens[first].kind != CharacterKind::letter) continue;
    for_each_character_range(tokens[first].text, options.char_ngrams,
                             [&](auto begin, auto end) { visit(Term{first, 1, begin, end}); });
  }
}

/// Sets `name` to the term's text. A leading ~ tells characters from words.
void format_term(std::span<const Token> tokens, const Term& term, std::string& name);

/// Calls visit(name) for each word and character n-gram of the text, once it is normalised and
/// case-folded. In scripts without spaces, such as Chinese, each character is a word.
void for_each_term(std::string_view text, const FeatureOptions& options,
                   const std::function<void(std::string_view)>& visit);

/// A rough count of words, which tells prose from the names of categories.
double count_words(std::string_view text);

}  // namespace rosenblatt
