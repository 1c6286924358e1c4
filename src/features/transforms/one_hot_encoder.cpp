#include "features/transforms/one_hot_encoder.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "data/association.hpp"
#include "data/cell.hpp"
#include "data/label_matching.hpp"
#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::uint64_t hash_spelling(std::string_view cell, std::size_t column) {
  return hash_text(cell, ~std::uint64_t{column});
}

/// The form that all spellings of a category share, in a file and in a DataFrame.
std::string normalize_category(std::string_view cell, char decimal) {
  if (cell.find_first_of(".,") != std::string_view::npos &&
      cell.find_first_not_of("0123456789+-.,e") == std::string_view::npos) {
    const auto number = parse_with_either_mark(cell, decimal);
    if (number) return normalize_label(format_number(*number));
  }
  std::string key = normalize_label(cell);
  return key == "none" ? "" : key;
}

struct Spelling {
  std::string_view text;
  ClassCounts counts;
};

/// The groups of two or more spellings of one category in a column, with their rows' classes.
std::vector<std::vector<Spelling>> find_variants(const Table& table, std::size_t column) {
  const StringColumn& cells = table.string_columns[column];
  std::vector<std::tuple<std::string, std::string_view, std::size_t>> normalized;
  for (std::size_t code = 0; code < cells.dictionary.size(); ++code) {
    const std::string_view text = cells.dictionary[code];
    normalized.emplace_back(normalize_category(text, table.schema.decimal), text, code);
  }
  std::ranges::sort(normalized);

  std::vector<std::vector<Spelling>> groups;
  std::vector<Spelling*> spellings(normalized.size());  // by code
  const auto have_same_key = [](const auto& a, const auto& b) { return get<0>(a) == get<0>(b); };
  for (const auto variants : normalized | std::views::chunk_by(have_same_key)) {
    if (variants.size() < 2) continue;
    auto& group = groups.emplace_back(variants.size());
    for (auto [spelling, variant] : std::views::zip(group, variants)) {
      spelling = {get<1>(variant), ClassCounts(std::min(table.labels.classes.size(), 64UZ))};
      spellings[get<2>(variant)] = &spelling;
    }
  }
  for (std::size_t row = 0; !groups.empty() && row < table.labels.get_row_count(); ++row) {
    if (Spelling* spelling = spellings[cells.codes[row]]) {
      for (const auto label : table.labels.get_row(row)) {
        ++spelling->counts[label % spelling->counts.size()];
      }
    }
  }
  return groups;
}

}  // namespace

bool OneHotEncoder::is_distinct(std::string_view cell, std::size_t column) const {
  return std::ranges::binary_search(distinct_spellings_, hash_spelling(cell, column));
}

std::uint64_t OneHotEncoder::compute_key(std::string_view cell, std::size_t column) const {
  if (is_distinct(cell, column)) return hash_spelling(cell, column);
  return hash_text(space_.uses_format_1 ? normalize_label(cell)
                                        : normalize_category(cell, space_.schema.decimal),
                   column);
}

void OneHotEncoder::fit(const Table& table, std::span<const InputStatistics> /*inputs*/) {
  distinct_spellings_ = analyze_spellings(table).distinct_spellings;
}

void OneHotEncoder::append_encoders(const Table& table, std::vector<RowEncoder>& encoders) const {
  for (const Slot& slot : slots_) {
    const StringColumn& cells = table.string_columns[slot.index];
    std::vector<FeatureBuilder::Category> categories;  // by code
    for (std::size_t code = 0; code < cells.dictionary.size(); ++code) {
      const std::string_view value = cells.dictionary[code];
      categories.push_back(
          {compute_key(value, slot.index), space_.schema.columns[slot.column].name, value});
    }
    encoders.emplace_back(1 + slot.index, [&cells, categories = std::move(categories)](
                                              std::size_t row, FeatureBuilder& out) {
      const auto& category = out.categories.emplace_back(categories[cells.codes[row]]);
      out.add_hashed(category.key, category.key, 1, [&] { return category.format_name(); });
    });
  }
}

std::optional<FeatureOrigin> OneHotEncoder::find_origin(std::size_t index) const {
  const std::string& name = space_.vocabulary.names[index];
  for (const Slot& slot : slots_) {
    const std::string prefix = space_.schema.columns[slot.column].name + '=';
    if (!name.starts_with(prefix) || !is_text(name)) continue;
    const std::string value = name == prefix + "(missing)" ? "" : name.substr(prefix.size());
    if (compute_key(value, slot.index) == space_.vocabulary.keys[index]) {
      return FeatureOrigin{FeatureOrigin::Kind::category, name, {slot.column}};
    }
  }
  return std::nullopt;
}

SpellingAnalysis analyze_spellings(const Table& table) {
  SpellingAnalysis analysis;
  for (const Slot& slot : find_slots(table.schema, ColumnKind::categorical)) {
    std::vector<std::string> merged;
    std::vector<std::string> distinct;
    for (const auto& group : find_variants(table, slot.index)) {
      // The missing value, or else the commonest spelling, keeps the key of any unseen spelling.
      const Spelling& main = *std::ranges::max_element(group, {}, [](const Spelling& spelling) {
        return std::pair(spelling.text.empty(),
                         std::reduce(spelling.counts.begin(), spelling.counts.end()));
      });
      for (const Spelling& variant : group) {
        if (&variant == &main) continue;
        const bool is_distinct = differ_significantly(variant.counts, main.counts);
        if (is_distinct) {
          analysis.distinct_spellings.push_back(hash_spelling(variant.text, slot.index));
        }
        (is_distinct ? distinct : merged)
            .push_back(format_text("{} and {}", quote(variant.text),
                                   main.text.empty() ? "a missing value" : quote(main.text)));
      }
    }
    const std::string name = quote(table.schema.columns[slot.column].name);
    if (!merged.empty()) {
      analysis.notes.push_back(
          format_text("in the column {}, these spellings are merged, as their labels are alike: {}",
                      name, format_list(merged)));
    }
    if (!distinct.empty()) {
      analysis.notes.push_back(format_text(
          "in the column {}, these spellings are kept apart, as their labels differ: {}", name,
          format_list(distinct)));
    }
  }
  std::ranges::sort(analysis.distinct_spellings);
  return analysis;
}

}  // namespace rosenblatt
