#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "algorithms/sgd/loss.hpp"
#include "data/row_view.hpp"
#include "runtime/optimizations.hpp"
#include "simd/kernels.hpp"
#include "training/schedule.hpp"
#include "training/training_context.hpp"

namespace rosenblatt {

/// The options, preprocessed for the per-row update rule.
struct SgdSettings {
  /// With `force_exact`, the objective is summed from left-to-right scores and norms.
  SgdSettings(const TrainingContext& context, std::size_t problem_index, bool force_exact)
      : context(context),
        problem(context.problems[problem_index]),
        exact(force_exact || !is_enabled(Optimization::certified_stop)) {}

  [[nodiscard]] double get_rate(double t) const { return schedule.get_rate(t); }

  [[nodiscard]] double sample_weight(RowId row) const {
    return get_sample_weight(sample_weights, row);
  }

  template <class T>
  [[nodiscard]] T weight(RowId row, double y) const {
    const double class_weight = std::max(y * positive_weight, -y * negative_weight);  // branchless
    return static_cast<T>(class_weight) * static_cast<T>(sample_weight(row));
  }

  /// PA-I and PA-II (Crammer and others, 2006). PA-I skips a row of zeros.
  template <class Row>
  [[nodiscard]] std::optional<double> compute_pa_step(Row x, double row_loss) const {
    double squares = 0;
    // With zero loss, it only matters whether the sum is zero.
    for (std::size_t k = 0; k < x.size && (row_loss != 0 || squares == 0); ++k) {
      squares += static_cast<double>(x.values[k]) * x.values[k];
    }
    if constexpr (Row::sparse) {
      const bool may_have_duplicates = row_loss != 0 && !is_strictly_increasing(x.indices, x.size);
      if (may_have_duplicates) squares = correct_for_duplicates(x, squares);
    }
    if (!is_pa1) return row_loss / (squares + 0.5 / schedule.base_rate);
    if (squares == 0) return std::nullopt;
    return std::min(schedule.base_rate, row_loss / squares);
  }

  /// Duplicate entries of a column must be summed before they are squared.
  [[gnu::noinline]] static double correct_for_duplicates(auto x, double squares) {
    RowBuffer buffer;
    const RowView merged = buffer.read(x);
    return merged.size == x.size ? squares
                                 : compute_ordered_norms(merged.values, merged.size).squares;
  }

  const TrainingContext& context;
  const Options& options = context.options;
  Problem problem;
  LossFunction loss{options};
  Schedule schedule{options};
  std::span<const double> sample_weights = context.sample_weights;
  // One-vs-rest applies a class weight only to the positive class.
  double positive_weight = context.class_weights[problem.positive];
  double negative_weight = context.problems.size() == 1 ? context.class_weights[0] : 1;
  bool is_weighted = positive_weight != 1 || negative_weight != 1 || !sample_weights.empty();
  bool has_zero_weights = std::ranges::contains(sample_weights, 0);
  // Sparse rows update the bias far more often than any weight, so it takes smaller steps.
  double bias_rate = !options.fit_intercept ? 0 : is_sparse(context.x) ? 0.01 : 1;
  bool has_l2_penalty = options.penalty == Penalty::l2 || options.penalty == Penalty::elasticnet;
  bool has_l1_penalty = options.penalty == Penalty::l1 || options.penalty == Penalty::elasticnet;
  double alpha = options.alpha;
  double l1_ratio = !has_l1_penalty ? 0 : has_l2_penalty ? options.l1_ratio : 1;
  double average_from = options.average > 0 ? static_cast<double>(options.average) : HUGE_VAL;
  bool is_pa1 = options.learning_rate == LearningRate::pa1;
  bool passive_aggressive = is_pa1 || options.learning_rate == LearningRate::pa2;
  bool exact;
  bool certifies_scores = loss.has_threshold && is_enabled(Optimization::certified_score);
  bool inexact_loss = certifies_scores && loss.is_linear && !passive_aggressive && !exact;
  /// Whether a row above the threshold changes only the counters.
  bool skips_correct_rows = loss.has_threshold && !has_l2_penalty && !has_l1_penalty &&
                            options.average == 0 && !has_zero_weights && !passive_aggressive;
  static constexpr bool plain = false;
};

// These two shadow settings with constants, so that the same rule compiles to a shorter loop.

/// The hinge or perceptron loss, with no L1 penalty.
struct LinearSettings : SgdSettings {
  explicit LinearSettings(const SgdSettings& base) : SgdSettings(base), loss(base.loss) {}
  static bool supports(const SgdSettings& base) {
    return base.inexact_loss && !base.has_l1_penalty && !base.has_zero_weights;
  }

  LinearLoss loss;
  static constexpr bool certifies_scores = true;
  static constexpr bool inexact_loss = true;
  static constexpr bool has_zero_weights = false;
  static constexpr bool passive_aggressive = false;
  static constexpr bool has_l1_penalty = false;
};

/// LinearSettings with a constant learning rate, no penalty and no averaging.
struct PlainSettings : LinearSettings {
  using LinearSettings::LinearSettings;
  static bool supports(const SgdSettings& base) {
    return LinearSettings::supports(base) && base.skips_correct_rows && base.schedule.is_constant();
  }

  [[nodiscard]] double get_rate(double /*t*/) const { return schedule.base_rate; }
  static constexpr bool skips_correct_rows = true;
  static constexpr bool plain = true;
};

}  // namespace rosenblatt
