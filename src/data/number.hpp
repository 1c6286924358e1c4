#pragma once

#include <fast_float/fast_float.h>

#include <optional>
#include <string_view>

namespace rosenblatt {

/// The number that the whole of `text` spells, correctly rounded. It may be NaN or infinite.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = fast_float::from_chars(text.data(), last, value);
  if (error == std::errc::invalid_argument || end != last) return std::nullopt;
  return value;
}

}  // namespace rosenblatt
