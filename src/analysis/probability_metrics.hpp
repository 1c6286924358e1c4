#pragma once

#include <array>

#include "rosenblatt/metrics.hpp"

namespace rosenblatt {

/// Accumulates the metrics that need probabilities, in constant memory.
class ProbabilityMetrics {
 public:
  /// `truth` may be past the end of `probabilities`: an unknown label has probability 0.
  void add_single_label_row(std::span<const double> probabilities, std::size_t truth);
  /// `truth` is in increasing order.
  void add_multilabel_row(std::span<const double> probabilities,
                          std::span<const std::int32_t> truth);
  /// Sets `log_loss`, `calibration` and `coverage_curve`, if there were any rows.
  void compute_metrics(Metrics& metrics) const;

 private:
  struct Bin {
    double probability_sum = 0;
    double true_count = 0;
    double count = 0;
  };
  /// Bin i of n has the probabilities from i / n up to (i + 1) / n. The last includes 1.
  static void add_to_bin(std::span<Bin> bins, double probability, bool is_true);
  void add_loss(double probability);

  std::array<Bin, 10> calibration_{};
  std::array<Bin, 100> confidence_{};
  double loss_sum_ = 0;
  double loss_count_ = 0;
};

}  // namespace rosenblatt
