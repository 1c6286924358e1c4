// Formats counts, percentages and lists for messages.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rosenblatt {

/// "1 row", "2 rows"
std::string format_count(std::uint64_t count, std::string_view noun, std::string_view plural = {});
std::string format_percent(double fraction, int decimals = 2);
/// "a, b, c", or the first few "and 7 more".
std::string format_list(std::span<const std::string> names);
/// The same for rows, which are shown as counted from `first`.
std::string format_list(std::span<const std::uint32_t> rows, std::size_t first);

}  // namespace rosenblatt
