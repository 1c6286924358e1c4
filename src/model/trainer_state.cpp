#include "model/trainer_state.hpp"

namespace rosenblatt {

SerializedState::SerializedState(StateDict stored_arrays) : arrays(std::move(stored_arrays)) {
  if (!arrays.contains("epochs")) return;
  epoch_count = to_state_index(get_state_number(arrays, "epochs"), 1UZ << 53, "epochs");
}

std::shared_ptr<const StateDict> serialize_state(const std::shared_ptr<const TrainerState>& state) {
  if (const auto* serialized = dynamic_cast<const SerializedState*>(state.get())) {
    return {state, &serialized->arrays};
  }
  auto arrays = std::make_shared<StateDict>();
  if (state) state->export_arrays(*arrays);
  if (state && state->epoch_count > 0) {
    (*arrays)["epochs"] = {static_cast<double>(state->epoch_count)};
  }
  return arrays;
}

SharedState::SharedState(const StateDict& arrays, const Model& model, bool has_sparse_rows) {
  if (arrays.contains("scaler.rows")) {
    // Without `coef`, nothing else bounds `features` by the size of the file.
    if (model.intercept.empty()) get_state_array(arrays, "scaler.count", model.features);
    scaler.emplace(model.features, has_sparse_rows, model.options.fit_intercept, arrays);
  }
  if (arrays.contains("gamma")) gamma = get_state_number(arrays, "gamma");
  if (arrays.contains("data_fingerprint")) {
    data_fingerprint = get_state_number(arrays, "data_fingerprint");
  }
  if (arrays.contains("class_rows")) {
    class_row_counts.assign_range(get_state_array(arrays, "class_rows", model.classes.size()));
  }
}

void SharedState::export_arrays(StateDict& arrays) const {
  if (scaler) scaler->export_arrays(arrays);
  if (gamma) arrays["gamma"] = {*gamma};
  if (data_fingerprint) arrays["data_fingerprint"] = {*data_fingerprint};
  if (!class_row_counts.empty()) arrays["class_rows"] = class_row_counts;
}

std::shared_ptr<const SharedState> get_shared_state(const Model& model, bool has_sparse_rows) {
  auto typed = std::dynamic_pointer_cast<const SharedState>(model.shared_state);
  if (typed && (!typed->scaler || typed->scaler->has_sparse_layout() == has_sparse_rows)) {
    return typed;
  }
  return std::make_shared<SharedState>(*serialize_state(model.shared_state), model,
                                       has_sparse_rows);
}

}  // namespace rosenblatt
