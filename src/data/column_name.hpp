#pragma once

#include <string>

#include "data/cell.hpp"
#include "data/unicode.hpp"

namespace rosenblatt {

/// A name without what tends to change between exports: letter case and word separators.
inline std::string normalize_column_name(std::string_view name) {
  std::string key = fold_case(trim(name));
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '\n'; });
  return key;
}

}  // namespace rosenblatt
