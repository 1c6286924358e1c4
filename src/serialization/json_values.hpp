#pragma once

#include <nlohmann/json.hpp>

#include <cmath>

#include "rosenblatt/options.hpp"

namespace rosenblatt {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json option_to_json(const OptionValue& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return Json();
        } else if constexpr (std::is_same_v<T, double>) {
          return std::isinf(held) ? Json("inf") : Json(held);  // JSON has no infinity
        } else {
          return Json(held);
        }
      },
      value);
}

inline OptionValue option_from_json(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  return json.get<std::map<std::string, double>>();
}

inline Json to_json(const Settings& settings) {
  Json json = Json::object();
  for (const auto& [name, value] : settings) json[name] = option_to_json(value);
  return json;
}

}  // namespace rosenblatt
