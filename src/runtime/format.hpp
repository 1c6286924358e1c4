#pragma once

#include <format>
#include <string>

namespace rosenblatt {

std::string vformat_text(std::string_view pattern, std::format_args arguments);

/// `std::format`, with its implementation compiled once instead of in every translation unit.
template <class... Arguments>
std::string format_text(std::format_string<const Arguments&...> pattern,
                        const Arguments&... arguments) {
  return vformat_text(pattern.get(), std::make_format_args(arguments...));
}

/// The shortest text that parses back to `value`, with an exponent only outside [1e-4, 1e16).
/// Saved models contain hashes of this text, so it must not change.
std::string format_number(double value);

}  // namespace rosenblatt
