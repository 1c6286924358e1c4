#include "engine/recipe_options.hpp"

#include "data/cell.hpp"
#include "data/number.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

std::optional<ThresholdTarget> parse_threshold(const OptionValue& value) {
  using enum ThresholdTarget::Metric;
  if (value == OptionValue()) return std::nullopt;
  const std::string text = fold_case(to_string(value));
  if (text == "f1") return ThresholdTarget{f1};
  for (const auto& [prefix, metric] :
       {std::pair<std::string_view, ThresholdTarget::Metric>("precision=", precision),
        {"recall=", recall},
        {"", probability}}) {
    if (!text.starts_with(prefix)) continue;
    const double number = parse_number(text.substr(prefix.size())).value_or(-1);
    if (number >= 0 && number <= 1) return ThresholdTarget{metric, number};
  }
  throw OptionError(format_text(
      "threshold must be P, precision=P, recall=P or f1, with P from 0 to 1, not {}", text));
}

std::optional<std::uint64_t> parse_byte_count(const OptionValue& value) {
  if (value == OptionValue()) return std::nullopt;
  const std::string text = fold_case(to_string(value));
  for (const auto& [suffix, factor] : {std::pair<std::string_view, double>("kb", 1e3),
                                       {"mb", 1e6},
                                       {"gb", 1e9},
                                       {"k", 1e3},
                                       {"m", 1e6},
                                       {"g", 1e9},
                                       {"kib", 0x1p10},
                                       {"mib", 0x1p20},
                                       {"gib", 0x1p30},
                                       {"b", 1},
                                       {"", 1}}) {
    if (!text.ends_with(suffix)) continue;
    const std::string number(trim(std::string_view(text).substr(0, text.size() - suffix.size())));
    const double bytes = parse_number(number).value_or(0) * factor;
    if (bytes >= 1 && bytes < 0x1p62) return static_cast<std::uint64_t>(bytes);
  }
  throw OptionError(
      format_text("max_model_size must be a size such as 500kB or 2MB, not {}", to_string(value)));
}

}  // namespace rosenblatt
