#include "cli/option_text.hpp"

#include <algorithm>
#include <sstream>

#include "data/cell.hpp"
#include "data/number.hpp"
#include "data/unicode.hpp"
#include "engine/registry.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

std::string replace_character(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');) items.emplace_back(trim(item));
  return items;
}

/// Labels with weights, as in "spam=5,ham=1".
std::map<std::string, double> parse_weights(const std::string& text) {
  std::map<std::string, double> weights;
  for (const std::string& item : split_at_commas(text)) {
    const std::size_t mark = item.find_last_of("=:");
    const auto weight =
        mark == std::string::npos ? std::nullopt : parse_number(item.substr(mark + 1));
    if (!weight) {
      throw OptionError("class weights are written LABEL=WEIGHT,LABEL=WEIGHT, not " + item);
    }
    weights[item.substr(0, mark)] = *weight;
  }
  return weights;
}

std::string format_setting(const Settings& settings, std::string_view name) {
  return to_string(std::ranges::find(settings, name, &Settings::value_type::first)->second);
}

std::string describe_defaults(const OptionInfo& option) {
  if (option.algorithms.empty()) return format_setting(get_options(FeatureOptions{}), option.name);
  std::map<std::string, std::string> algorithms_by_default;  // by their default
  for (const Algorithm algorithm : option.algorithms) {
    std::string& names =
        algorithms_by_default[format_setting(get_options(Options(algorithm)), option.name)];
    names += format_text("{}{}", names.empty() ? "" : ", ", to_string(algorithm));
  }
  std::string text;
  for (const auto& [value, names] : algorithms_by_default) {
    text += format_text("{}{}: {}", text.empty() ? "" : "; ", names, value);
  }
  const bool read_by_all = option.algorithms == list_algorithms();
  return read_by_all && algorithms_by_default.size() == 1 ? algorithms_by_default.begin()->first
                                                          : text;
}

}  // namespace

std::string to_flag_name(std::string_view option) { return replace_character(option, '_', '-'); }

std::string format_flag(std::string_view setting) {
  if (setting.empty()) return {};
  const std::string_view name = setting.substr(0, setting.find('='));
  if (setting.ends_with("=true")) return "--" + to_flag_name(name);
  if (setting.ends_with("=false")) return "--no-" + to_flag_name(name);
  return "--" + to_flag_name(name) + replace_character(setting.substr(name.size()), '=', ' ');
}

std::string translate_options(std::string_view message) {
  if (!message.contains('`')) return std::string(message);
  std::vector<std::string> names{"algorithm",       "categorical",   "columns",   "decimal",
                                 "delimiter",       "encoding",      "header",    "ignore",
                                 "index_base",      "label",         "missing",   "numeric",
                                 "skip_bad_lines",  "skip_lines",    "text",      "weight",
                                 "label_separator", "keep_columns",  "threshold", "max_model_size",
                                 "format",          "probabilities", "group",     "time"};
  for (const OptionInfo& option : describe_options()) names.emplace_back(option.name);
  std::string text(message);
  // Other backticks, which a quoted cell may contain, stay.
  for (std::size_t start = 0; (start = text.find('`', start)) != std::string::npos; ++start) {
    const std::size_t end = text.find('`', start + 1);
    const std::string setting = text.substr(start + 1, end - start - 1);
    if (end != std::string::npos &&
        std::ranges::contains(names, setting.substr(0, setting.find('=')))) {
      text.replace(start, end - start + 1, format_flag(setting));
    }
  }
  return text;
}

OptionValue parse_value(std::string_view option, const std::string& text) {
  if (option == "positive" || option == "cross") return text;
  const std::string folded = fold_case(text);
  if (folded == "none") return {};
  if (folded == "true" || folded == "false") return folded == "true";
  if (const auto integer = parse_integer(text)) return *integer;
  if (const auto number = parse_number(text)) return *number;
  if (option == "class_weight" && folded != "balanced") return parse_weights(text);
  return replace_character(folded, '-', '_');
}

Grid::value_type parse_axis(const std::string& text) {
  const std::size_t mark = text.find('=');
  if (mark == std::string::npos || mark + 1 == text.size()) {
    throw OptionError("a grid is written OPTION=VALUE,VALUE, not " + text);
  }
  Grid::value_type axis{replace_character(text.substr(0, mark), '-', '_'), {}};
  for (const std::string& item : split_at_commas(text.substr(mark + 1))) {
    axis.second.push_back(parse_value(axis.first, item));
  }
  return axis;
}

std::string describe(const OptionInfo& option) {
  constexpr std::string_view choice = "one of ";
  const std::string choices =
      option.accepts.starts_with(choice) ? ": " + option.accepts.substr(choice.size()) : "";
  return format_text("{}{}\n[{}]", option.help, choices, describe_defaults(option));
}

}  // namespace rosenblatt::cli
