#include "analysis/conflicts.hpp"
#include "analysis/leaks.hpp"
#include "data/classes.hpp"
#include "data/columns.hpp"
#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"
#include "runtime/format.hpp"
#include "workflow/findings.hpp"

namespace rosenblatt {

std::optional<Finding> find_leak(const Table& sample, const Pipeline& pipeline) {
  const ColumnPredictiveness column = find_most_predictive_column(sample, sample.labels);
  if (column.kind == ColumnKind::ignored) return std::nullopt;
  const auto slots = get_slots(sample.schema);
  const auto slot = std::ranges::find_if(
      slots, [&](Slot slot) { return slot.kind == column.kind && slot.index == column.index; });
  const bool is_named = slot != slots.end();
  const std::string name = is_named
                               ? sample.schema.columns[slot->column].name
                               : pipeline.get_input_name(static_cast<std::int64_t>(column.index));
  const double baseline = static_cast<double>(std::ranges::max(count_classes(sample.labels))) /
                          static_cast<double>(sample.rows);
  const bool matters = 1 - column.accuracy <= 0.03 * (1 - baseline);
  return Finding{
      "leak",
      matters,
      format_text("{} alone tells {} of the labels, where always guessing the commonest gets {}.{}",
                  (matters ? "Column " : "No column gives the label away. The best, ") +
                      quote(name) + (matters ? "" : ","),
                  format_percent(column.accuracy, 1), format_percent(baseline, 1),
                  matters ? " Leave it out unless it is really known before the label is." : ""),
      // By number, which needs no quoting in any shell.
      is_named ? format_text("ignore={}", slot->column + 1) : "",
      "drop that column",
      {{"accuracy", column.accuracy}, {"baseline", baseline}}};
}

Finding find_label_conflicts(const Matrix& x, const Labels& y, const ProbeOptions& options) {
  const auto conflicts = find_conflicts(x, y);
  if (conflicts.empty()) return {"conflicts", false, "No identical rows have different labels."};
  std::vector<RowId> rows;
  std::size_t minority_count = 0;
  for (const auto& duplicates : conflicts) {
    rows.append_range(duplicates);
    minority_count +=
        duplicates.size() - std::ranges::max(count_classes(take_labels(y, duplicates)));
  }
  const double best_accuracy =
      1 - static_cast<double>(minority_count) / static_cast<double>(y.codes.size());
  return {
      "conflicts",
      true,
      format_text("{} rows have the same features as a row with another label, such as rows {}. "
                  "Any model gets at least {} wrong, and a plain perceptron never settles. "
                  "Correct the labels, or average the weights.",
                  rows.size(), format_list(conflicts[0], options.for_command ? 1 : 0),
                  format_count(minority_count, "row")),
      "algorithm=averaged",
      "AveragedPerceptron",
      {{"rows", static_cast<double>(rows.size())}, {"best_accuracy", best_accuracy}},
      rows};
}

Finding find_hard_rows(const Matrix& x, const Labels& y, bool scale, const ProbeOptions& options) {
  constexpr int epochs = 10;
  constexpr int min_error_count = 9;
  Model model;
  model.options = Options(Algorithm::classic);
  model.options.auto_scale = scale;
  model.options.shuffle = true;
  model.options.max_iter = 1;
  model.options.seed = options.seed;
  model.options.multiclass = Multiclass::joint;
  std::vector<int> error_counts(y.codes.size());
  std::vector<double> margin_deficits(y.codes.size());
  for (int epoch = 0; epoch < epochs; ++epoch) {
    model = resume(model, x, y, {.execution = options.execution});
    const Scores scores = decision_function(model, x, options.execution);
    for (std::size_t row = 0; row < error_counts.size(); ++row) {
      const auto row_scores = scores.row(row);
      if (best_class(row_scores) == y.codes[row]) continue;
      ++error_counts[row];
      margin_deficits[row] += row_scores.size() == 1
                                  ? std::abs(row_scores[0])
                                  : std::ranges::max(row_scores) - row_scores[y.codes[row]];
    }
  }
  std::vector<RowId> rows;
  for (RowId row = 0; row < error_counts.size(); ++row) {
    if (error_counts[row] >= min_error_count) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater{}, [&](RowId row) { return margin_deficits[row]; });
  const std::string criterion =
      format_text("wrong after {} or more of {} epochs", min_error_count, epochs);
  if (rows.empty()) return {"hard_rows", false, format_text("No row is {}.", criterion)};
  return {"hard_rows",
          true,
          format_text("{} {}; from the worst: {}. Check their labels. Smaller steps give such rows "
                      "less say.",
                      format_count(rows.size(), "row is", "rows are"), criterion,
                      format_list(rows, options.for_command ? 1 : 0)),
          "aggressiveness=0.01",
          "AveragedPerceptron(aggressiveness=0.01)",
          {{"rows", static_cast<double>(rows.size())}},
          rows};
}

}  // namespace rosenblatt
