#include "io/read/column_profile.hpp"

#include <tsl/robin_set.h>

#include "data/cell.hpp"
#include "data/tokenizer.hpp"
#include "data/unicode.hpp"

namespace rosenblatt {
namespace {

struct CellInfo {
  enum class Kind : std::uint8_t { missing, number, integer, string } kind;
  std::int64_t integer = 0;
  double word_count = 0;
};

CellInfo classify_cell(std::string_view cell, const Schema& schema, bool needs_integer) {
  using enum CellInfo::Kind;
  if (is_missing(cell, schema) || cell == python_none) return {missing};
  if (!is_number(cell)) return {string, 0, count_words(fold_case(cell))};
  const auto value = needs_integer ? parse_integer(cell) : std::nullopt;
  return {value ? integer : number, value.value_or(0)};
}

}  // namespace

ColumnProfile::ColumnProfile(const Layout& layout, std::size_t column, const Schema& schema) {
  using enum CellInfo::Kind;
  if (!layout.header.empty()) name = layout.header[column];
  // Long numbers seldom recur, so they are not cached.
  tsl::robin_map<std::string_view, CellInfo, StringHash> cache;
  bool is_cache_complete = true;
  cells.reserve(layout.rows.size());
  for (const SampleRow& row : layout.rows) {
    const std::string& cell = row.cells[column];
    const auto cached = cache.find(cell);
    const CellInfo info =
        cached != cache.end() ? cached->second : classify_cell(cell, schema, has_only_integers());
    if (info.kind == missing) continue;
    if (cached == cache.end() && (info.kind == string || cell.size() <= 4)) {
      cache.emplace(cell, info);
      distinct_string_count += info.kind == string ? 1 : 0;
    } else if (cached == cache.end()) {
      is_cache_complete = false;
    }
    if (info.kind == string) strings.emplace_back(cell);
    if (info.kind == integer && has_only_integers()) integers.push_back(info.integer);
    word_count += info.word_count;
    cells.emplace_back(cell);
  }
  if (is_cache_complete) distinct_cell_count_ = cache.size();
}

std::size_t ColumnProfile::count_distinct_cells() const {
  if (!distinct_cell_count_) {
    distinct_cell_count_ =
        tsl::robin_set<std::string_view, StringHash>(cells.begin(), cells.end()).size();
  }
  return *distinct_cell_count_;
}

bool ColumnProfile::is_class_like() const {
  if (strings.empty() && !has_only_integers()) return false;
  const std::size_t distinct_count = count_distinct_cells();
  return distinct_count >= 2 && distinct_count <= 20 && 2 * distinct_count <= cells.size();
}

}  // namespace rosenblatt
