#include "data/timestamp.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <spanstream>

#include "data/cell.hpp"

namespace rosenblatt {
namespace {

using namespace std::chrono;

/// Parses `value` from the start of `text`, and on success removes what it parsed.
template <class T>
bool consume(std::string_view& text, const char* format, T& value) {
  std::ispanstream stream(text);
  if (!from_stream(stream, format, value)) return false;
  text.remove_prefix(stream.eof() ? text.size() : static_cast<std::size_t>(stream.tellg()));
  return true;
}

void strip_prefix(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// The offset from UTC. A named zone counts as UTC.
std::optional<minutes> parse_zone(std::string_view text) {
  strip_prefix(text, " ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (text.empty()) return minutes(0);
  const bool is_negative = text.starts_with('-');
  if (!is_negative && !text.starts_with('+')) return std::nullopt;
  text.remove_prefix(1);
  minutes offset{};
  const char* format = text.contains(':') ? "%R" : text.size() > 2 ? "%H%M" : "%H";
  if (!consume(text, format, offset) || !text.empty()) return std::nullopt;
  return is_negative ? -offset : offset;
}

std::optional<nanoseconds> parse_time(std::string_view text) {
  const bool is_twelve_hour = text.find_first_of("Mm") != std::string_view::npos;
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%T", "%R"}) {
    nanoseconds time{};
    std::string_view rest = text;
    if ((format[1] == 'I' && !is_twelve_hour) || !consume(rest, format, time)) continue;
    if (const auto zone = parse_zone(rest)) return time - *zone;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_timestamp(std::string_view cell, const std::string& date_format) {
  duration<double, days::period> total{};
  if (!date_format.empty()) {
    year_month_day date{};
    // %Y also accepts the two digits of a short year or of a day.
    if (!consume(cell, date_format.c_str(), date) || date.year() < year(1000)) return std::nullopt;
    total = sys_days(date).time_since_epoch();
    if (cell.empty()) return total.count();
    strip_prefix(cell, " T,:_at");
  }
  const auto time = parse_time(cell);
  if (!time) return std::nullopt;
  // A zone may move the time to another day. Whole days are added first, to round as for a frame.
  const days day_shift = floor<days>(*time);
  total += day_shift;
  total += *time - day_shift;
  return total.count();
}

bool resembles_timestamp(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  return cell.size() <= 40 && colon > 0 && colon < cell.size() - 1 && is_digit(cell[colon - 1]) &&
         is_digit(cell[colon + 1]) && std::ranges::count_if(cell, is_digit) >= 8;
}

DateFormatMatch find_date_format(std::span<const std::string_view> cells) {
  constexpr std::array formats{"%F",
                               "%Y/%m/%d",
                               "%Y.%m.%d",
                               "%Y年%m月%d日",
                               "%d.%m.%Y",
                               "%d.%m.%y",
                               "%m/%d/%Y",
                               "%d/%m/%Y",
                               "%m/%d/%y",
                               "%d/%m/%y",
                               "%m-%d-%Y",
                               "%d-%m-%Y",
                               "%b %d, %Y",
                               "%b %d %Y",
                               "%d %b %Y",
                               "%d-%b-%Y",
                               "%d-%b-%y",
                               "%d/%b/%Y",
                               "%a, %d %b %Y",
                               "%a %b %d %Y",
                               "%a, %b %d, %Y",
                               ""};
  const auto could_be_timestamp = [](std::string_view cell) {
    return cell.size() <= 48 && std::ranges::count_if(cell, is_digit) >= 3;
  };
  DateFormatMatch match;
  std::size_t failure_limit = cells.size() / 10;
  for (const std::string date_format : formats) {
    std::size_t failure_count = 0;
    std::size_t cell_count = 0;
    for (const std::string_view cell : cells) {
      failure_count += could_be_timestamp(cell) && parse_timestamp(cell, date_format) ? 0 : 1;
      if (failure_count > failure_limit || (++cell_count == 5 && failure_count == 5)) break;
    }
    if (failure_count > failure_limit || failure_count == cell_count) continue;
    const bool is_tied = match.date_format && failure_count == failure_limit;
    match = {date_format, is_tied};
    failure_limit = failure_count;
  }
  return match;
}

}  // namespace rosenblatt
