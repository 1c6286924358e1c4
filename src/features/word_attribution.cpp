#include "features/word_attribution.hpp"

#include <map>

#include "features/transforms/text_ngrams.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_segment_length = 4;

struct Occurrence {
  Term term;
  std::size_t index;  ///< in the vocabulary
  double share = 0;
};

/// Whether tokens[i] is an ideograph that directly follows another in the text.
bool continues_ideographs(std::span<const Token> tokens, std::size_t i) {
  return tokens[i - 1].kind == CharacterKind::ideograph &&
         tokens[i].kind == CharacterKind::ideograph &&
         tokens[i - 1].text.data() + tokens[i - 1].text.size() == tokens[i].text.data();
}

/// For each token, whether it is shown as one word with the token before it. Ideographs are joined
/// into the terms with the largest shares, and the runs between those.
std::vector<bool> segment_ideographs(std::span<const Token> tokens,
                                     std::vector<Occurrence> occurrences) {
  std::ranges::stable_sort(occurrences, std::greater{},
                           [](const Occurrence& each) { return std::abs(each.share); });
  std::vector<bool> is_joined(tokens.size());
  std::vector<bool> is_taken(tokens.size());
  for (const Occurrence& occurrence : occurrences) {
    const std::size_t first = occurrence.term.first;
    const std::size_t end = first + occurrence.term.token_count;
    bool is_free = end > first + 1 && end <= first + max_segment_length && !is_taken[first];
    for (std::size_t i = first + 1; is_free && i < end; ++i) {
      is_free = !is_taken[i] && continues_ideographs(tokens, i);
    }
    for (std::size_t i = first; is_free && i < end; ++i) {
      is_taken[i] = true;
      is_joined[i] = i > first;
    }
  }
  for (std::size_t i = 1, length = 1; i < tokens.size(); ++i) {
    const bool extends_run = !is_taken[i - 1] && !is_taken[i] && length < max_segment_length &&
                             continues_ideographs(tokens, i);
    length = extends_run ? length + 1 : 1;
    if (extends_run) is_joined[i] = true;
  }
  return is_joined;
}

}  // namespace

std::vector<WordContribution> attribute_to_words(
    const Pipeline& pipeline, std::span<const std::string_view> cells,
    const std::function<double(std::size_t)>& get_contribution) {
  const auto* ngrams = pipeline.find<TextNgrams>();
  if (ngrams == nullptr) return {};
  RowTokens text;
  for (const std::string_view cell : cells) text.add_cell(cell, pipeline);
  const auto tokens = text.get_tokens();

  std::vector<Occurrence> occurrences;
  std::map<std::size_t, double> occurrence_counts;
  ngrams->for_each_known_term(tokens, [&](const Term& term, std::size_t index) {
    occurrences.push_back({term, index});
    ++occurrence_counts[index];
  });
  std::vector<std::optional<double>> shares(tokens.size());
  for (auto& [term, index, share] : occurrences) {
    share = get_contribution(index) / occurrence_counts[index];
    for (auto& token_share : std::span(shares).subspan(term.first, term.token_count)) {
      token_share = token_share.value_or(0) + share / term.token_count;
    }
  }

  const auto is_joined = segment_ideographs(tokens, std::move(occurrences));
  const auto slots = find_slots(pipeline.schema, ColumnKind::text);
  std::vector<WordContribution> words;
  std::map<std::pair<std::size_t, std::string>, std::size_t> positions;
  for (std::size_t i = 0, cell = 0; i < tokens.size();) {
    if (tokens[i].kind == CharacterKind::space) ++cell;
    std::string word;
    std::optional<double> value;
    for (const std::size_t first = i; i == first || (i < tokens.size() && is_joined[i]); ++i) {
      word += tokens[i].text;
      if (shares[i]) value = value.value_or(0) + *shares[i];
    }
    if (!value) continue;
    const auto [found, is_new] = positions.try_emplace({cell, word}, words.size());
    if (is_new) words.push_back({std::move(word), slots.at(cell).column, 0});
    words[found->second].value += *value;
  }
  return words;
}

}  // namespace rosenblatt
