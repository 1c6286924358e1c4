// Each algorithm derives its state type from TrainerState. A loaded model holds SerializedStates
// instead, which are converted only when they are used.
#pragma once

#include <memory>

#include "data/state_access.hpp"
#include "features/scaler.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

class TrainerState {
 public:
  virtual ~TrainerState() = default;

  virtual void export_arrays(StateDict& arrays) const = 0;
  /// Appends any linear weights to `model.coef` and `model.intercept`, in scaled units.
  virtual void append_weights(Model& /*model*/) const {}

  std::size_t epoch_count = 0;  ///< over all calls, if it determines the next shuffle
};

struct SerializedState final : TrainerState {
  explicit SerializedState(StateDict stored_arrays);
  void export_arrays(StateDict& output) const override { output = arrays; }

  StateDict arrays;
};

/// The arrays of a state, which may be null. Those of a SerializedState are not copied.
std::shared_ptr<const StateDict> serialize_state(const std::shared_ptr<const TrainerState>& state);

/// `state` itself if it is a State, and otherwise State(its arrays, arguments...).
template <class State>
std::shared_ptr<const State> get_typed_state(const std::shared_ptr<const TrainerState>& state,
                                             const auto&... arguments) {
  if (auto typed = std::dynamic_pointer_cast<const State>(state)) return typed;
  if (!state) throw DataError("the model does not contain the state that is needed to resume");
  auto imported = std::make_shared<State>(*serialize_state(state), arguments...);
  imported->epoch_count = state->epoch_count;
  return imported;
}

/// The state that is common to the subproblems of a model.
struct SharedState final : TrainerState {
  SharedState() = default;
  SharedState(const StateDict& arrays, const Model& model, bool has_sparse_rows);
  void export_arrays(StateDict& arrays) const override;

  std::optional<Scaler> scaler;            ///< applied only with `Options::auto_scale`
  std::optional<double> gamma;             ///< of a kernel
  std::optional<double> data_fingerprint;  ///< absent in format 1, and after parameter mixing
  std::vector<double> class_row_counts;    ///< during parameter mixing
};

/// The model's shared state, with its scaler in the layout for dense or sparse rows.
std::shared_ptr<const SharedState> get_shared_state(const Model& model, bool has_sparse_rows);

}  // namespace rosenblatt
