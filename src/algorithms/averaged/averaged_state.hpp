#pragma once

#include "algorithms/averaged/calibrator.hpp"
#include "training/averaged_weights.hpp"
#include "training/subproblems.hpp"

namespace rosenblatt {

struct AveragedState final : TrainerState {
  AveragedState(const WeightTable& zeros, std::size_t class_count)
      : weights(zeros), is_seen(class_count) {}
  explicit AveragedState(const SubproblemContext& subproblem);
  AveragedState(const StateDict& arrays, const Model& model);
  void export_arrays(StateDict& arrays) const override;
  void append_weights(Model& model) const override {
    weights.current.append_to(model, &weights.weighted_update_sum, weights.get_sum_factor());
  }

  /// Adapts the state of the previous call to the rows, classes and options of this one.
  void prepare_resume(const SubproblemContext& subproblem);
  [[nodiscard]] std::vector<std::int32_t> list_seen_classes() const;

  AveragedWeights weights;
  std::vector<double> is_seen;  ///< 1 for each class that has had a row; only those can be rivals
  double total_row_weight = 0;
  std::optional<Calibrator> calibrator;
  /// Training started from a model's weights, which may have learned the rows of any later
  /// `resume`. Those would make a new calibration overconfident, so the model's own is kept.
  bool keeps_calibration = false;
};

/// A new state, that of the previous call, or if that is null, one with the model's weights.
std::shared_ptr<AveragedState> open_averaged_state(const SubproblemContext& subproblem);

std::size_t choose_averaged_epoch_count(std::size_t row_count, std::size_t feature_count);
void finalize_averaged_model(Model& model);

}  // namespace rosenblatt
