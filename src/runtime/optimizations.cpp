#include "runtime/optimizations.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>

#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

bool is_enabled(Optimization optimization) {
  static constexpr std::array names{"speculative_filter", "margin_filter",   "async_prefetch",
                                    "register_weights",   "certified_score", "certified_stop"};
  static const auto is_disabled = [] {
    std::array<bool, names.size()> flags{};
    const char* list = std::getenv("ROSENBLATT_DISABLE");
    for (const auto item : std::views::split(std::string_view(list != nullptr ? list : ""), ',')) {
      const std::string_view name(item);
      const std::size_t index = std::ranges::find(names, name) - names.begin();
      if (index == names.size()) {
        throw OptionError(
            format_text("ROSENBLATT_DISABLE has unknown name '{}', expected {:n:s}", name, names));
      }
      flags[index] = true;
    }
    return flags;
  }();
  return !is_disabled[static_cast<std::size_t>(optimization)];
}

}  // namespace rosenblatt
