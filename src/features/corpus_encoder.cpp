#include <ranges>

#include "features/term_groups.hpp"
#include "features/text_corpus.hpp"
#include "features/transforms/text_ngrams.hpp"

namespace rosenblatt {
namespace {

constexpr std::uint32_t no_index = UINT32_MAX;

/// Finds the distinct terms of some rows, selects those that become features, and writes the rows.
class CorpusEncoder {
 public:
  CorpusEncoder(const TextCorpus& corpus, std::span<const RowId> rows,
                const FeatureOptions& options, Executor& executor)
      : corpus_(corpus),
        rows_(rows),
        options_(options),
        executor_(executor),
        words_(corpus.hashes.size()),
        row_sizes_(rows.size()) {
    std::size_t token_count = 0;
    for (const RowId row : rows) token_count += corpus.get_row(row).size();
    term_indices_.reserve(std::min(token_count / 3, 1UZ << 21));
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      if (i % 256 == 0) executor.throw_if_cancelled();
      index_row(i);
    }
    decltype(term_indices_)().swap(term_indices_);
  }

  /// Numbers the features from `first_column` on. Terms with the same key share one.
  std::vector<CorpusFeature> select_features(std::size_t first_column) {
    std::vector<std::uint64_t> order;  // the key, then the term's index
    const std::uint64_t key_mask = (std::uint64_t{1} << options_.hash_bits) - 1;
    for (std::uint32_t t = 0; t < hashes_.size(); ++t) {
      const auto group = static_cast<std::uint8_t>(get_group_index(hashes_[t]));
      columns_.push_back({no_index, 1, group});
      // A word of one row may be all that identifies a rare class. Other such terms add little.
      if (counts_[t].row_count > 1 || TermGroup{group} == TermGroup::word) {
        order.push_back((hashes_[t] & key_mask) << 32 | t);
      } else {
        --row_sizes_[counts_[t].last_row];
      }
    }
    std::ranges::sort(order);
    std::vector<CorpusFeature> features;
    const auto have_same_key = [](std::uint64_t a, std::uint64_t b) { return a >> 32 == b >> 32; };
    for (const auto items : order | std::views::chunk_by(have_same_key)) {
      const auto get_row_count = [&](std::uint32_t t) { return counts_[t].row_count; };
      const auto commonest = static_cast<std::uint32_t>(std::ranges::max(items, {}, get_row_count));
      const double idf = TextNgrams::compute_idf(get_row_count(commonest), rows_.size());
      const auto factor = static_cast<float>(options_.tfidf ? compute_term_factor(idf) : 1);
      for (const std::uint32_t t : items) {
        columns_[t].index = static_cast<std::uint32_t>(first_column + features.size());
        columns_[t].factor = factor;
      }
      features.push_back({static_cast<std::uint32_t>(items[0] >> 32), factor,
                          get_row_count(commonest) > 1 ? occurrences_[commonest] : Term{0, 0}});
    }
    hashes_ = std::vector<TermHash>();
    occurrences_ = std::vector<Term>();
    counts_ = std::vector<TermCount>();
    return features;
  }

  void write_rows(const OwnedMatrix& others, double other_scale, CompactRows& x) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      x.offsets.push_back(x.offsets.back() + row_sizes_[i] + others.offsets[rows_[i] + 1] -
                          others.offsets[rows_[i]]);
    }
    x.indices = make_large_vector<std::uint32_t>(x.offsets.back());
    x.values = make_large_vector<BFloat16>(x.offsets.back());
    const std::size_t slice_count = executor_.get_thread_count();
    executor_.run(slice_count, 16 * x.offsets.back(), [&](std::size_t slice) {
      Scratch scratch{std::vector<std::uint32_t>(words_.size()),
                      std::vector<std::uint32_t>(columns_.size())};
      const std::size_t end = rows_.size() * (slice + 1) / slice_count;
      for (std::size_t i = rows_.size() * slice / slice_count; i < end; ++i) {
        if (i % 256 == 0) executor_.throw_if_cancelled();
        std::size_t position = x.offsets[i];
        const auto write_entry = [&](std::size_t column, double value) {
          x.indices[position] = static_cast<std::uint32_t>(column);
          x.values[position++] = BFloat16(static_cast<float>(value));
        };
        for (auto k = others.offsets[rows_[i]]; k < others.offsets[rows_[i] + 1]; ++k) {
          write_entry(others.indices[k], others.values[k] * other_scale);
        }
        write_terms(i, scratch, write_entry);
      }
    });
  }

 private:
  struct Word {
    std::uint32_t last_row = no_index;
    std::uint32_t begin = 0;  ///< with `end`, a range of `word_terms_`
    std::uint32_t end = 0;
  };
  struct TermCount {
    std::uint32_t last_row = no_index;
    std::uint32_t row_count = 0;
  };
  struct Column {
    std::uint32_t index;
    float factor;
    std::uint8_t group;
  };
  struct Scratch {
    std::vector<std::uint32_t> word_counts;  ///< zero between rows
    std::vector<std::uint32_t> term_counts;  ///< zero between rows
    std::vector<std::uint32_t> terms{};
  };

  std::uint32_t intern_term(TermHash hash, const Term& occurrence) {
    const auto [found, is_new] = term_indices_.try_emplace(hash, hashes_.size());
    if (is_new) {
      hashes_.push_back(hash);
      occurrences_.push_back(occurrence);
      counts_.emplace_back();
    }
    return found->second;
  }

  /// Lists the terms within the word that first occurs at `position`.
  void index_word(std::uint32_t code, std::uint32_t position) {
    words_[code].begin = static_cast<std::uint32_t>(word_terms_.size());
    const std::array token{Token{corpus_.tokens.dictionary[code], corpus_.kinds[code]}};
    for_each_grouped_term(token, options_, [&](Term term, TermHash hash) {
      term.first = position;
      word_terms_.push_back(intern_term(hash, term));
    });
    words_[code].end = static_cast<std::uint32_t>(word_terms_.size());
  }

  [[nodiscard]] std::span<const std::uint32_t> get_word_terms(std::uint32_t code) const {
    return {word_terms_.data() + words_[code].begin, word_terms_.data() + words_[code].end};
  }

  void index_row(std::uint32_t i) {
    std::uint32_t size = 0;
    const auto count_term = [&](std::uint32_t t) {
      const std::uint32_t is_new = std::exchange(counts_[t].last_row, i) != i ? 1 : 0;
      counts_[t].row_count += is_new;
      size += is_new;
    };
    const auto codes = corpus_.get_row(rows_[i]);
    for (std::size_t first = 0; first < codes.size(); ++first) {
      const std::uint32_t code = codes[first];
      const auto position = static_cast<std::uint32_t>(corpus_.offsets[rows_[i]] + first);
      if (corpus_.kinds[code] == CharacterKind::space) continue;
      if (words_[code].last_row == no_index) index_word(code, position);
      if (std::exchange(words_[code].last_row, i) != i) {
        for (const std::uint32_t t : get_word_terms(code)) count_term(t);
      }
      const std::size_t limit =
          std::min(get_max_token_count(corpus_.kinds[code], options_), codes.size() - first);
      std::uint64_t run_hash = corpus_.hashes[code];
      for (std::uint32_t n = 1;
           n < limit && corpus_.kinds[codes[first + n]] != CharacterKind::space; ++n) {
        run_hash = extend_run_hash(run_hash, corpus_.hashes[codes[first + n]]);
        count_term(run_terms_.emplace_back(
            intern_term(hash_run(run_hash, n + 1, options_), {position, n + 1})));
      }
    }
    run_offsets_.push_back(run_terms_.size());
    row_sizes_[i] = size;
  }

  void write_terms(std::size_t i, Scratch& scratch, auto write_entry) const {
    auto& [word_counts, term_counts, terms] = scratch;
    std::size_t size = 0;
    const auto add_terms = [&](std::span<const std::uint32_t> added, std::uint32_t count) {
      if (terms.size() < size + added.size()) terms.resize(size + added.size());
      for (const std::uint32_t t : added) {  // branchless
        terms[size] = t;
        size += term_counts[t] == 0 ? 1 : 0;
        term_counts[t] += count;
      }
    };
    const auto codes = corpus_.get_row(rows_[i]);
    for (const std::uint32_t code : codes) ++word_counts[code];
    for (const std::uint32_t code : codes) {
      if (word_counts[code] > 0) {
        add_terms(get_word_terms(code), std::exchange(word_counts[code], 0));
      }
    }
    add_terms({run_terms_.data() + run_offsets_[i], run_terms_.data() + run_offsets_[i + 1]}, 1);

    std::array<double, 3> factors{};
    for (const std::uint32_t t : std::span(terms).first(size)) {
      const double weight = weigh_term_count(term_counts[t], options_);
      factors[columns_[t].group] += weight * weight;
    }
    compute_group_factors(factors);
    for (const std::uint32_t t : std::span(terms).first(size)) {
      const auto [index, factor, group] = columns_[t];
      const double weight = weigh_term_count(std::exchange(term_counts[t], 0), options_);
      if (index != no_index) write_entry(index, weight * factors[group] * factor);
    }
  }

  const TextCorpus& corpus_;
  std::span<const RowId> rows_;
  const FeatureOptions& options_;
  Executor& executor_;

  std::vector<Word> words_;
  std::vector<std::uint32_t> word_terms_;
  std::vector<std::uint32_t> run_terms_;  ///< each row's terms of several tokens
  std::vector<std::size_t> run_offsets_{0};
  std::vector<std::uint32_t> row_sizes_;

  tsl::robin_map<TermHash, std::uint32_t> term_indices_;
  // By term index.
  std::vector<TermHash> hashes_;
  std::vector<Term> occurrences_;
  std::vector<TermCount> counts_;
  std::vector<Column> columns_;
};

}  // namespace

EncodedCorpus encode_corpus(const TextCorpus& corpus, std::span<const RowId> rows,
                            const FeatureOptions& options, const OwnedMatrix& others,
                            double other_scale, Executor& executor) {
  CorpusEncoder encoder(corpus, rows, options, executor);
  EncodedCorpus encoded{{}, encoder.select_features(others.columns)};
  encoded.x.column_count = others.columns + encoded.features.size();
  encoder.write_rows(others, other_scale, encoded.x);
  return encoded;
}

}  // namespace rosenblatt
