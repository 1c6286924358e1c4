#include "data/amount.hpp"

#include <algorithm>
#include <array>

#include "data/cell.hpp"
#include "data/unicode.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::size_t max_affix_bytes = 16;

}  // namespace

std::optional<Amount> split_amount(std::string_view cell) {
  const bool in_brackets = cell.size() > 2 && cell.starts_with('(') && cell.ends_with(')');
  if (in_brackets) cell = cell.substr(1, cell.size() - 2);
  std::size_t begin = cell.find_first_of(digits);
  if (begin > max_affix_bytes || cell.size() > 64 || !is_text(cell)) return std::nullopt;
  std::size_t end = cell.find_last_of(digits) + 1;
  // The last digit may be an exponent of the unit, as in "m2".
  if (end == cell.size() && end >= begin + 3 && cell[end - 2] == 'm') {
    end = cell.find_last_of(digits, end - 2) + 1;
  }
  if (begin == 1 && (cell[0] == '.' || cell[0] == ',')) begin = 0;

  std::string_view prefix = cell.substr(0, begin);
  const bool is_negative =
      drop_prefix(prefix, minus_signs) || drop_suffix(prefix, minus_signs) || in_brackets;
  if (prefix == "+") prefix = {};
  Amount amount{(is_negative ? "-" : "") + std::string(cell.substr(begin, end - begin)), {}};
  std::string suffix = fold_case(trim(cell.substr(end)));
  if (suffix.size() > max_affix_bytes || std::ranges::count(suffix, ' ') > 1) return std::nullopt;
  if (suffix.size() > 2 && suffix.ends_with('s') && !suffix.ends_with("/s")) suffix.pop_back();
  amount.unit = fold_case(trim(prefix)) + '#' + suffix;
  if (amount.unit == "#" || !is_number(amount.number)) return std::nullopt;
  return amount;
}

std::pair<std::string, double> split_magnitude(std::string_view unit) {
  const std::size_t end = unit.rfind('#') + 1;
  for (const auto& [suffix, factor] :
       {std::pair("", 1.0), {"k", 1e3}, {"m", 1e6}, {"b", 1e9}, {"bn", 1e9}}) {
    if (unit.substr(end) == suffix) return {std::string(unit.substr(0, end)) + '*', factor};
  }
  return {std::string(unit), 1};
}

bool is_quantity_unit(std::string_view unit) {
  constexpr std::array<std::string_view, 30> currencies{
      "usd", "eur", "gbp", "jpy", "cny", "rmb", "inr", "brl", "chf", "cad",
      "aud", "nzd", "hkd", "sgd", "sek", "nok", "dkk", "pln", "rub", "krw",
      "mxn", "zar", "idr", "aed", "try", "rs",  "rp",  "rm",  "kr",  "fr"};
  std::string_view prefix = unit.substr(0, unit.find('#'));
  if (prefix.ends_with('.')) prefix.remove_suffix(1);
  return prefix.empty() || has_currency_sign(prefix) || std::ranges::contains(currencies, prefix);
}

}  // namespace rosenblatt
