// The options of a Recipe that apply to the trained model. Each is unset by none.
#pragma once

#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// A probability, "precision=P", "recall=P" or "f1".
std::optional<ThresholdTarget> parse_threshold(const OptionValue& value);
/// A number of bytes, or a size such as "2MB" or "500 KiB".
std::optional<std::uint64_t> parse_byte_count(const OptionValue& value);

}  // namespace rosenblatt
