#include "workflow/column_kind_check.hpp"

#include <algorithm>
#include <cmath>

#include "data/cell.hpp"
#include "data/columns.hpp"
#include "data/tokenizer.hpp"
#include "data/unicode.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

bool is_fraction(std::string_view cell) {
  const auto number = parse_with_either_mark(cell);
  return number && *number != std::trunc(*number);
}

/// The categories of a column that the model stores by name.
std::vector<std::string_view> list_categories(const Pipeline& pipeline, const Slot& slot) {
  const std::string prefix = pipeline.schema.columns[slot.column].name + '=';
  std::vector<std::string_view> categories;
  for (const std::string_view name : pipeline.vocabulary.names) {
    if (name.starts_with(prefix) && !name.ends_with("=(missing)")) {
      categories.push_back(name.substr(prefix.size()));
    }
  }
  return categories;
}

/// What the values are, if they are all unseen and of a kind that no training category has.
std::optional<std::string_view> find_other_kind(const Pipeline& pipeline, const Slot& slot,
                                                std::span<const std::string_view> values) {
  const auto* encoder = pipeline.find<OneHotEncoder>();
  const auto is_known = [&](std::string_view value) {
    return pipeline.vocabulary.entries.contains(encoder->compute_key(value, slot.index));
  };
  if (encoder == nullptr || std::ranges::any_of(values, is_known)) return std::nullopt;
  const auto categories = list_categories(pipeline, slot);
  if (categories.empty()) return std::nullopt;
  if (std::ranges::all_of(values, is_number)) {
    if (std::ranges::none_of(categories, is_number)) return "numbers";
    if (std::ranges::any_of(values, is_fraction) && std::ranges::none_of(categories, is_fraction)) {
      return "real numbers";
    }
  }
  if (std::ranges::none_of(values, is_number) && std::ranges::all_of(categories, is_number)) {
    return "words";
  }
  if (std::ranges::all_of(values, [](auto value) { return count_words(value) >= 5; }) &&
      std::ranges::all_of(categories, [](auto value) { return count_words(value) <= 2; })) {
    return "sentences";
  }
  return std::nullopt;
}

}  // namespace

void check_column_kinds(const Pipeline& pipeline, const Table& table, std::string_view source) {
  // One odd value may be a new category, or a very short text.
  constexpr std::size_t min_category_count = 2;
  constexpr std::size_t min_text_count = 5;
  for (const Slot& slot : get_slots(pipeline.schema)) {
    if (slot.kind != ColumnKind::categorical && slot.kind != ColumnKind::text) continue;
    const Strings& dictionary = table.string_columns[slot.index].dictionary;
    std::vector<std::string_view> values;
    for (std::size_t code = 0; code < dictionary.size(); ++code) {
      if (!dictionary[code].empty()) values.push_back(dictionary[code]);
    }
    std::optional<std::string_view> kind;
    if (slot.kind == ColumnKind::text) {
      if (values.size() >= min_text_count && std::ranges::all_of(values, is_number)) {
        kind = "numbers";
      }
    } else if (values.size() >= min_category_count || std::ranges::any_of(values, is_fraction)) {
      kind = find_other_kind(pipeline, slot, values);
    }
    if (!kind) continue;
    throw DataError(format_text(
        "{}: the column {} holds {}, such as {}, but it was {} in training, with no such values",
        source, quote(pipeline.schema.columns[slot.column].name), *kind, quote(values[0]),
        to_string(slot.kind)));
  }
}

}  // namespace rosenblatt
