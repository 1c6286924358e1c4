// Detects columns that only name or count the rows.

#include <algorithm>
#include <array>
#include <cctype>

#include "data/leading_index.hpp"
#include "data/unicode.hpp"
#include "io/read/column_profile.hpp"

namespace rosenblatt {

bool is_index_name(std::string_view name) {
  constexpr std::array<std::string_view, 18> names{
      "#",   "id",     "idx",      "index",      "no",        "no.",     "nr",   "row",  "rowid",
      "key", "rownum", "rownames", "row_number", "rownumber", "level_0", "编号", "序号", "行号"};
  const std::string folded = fold_case(name);
  return std::ranges::contains(names, folded) || folded.starts_with("unnamed: 0") ||
         folded.starts_with("__index_level_");
}

bool is_identifier_name(std::string_view name) {
  const std::string folded = fold_case(name);
  // "UserID" has the suffix; "PAID" and "ACID" do not.
  const bool has_camel_case_suffix =
      name.size() > 2 && (name.ends_with("Id") || name.ends_with("ID")) &&
      std::islower(static_cast<unsigned char>(name[name.size() - 3])) != 0;
  return is_index_name(name) || has_camel_case_suffix || folded.ends_with("_id") ||
         folded.ends_with(" id") || folded.ends_with(".id") || folded.starts_with("id_");
}

bool is_row_number(const ColumnProfile& profile, const Layout& layout, std::size_t column) {
  const std::size_t row_count = profile.integers.size();
  if (row_count != layout.rows.size() || row_count < 3) return false;
  const bool may_repeat =
      is_identifier_name(profile.name) || (column == 0 && layout.header.empty());
  if (!may_repeat && profile.count_distinct_cells() < row_count) return false;
  std::vector<std::int64_t> values = profile.integers;
  const bool is_monotonic =
      std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater{});
  const std::size_t run_count = row_count - count_increments(values);
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  const std::size_t distinct_count = values.size();
  const auto range =
      static_cast<std::uint64_t>(values.back()) - static_cast<std::uint64_t>(values.front());

  // An index repeats after tables are concatenated, and may then be shuffled.
  const bool is_dense_from_start = (values[0] == 0 || values[0] == 1) && range < 2 * distinct_count;
  if (is_index_name(profile.name) &&
      (3 * run_count <= row_count ||
       (is_dense_from_start && distinct_count >= 20 && 10 * distinct_count >= row_count))) {
    return true;
  }
  if (is_identifier_name(profile.name)) return 10 * distinct_count >= 9 * row_count;
  if (column == 0 && layout.header.empty() && is_dense_from_start && 32 * run_count <= row_count) {
    return true;
  }
  if (distinct_count < row_count) return false;
  const bool is_consecutive = range == distinct_count - 1;
  if (column > 0) return is_consecutive && distinct_count >= 50;
  return (is_consecutive && distinct_count >= 10) || (is_monotonic && distinct_count >= 50);
}

void drop_if_identifier(Table& table, std::size_t column) {
  const auto cells = table.string_columns.begin() +
                     static_cast<std::ptrdiff_t>(get_slots(table.schema)[column].index);
  const auto present_count = std::ranges::count_if(
      cells->codes, [&](std::uint32_t code) { return !cells->dictionary[code].empty(); });
  const auto has_missing = present_count < std::ssize(cells->codes);
  if (2 * (std::ssize(cells->dictionary) - (has_missing ? 1 : 0)) <= present_count) return;
  table.string_columns.erase(cells);
  table.schema.columns[column].kind = ColumnKind::identifier;
}

}  // namespace rosenblatt
