#pragma once

#include "model/trainer_state.hpp"
#include "training/training_context.hpp"

namespace rosenblatt {

/// A scaler with the statistics of the rows that have weight, outliers included.
Scaler measure_columns(const TrainingContext& context);

/// Updates the scaler and the fingerprint in `state`, which is that of the previous call, if any.
/// Returns whether this call resumes on other data.
bool prepare_scaler(const TrainingContext& context, SharedState& state, bool refits_scaler);

}  // namespace rosenblatt
