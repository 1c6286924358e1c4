#include "data/tokenizer.hpp"

namespace rosenblatt {
namespace {

bool is_separator(std::string_view symbol) {
  constexpr std::string_view plain = ".,;:'\"`()[]{}<>-_/\\|*#&=+~^";
  // U+2000 to U+203F hold the typographic dashes and quotes.
  return plain.find(symbol[0]) != std::string_view::npos || symbol.starts_with("\xe2\x80");
}

}  // namespace

void append_tokens(std::string_view folded, std::vector<Token>& tokens) {
  bool in_word = false;
  while (!folded.empty()) {
    std::size_t ascii_count = 0;
    while (ascii_count < folded.size() && folded[ascii_count] >= 'a' &&
           folded[ascii_count] <= 'z') {
      ++ascii_count;
    }
    const auto [bytes, kind] = ascii_count > 0 ? Character{ascii_count, CharacterKind::letter}
                                               : decode_first_character(folded);
    if (kind == CharacterKind::letter && in_word) {
      tokens.back().text = {tokens.back().text.data(), tokens.back().text.size() + bytes};
    } else if (kind != CharacterKind::space &&
               (kind != CharacterKind::symbol || !is_separator(folded))) {
      tokens.push_back({folded.substr(0, bytes), kind});
    }
    in_word = kind == CharacterKind::letter;
    folded.remove_prefix(bytes);
  }
}

void format_term(std::span<const Token> tokens, const Term& term, std::string& name) {
  const Token& first = tokens[term.first];
  if (term.is_within_word()) {
    name.assign(term.begin == 0 ? "~<" : "~").append(get_word_part(first.text, term));
    if (term.end == first.text.size() + 2) name += '>';
    return;
  }
  name = first.text;
  for (const Token& token : tokens.subspan(term.first + 1, term.token_count - 1)) {
    if (first.kind != CharacterKind::ideograph || token.kind != CharacterKind::ideograph) {
      name += ' ';
    }
    name += token.text;
  }
}

void for_each_term(std::string_view text, const FeatureOptions& options,
                   const std::function<void(std::string_view)>& visit) {
  const std::string folded = fold_case(text);
  std::vector<Token> tokens;
  append_tokens(folded, tokens);
  std::string name;
  for_each_term(tokens, options, [&](const Term& term) {
    format_term(tokens, term, name);
    visit(name);
  });
}

double count_words(std::string_view text) {
  double word_count = 0;
  bool in_word = false;
  while (!text.empty()) {
    const auto [bytes, kind] = decode_first_character(text);
    word_count += kind == CharacterKind::ideograph            ? 0.5
                  : kind == CharacterKind::letter && !in_word ? 1
                                                              : 0;
    if (kind != CharacterKind::symbol) in_word = kind == CharacterKind::letter;
    text.remove_prefix(bytes);
  }
  return word_count;
}

}  // namespace rosenblatt
