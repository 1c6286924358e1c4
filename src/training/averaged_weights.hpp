#pragma once

#include "data/state_access.hpp"
#include "model/weight_table.hpp"
#include "training/margin_result.hpp"

namespace rosenblatt {

/// Weights and their running average, at no cost on rows that cause no update.
///
/// The iterate after step t has weight t in the average, so early ones decay. An update is absent
/// from the iterates before it, so `weighted_update_sum` adds each update times their total weight,
/// and the average is current - weighted_update_sum / total weight.
struct AveragedWeights {
  explicit AveragedWeights(const WeightTable& zeros) : current(zeros), weighted_update_sum(zeros) {}
  /// `shape` is as in the importing constructors of WeightTable.
  AveragedWeights(const StateDict& arrays, const auto&... shape)
      : current(arrays, "current", shape...),
        weighted_update_sum(arrays, "lag", shape...),
        step_count(get_state_number(arrays, "steps")) {}

  void export_arrays(StateDict& arrays) const {
    current.export_arrays(arrays, "current");
    weighted_update_sum.export_arrays(arrays, "lag");
    arrays["steps"] = {step_count};
  }

  void add(const RowView& x, const MarginResult& result, double step) {
    result.apply(step, [&](std::size_t vector, double signed_step) {
      current.add(x, vector, signed_step);
      weighted_update_sum.add(x, vector, signed_step * get_total_weight());
    });
  }

  void reshape(WeightLayout layout, std::size_t feature_count) {
    for (WeightTable* table : {&current, &weighted_update_sum}) {
      table->set_layout(layout);
      table->widen(feature_count);
    }
  }

  /// `scratch` has the size of `scores`.
  void score_average(const RowView& x, std::span<double> scores, std::span<double> scratch) const {
    current.score(x, scores);
    weighted_update_sum.score(x, scratch);
    const double factor = get_sum_factor();
    for (std::size_t v = 0; v < scores.size(); ++v) scores[v] += scratch[v] * factor;
  }

  [[nodiscard]] WeightTable compute_average() const {
    WeightTable table = current;
    table.add_table(weighted_update_sum, get_sum_factor());
    return table;
  }

  [[nodiscard]] double compute_average_norm() const {
    return current.compute_norm_of_sum(weighted_update_sum, get_sum_factor());
  }

  /// Starts a new average from the present one.
  void restart_average() {
    current.add_table(weighted_update_sum, get_sum_factor());
    weighted_update_sum.clear();
    step_count = 0;
  }

  void set_average(const WeightTable& average) {
    weighted_update_sum.clear();
    weighted_update_sum.add_table(current, get_total_weight());
    weighted_update_sum.add_table(average, -get_total_weight());
  }

  [[nodiscard]] double get_total_weight() const { return step_count * (step_count + 1) / 2; }
  [[nodiscard]] double get_sum_factor() const { return -1 / std::max(get_total_weight(), 1.0); }

  WeightTable current;
  WeightTable weighted_update_sum;
  double step_count = 0;
};

}  // namespace rosenblatt
