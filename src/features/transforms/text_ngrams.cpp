#include "features/transforms/text_ngrams.hpp"

#include <cmath>
#include <ranges>

#include "data/cell.hpp"
#include "features/term_groups.hpp"

namespace rosenblatt {
namespace {

struct CountedTerm {
  Term term;
  TermHash hash;
  std::uint32_t count;
};

/// The distinct terms, in order of first occurrence.
std::vector<CountedTerm> count_terms(std::span<const Token> tokens, const FeatureOptions& options) {
  const std::size_t expected_count =
      std::min(tokens.size() * (options.ngrams + 2 * options.char_ngrams), 1UZ << 14);
  std::vector<CountedTerm> terms;
  terms.reserve(expected_count);
  tsl::robin_map<TermHash, std::uint32_t> indices(2 * expected_count);
  for_each_grouped_term(tokens, options, [&](const Term& term, TermHash hash) {
    const auto [found, is_new] = indices.try_emplace(hash, terms.size());
    if (is_new) terms.push_back({term, hash, 0});
    ++terms[found->second].count;
  });
  return terms;
}

}  // namespace

void RowTokens::add_cell(std::string_view cell, const FeatureSpace& space) {
  if (!folded_cells_.empty()) tokens_.emplace_back();
  const bool is_missing = cell == python_none && !space.uses_format_1;
  append_tokens(folded_cells_.emplace_back(is_missing ? "" : fold_case(cell)), tokens_);
}

void TextNgrams::for_each_known_term(
    std::span<const Token> tokens,
    const std::function<void(const Term&, std::size_t)>& visit) const {
  const auto look_up = [&](const Term& term, std::uint64_t hash) {
    const auto found = space_.vocabulary.entries.find(compute_key(hash));
    if (found != space_.vocabulary.entries.end()) visit(term, found->second.index);
  };
  if (groups_terms) return for_each_grouped_term(tokens, space_.options, look_up);
  std::string name;
  for_each_term(tokens, space_.options, [&](const Term& term) {
    format_term(tokens, term, name);
    look_up(term, hash_text(name, 0));
  });
}

double TextNgrams::compute_idf(double document_count, std::size_t rows) {
  return std::log((1 + static_cast<double>(rows)) / (1 + document_count)) + 1;
}

void TextNgrams::fit(const Table& table, std::span<const InputStatistics> /*inputs*/) {
  max_idf_ = compute_idf(1, table.rows);
}

void TextNgrams::append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const {
  if (groups_terms) {
    encoders.emplace_back(1 + slots_[0].index,
                          [this, &table](std::size_t row, FeatureBuilder& out) {
                            encode_grouped_terms(table, row, out);
                          });
    return;
  }
  for (const Slot& slot : slots_) {
    encoders.emplace_back(1 + slot.index, [this, &cells = table.string_columns[slot.index]](
                                              std::size_t row, FeatureBuilder& out) {
      if (cells[row] == python_none && !space_.uses_format_1) return;
      for_each_term(cells[row], space_.options, [&](std::string_view term) {
        const std::uint64_t term_hash = hash_text(term, 0);
        out.add_hashed(compute_key(term_hash), term_hash, 1, [&] { return term; });
      });
    });
  }
}

void TextNgrams::encode_grouped_terms(const Table& table, std::size_t row,
                                      FeatureBuilder& out) const {
  RowTokens text;
  for (const Slot& slot : slots_) text.add_cell(table.string_columns[slot.index][row], space_);
  const auto terms = count_terms(text.get_tokens(), space_.options);
  std::array<double, 3> factors{};
  for (const CountedTerm& term : terms) {
    const double weight = weigh_term_count(term.count, space_.options);
    factors[get_group_index(term.hash)] += weight * weight;
  }
  compute_group_factors(factors);
  for (const auto& [term, hash, count] : terms) {
    const double value = weigh_term_count(count, space_.options) * factors[get_group_index(hash)];
    out.add_hashed(compute_key(hash), hash, value, [&] {
      std::string name;
      format_term(text.get_tokens(), term, name);
      return name;
    });
  }
}

void TextNgrams::fit_features(const OwnedMatrix& x, std::size_t first_new) {
  Vocabulary& vocabulary = space_.vocabulary;
  if (!space_.options.tfidf || first_new == vocabulary.keys.size()) return;
  std::vector<std::uint32_t> document_counts(x.columns);
  for (const std::int64_t column : x.indices) ++document_counts[column];
  const std::size_t fixed_count = x.columns - vocabulary.keys.size();
  for (std::size_t v = first_new; v < vocabulary.keys.size(); ++v) {
    if (vocabulary.is_term(v)) {
      const double idf =
          std::min(compute_idf(document_counts[fixed_count + v], row_count(x)), max_idf_);
      vocabulary.factors[v] = groups_terms ? compute_term_factor(idf) : idf;
    }
  }
}

void TextNgrams::transform_features(OwnedMatrix& x) const {
  const Vocabulary& vocabulary = space_.vocabulary;
  const auto fixed_count = static_cast<std::int64_t>(x.columns - vocabulary.keys.size());
  std::vector<double*> terms;
  for (std::size_t row = 0; row + 1 < x.offsets.size(); ++row) {
    terms.clear();
    double squares = 0;
    for (std::int64_t k = x.offsets[row]; k < x.offsets[row + 1]; ++k) {
      const std::int64_t v = x.indices[k] - fixed_count;
      if (v < 0 || !vocabulary.is_term(v)) continue;
      if (groups_terms) {
        x.values[k] *= vocabulary.factors[v];
        continue;
      }
      double& value = *terms.emplace_back(&x.values[k]);
      if (space_.options.tfidf) {
        value = (value == 1 ? 1 : 1 + std::log(value)) * vocabulary.factors[v];
      }
      squares += value * value;
    }
    const double factor = term_norm * invert_scale(std::sqrt(squares));
    for (double* value : terms) *value *= factor;
  }
}

std::optional<FeatureOrigin> TextNgrams::find_origin(std::size_t index) const {
  if (!space_.vocabulary.is_term(index)) return std::nullopt;
  return FeatureOrigin{FeatureOrigin::Kind::term,
                       space_.vocabulary.get_name(index),
                       {std::from_range, slots_ | std::views::transform(&Slot::column)}};
}

void TextNgrams::export_state(TransformState& state) const {
  state["rarest_idf"] = max_idf_;
  state["groups_terms"] = groups_terms;
}

bool TextNgrams::import_state(TransformState& state) {
  state.read("rarest_idf", max_idf_);
  state.read("groups_terms", groups_terms);
  return true;
}

}  // namespace rosenblatt
