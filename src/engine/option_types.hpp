// The types of options. `read` converts an OptionValue, or returns nothing if it is invalid;
// `write` is the inverse; and `describe_values` is for help and error messages.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <sstream>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/options.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::option_types {

struct BooleanOption {
  static std::optional<bool> read(const OptionValue& value) {
    const auto* flag = std::get_if<bool>(&value);
    return flag != nullptr ? std::optional(*flag) : std::nullopt;
  }
  static OptionValue write(bool flag) { return flag; }
  static std::string describe_values() { return "true or false"; }
};

struct IntegerOption {
  std::int64_t minimum;
  std::int64_t maximum = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] std::optional<std::int64_t> read(const OptionValue& value) const {
    std::optional<std::int64_t> number;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) number = *integer;
    if (const auto* flag = std::get_if<bool>(&value)) number = *flag;
    return number && *number >= minimum && *number <= maximum ? number : std::nullopt;
  }
  static OptionValue write(std::int64_t number) { return number; }
  [[nodiscard]] std::string describe_values() const {
    return maximum == std::numeric_limits<std::int64_t>::max()
               ? format_text("a whole number of at least {}", minimum)
               : format_text("a whole number from {} to {}", minimum, maximum);
  }
};

struct RealOption {
  const char* description;
  bool (*is_valid)(double);

  [[nodiscard]] std::optional<double> read(const OptionValue& value) const {
    double number = std::numeric_limits<double>::quiet_NaN();
    if (const auto* real = std::get_if<double>(&value)) number = *real;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      number = static_cast<double>(*integer);
    }
    return std::isfinite(number) && is_valid(number) ? std::optional(number) : std::nullopt;
  }
  static OptionValue write(double number) { return number; }
  [[nodiscard]] std::string describe_values() const { return description; }
};

/// Infinity may also be the text "inf", which is how JSON holds it.
struct PositiveOrInfiniteOption {
  static std::optional<double> read(const OptionValue& value) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (value == OptionValue(infinity) || value == OptionValue(std::string("inf"))) return infinity;
    return RealOption{"", [](double v) { return v > 0; }}.read(value);
  }
  static OptionValue write(double number) { return number; }
  static std::string describe_values() { return "a number above 0, or inf"; }
};

constexpr RealOption any_number{"a number", [](double) { return true; }};
constexpr RealOption positive{"a number above 0", [](double v) { return v > 0; }};
constexpr RealOption non_negative{"a number of at least 0", [](double v) { return v >= 0; }};
constexpr RealOption unit_interval{"a number from 0 to 1",
                                   [](double v) { return v >= 0 && v <= 1; }};
constexpr RealOption open_unit_interval{"a number above 0 and below 1",
                                        [](double v) { return v > 0 && v < 1; }};

/// One number, or several as text with commas between them.
struct SizeListOption {
  static constexpr IntegerOption size_type{1, 100'000};

  static std::optional<std::vector<std::int64_t>> read(const OptionValue& value) {
    std::vector<std::int64_t> sizes;
    std::istringstream text(to_string(value));
    for (std::string item; std::getline(text, item, ',');) {
      sizes.push_back(parse_integer(item).value_or(0));
      if (!size_type.read(sizes.back()) || sizes.size() > 100) return std::nullopt;
    }
    return sizes.empty() ? std::nullopt : std::optional(sizes);
  }
  static OptionValue write(const std::vector<std::int64_t>& sizes) {
    return sizes | std::views::transform([](std::int64_t size) { return std::to_string(size); }) |
           std::views::join_with(',') | std::ranges::to<std::string>();
  }
  static std::string describe_values() {
    return "up to 100 sizes such as 100,50, each " + size_type.describe_values();
  }
};

struct LabelOption {
  static std::optional<std::string> read(const OptionValue& value) { return to_string(value); }
  static OptionValue write(const std::string& label) { return label; }
  static std::string describe_values() { return "a label"; }
};

/// Products separated by semicolons, each of column names separated by commas.
struct CrossOption {
  using Products = std::vector<std::vector<std::string>>;

  static std::optional<Products> read(const OptionValue& value) {
    Products products;
    std::istringstream text(value == OptionValue() ? "" : to_string(value));
    for (std::string product; std::getline(text, product, ';');) {
      products.push_back(product | std::views::split(',') |
                         std::ranges::to<std::vector<std::string>>());
      if (products.back().size() < 2 || products.back().size() > 8) return std::nullopt;
    }
    return products;
  }
  static OptionValue write(const Products& products) {
    std::string text;
    for (const auto& names : products) {
      if (!text.empty()) text += ';';
      text.append_range(names | std::views::join_with(','));
    }
    return text.empty() ? OptionValue() : text;
  }
  static std::string describe_values() { return "2 to 8 columns, such as age,plan"; }
};

template <class Type>
struct NullableOption {
  Type type;

  [[nodiscard]] auto read(const OptionValue& value) const {
    using Result = std::optional<decltype(type.read(value))>;
    if (std::holds_alternative<std::monostate>(value)) return Result(std::in_place);
    const auto inner = type.read(value);
    return inner ? Result(inner) : Result();
  }
  static OptionValue write(const auto& inner) {
    return inner ? Type::write(*inner) : OptionValue();
  }
  [[nodiscard]] std::string describe_values() const { return type.describe_values() + ", or none"; }
};

/// `names` follow the order of the enumerators. An empty name stands for no value: None in Python.
template <class Enum>
struct EnumOption {
  std::vector<std::string> names;

  [[nodiscard]] std::optional<Enum> read(const OptionValue& value) const {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (write(static_cast<Enum>(i)) == value) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }
  [[nodiscard]] OptionValue write(Enum choice) const {
    const std::string& name = names.at(static_cast<std::size_t>(choice));
    return name.empty() ? OptionValue() : name;
  }
  [[nodiscard]] std::string describe_values() const {
    std::string description = "one of";
    for (const auto& name : names) description += " " + (name.empty() ? "none" : name) + ",";
    description.pop_back();
    return description;
  }
};

struct ClassWeightOption {
  static std::optional<ClassWeight> read(const OptionValue& value) {
    if (value == OptionValue()) return ClassWeight{};
    if (value == OptionValue(std::string("balanced"))) return ClassWeight{true, {}};
    const auto* weights = std::get_if<std::map<std::string, double>>(&value);
    const auto is_valid = [](const auto& entry) {
      return non_negative.read(entry.second).has_value();
    };
    if (weights == nullptr || !std::ranges::all_of(*weights, is_valid)) return std::nullopt;
    return ClassWeight{false, *weights};
  }
  static OptionValue write(const ClassWeight& weight) {
    if (weight.balanced) return std::string("balanced");
    return weight.by_label.empty() ? OptionValue() : weight.by_label;
  }
  static std::string describe_values() {
    return "none, balanced, or labels with weights that are not negative";
  }
};

}  // namespace rosenblatt::option_types
