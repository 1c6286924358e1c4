#include "features/text_corpus.hpp"

#include "data/cell.hpp"
#include "features/term_groups.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

struct Chunk {
  StringColumn tokens;
  std::vector<std::size_t> row_ends;
};

Chunk tokenize_rows(const Table& table, std::span<const Slot> slots, std::size_t begin,
                    std::size_t end) {
  StringColumnBuilder builder;
  std::vector<std::size_t> row_ends;
  std::vector<Token> tokens;
  for (std::size_t row = begin; row < end; ++row) {
    for (const Slot& slot : slots) {
      if (&slot != slots.data()) builder.add("");
      const std::string_view cell = table.string_columns[slot.index][row];
      if (cell == python_none) continue;
      const std::string folded = fold_case(cell);
      tokens.clear();
      append_tokens(folded, tokens);
      for (const Token& token : tokens) builder.add(token.text);
    }
    row_ends.push_back(builder.column.codes.size());
  }
  return {std::move(builder.column), std::move(row_ends)};
}

}  // namespace

TextCorpus::TextCorpus(const Table& table, Executor& executor) {
  const auto slots = find_slots(table.schema, ColumnKind::text);
  const std::size_t byte_count = table.count_string_bytes();
  // Words are numbered by first occurrence, however the rows are divided.
  std::vector<Chunk> chunks(
      std::min(table.rows, std::max(executor.get_thread_count(), byte_count >> 22)));
  executor.run(chunks.size(), 32 * byte_count, [&](std::size_t i) {
    chunks[i] = tokenize_rows(table, slots, table.rows * i / chunks.size(),
                              table.rows * (i + 1) / chunks.size());
  });
  StringColumnBuilder builder;
  for (Chunk& each : chunks) {
    const Chunk chunk = std::move(each);
    for (const std::size_t end : chunk.row_ends) {
      offsets.push_back(builder.column.codes.size() + end);
    }
    if (offsets.back() >= UINT32_MAX) {
      throw DataError(
          format_text("the text has over {} words; train on it as a stream", UINT32_MAX));
    }
    builder.add_rows(chunk.tokens, std::views::iota(0UZ, chunk.tokens.codes.size()));
  }
  tokens = std::move(builder.column);
  for (std::size_t code = 0; code < tokens.dictionary.size(); ++code) {
    const std::string_view word = tokens.dictionary[code];
    kinds.push_back(word.empty() ? CharacterKind::space : decode_first_character(word).kind);
    hashes.push_back(hash_word(word));
  }
}

std::string TextCorpus::format_name(Term term) const {
  std::vector<Token> words;
  for (const std::uint32_t code : std::span(tokens.codes).subspan(term.first, term.token_count)) {
    words.push_back({tokens.dictionary[code], kinds[code]});
  }
  term.first = 0;
  std::string name;
  if (!words.empty()) format_term(words, term, name);
  return name;
}

std::size_t TextCorpus::estimate_entry_count(const FeatureOptions& options) const {
  const std::size_t row_count = offsets.size() - 1;
  const std::size_t stride = row_count / 200 + 1;
  std::size_t count = 0;
  std::vector<Token> words;
  std::vector<TermHash> terms;
  for (std::size_t row = 0; row < row_count; row += stride) {
    words.clear();
    terms.clear();
    for (const std::uint32_t code : get_row(row)) {
      words.push_back({tokens.dictionary[code], kinds[code]});
    }
    for_each_grouped_term(words, options,
                          [&](const Term&, TermHash hash) { terms.push_back(hash); });
    std::ranges::sort(terms);
    count += std::ranges::unique(terms).begin() - terms.begin();
  }
  return count * stride;
}

bool TextCorpus::is_mostly_ideographs() const {
  const auto is_ideograph = [&](std::uint32_t code) {
    return kinds[code] == CharacterKind::ideograph;
  };
  return 2 * std::ranges::count_if(tokens.codes, is_ideograph) > std::ssize(tokens.codes);
}

}  // namespace rosenblatt
