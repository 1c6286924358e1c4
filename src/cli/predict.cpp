#include "analysis/decision_rule.hpp"
#include "cli/batches.hpp"
#include "cli/prediction_writer.hpp"
#include "cli/terminal.hpp"
#include "rosenblatt/rosenblatt.hpp"

namespace rosenblatt::cli {
namespace {

/// A label, or a list of them, for each row, and perhaps every class's score or probability.
std::string format_decisions(const Arguments& arguments, const Model& model, const Table& table,
                             PredictionWriter& writer) {
  const Execution& execution = arguments.read.execution;
  if (!arguments.scores && !arguments.probabilities) {
    const Labels labels = predict_labels(model, table, arguments.threshold, execution);
    return writer.format_batch(
        table, [&](std::size_t row) { return RowPrediction{labels.get_row(row), {}, {}}; });
  }
  Scores values = decision_function(model, table, execution);
  const Labels labels = decide_labels(model, values, arguments.threshold);
  if (arguments.probabilities) values = probabilities(model, values);
  return writer.format_batch(table, [&](std::size_t row) {
    return RowPrediction{labels.get_row(row), {}, values.row(row)};
  });
}

/// The likeliest labels of each row, less those below --threshold.
std::string format_top_labels(const Arguments& arguments, const Model& model, const Table& table,
                              PredictionWriter& writer) {
  const Execution& execution = arguments.read.execution;
  const TopLabels top = predict_top_k(model, table, *arguments.top,
                                      arguments.probabilities || arguments.threshold, execution);
  // JSON has the decision too, which without a threshold is the likeliest label.
  std::optional<Labels> decisions;
  if (arguments.json && DecisionRule(model, arguments.threshold).get_threshold()) {
    decisions = predict_labels(model, table, arguments.threshold, execution);
  }
  return writer.format_batch(table, [&](std::size_t row) {
    const std::size_t first = row * top.count;
    std::size_t count = top.count;
    while (arguments.threshold && count > 0 &&
           top.probabilities[first + count - 1] < *arguments.threshold) {
      --count;
    }
    const auto classes = std::span(top.classes).subspan(first);
    const std::span values(arguments.probabilities ? top.probabilities : top.scores);
    return RowPrediction{decisions ? decisions->get_row(row) : classes.first(1),
                         classes.first(count), values.subspan(first, count)};
  });
}

}  // namespace

int predict(const Arguments& arguments) {
  const Model model = load(arguments.model);
  if (arguments.probabilities && !has_probabilities(model)) {
    throw OptionError("this model has no probabilities; train it with --probabilities");
  }
  const DecisionRule rule(model, arguments.threshold);  // validates the threshold before reading
  PredictionWriter writer(arguments, model);
  read_model_batches(arguments, model, false, [&](const Table& table) {
    print((arguments.top ? format_top_labels : format_decisions)(arguments, model, table, writer));
  });
  return 0;
}

}  // namespace rosenblatt::cli
