// How well scores rank positives above negatives.
#pragma once

#include <random>

#include "rosenblatt/metrics.hpp"

namespace rosenblatt {

/// The outcome of accepting every score from that of one positive on.
struct OperatingPoint {
  double score = 0;
  double next_score = 0;  ///< the highest that is rejected; -infinity if there is none
  double true_positives = 0;
  double false_positives = 0;
  double tied_negatives = 0;  ///< the false positives at exactly `score`

  [[nodiscard]] double get_precision() const {
    return true_positives / (true_positives + false_positives);
  }
};

/// Counts the negatives between the scores of the positives, so only the positives are stored.
class RankCounter {
 public:
  explicit RankCounter(std::vector<double> positive_scores);

  void add_negative(double score);
  /// One for each distinct score of a positive, from the highest.
  [[nodiscard]] std::vector<OperatingPoint> list_operating_points() const;
  [[nodiscard]] double get_negative_count() const { return negative_count_; }

 private:
  std::vector<double> scores_;  // descending
  /// Counts that are not yet cumulative.
  std::vector<OperatingPoint> points_;
  double negative_count_ = 0;
};

/// A uniform sample of scored rows, of bounded size, for the metrics that depend on their order.
class ScoreSample {
 public:
  /// `positive_columns` indexes `scores`; an index past its end is ignored.
  void add_row(std::span<const double> scores, std::span<const std::int32_t> positive_columns);
  /// Sets `roc_auc`, `roc_auc_rows`, `average_precision` and `precision_recall_curve`.
  void compute_metrics(const Model& model, Metrics& metrics) const;

 private:
  Scores scores_;
  std::vector<bool> is_positive_;  // for each score
  std::uint64_t seen_count_ = 0;
  std::mt19937_64 random_;
};

}  // namespace rosenblatt
