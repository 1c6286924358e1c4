#pragma once

#include <deque>

#include "data/tokenizer.hpp"
#include "features/feature_transform.hpp"

namespace rosenblatt {

/// The tokens of one row's text cells, with a boundary between cells.
class RowTokens {
 public:
  void add_cell(std::string_view cell, const FeatureSpace& space);
  [[nodiscard]] std::span<const Token> get_tokens() const { return tokens_; }

 private:
  std::deque<std::string> folded_cells_;
  std::vector<Token> tokens_;
};

/// Hashed word and character n-grams, weighted by TF-IDF. All text columns share their terms.
class TextNgrams final : public FeatureTransform {
 public:
  using FeatureTransform::FeatureTransform;
  static bool applies_to(const FeatureSpace& space) {
    return space.schema.count(ColumnKind::text) > 0;
  }

  [[nodiscard]] std::uint64_t compute_key(std::uint64_t term_hash) const {
    return (term_hash & ((std::uint64_t{1} << space_.options.hash_bits) - 1)) |
           Vocabulary::text_bit;
  }
  /// Calls visit(term, vocabulary index) for each occurrence of a term that is in the vocabulary.
  void for_each_known_term(std::span<const Token> tokens,
                           const std::function<void(const Term&, std::size_t)>& visit) const;
  static double compute_idf(double document_count, std::size_t rows);

  void fit(const Table& table, std::span<const InputStatistics> inputs) override;
  void append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const override;
  void fit_features(const OwnedMatrix& x, std::size_t first_new) override;
  void transform_features(OwnedMatrix& x) const override;

  [[nodiscard]] bool uses_vocabulary() const override { return true; }
  [[nodiscard]] std::optional<FeatureOrigin> find_origin(std::size_t index) const override;

  void export_state(TransformState& state) const override;
  bool import_state(TransformState& state) override;

  /// The norm of a row's ungrouped text features. It sets their weight against the bias and the
  /// other columns, and the step size of the averaged perceptron on them.
  static constexpr double term_norm = 6;

  /// Whether terms are hashed and scaled as in term_groups.hpp. Otherwise a term's key is the hash
  /// of its name, and a row's known terms together have a fixed norm.
  bool groups_terms = false;

 private:
  void encode_grouped_terms(const Table& table, std::size_t row, FeatureBuilder& out) const;

  std::vector<Slot> slots_ = find_slots(space_.schema, ColumnKind::text);
  double max_idf_ = 1;  ///< of the first table; it caps terms that occur later in a stream
};

}  // namespace rosenblatt
