#include "rosenblatt/explain.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include "data/row_view.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "features/word_attribution.hpp"
#include "rosenblatt/decision.hpp"
#include "workflow/explain/conjunction_shares.hpp"
#include "workflow/explain/linear_terms.hpp"

namespace rosenblatt {

class Explainer::Implementation {
 public:
  Implementation(const Model& model, ExplainOptions options)
      : model_(model), options_(std::move(options)) {}

  std::vector<Explanation> explain_table(const Table& table) {
    Executor executor(options_.execution);
    const RangeEncoder encoder(pipeline_, table, false);
    const BinEncoder bin_encoder(layout_.sources, pipeline_, table);
    std::vector<Explanation> explanations = choose_labels(table);
    for (const Explanation& explanation : explanations) prepare_vector(get_vector(explanation));
    executor.run(count_tiles(table.rows), 2000 * table.rows, [&](std::size_t t) {
      const std::size_t first = t * tile_size;
      const OwnedMatrix x = encoder.encode(first, std::min(first + tile_size, table.rows));
      std::vector<std::uint8_t> tile(layout_.sources.size() * tile_size);
      bin_encoder.encode_tile(t, tile.data());
      RowBuffer buffer;
      for (std::size_t r = 0; r < row_count(x); ++r) {
        explain_row({table, first + r, buffer.read(x, r), tile.data()}, explanations[first + r]);
      }
    });
    return explanations;
  }

 private:
  /// What the explanations by one weight vector share.
  struct VectorSummary {
    double bias = 0;
    std::map<std::size_t, double> column_offsets;  ///< minus each column's mean contribution
    std::optional<ConjunctionShares> shares;
  };
  struct Row {
    const Table& table;
    std::size_t index;
    RowView features;
    const std::uint8_t* tile;
  };

  [[nodiscard]] std::size_t get_vector(const Explanation& explanation) const {
    return model_.intercept.size() == 1 ? 0 : explanation.label;
  }

  [[nodiscard]] std::vector<Explanation> choose_labels(const Table& table) const {
    std::vector<Explanation> explanations;
    if (model_.intercept.size() == 1 && !model_.is_multilabel()) {
      const Scores scores = decision_function(model_, table, options_.execution);
      for (const auto [label, score] :
           std::views::zip(decide_labels(model_, scores).codes, scores.values)) {
        explanations.push_back({label, score, 0, {}});
      }
      return explanations;
    }
    const TopLabels top = predict_top_k(model_, table, 1, false, options_.execution);
    for (const auto [label, score] : std::views::zip(top.classes, top.scores)) {
      explanations.push_back({label, score, 0, {}});
    }
    return explanations;
  }

  void prepare_vector(std::size_t vector) {
    const auto [entry, is_new] = summaries_.try_emplace(vector);
    if (!is_new) return;
    VectorSummary& summary = entry->second;
    summary.bias = model_.intercept[vector];
    for (const auto& [feature, mean] : terms_.means) {
      const double contribution = get_weight(model_, vector, feature) * mean;
      summary.column_offsets[terms_.get_column(feature)] -= contribution;
      summary.bias += contribution;
    }
    if (terms_.conjunctions == nullptr) return;
    const auto weights = get_weight_vector(model_, vector);
    summary.shares.emplace(layout_,
                           std::span(weights).subspan(terms_.conjunctions->get_first_feature()),
                           options_.rules);
    summary.bias += summary.shares->effects.mean;
  }

  void explain_row(const Row& row, Explanation& explanation) const {
    const std::size_t vector = get_vector(explanation);
    const VectorSummary& summary = summaries_.at(vector);
    explanation.bias = summary.bias;
    auto& contributions = explanation.contributions;
    std::map<std::size_t, double> columns = summary.column_offsets;
    add_linear_terms(row, vector, columns, contributions);
    if (summary.shares) add_conjunctions(row, *summary.shares, columns, contributions);
    for (const auto& [column, value] : columns) {
      contributions.push_back({terms_.get_column_name(column), value, format_cell(row, column)});
    }
    std::ranges::stable_sort(contributions, std::greater{},
                             [](const auto& each) { return std::abs(each.value); });
    for (; options_.top > 0 && contributions.size() > options_.top; contributions.pop_back()) {
      explanation.rest += contributions.back().value;
    }
    contributions.shrink_to_fit();
  }

  void add_linear_terms(const Row& row, std::size_t vector, std::map<std::size_t, double>& columns,
                        std::vector<Contribution>& contributions) const {
    std::map<std::size_t, double> hashed;  // by vocabulary index
    for (std::size_t k = 0; k < row.features.size; ++k) {
      const std::size_t feature = row.features.column(k);
      if (feature >= model_.features) continue;
      const double value = get_weight(model_, vector, feature) * row.features.values[k];
      if (feature >= terms_.first_hashed) {
        hashed[feature - terms_.first_hashed] = value;
      } else if (feature < pipeline_.input_count) {
        columns[terms_.get_column(feature)] += value;
      } else {
        contributions.push_back({terms_.get_feature_name(feature), value});
      }
    }
    std::vector<std::string_view> texts;
    for (const auto& [kind, index, column] : slots_) {
      if (kind == ColumnKind::text) texts.push_back(row.table.string_columns[index][row.index]);
      if (kind != ColumnKind::categorical) continue;
      const auto entry = pipeline_.vocabulary.entries.find(
          categories_->compute_key(row.table.string_columns[index][row.index], index));
      const auto node = entry == pipeline_.vocabulary.entries.end()
                            ? decltype(hashed)::node_type()
                            : hashed.extract(entry->second.index);
      columns[column] += node ? node.mapped() : 0;
    }
    if (!texts.empty()) {
      for (auto& [word, column, value] :
           attribute_to_words(pipeline_, texts, [&](std::size_t index) { return hashed[index]; })) {
        contributions.push_back({pipeline_.schema.count_feature_columns() > 1
                                     ? terms_.get_column_name(column) + ": " + word
                                     : word,
                                 value});
      }
    }
    for (const auto& [index, value] : hashed) {
      if (!pipeline_.vocabulary.is_term(index)) {
        contributions.push_back({terms_.get_feature_name(terms_.first_hashed + index), value});
      }
    }
  }

  void add_conjunctions(const Row& row, const ConjunctionShares& shares,
                        std::map<std::size_t, double>& columns,
                        std::vector<Contribution>& contributions) const {
    const std::size_t position = row.index % tile_size;
    const std::vector<double> values = shares.compute_shares(row.tile, position);
    for (std::size_t s = 0; s < layout_.sources.size(); ++s) {
      columns[layout_.sources[s].column] += values[s];
    }
    for (std::size_t r = layout_.sources.size(); const PairRule& rule : shares.effects.rules) {
      const auto is_met = [&](std::size_t side) {
        return rule.bins[side][row.tile[rule.sources[side] * tile_size + position]];
      };
      contributions.push_back({format_rule(rule, pipeline_, {is_met(0), is_met(1)}), values[r++]});
    }
  }

  [[nodiscard]] std::string format_cell(const Row& row, std::size_t column) const {
    if (pipeline_.has_sparse_inputs()) {
      return format_value(get_number(row.table.numbers, row.index, column), {});
    }
    const Slot& slot = slots_[column];
    if (slot.kind != ColumnKind::numeric) {
      return std::string(row.table.string_columns[slot.index][row.index]);
    }
    const double value = get_number(row.table.numbers, row.index, slot.index);
    return std::isnan(value) ? "" : format_value(value, pipeline_.schema.columns[column]);
  }

  const Model& model_;
  ExplainOptions options_;
  LinearTerms terms_{model_};
  const Pipeline& pipeline_ = *terms_.pipeline;
  const OneHotEncoder* categories_ = pipeline_.find<OneHotEncoder>();
  Conjunctions::Layout layout_ =
      terms_.conjunctions != nullptr ? terms_.conjunctions->get_layout() : Conjunctions::Layout{};
  std::vector<Slot> slots_ = get_slots(pipeline_.schema);
  std::map<std::size_t, VectorSummary> summaries_;
};

Explainer::Explainer(const Model& model, const ExplainOptions& options)
    : implementation_(std::make_shared<Implementation>(model, options)) {}

std::vector<Explanation> Explainer::explain(const Table& table) {
  return implementation_->explain_table(table);
}

std::vector<Explanation> explain(const Model& model, const Table& table,
                                 const ExplainOptions& options) {
  return Explainer(model, options).explain(table);
}

}  // namespace rosenblatt
