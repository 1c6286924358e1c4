// Dates and times of day, in the notations that exports use.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rosenblatt {

/// Days since 1970, for a date in `date_format` with an optional time and zone. If `date_format` is
/// empty, the cell is a time alone.
std::optional<double> parse_timestamp(std::string_view cell, const std::string& date_format);

/// Whether the cell is little more than a date and a time, in whatever format.
bool resembles_timestamp(std::string_view cell);

struct DateFormatMatch {
  std::optional<std::string> date_format;  ///< unset if the cells are not timestamps
  bool is_ambiguous = false;               ///< day and month could be in either order
};

/// The format that parses the most `cells`, if that is at least 90% of them.
DateFormatMatch find_date_format(std::span<const std::string_view> cells);

}  // namespace rosenblatt
