#pragma once

#include "algorithms/convex/signed_rows.hpp"
#include "data/random.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// Minimizes |w|^2 / 2 + sum of cost_i max(0, 1 - y_i w.x_i)^2, with the bias as one more weight,
/// by coordinate ascent on the dual (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008). It is fast
/// if there are more features than rows. Infinite costs give the maximum-margin hyperplane.
class DualAscent {
 public:
  DualAscent(SignedRows& rows, std::vector<double> costs, bool has_bias, std::uint32_t seed);

  /// The optimal objective lies between `dual` and `primal`.
  struct IterationStatistics {
    std::uint64_t mistakes = 0;
    double loss = 0;
    double primal = 0;
    double dual = 0;
    double min_margin = std::numeric_limits<double>::infinity();
    double norm = 0;
    double multiplier_sum = 0;
  };
  /// Makes a few passes over the active set, then evaluates every row and rebuilds that set.
  IterationStatistics run_iteration(Executor& executor);

  WeightTable weights;

 private:
  void learn_row(RowId row);
  double compute_margin(const RowView& x, RowId row) const;

  SignedRows& rows_;
  std::vector<double> costs_;
  std::vector<double> multipliers_;
  std::vector<RowId> active_rows_;
  double bias_input_;
  Random random_;
  const Kernels& kernels_ = get_best_kernels();
};

}  // namespace rosenblatt
