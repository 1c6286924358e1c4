// Checked access to a StateDict, which may come from an untrusted file.
#pragma once

#include <cmath>
#include <span>
#include <string>

#include "rosenblatt/error.hpp"
#include "rosenblatt/state_dict.hpp"

namespace rosenblatt {

[[noreturn]] inline void throw_bad_state(const std::string& name) {
  throw DataError("invalid model: the array '" + name +
                  "' is missing, or has the wrong size or values");
}

inline std::span<const double> get_state_array(const StateDict& state, const std::string& name) {
  const auto found = state.find(name);
  if (found == state.end()) throw_bad_state(name);
  return found->second;
}

inline std::span<const double> get_state_array(const StateDict& state, const std::string& name,
                                               std::size_t size) {
  const auto values = get_state_array(state, name);
  if (values.size() != size) throw_bad_state(name);
  return values;
}

inline double get_state_number(const StateDict& state, const std::string& name) {
  return get_state_array(state, name, 1)[0];
}

/// A stored number as an index below `limit`.
inline std::size_t to_state_index(double value, std::size_t limit, const char* name) {
  if (!(value >= 0 && value < static_cast<double>(limit))) throw_bad_state(name);
  return static_cast<std::size_t>(value);
}

}  // namespace rosenblatt
