// Infers which column is the label.

#include <algorithm>
#include <ranges>

#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "io/read/column_profile.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// Names that features have too.
bool is_possible_label_name(std::string_view name) {
  return is_label_name(name) || matches_any(name, {"class", "y", "outcome"});
}

bool could_be_label(const Field& column) {
  return column.kind == ColumnKind::categorical ||
         (column.kind == ColumnKind::numeric && !column.date_format && column.unit.empty());
}

/// The last column or, if that is text, the first that is not.
std::size_t find_label_by_position(std::span<const Field> columns) {
  const auto last = std::ranges::find_last_if(columns, [](const Field& column) {
                      return could_be_label(column) || column.kind == ColumnKind::text;
                    }).begin();
  if (last == columns.end()) {
    const bool is_last_ignored = columns.size() > 1 && columns.back().kind == ColumnKind::ignored;
    return columns.size() - (is_last_ignored ? 2 : 1);
  }
  const auto first = std::ranges::find_if(columns, could_be_label);
  return (last->kind == ColumnKind::text && first != columns.end() ? first : last) -
         columns.begin();
}

}  // namespace

bool is_label_name(std::string_view name) {
  return matches_any(name, {"label", "labels", "target", "标签"});
}

std::size_t infer_label_column(std::span<const Field> columns,
                               std::span<const ColumnProfile> profiles,
                               std::vector<std::string>& notes) {
  std::size_t label = find_label_by_position(columns);
  if (is_possible_label_name(profiles[label].name) && profiles[label].is_class_like() &&
      std::ranges::none_of(profiles, is_label_name, &ColumnProfile::name)) {
    return label;
  }
  for (std::size_t c = 0; c < columns.size() && !is_label_name(profiles[label].name); ++c) {
    const bool is_discrete = !profiles[c].strings.empty() || profiles[c].has_only_integers();
    if (!could_be_label(columns[c]) || !is_discrete) continue;
    const bool replaces_quantity =
        profiles[label].strings.empty() && !profiles[label].is_class_like() &&
        is_possible_label_name(profiles[c].name) && profiles[c].is_class_like();
    if (is_label_name(profiles[c].name) || replaces_quantity) label = c;
  }
  if (is_label_name(profiles[label].name)) return label;

  std::vector<std::string> candidates;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (c != label && could_be_label(columns[c]) && profiles[c].is_class_like()) {
      candidates.push_back(quote(columns[c].name));
    }
  }
  if (!candidates.empty()) {
    notes.push_back(format_text(
        "the label column {} is a guess; the other candidates are {}. Choose with `label`",
        quote(columns[label].name), format_list(candidates)));
  }
  return label;
}

}  // namespace rosenblatt
