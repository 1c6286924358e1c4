#include "analysis/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "rosenblatt/probability.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_sampled_scores = 4'000'000;
constexpr std::size_t max_curve_points = 1000;

/// The probability that a positive scores above a negative, with ties counting half.
std::optional<double> compute_auc(const RankCounter& counter) {
  const double negatives = counter.get_negative_count();
  double positives = 0;
  double ordered_pairs = 0;
  for (const OperatingPoint& point : counter.list_operating_points()) {
    ordered_pairs += (point.true_positives - std::exchange(positives, point.true_positives)) *
                     (negatives - point.false_positives + point.tied_negatives / 2);
  }
  if (positives == 0 || negatives == 0) return std::nullopt;
  return ordered_pairs / positives / negatives;
}

/// The mean, over the positives, of the precision at each one's score.
std::optional<double> compute_average_precision(const RankCounter& counter) {
  double positives = 0;
  double sum = 0;
  for (const OperatingPoint& point : counter.list_operating_points()) {
    sum += (point.true_positives - positives) * point.get_precision();
    positives = point.true_positives;
  }
  return positives > 0 ? std::optional(sum / positives) : std::nullopt;
}

std::vector<PrecisionRecallPoint> trace_precision_recall(const RankCounter& counter) {
  const auto points = counter.list_operating_points();
  std::vector<PrecisionRecallPoint> curve;
  for (const auto window : std::views::chunk(points, std::ssize(points) / max_curve_points + 1)) {
    curve.emplace_back(window.back().true_positives / points.back().true_positives,
                       window.back().get_precision());
  }
  return curve;
}

/// Joint scores are only relative, so each becomes its margin over the best other class.
Scores to_margins(Scores scores) {
  for (const auto row : std::views::chunk(scores.values, std::ssize(scores.row(0)))) {
    const auto best = std::ranges::max_element(row);
    const double first = std::exchange(*best, -HUGE_VAL);
    const double second = std::ranges::max(row);
    // Two infinite scores tie too.
    for (double& score : row) score = score == first ? 0 : score - first;
    *best = first == second ? 0 : first - second;
  }
  return scores;
}

/// Ranks every `stride`th score from `first` on.
RankCounter count_ranks(const Scores& scores, const std::vector<bool>& is_positive,
                        std::size_t first, std::size_t stride) {
  std::vector<double> positive_scores;
  for (std::size_t i = first; i < scores.values.size(); i += stride) {
    if (is_positive[i]) positive_scores.push_back(scores.values[i]);
  }
  const bool has_positives = !positive_scores.empty();
  RankCounter counter(std::move(positive_scores));
  for (std::size_t i = first; has_positives && i < scores.values.size(); i += stride) {
    if (!is_positive[i]) counter.add_negative(scores.values[i]);
  }
  return counter;
}

/// The mean of a metric over the columns for which it is defined.
std::optional<double> average_columns(const Scores& scores, const std::vector<bool>& is_positive,
                                      auto compute_metric) {
  double sum = 0;
  double column_count = 0;
  for (std::size_t column = 0; column < scores.columns; ++column) {
    const auto value = compute_metric(count_ranks(scores, is_positive, column, scores.columns));
    sum += value.value_or(0);
    column_count += value ? 1 : 0;
  }
  return column_count > 0 ? std::optional(sum / column_count) : std::nullopt;
}

}  // namespace

RankCounter::RankCounter(std::vector<double> positive_scores)
    : scores_(std::move(positive_scores)) {
  std::ranges::sort(scores_, std::greater{});
  for (const auto tie : std::views::chunk_by(scores_, std::equal_to{})) {
    if (!points_.empty()) points_.back().next_score = tie.front();
    points_.emplace_back(tie.front(), -HUGE_VAL, static_cast<double>(tie.size()));
  }
  scores_.erase(std::ranges::unique(scores_).begin(), scores_.end());
}

void RankCounter::add_negative(double score) {
  ++negative_count_;
  // The first operating point that accepts it.
  const std::size_t index =
      std::ranges::lower_bound(scores_, score, std::greater{}) - scores_.begin();
  if (index > 0) points_[index - 1].next_score = std::max(points_[index - 1].next_score, score);
  if (index == points_.size()) return;
  ++points_[index].false_positives;
  if (score == scores_[index]) ++points_[index].tied_negatives;
}

std::vector<OperatingPoint> RankCounter::list_operating_points() const {
  auto points = points_;
  for (std::size_t i = 1; i < points.size(); ++i) {
    points[i].true_positives += points[i - 1].true_positives;
    points[i].false_positives += points[i - 1].false_positives;
  }
  return points;
}

void ScoreSample::add_row(std::span<const double> scores,
                          std::span<const std::int32_t> positive_columns) {
  const std::size_t width = scores_.columns = scores.size();
  const std::size_t capacity = std::max<std::size_t>(max_sampled_scores / width, 1);
  // Reservoir sampling: every row so far has the same probability of being in the sample.
  const std::size_t slot = ++seen_count_ <= capacity ? seen_count_ - 1 : random_() % seen_count_;
  if (slot >= capacity) return;
  if (seen_count_ <= capacity) {
    scores_.values.resize(seen_count_ * width);
    is_positive_.resize(seen_count_ * width);
  }
  std::ranges::copy(scores, &scores_.values[slot * width]);
  std::fill_n(is_positive_.begin() + static_cast<std::ptrdiff_t>(slot * width), width, false);
  for (const std::size_t column : positive_columns) {
    if (column < width) is_positive_[slot * width + column] = true;
  }
}

void ScoreSample::compute_metrics(const Model& model, Metrics& metrics) const {
  metrics.roc_auc_rows = scores_.rows();
  const bool is_joint = model.options.multiclass == Multiclass::joint && scores_.columns > 1;
  Scores converted = is_joint ? to_margins(scores_) : Scores{};
  const auto get_ranked = [&]() -> const Scores& {
    return converted.values.empty() ? scores_ : converted;
  };
  metrics.roc_auc = average_columns(get_ranked(), is_positive_, compute_auc);
  // A binary or multi-label probability has the order of its score, without ties from rounding.
  if (scores_.columns > 1 && !model.is_multilabel() && has_probabilities(model)) {
    converted = {};
    converted = probabilities(model, scores_);
  }
  metrics.average_precision =
      average_columns(get_ranked(), is_positive_, compute_average_precision);
  metrics.precision_recall_curve =
      trace_precision_recall(count_ranks(get_ranked(), is_positive_, 0, 1));
}

}  // namespace rosenblatt
