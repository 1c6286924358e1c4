// The terms of auto's text models. Words, phrases and character n-grams are scaled as three groups,
// each by the counts of all the row's terms, known or not. So removing a term from the vocabulary
// changes no other feature. Saved models depend on these hashes and constants.
#pragma once

#include <array>
#include <cmath>

#include "data/tokenizer.hpp"
#include "features/vocabulary.hpp"

namespace rosenblatt {

enum class TermGroup : std::uint8_t { word, phrase, character };

/// A term's hash, whose two highest bits are its group.
using TermHash = std::uint64_t;

inline TermHash make_term_hash(std::uint64_t hash, TermGroup group) {
  return hash >> 2 | std::uint64_t{std::to_underlying(group)} << 62;
}
inline std::size_t get_group_index(TermHash hash) { return hash >> 62; }

inline std::uint64_t hash_word(std::string_view word) { return StringHash{}(word); }

/// The hash of a run of words, from those of all but its last word and of that word.
inline std::uint64_t extend_run_hash(std::uint64_t run_hash, std::uint64_t word_hash) {
  const std::uint64_t mixed = (std::rotl(run_hash, 23) ^ word_hash) * 0x9E3779B97F4A7C15;
  return mixed ^ mixed >> 29;
}

/// Runs that are longer than `ngrams` consist of ideographs, and count as character n-grams.
inline TermHash hash_run(std::uint64_t run_hash, std::int64_t token_count,
                         const FeatureOptions& options) {
  return make_term_hash(run_hash, token_count > options.ngrams ? TermGroup::character
                                  : token_count > 1            ? TermGroup::phrase
                                                               : TermGroup::word);
}

inline TermHash hash_word_part(std::string_view word, const Term& term) {
  const std::uint64_t seed = 1 + (term.begin == 0 ? 1 : 0) + (term.end == word.size() + 2 ? 2 : 0);
  return make_term_hash(StringHash{}(get_word_part(word, term), seed), TermGroup::character);
}

/// Calls visit(term, hash) for each term.
void for_each_grouped_term(std::span<const Token> tokens, const FeatureOptions& options,
                           auto visit) {
  std::uint64_t run_hash = 0;
  for_each_term(tokens, options, [&](const Term& term) {
    const std::string_view word = tokens[term.first + term.token_count - 1].text;
    if (term.is_within_word()) return visit(term, hash_word_part(word, term));
    run_hash = term.token_count == 1 ? hash_word(word) : extend_run_hash(run_hash, hash_word(word));
    return visit(term, hash_run(run_hash, term.token_count, options));
  });
}

inline double weigh_term_count(std::uint32_t count, const FeatureOptions& options) {
  static const auto small_counts = [] {
    std::array<double, 64> weights{};
    for (std::size_t n = 1; n < weights.size(); ++n) weights[n] = 1 + std::log(n);
    return weights;
  }();
  return !options.tfidf                ? count
         : count < small_counts.size() ? small_counts[count]
                                       : 1 + std::log(count);
}

/// A term's factor is a damped inverse document frequency.
inline double compute_term_factor(double idf) {
  return Vocabulary::round_factor(1.5 * std::sqrt(idf * std::sqrt(idf)));
}

/// Turns the sums of the squared `weigh_term_count` of each group into the factors of its terms.
inline void compute_group_factors(std::array<double, 3>& squares) {
  const std::array norms{0.75, 0.45, 1.0};
  for (std::size_t g = 0; g < squares.size(); ++g) {
    squares[g] = norms[g] / std::sqrt(std::max(squares[g], 1.0));
  }
}

}  // namespace rosenblatt
