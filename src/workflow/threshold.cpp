// Chooses the probability at which held-out rows reach a precision, a recall or the highest F1.

#include <cmath>
#include <numeric>
#include <ranges>

#include "analysis/decision_rule.hpp"
#include "analysis/ranking.hpp"
#include "data/checks.hpp"
#include "data/classes.hpp"
#include "data/string_format.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"
#include "workflow/fit_steps.hpp"
#include "workflow/folds.hpp"
#include "workflow/prepare.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_fold_count = 5;
/// Folds are held out until they have this many rows, and this many labels to find.
constexpr double sufficient_row_count = 4000;
constexpr double sufficient_positive_count = 1000;
/// The labels of a row that are ranked, which bounds the memory with very many labels.
constexpr std::size_t max_ranked_labels = 256;

/// The probabilities of the predictions that a threshold accepts or rejects.
struct Predictions {
  std::vector<double> correct{};
  std::vector<double> incorrect{};
  double positive_count = 0;  ///< the denominator of recall
  std::size_t row_count = 0;
};

Predictions collect_predictions(const TrainedFold& fold, const FeatureOptions& features) {
  const Labels truth = get_training_labels(fold.test, features, fold.model.classes);
  const auto model_classes = find_classes(fold.model.classes, truth.classes.names);
  const bool has_two_classes = is_binary(fold.model);
  const std::size_t count = fold.model.is_multilabel() ? max_ranked_labels
                            : has_two_classes          ? 2
                                                       : 1;
  const TopLabels top = predict_top_k(fold.model, fold.test, count, true, fold.execution);
  Predictions predictions{.row_count = fold.test.rows};
  for (std::size_t i = 0; i < top.classes.size(); ++i) {
    if (has_two_classes && top.classes[i] == 0) continue;
    const bool is_correct = std::ranges::contains(truth.get_row(i / top.count), top.classes[i],
                                                  [&](std::int32_t k) { return model_classes[k]; });
    (is_correct ? predictions.correct : predictions.incorrect).push_back(top.probabilities[i]);
  }
  predictions.positive_count =
      static_cast<double>(has_two_classes ? predictions.correct.size() : truth.codes.size());
  return predictions;
}

std::size_t count_held_out_folds(const Labels& labels, std::size_t fold_count) {
  const bool has_two_classes = !labels.is_multilabel() && labels.classes.size() == 2;
  const std::size_t positive_count =
      has_two_classes ? count_classes(labels)[1] : labels.codes.size();
  const double fraction =
      std::max(sufficient_row_count / static_cast<double>(labels.get_row_count()),
               sufficient_positive_count / static_cast<double>(std::max(positive_count, 1UZ)));
  return static_cast<std::size_t>(
      std::ceil(std::min(fraction, 1.0) * static_cast<double>(fold_count)));
}

Predictions predict_held_out_rows(const Table& table, Recipe recipe,
                                  const TrainArguments& arguments) {
  recipe.threshold.reset();
  const Labels labels = build_validated_labels(table, recipe.features);
  check_sample_weights(arguments.sample_weights, table.rows);
  const Folds folds{std::min(max_fold_count, table.rows),
                    static_cast<std::uint32_t>(recipe.options.seed), arguments.execution};
  std::vector<Predictions> parts(count_held_out_folds(labels, folds.count));
  FoldTrainer(table, {&recipe, 1}, folds)
      .train_folds(
          parts.size(),
          [&](const TrainedFold& fold) {
            parts[fold.index] = collect_predictions(fold, recipe.features);
          },
          arguments.sample_weights);
  Predictions pooled;
  for (const Predictions& part : parts) {
    pooled.correct.append_range(part.correct);
    pooled.incorrect.append_range(part.incorrect);
    pooled.positive_count += part.positive_count;
    pooled.row_count += part.row_count;
  }
  return pooled;
}

[[noreturn]] void throw_unreachable(std::string_view metric, double target, double highest,
                                    std::size_t row_count) {
  throw DataError(format_text(
      "no `threshold` reaches a {} of {} on the {} held out; the highest is {:.4f}", metric,
      format_number(target), format_count(row_count, "row"), std::floor(highest * 1e4) / 1e4));
}

OperatingPoint select_operating_point(const Predictions& predictions, ThresholdTarget target) {
  RankCounter counter(predictions.correct);
  for (const double probability : predictions.incorrect) counter.add_negative(probability);
  const auto points = counter.list_operating_points();
  if (points.empty()) {
    throw DataError(
        format_text("cannot choose a `threshold`: none gives a correct prediction on "
                    "the {} held out",
                    format_count(predictions.row_count, "row")));
  }
  if (target.metric == ThresholdTarget::Metric::f1) {
    return std::ranges::max(points, {}, [&](const OperatingPoint& point) {
      return point.true_positives /
             (point.true_positives + point.false_positives + predictions.positive_count);
    });
  }
  if (target.metric == ThresholdTarget::Metric::recall) {
    const auto get_recall = [&](const OperatingPoint& point) {
      return point.true_positives / predictions.positive_count;
    };
    const auto first = std::ranges::lower_bound(points, target.value, {}, get_recall);
    if (first == points.end()) {
      throw_unreachable("recall", target.value, get_recall(points.back()), predictions.row_count);
    }
    // More recall may cost no precision.
    return *std::ranges::max_element(
        std::ranges::subrange(first, points.end()) | std::views::reverse, {},
        &OperatingPoint::get_precision);
  }
  // A precision that fewer correct predictions reach may be chance.
  const double min_true_positives =
      std::min(std::clamp(std::round(1 / (1 - target.value)), 10.0, 100.0),
               points.back().true_positives / 2);
  double highest = 0;
  for (const OperatingPoint& point : points | std::views::reverse) {
    if (point.true_positives < min_true_positives) break;
    if (point.get_precision() >= target.value) return point;
    highest = std::max(highest, point.get_precision());
  }
  throw_unreachable("precision", target.value, highest, predictions.row_count);
}

}  // namespace

double choose_threshold(const Table& table, const Recipe& recipe, const TrainArguments& arguments) {
  const ThresholdTarget target = *recipe.threshold;
  if (!(target.value >= 0 && target.value <= 1)) {
    throw OptionError(
        format_text("`threshold` needs a value from 0 to 1, not {}", format_number(target.value)));
  }
  if (target.metric == ThresholdTarget::Metric::probability) return target.value;
  const OperatingPoint point =
      select_operating_point(predict_held_out_rows(table, recipe, arguments), target);
  // Halfway between the last accepted probability and the first rejected one.
  const double midpoint = std::midpoint(point.score, std::max(point.next_score, 0.0));
  return midpoint > point.next_score ? midpoint : point.score;
}

}  // namespace rosenblatt
