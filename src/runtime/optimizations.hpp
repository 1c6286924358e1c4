#pragma once

namespace rosenblatt {

/// The speed layers, which change no weight. `register_weights` needs the two that follow it.
enum class Optimization {
  speculative_filter,
  margin_filter,
  async_prefetch,
  register_weights,
  certified_score,
  certified_stop
};

/// False if ROSENBLATT_DISABLE, a comma-separated list that is read once, names `optimization`.
/// Throws OptionError if the list has an unknown name.
bool is_enabled(Optimization optimization);

}  // namespace rosenblatt
