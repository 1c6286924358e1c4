#include "rosenblatt/metrics.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "analysis/decision_rule.hpp"
#include "analysis/probability_metrics.hpp"
#include "analysis/ranking.hpp"
#include "data/label_matching.hpp"
#include "data/unicode.hpp"
#include "features/pipeline.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/probability.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

double divide_or_zero(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

struct LabelCounts {
  double actual = 0;
  double predicted = 0;
  double correct = 0;

  [[nodiscard]] double compute_f1() const {
    return divide_or_zero(2 * correct, actual + predicted);
  }
};

/// Sets the metrics of each class, and their means.
void compute_class_metrics(std::span<const LabelCounts> counts, Metrics& metrics) {
  LabelCounts total;
  double present_count = 0;
  double averaged_count = 0;
  for (const auto [entry, count] : std::views::zip(metrics.classes, counts)) {
    entry.support = static_cast<std::uint64_t>(count.actual);
    entry.precision = divide_or_zero(count.correct, count.predicted);
    entry.recall = divide_or_zero(count.correct, count.actual);
    entry.f1 = count.compute_f1();
    total = {total.actual + count.actual, total.predicted + count.predicted,
             total.correct + count.correct};
    metrics.balanced_accuracy += entry.recall;
    metrics.macro_f1 += entry.f1;
    metrics.baseline = std::max(metrics.baseline, count.actual);
    present_count += count.actual > 0 ? 1 : 0;
    averaged_count += metrics.is_multilabel || count.actual + count.predicted > 0 ? 1 : 0;
  }
  metrics.baseline /= static_cast<double>(metrics.rows);
  metrics.balanced_accuracy = divide_or_zero(metrics.balanced_accuracy, present_count);
  metrics.macro_f1 /= averaged_count;
  metrics.micro_f1 = total.compute_f1();
}

}  // namespace

class Evaluation::Accumulator {
 public:
  Accumulator(const Model& model, std::optional<double> threshold)
      : model_(model), rule_(model, threshold), counts_(model.classes.size()) {
    metrics_.is_multilabel = model.is_multilabel();
    metrics_.is_binary = is_binary(model);
    metrics_.threshold = rule_.get_threshold();
    for (const auto& name : model.classes.names) {
      label_indices_.emplace(name, metrics_.classes.size());
      metrics_.classes.push_back({name});
    }
  }

  void add(const Scores& scores, const Labels& labels) {
    if (labels.get_row_count() != scores.rows()) {
      throw DataError(
          format_text("got {} labels for {} rows", labels.get_row_count(), scores.rows()));
    }
    const auto positive = model_.pipeline ? model_.pipeline->options.positive : std::nullopt;
    const Labels binarized = positive ? binarize_labels(labels, *positive) : Labels{};
    const Labels& truth = positive ? binarized : labels;
    index_new_labels(truth);
    const bool is_calibrated = model_.is_multilabel() || has_probabilities(model_);
    const Scores all = is_calibrated ? probabilities(model_, scores) : Scores{};
    for (std::size_t i = 0; i < scores.rows(); ++i) {
      actual_.clear();
      for (const std::int32_t code : truth.get_row(i)) actual_.push_back(class_indices_[code]);
      std::ranges::sort(actual_);
      actual_.erase(std::ranges::unique(actual_).begin(), actual_.end());
      add_row(scores.row(i), is_calibrated ? all.row(i) : std::span<const double>());
    }
  }

  [[nodiscard]] Metrics finish() const {
    if (metrics_.rows == 0) throw DataError("there are no rows to score");
    Metrics metrics = metrics_;
    report_unknown_labels(metrics);
    const auto rows = static_cast<double>(metrics.rows);
    metrics.accuracy = exact_row_count_ / rows;
    metrics.precision_at_1 = top_correct_row_count_ / rows;
    metrics.coverage = covered_row_count_ / rows;
    compute_class_metrics(counts_, metrics);
    probability_metrics_.compute_metrics(metrics);
    sample_.compute_metrics(model_, metrics);
    return metrics;
  }

 private:
  /// Sets `class_indices_` for the classes of `truth`.
  void index_new_labels(const Labels& truth) {
    const auto& names = truth.classes.names;
    const auto is_new = [&](const std::string& name) { return !label_indices_.contains(name); };
    if (std::ranges::any_of(names, is_new)) {
      const auto exact = find_classes(model_.classes, names);
      const auto matched = match_labels(model_.classes, names);
      for (const auto [k, name] : std::views::enumerate(names)) {
        if (!is_new(name)) continue;
        label_indices_[name] = matched[k] >= 0 ? matched[k] : std::ssize(counts_);
        if (matched[k] < 0) {
          metrics_.classes.push_back({name});
          counts_.emplace_back();
        } else if (exact[k] < 0) {
          metrics_.notes.push_back(format_text("the label {} was taken for {}", quote(name),
                                               quote(model_.classes.names[matched[k]])));
        }
      }
    }
    class_indices_.clear();
    for (const auto& name : names) class_indices_.push_back(label_indices_.at(name));
  }

  void add_row(std::span<const double> scores, std::span<const double> probabilities) {
    if (!model_.is_multilabel() && actual_.size() != 1) {
      throw DataError(format_text("row {} has {} labels, but the model was trained on one a row",
                                  metrics_.rows + 1, actual_.size()));
    }
    ++metrics_.rows;
    predicted_.clear();
    rule_.decide_row(scores, probabilities, predicted_);
    const auto is_true = [&](std::int32_t k) { return std::ranges::binary_search(actual_, k); };
    for (const std::int32_t k : actual_) ++counts_[k].actual;
    for (const std::int32_t k : predicted_) {
      ++counts_[k].predicted;
      counts_[k].correct += is_true(k) ? 1 : 0;
    }
    exact_row_count_ += predicted_ == actual_ ? 1 : 0;
    covered_row_count_ += predicted_.empty() ? 0 : 1;
    top_correct_row_count_ += is_true(model_.classes.size() == 1 ? 0 : best_class(scores)) ? 1 : 0;
    if (!actual_.empty() && actual_.back() >= std::ssize(model_.classes.names)) {
      ++unknown_row_count_;
    }

    if (model_.is_multilabel()) {
      probability_metrics_.add_multilabel_row(probabilities, actual_);
    } else {
      if (!predicted_.empty()) ++metrics_.confusion[{actual_[0], predicted_[0]}];
      if (!probabilities.empty()) {
        probability_metrics_.add_single_label_row(probabilities, actual_[0]);
      }
    }
    if (metrics_.is_binary) actual_.assign(actual_[0] == 1 ? 1 : 0, 0);  // its one score's column
    sample_.add_row(scores, actual_);
  }

  void report_unknown_labels(Metrics& metrics) const {
    if (unknown_row_count_ == 0) return;
    const std::string message = format_text(
        "{} of the {} rows have a label that the model does not know, such as {}; its classes "
        "start with {}",
        unknown_row_count_, metrics.rows, quote(metrics.classes[model_.classes.size()].label),
        quote(model_.classes.names[0]));
    const auto is_absent = [](const LabelCounts& count) { return count.actual == 0; };
    if (std::ranges::all_of(std::span(counts_).first(model_.classes.size()), is_absent)) {
      throw DataError(message);
    }
    metrics.notes.push_back(message + ". They count as errors");
  }

  const Model& model_;
  DecisionRule rule_;
  Metrics metrics_;
  std::vector<LabelCounts> counts_;  // for each of `metrics_.classes`
  std::unordered_map<std::string, std::int32_t> label_indices_;
  double exact_row_count_ = 0;
  double covered_row_count_ = 0;
  double top_correct_row_count_ = 0;
  std::uint64_t unknown_row_count_ = 0;
  ProbabilityMetrics probability_metrics_;
  ScoreSample sample_;

  std::vector<std::int32_t> class_indices_;  // for each class of the current batch
  std::vector<std::int32_t> actual_;         // of the current row
  std::vector<std::int32_t> predicted_;
};

Evaluation::Evaluation(const Model& model, std::optional<double> threshold)
    : accumulator_(std::make_unique<Accumulator>(model, threshold)) {}
Evaluation::Evaluation(Evaluation&&) noexcept = default;
Evaluation& Evaluation::operator=(Evaluation&&) noexcept = default;
Evaluation::~Evaluation() = default;

void Evaluation::add(const Scores& scores, const Labels& truth) {
  accumulator_->add(scores, truth);
}

Metrics Evaluation::finish() const { return accumulator_->finish(); }

}  // namespace rosenblatt
