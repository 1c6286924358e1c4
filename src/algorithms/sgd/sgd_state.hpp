#pragma once

#include "model/trainer_state.hpp"

namespace rosenblatt {

/// What a stream carries from call to call. Each part is empty unless the options need it.
struct SgdState final : TrainerState {
  SgdState() = default;
  SgdState(const StateDict& arrays, std::size_t feature_count) {
    if (arrays.contains("l1.paid")) {
      applied_penalty.assign_range(get_state_array(arrays, "l1.paid", feature_count));
      total_penalty = get_state_number(arrays, "l1.owed");
    }
    if (!arrays.contains("average.sum")) return;
    weight_sum.assign_range(get_state_array(arrays, "average.sum", feature_count));
    last_weights.assign_range(get_state_array(arrays, "weights", feature_count));
    bias_sum = get_state_number(arrays, "average.bias_sum");
    step_count = get_state_number(arrays, "average.steps");
    last_bias = get_state_number(arrays, "bias");
  }

  void export_arrays(StateDict& arrays) const override {
    if (!applied_penalty.empty()) {
      arrays.insert({{"l1.paid", applied_penalty}, {"l1.owed", {total_penalty}}});
    }
    if (weight_sum.empty()) return;
    arrays.insert({{"average.sum", weight_sum},
                   {"average.bias_sum", {bias_sum}},
                   {"average.steps", {step_count}},
                   {"weights", last_weights},
                   {"bias", {last_bias}}});
  }

  std::vector<double> applied_penalty, weight_sum, last_weights;
  double total_penalty = 0, bias_sum = 0, step_count = 0, last_bias = 0;
};

}  // namespace rosenblatt
