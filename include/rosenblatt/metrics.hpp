#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rosenblatt/predict.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct ClassMetrics {
  std::string label;
  std::uint64_t support = 0;  ///< the number of rows with this true label
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

/// The predictions whose probabilities are in one tenth of the range.
struct CalibrationBin {
  double probability = 0;  ///< their mean
  double frequency = 0;    ///< the fraction that are true
  std::uint64_t count = 0;
};

/// The rows whose likeliest class has a probability of at least `threshold`.
struct CoveragePoint {
  double threshold = 0;
  double coverage = 0;  ///< their fraction of all rows
  double accuracy = 0;  ///< of that class on them
};

struct PrecisionRecallPoint {
  double recall = 0;
  double precision = 0;
};

/// Every row counts once, whatever its sample weight.
struct Metrics {
  std::uint64_t rows = 0;
  /// An abstention is an error, and a list of labels must match exactly.
  double accuracy = 0;
  double balanced_accuracy = 0;  ///< mean recall over the labels that occur
  double baseline = 0;           ///< the fraction of the rows that have the commonest label
  double micro_f1 = 0;
  /// The mean over the classes that occur or are predicted; for lists of labels, over all.
  double macro_f1 = 0;
  double precision_at_1 = 0;  ///< the fraction of the rows whose best-scoring label is true
  double coverage = 1;        ///< the fraction of the rows that were given a label
  /// For lists of labels, the mean over rows and labels. Unset without probabilities.
  std::optional<double> log_loss;
  /// With more than two classes, these are one-vs-rest means over the labels that occur. Above
  /// 4 million scores they are computed on a random sample of `roc_auc_rows` rows.
  std::optional<double> roc_auc;
  std::optional<double> average_precision;
  std::uint64_t roc_auc_rows = 0;

  bool is_multilabel = false;
  bool is_binary = false;
  std::optional<double> threshold;  ///< the one that was applied
  /// The model's classes, then any labels that it does not know.
  std::vector<ClassMetrics> classes;
  /// Counts by true and predicted index in `classes`, without zeros, abstentions or lists of
  /// labels.
  std::map<std::pair<std::size_t, std::size_t>, std::uint64_t> confusion;

  /// Of the second of two classes, the likeliest of more, or every label of a multi-label model.
  std::vector<CalibrationBin> calibration;
  /// At thresholds of 0, 0.01, ... while any row is covered. Empty for lists of labels.
  std::vector<CoveragePoint> coverage_curve;
  /// Up to about 1,000 points by increasing recall: of the second of two classes, or else pooled.
  std::vector<PrecisionRecallPoint> precision_recall_curve;
  std::vector<std::string> notes;

  /// The accuracy on the rows that a single-label model did not abstain from, if there are any.
  [[nodiscard]] std::optional<double> compute_covered_accuracy() const {
    return coverage > 0 && !is_multilabel ? std::optional(accuracy / coverage) : std::nullopt;
  }
};

/// Scores a model batch by batch, in constant memory. The model must outlive it.
class Evaluation {
 public:
  /// Labels are decided as by `decide_labels`.
  explicit Evaluation(const Model& model, std::optional<double> threshold = {});
  Evaluation(Evaluation&&) noexcept;
  Evaluation& operator=(Evaluation&&) noexcept;
  ~Evaluation();

  void add(const Scores& scores, const Labels& truth);
  /// Throws DataError if there were no rows, or none with a label that the model knows.
  [[nodiscard]] Metrics finish() const;

 private:
  class Accumulator;
  std::unique_ptr<Accumulator> accumulator_;
};

Metrics evaluate(const Model& model, const Table& table, const Execution& execution = {});

}  // namespace rosenblatt
