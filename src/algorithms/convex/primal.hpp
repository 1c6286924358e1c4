#pragma once

#include <cmath>

#include "training/online_trainer_base.hpp"

namespace rosenblatt {

/// The factors of the losses and of the penalty. An infinite C leaves the losses alone.
inline double get_loss_factor(const Options& options) {
  return std::isinf(options.c) ? 1 : options.c;
}
inline double get_penalty_factor(const Options& options) { return std::isinf(options.c) ? 0 : 1; }

enum class PrimalLoss { cross_entropy, squared_hinge };

/// The objective of logistic regression or the linear SVM: C x the sum of the losses + |w|^2 / 2,
/// where w is in the scaler's units, and holds the SVM's bias too.
///
/// A point has the weights and then the bias of each vector, for centred columns and in units that
/// even out the curvature. So rows are read as they are, and only the weights are ever converted.
class Primal {
 public:
  Primal(const SubproblemContext& subproblem, PrimalLoss loss, const Scaler& moments,
         Executor& executor);

  /// Fills in the gradient. The returned `objective` is the value.
  EpochStatistics evaluate(std::span<const double> point, std::span<double> gradient);

  /// These convert from and to weights in the scaler's units.
  [[nodiscard]] std::vector<double> make_starting_point(const WeightTable& weights) const;
  [[nodiscard]] WeightTable convert_to_weights(std::span<const double> point) const;

 private:
  struct Column {
    double mean = 0;
    double unit = 0;     ///< the raw weight of a coordinate of 1
    double inverse = 1;  ///< of the scaler's factor
    double centre = 0;   ///< the scaler's
  };
  /// Consecutive rows whose sums are taken together, whatever the number of threads.
  struct Slice {
    std::span<const RowId> rows;
    WeightTable gradient;
    MarginFilter filter;
    EpochStatistics statistics;
  };

  void set_raw_weights(std::span<const double> point);
  void sum_slice(Slice& slice) const;
  /// These three give the same sums.
  EpochStatistics sum_by_rows(Slice& slice, std::span<const RowId> rows) const;
  EpochStatistics sum_filtered(Slice& slice) const;
  template <class T>
  EpochStatistics sum_by_tiles(Slice& slice, const DenseView<T>& x) const;
  /// Counts a row, and replaces its scores with the derivatives of its loss.
  void compute_derivatives(std::int32_t label, double weight, std::span<double> scores,
                           EpochStatistics& statistics) const;

  const SubproblemContext& subproblem_;
  bool is_svm_;
  Executor& executor_;
  std::vector<Column> columns_;
  double bias_unit_ = 0;
  std::vector<RowId> rows_;
  std::vector<Slice> slices_;
  WeightTable raw_weights_;
};

}  // namespace rosenblatt
