// Splits a training call into independent subproblems, which share a scaler.
#pragma once

#include "model/trainer_state.hpp"
#include "training/margin_filter.hpp"
#include "training/training_context.hpp"

namespace rosenblatt {

struct SubproblemContext {
  const TrainingContext& context;
  std::size_t index;
  std::span<const RowId> subset;  ///< the problem's rows; empty if it has them all
  Model& model;
  Scaler* scaler;                     ///< null if the rows are not scaled
  QuantizedRowCache* quantized_rows;  ///< null if a margin filter cannot be profitable
  std::uint32_t seed;
  /// A warm start on other data keeps the weights, but not what was averaged or counted.
  bool has_new_data;

  [[nodiscard]] const Problem& problem() const { return context.problems[index]; }
  [[nodiscard]] bool is_resuming() const { return !context.start.runs.empty(); }
  [[nodiscard]] WeightLayout get_layout() const {
    return WeightTable::get_dense_layout(is_sparse(context.x));
  }
  [[nodiscard]] WeightTable make_zero_weights() const {
    return {problem().vectors, context.features, get_layout(), context.options.fit_intercept};
  }

  /// The state to update: State(*this) at first, and then that of the previous call, which is
  /// imported by State(arrays, model) if it is serialized.
  template <class State>
  [[nodiscard]] std::shared_ptr<State> open_state(bool may_reuse = false) const {
    if (!is_resuming()) return std::make_shared<State>(*this);
    const Model& start = context.start;
    const auto state = get_typed_state<State>(start.states[index], start);
    const bool is_exclusive = state != start.states[index] || (may_reuse && state.use_count() == 2);
    return is_exclusive ? std::const_pointer_cast<State>(state) : std::make_shared<State>(*state);
  }
};

class Subproblems {
 public:
  /// Prepares the shared state. With `refits_scaler`, resuming always fits a new scaler.
  Subproblems(const TrainingContext& context, Model& model, bool refits_scaler = false);

  /// Calls `solve` for each subproblem, in parallel. It fills the run and returns the state.
  void train(
      const std::function<std::shared_ptr<TrainerState>(const SubproblemContext&, Run&)>& solve);

  std::shared_ptr<SharedState> shared_state;

 private:
  const TrainingContext& context_;
  Model& model_;
  bool has_new_data_;
};

/// Computes `coef` and `intercept`, in the units of the input, from the states' weights.
void collect_linear_weights(Model& model);

}  // namespace rosenblatt
