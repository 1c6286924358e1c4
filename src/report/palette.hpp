#pragma once

#include <array>
#include <string>

#include "runtime/format.hpp"

namespace rosenblatt {

constexpr const char* text_colour = "#222222";
constexpr std::size_t marker_count = 5;

/// Okabe and Ito's colour-blind-safe palette, blended with white if `strength` is below 1.
inline std::string get_class_colour(std::size_t k, double strength = 1) {
  constexpr std::array colours{0x0072B2U, 0xE69F00U, 0x009E73U, 0xCC79A7U,
                               0xD55E00U, 0x56B4E9U, 0x333333U, 0xD9CB1AU};
  const auto blend = [&, rgb = colours.at(k % colours.size())](int shift) {
    return static_cast<int>(255 - strength * (255 - (rgb >> shift & 0xFF)));
  };
  return format_text("#{:02x}{:02x}{:02x}", blend(16), blend(8), blend(0));
}

}  // namespace rosenblatt
