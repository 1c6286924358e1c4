// Encodes training text with the features of term_groups.hpp. It tokenizes once for all candidates,
// and finds the character n-grams of each distinct word once.
#pragma once

#include "data/compact_rows.hpp"
#include "data/rows.hpp"
#include "data/tokenizer.hpp"
#include "features/pipeline.hpp"

namespace rosenblatt {

/// The text columns of a table, as indices into their distinct words.
struct TextCorpus {
  TextCorpus(const Table& table, Executor& executor);

  [[nodiscard]] std::span<const std::uint32_t> get_row(std::size_t row) const {
    return std::span(tokens.codes).subspan(offsets[row], offsets[row + 1] - offsets[row]);
  }
  /// The text of a term whose `first` is an index into `tokens`.
  [[nodiscard]] std::string format_name(Term term) const;
  /// About the number of matrix entries that these options give.
  [[nodiscard]] std::size_t estimate_entry_count(const FeatureOptions& options) const;
  [[nodiscard]] bool is_mostly_ideographs() const;

  StringColumn tokens;  ///< the empty word is a boundary between columns
  std::vector<std::size_t> offsets{0};
  std::vector<CharacterKind> kinds;   ///< of each distinct word
  std::vector<std::uint64_t> hashes;  ///< of each distinct word
};

struct CorpusFeature {
  std::uint32_t key;  ///< without `Vocabulary::text_bit`
  float factor;
  Term occurrence;  ///< with no tokens unless the term is in two or more rows
};

struct EncodedCorpus {
  CompactRows x;                        ///< the other features, and then the terms
  std::vector<CorpusFeature> features;  ///< of the terms, in increasing order of key
};

/// Encodes these rows, with the terms that they have. `others` has the remaining features of every
/// row of the table, as sparse rows; they are multiplied by `other_scale`.
EncodedCorpus encode_corpus(const TextCorpus& corpus, std::span<const RowId> rows,
                            const FeatureOptions& options, const OwnedMatrix& others,
                            double other_scale, Executor& executor);

}  // namespace rosenblatt
