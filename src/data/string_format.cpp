#include "data/string_format.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::string join_items(std::size_t count, const char* last_separator, auto item) {
  constexpr std::size_t max_items = 8;
  std::string text;
  for (std::size_t i = 0; i < std::min(count, max_items); ++i) {
    text += (i == 0 ? "" : i + 1 == count ? last_separator : ", ") + item(i);
  }
  return count > max_items ? format_text("{} and {} more", text, count - max_items) : text;
}

}  // namespace

std::string format_count(std::uint64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return format_text("{} {}", count, plural);
  return format_text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_percent(double fraction, int decimals) {
  return format_text("{:.{}f}%", 100 * fraction, decimals);
}

std::string format_list(std::span<const std::string> names) {
  return join_items(names.size(), ", ", [&](std::size_t i) { return names[i]; });
}

std::string format_list(std::span<const std::uint32_t> rows, std::size_t first) {
  return join_items(rows.size(), " and ",
                    [&](std::size_t i) { return std::to_string(rows[i] + first); });
}

}  // namespace rosenblatt
