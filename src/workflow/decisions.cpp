// The labels that a model gives to a table, and their metrics.

#include <ranges>

#include "analysis/decision_rule.hpp"
#include "data/rows.hpp"
#include "rosenblatt/decision.hpp"
#include "rosenblatt/metrics.hpp"
#include "workflow/score_blocks.hpp"

namespace rosenblatt {

void score_blocks(const Model& model, const Table& table, const Execution& execution,
                  const ScoreBlockCallback& on_block) {
  constexpr std::size_t max_block_scores = 1 << 20;
  const std::size_t block_size = max_block_scores / std::max(model.classes.size(), 1UZ) + 1;
  if (table.rows <= block_size) {
    return on_block(table, decision_function(model, table, execution), 0);
  }
  for (std::size_t first = 0; first < table.rows; first += block_size) {
    const std::vector<RowId> rows(
        std::from_range, std::views::iota(first, std::min(first + block_size, table.rows)));
    const Table block = take_rows(table, rows);
    on_block(block, decision_function(model, block, execution), first);
  }
}

Labels predict_labels(const Model& model, const Table& table, std::optional<double> threshold,
                      const Execution& execution) {
  const DecisionRule rule(model, threshold);
  Labels labels = rule.make_empty_labels();
  if (model.is_multilabel() || model.classes.size() <= 2) {
    score_blocks(model, table, execution, [&](const Table&, const Scores& scores, std::size_t) {
      rule.decide_rows(scores, labels);
    });
    return labels;
  }
  // One class at most is chosen, so only the best one's probability matters.
  const auto min_probability = rule.get_threshold();
  const TopLabels top = predict_top_k(model, table, 1, min_probability.has_value(), execution);
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (!min_probability || top.probabilities[i] >= *min_probability) {
      labels.codes.push_back(top.classes[i]);
    }
    if (min_probability) labels.offsets.push_back(std::ssize(labels.codes));
  }
  return labels;
}

std::vector<std::string> predict(const Model& model, const Table& table,
                                 const Execution& execution) {
  const Labels labels = predict_labels(model, table, {}, execution);
  std::vector<std::string> names;
  names.reserve(table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) {
    names.push_back(join_labels(labels.classes, labels.get_row(i), table.schema.label_separator));
  }
  return names;
}

std::vector<std::string> predict(const Model& model,
                                 const std::vector<std::vector<std::string>>& rows) {
  return predict(model, make_table(input_schema(model), rows));
}

Metrics evaluate(const Model& model, const Table& table, const Execution& execution) {
  Evaluation evaluation(model);
  score_blocks(model, table, execution, [&](const Table& block, const Scores& scores, std::size_t) {
    evaluation.add(scores, block.labels);
  });
  return evaluation.finish();
}

}  // namespace rosenblatt
