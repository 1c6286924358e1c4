#pragma once

#include "rosenblatt/probe.hpp"

namespace rosenblatt {

/// HTML that steps through the classic perceptron's updates. Empty unless there are two features.
std::string render_replay(const Probe& probe, const Table& table);

}  // namespace rosenblatt
