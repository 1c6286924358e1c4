#include "io/read/label_lists.hpp"

#include <algorithm>
#include <set>

#include "data/cell.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

bool is_bracketed(std::string_view cell) { return cell.starts_with('[') && cell.ends_with(']'); }

}  // namespace

std::vector<std::string_view> split_labels(std::string_view cell, std::string_view separator) {
  const bool is_list_literal = separator == "," && is_bracketed(cell);
  if (is_list_literal) cell = cell.substr(1, cell.size() - 2);
  std::vector<std::string_view> parts;
  while (!(cell = trim(cell)).empty()) {
    const bool opens_quote = is_list_literal && (cell[0] == '"' || cell[0] == '\'');
    const std::size_t closing = opens_quote ? cell.find(cell[0], 1) : std::string_view::npos;
    const std::size_t end =
        separator.empty() ? std::string_view::npos
                          : cell.find(separator, closing == std::string_view::npos ? 0 : closing);
    std::string_view part = trim(cell.substr(0, end));
    if (closing != std::string_view::npos && closing + 1 == part.size()) {
      part = trim(part.substr(1, closing - 1));
    }
    if (!part.empty()) parts.push_back(part);
    if (end == std::string_view::npos) break;
    cell.remove_prefix(end + separator.size());
  }
  return parts;
}

std::optional<std::size_t> find_label_list_column(std::span<const ColumnProfile> profiles,
                                                  std::string_view separator) {
  std::optional<std::size_t> best;
  std::size_t best_part_count = SIZE_MAX;
  for (std::size_t c = 0; c < profiles.size(); ++c) {
    std::set<std::string_view> distinct_parts;
    std::size_t part_count = 0;
    bool has_list = false;
    for (const std::string_view cell : profiles[c].cells) {
      const auto parts = split_labels(cell, separator);
      distinct_parts.insert_range(parts);
      part_count += parts.size();
      has_list = has_list || parts.size() > 1;
    }
    if (has_list && 2 * distinct_parts.size() <= part_count && part_count <= best_part_count) {
      best = c;
      best_part_count = part_count;
    }
  }
  return best;
}

std::optional<std::string> describe_joined_labels(const ColumnProfile& profile) {
  const std::set<std::string_view> cells(std::from_range, profile.cells);
  for (const std::string_view separator : {"|", ";", ",", " "}) {
    std::set<std::string_view> single_labels;
    for (const std::string_view cell : cells) {
      if (const auto parts = split_labels(cell, separator); parts.size() == 1) {
        single_labels.insert(parts[0]);
      }
    }
    for (const std::string_view cell : cells) {
      const auto parts = split_labels(cell, separator);
      const bool joins_labels =
          parts.size() > 1 && !is_number(cell) &&
          std::ranges::all_of(parts, [&](auto part) { return single_labels.contains(part); });
      if (!joins_labels) continue;
      return format_text(
          "the label {} is read as one class; if it is a list of labels, pass "
          "`label_separator='{}'`",
          quote(cell), separator);
    }
  }
  return std::nullopt;
}

}  // namespace rosenblatt
