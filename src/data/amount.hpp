// Numbers with a currency or a unit, such as "R$ 511,41" and "3511.4kg".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace rosenblatt {

struct Amount {
  std::string number;  ///< with its sign and separators
  std::string unit;    ///< case-folded and singular, with # in place of the number
};

/// Nothing unless the cell is one number with a short prefix or suffix.
std::optional<Amount> split_amount(std::string_view cell);

/// For "$#k" and other units that end in k, m, b or bn: the unit "$#*", which stands for them all,
/// and the factor. Any other unit is returned with the factor 1.
std::pair<std::string, double> split_magnitude(std::string_view unit);

/// Whether the unit has no prefix but a currency. Other prefixes usually mark codes: "SKU 12".
bool is_quantity_unit(std::string_view unit);

}  // namespace rosenblatt
