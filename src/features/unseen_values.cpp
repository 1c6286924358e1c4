#include "features/unseen_values.hpp"

#include <cmath>

#include "data/unicode.hpp"
#include "features/transforms/one_hot_encoder.hpp"
#include "features/transforms/text_ngrams.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {

UnseenValueDetector::UnseenValueDetector(const Pipeline& pipeline) : pipeline_(pipeline) {
  for (const Slot& slot : get_slots(pipeline.schema)) {
    const bool was_constant = slot.kind == ColumnKind::numeric && !pipeline.deviations.empty() &&
                              pipeline.deviations[slot.index] == 0;
    if (is_feature(slot.kind) && !was_constant) columns_.push_back({slot});
  }
}

bool UnseenValueDetector::is_known(const Slot& slot, std::string_view cell) const {
  const auto& entries = pipeline_.vocabulary.entries;
  if (slot.kind == ColumnKind::categorical) {
    return entries.contains(pipeline_.find<OneHotEncoder>()->compute_key(cell, slot.index));
  }
  RowTokens text;
  text.add_cell(cell, pipeline_);
  bool has_known_term = false;
  // Nearly any text has a known character n-gram, so those count only if there are no words.
  pipeline_.find<TextNgrams>()->for_each_known_term(
      text.get_tokens(), [&](const Term& term, std::size_t) {
        has_known_term = has_known_term || !term.is_within_word() || pipeline_.options.ngrams == 0;
      });
  return has_known_term;
}

void UnseenValueDetector::add_rows(const Table& table) {
  if (!table.numbers.offsets.empty()) return;
  row_count_ += table.rows;
  for (ColumnState& column : columns_) {
    const Slot& slot = column.slot;
    if (slot.kind == ColumnKind::numeric) {
      for (std::size_t row = 0; row < table.rows && !column.has_known_value; ++row) {
        column.has_known_value =
            !std::isnan(table.numbers.values[row * table.numbers.columns + slot.index]);
      }
      continue;
    }
    const StringColumn& cells = table.string_columns[slot.index];
    for (std::size_t code = 0; code < cells.dictionary.size() && !column.has_known_value; ++code) {
      column.has_known_value =
          !cells.dictionary[code].empty() && is_known(slot, cells.dictionary[code]);
    }
    for (std::size_t row = 0; row < table.rows && !column.has_known_value; ++row) {
      if (!cells[row].empty() && column.unseen_count++ == 0) column.example = cells[row];
    }
  }
}

std::vector<std::string> UnseenValueDetector::format_warnings() const {
  std::vector<std::string> warnings;
  for (const ColumnState& column : columns_) {
    if (column.has_known_value) continue;
    const std::string name = quote(pipeline_.schema.columns[column.slot.column].name);
    if (column.unseen_count >= 2) {
      warnings.push_back(
          format_text("every value in the column {} is unseen in training, such as {}, so the "
                      "column has no effect",
                      name, quote(column.example)));
    } else if (column.unseen_count == 0 && row_count_ >= 20) {
      warnings.push_back(format_text("every value in the column {} is missing", name));
    }
  }
  return warnings;
}

}  // namespace rosenblatt
