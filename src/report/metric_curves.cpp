// The calibration, precision-recall and coverage curves of an evaluation.

#include <algorithm>
#include <cmath>

#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "report/palette.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"

namespace rosenblatt {
namespace {

using enum Series::Kind;

constexpr const char* reference_colour = "#888888";

Axis make_unit_axis(const char* label) { return {label, -0.02, 1.02}; }

void require_probabilities(const Metrics& metrics, std::string_view curve) {
  if (metrics.log_loss) return;
  throw OptionError(
      format_text("a {} curve needs a model that was trained with `probabilities=true`", curve));
}

Series mark_threshold(const Metrics& metrics, Point position) {
  return {points,
          get_class_colour(4),
          {{position}},
          format_text("threshold {:.3g}", *metrics.threshold),
          3,
          10};
}

/// The recall and precision of the decisions that were made, unless no label was predicted.
std::optional<Point> locate_decisions(const Metrics& metrics) {
  if (metrics.is_binary) {
    const ClassMetrics& positive = metrics.classes[1];
    if (positive.recall == 0) return std::nullopt;
    return Point{positive.recall, positive.precision};
  }
  double correct = 0;
  double actual = 0;
  for (const ClassMetrics& entry : metrics.classes) {
    correct += entry.recall * static_cast<double>(entry.support);
    actual += static_cast<double>(entry.support);
  }
  if (correct == 0) return std::nullopt;
  // F1 = 2 correct / (actual + predicted)
  return Point{correct / actual, correct / (2 * correct / metrics.micro_f1 - actual)};
}

}  // namespace

Figure plot_calibration(const Metrics& metrics) {
  require_probabilities(metrics, "calibration");
  const std::string subject = metrics.is_binary       ? quote(metrics.classes[1].label)
                              : metrics.is_multilabel ? "each label"
                                                      : "each row's likeliest class";
  Figure figure{"Calibration",
                {format_text("The probability of {}, in ten bins.", subject),
                 format_text("Larger markers have more predictions. Log loss {:.4f} on {}.",
                             *metrics.log_loss, format_count(metrics.rows, "row"))},
                make_unit_axis("mean predicted probability"),
                make_unit_axis("observed frequency"),
                true};
  figure.series = {{dashes, reference_colour, {{{0, 0}, {1, 1}}}, "ideal"},
                   {line, get_class_colour(0), {{}}, "model"}};
  const auto max_count =
      static_cast<double>(std::ranges::max(metrics.calibration, {}, &CalibrationBin::count).count);
  for (const auto& [probability, frequency, count] : metrics.calibration) {
    figure.series[1].paths[0].push_back({probability, frequency});
    const double size = 4 + std::round(8 * std::sqrt(static_cast<double>(count) / max_count));
    figure.series.push_back(
        {points, get_class_colour(0), {{{probability, frequency}}}, "", 0, size});
  }
  return figure;
}

Figure plot_precision_recall(const Metrics& metrics) {
  if (!metrics.average_precision) {
    throw DataError("a precision-recall curve needs a row of the positive class");
  }
  Figure figure{
      "Precision and recall", {}, make_unit_axis("recall"), make_unit_axis("precision"), true};
  figure.notes = {metrics.is_binary
                      ? format_text("For {}. Average precision {:.4f}.",
                                    quote(metrics.classes[1].label), *metrics.average_precision)
                      : format_text("All labels pooled. Their mean average precision is {:.4f}.",
                                    *metrics.average_precision)};
  // Steps, whose area is the average precision.
  std::vector<Point> steps;
  for (const auto& [recall, precision] : metrics.precision_recall_curve) {
    steps.push_back({steps.empty() ? 0 : steps.back()[0], precision});
    steps.push_back({recall, precision});
  }
  figure.series.push_back({line, get_class_colour(0), {steps}, "model"});
  if (metrics.is_binary) {
    const double prevalence =
        static_cast<double>(metrics.classes[1].support) / static_cast<double>(metrics.rows);
    figure.series.push_back(
        {dashes, reference_colour, {{{0, prevalence}, {1, prevalence}}}, "chance"});
  }
  if (const auto position = locate_decisions(metrics); position && metrics.threshold) {
    figure.series.push_back(mark_threshold(metrics, *position));
  }
  return figure;
}

Figure plot_coverage(const Metrics& metrics) {
  if (metrics.is_multilabel) {
    throw OptionError("a multi-label model has no coverage curve; plot its precision and recall");
  }
  require_probabilities(metrics, "coverage");
  std::vector<Point> curve;
  curve.reserve(metrics.coverage_curve.size());
  for (const auto& [_, coverage, accuracy] : metrics.coverage_curve) {
    curve.push_back({coverage, accuracy});
  }
  const double span = std::max(
      1 - std::ranges::min(metrics.coverage_curve, {}, &CoveragePoint::accuracy).accuracy, 0.02);
  Figure figure{
      "Accuracy against coverage",
      {"Rows are answered if their likeliest class reaches a probability from 0 to 0.99."},
      make_unit_axis("fraction of the rows answered"),
      {"accuracy on those rows", 1 - 1.1 * span, 1 + 0.05 * span},
      true};
  figure.series = {{line, get_class_colour(0), {curve}, "model"},
                   {points, get_class_colour(0), {curve}, "", 0, 3}};
  const auto covered_accuracy = metrics.compute_covered_accuracy();
  if (metrics.threshold && !metrics.is_binary && covered_accuracy) {
    figure.series.push_back(mark_threshold(metrics, {metrics.coverage, *covered_accuracy}));
  }
  return figure;
}

}  // namespace rosenblatt
