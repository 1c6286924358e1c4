#include "rosenblatt/audit.hpp"

#include <cmath>
#include <ranges>

#include "cli/describe.hpp"
#include "cli/splitting.hpp"
#include "data/columns.hpp"
#include "data/unicode.hpp"
#include "features/bin_names.hpp"
#include "runtime/format.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::size_t default_row_count = 20;
constexpr std::size_t excerpt_width = 170;

/// Counts from 1, and counts the skipped lines.
std::size_t get_row_number(const Table& table, std::size_t row) {
  return row + 1 + (std::ranges::upper_bound(table.skipped, row) - table.skipped.begin());
}

std::string format_numeric_cell(double value, const Field& field) {
  if (std::isnan(value)) return {};
  return field.date_format ? format_value(value, field) : format_number(value);
}

/// The kept cells, then the text, then the other features, as far as `excerpt_width`.
std::string format_excerpt(const Table& table, std::size_t row, std::size_t kept_count) {
  std::string text;
  const auto add_cell = [&](std::string_view name, std::string_view cell) {
    if (text.size() > 4 * excerpt_width) return;
    text += format_text("{}{}{}{}", text.empty() ? "" : ", ", name, name.empty() ? "" : "=", cell);
  };
  for (const auto& [name, cells] : table.kept_columns | std::views::take(kept_count)) {
    add_cell(name, cells[row]);
  }
  const OwnedMatrix& numbers = table.numbers;
  if (table.schema.columns.empty()) {
    for (auto i = numbers.offsets[row]; i < numbers.offsets[row + 1]; ++i) {
      add_cell(std::to_string(numbers.indices[i] + std::max(table.schema.index_base, 0)),
               format_number(numbers.values[i]));
    }
  }
  for (const Slot& slot : find_slots(table.schema, ColumnKind::text)) {
    add_cell("", table.string_columns[slot.index][row]);
  }
  for (const Slot& slot : get_slots(table.schema)) {
    const Field& field = table.schema.columns[slot.column];
    if (slot.kind == ColumnKind::categorical) {
      add_cell(field.name, table.string_columns[slot.index][row]);
    } else if (slot.kind == ColumnKind::numeric) {
      add_cell(field.name,
               format_numeric_cell(numbers.values[row * numbers.columns + slot.index], field));
    }
  }
  return truncate_text(text, excerpt_width);
}

std::string format_labels(const std::vector<std::string>& labels) {
  return labels.empty() ? "no label" : escape_unprintable(format_text("{:n:s}", labels));
}

Json suspects_to_json(std::span<const SuspectRow> suspects, const Table& table,
                      std::size_t kept_count, bool is_recoded) {
  const auto labels_to_json = [&](const std::vector<std::string>& names) {
    const Json json = classes_to_json({names, table.labels.classes.numeric && !is_recoded});
    return table.labels.is_multilabel() && !is_recoded ? json : json[0];
  };
  Json rows = Json::array();
  for (const auto& [row, labels, suggested_labels, suspicion] : suspects) {
    Json& entry = rows.emplace_back(Json{{"row", get_row_number(table, row)},
                                         {"label", labels_to_json(labels)},
                                         {"suggested_label", labels_to_json(suggested_labels)},
                                         {"suspicion", suspicion}});
    for (const auto& [name, cells] : table.kept_columns | std::views::take(kept_count)) {
      entry["columns"][name] = cells[row];
    }
  }
  return {{"rows", rows}, {"row_count", table.rows}, {"skipped", table.skipped.size()}};
}

}  // namespace

int audit(const Arguments& arguments) {
  const Recipe recipe = make_recipe(arguments.settings);
  const Table table = read_table_to_split(arguments);
  const std::size_t count = arguments.top.value_or(default_row_count);
  Progress progress;
  const auto suspects = rosenblatt::audit(table, count == 0 ? table.rows : count, recipe,
                                          make_folds(arguments, table, recipe, progress));
  progress.clear();
  const std::size_t kept_count = arguments.read.keep_columns.size();
  if (arguments.json) {
    print_json(suspects_to_json(suspects, table, kept_count, recipe.features.positive.has_value()));
    return 0;
  }
  std::string text;
  for (const auto& [row, labels, suggested_labels, suspicion] : suspects) {
    text += format_text("Row {}: {} -> {} (suspicion {})\n    {}\n", get_row_number(table, row),
                        format_labels(labels), format_labels(suggested_labels),
                        format_percent(suspicion), format_excerpt(table, row, kept_count));
  }
  print(text);
  return 0;
}

}  // namespace rosenblatt::cli
