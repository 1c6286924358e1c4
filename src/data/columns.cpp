#include "data/columns.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "data/cell.hpp"
#include "data/column_name.hpp"
#include "data/limits.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::vector<Slot> match_by_name(const Schema& schema, std::span<const std::string> header) {
  const auto slots = get_slots(schema);
  std::vector<Slot> matched(header.size());
  std::vector<bool> found(slots.size());
  std::vector<bool> taken(header.size());
  // Exact names go first, and a repeated name pairs up in order.
  for (const bool exact : {true, false}) {
    const auto key = [&](const std::string& name) {
      return exact ? name : normalize_column_name(name);
    };
    std::multimap<std::string, std::size_t> unmatched;
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (!taken[i]) unmatched.emplace(key(header[i]), i);
    }
    for (std::size_t c = 0; c < slots.size(); ++c) {
      if (found[c]) continue;
      const std::string column_name = key(schema.columns[c].name);
      const auto match = unmatched.lower_bound(column_name);
      if (match == unmatched.end() || match->first != column_name) continue;
      matched[match->second] = slots[c];
      found[c] = taken[match->second] = true;
      unmatched.erase(match);
    }
  }
  for (std::size_t c = 0; c < slots.size(); ++c) {
    if (found[c] || !is_feature(slots[c].kind)) continue;
    throw DataError(
        format_text("there is no column {}, which the model needs", quote(schema.columns[c].name)));
  }
  // A model from a Matrix does not know its label's name, so the last unused column is the label.
  if (schema.count(ColumnKind::label) == 0) {
    const auto unused = std::find(taken.rbegin(), taken.rend(), false);
    if (unused != taken.rend()) matched[taken.rend() - unused - 1].kind = ColumnKind::label;
  }
  return matched;
}

std::vector<Slot> match_by_position(const Schema& schema, std::size_t width,
                                    std::optional<std::size_t> label) {
  auto slots = get_slots(schema);
  if (schema.count(ColumnKind::label) == 0) slots.push_back({ColumnKind::label});
  const std::size_t with_label = slots.size();
  if (!label && width == with_label) return slots;

  const std::size_t non_label_count = width - (label ? 1 : 0);
  std::erase_if(slots, [](Slot slot) { return slot.kind == ColumnKind::label; });
  if (non_label_count != slots.size()) {
    std::erase_if(slots, [](Slot slot) { return !is_feature(slot.kind); });
  }
  if (non_label_count != slots.size()) {
    throw DataError(format_text(
        "the rows have {} columns, but the model expects {} features, or {} columns with the label",
        width, slots.size(), with_label));
  }
  if (label) slots.insert(slots.begin() + static_cast<std::ptrdiff_t>(*label), {ColumnKind::label});
  return slots;
}

}  // namespace

bool is_feature(ColumnKind kind) {
  return kind == ColumnKind::numeric || kind == ColumnKind::categorical || kind == ColumnKind::text;
}

std::vector<Slot> get_slots(const Schema& schema) {
  std::vector<Slot> slots;
  slots.reserve(schema.columns.size());
  std::size_t numeric_count = 0;
  std::size_t string_count = 0;
  for (const Field& column : schema.columns) {
    const ColumnKind kind = column.kind;
    slots.push_back(
        {kind, kind == ColumnKind::numeric ? numeric_count : string_count, slots.size()});
    if (is_feature(kind)) ++(kind == ColumnKind::numeric ? numeric_count : string_count);
  }
  return slots;
}

std::vector<Slot> find_slots(const Schema& schema, ColumnKind kind) {
  auto slots = get_slots(schema);
  std::erase_if(slots, [&](const Slot& slot) { return slot.kind != kind; });
  return slots;
}

std::size_t find_column(std::string_view column_name, std::span<const std::string> header,
                        std::size_t width) {
  auto found = std::ranges::find(header, column_name);
  if (found == header.end()) {
    found = std::ranges::find(header, normalize_column_name(column_name), normalize_column_name);
  }
  if (found != header.end()) return found - header.begin();
  const auto number = parse_integer(column_name);
  if (number && *number >= 1 && std::cmp_less_equal(*number, width)) return *number - 1;

  std::string names;
  for (const auto& name : header.first(std::min<std::size_t>(header.size(), 20))) {
    names += ", " + quote(name);
  }
  throw OptionError(format_text("there is no column {}; the columns are 1 to {}{}",
                                quote(column_name), width, names));
}

std::size_t count_named_columns(const Schema& schema, std::span<const std::string> cells) {
  if (!schema.named) return 0;
  std::set<std::string> names;
  for (const auto& cell : cells) names.insert(normalize_column_name(cell));
  return std::ranges::count_if(schema.columns, [&](const Field& column) {
    return !column.name.empty() && names.contains(normalize_column_name(column.name));
  });
}

std::vector<Slot> match_columns(const Schema& schema, std::span<const std::string> header,
                                std::size_t width, std::optional<std::size_t> label) {
  if (matches_by_position(schema, header)) return match_by_position(schema, width, label);
  auto slots = match_by_name(schema, header);
  if (label) {
    if (is_feature(slots[*label].kind)) {
      throw OptionError(format_text("{} is one of the model's features, so it cannot be the label",
                                    quote(header[*label])));
    }
    for (Slot& slot : slots) {
      if (slot.kind == ColumnKind::label) slot.kind = ColumnKind::ignored;
    }
    slots[*label].kind = ColumnKind::label;
  }
  return slots;
}

Schema add_default_columns(Schema schema) {
  if (!schema.columns.empty()) return schema;
  if (schema.width > limits::columns) {
    throw DataError(format_text(
        "the model has {} features, too many for a table: give it sparse rows", schema.width));
  }
  for (std::size_t c = 1; c <= schema.width; ++c) {
    schema.columns.push_back({format_text("column {}", c)});
  }
  return schema;
}

}  // namespace rosenblatt
