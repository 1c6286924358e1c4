#pragma once

#include <string>
#include <string_view>

#include "data/unicode.hpp"

namespace rosenblatt {

/// Escapes `text` for element content or a quoted attribute, in SVG or HTML.
inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : escape_unprintable(text)) {
    const bool is_special = std::string_view("&<>\"'").contains(c);
    escaped += is_special ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return escaped;
}

}  // namespace rosenblatt
