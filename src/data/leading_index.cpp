#include "data/leading_index.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "data/cell.hpp"
#include "data/label_matching.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

using SampleRows = std::span<const std::vector<std::string>>;

double compute_fraction(SampleRows rows, std::size_t column, auto predicate) {
  const auto count =
      std::ranges::count_if(rows, [&](const auto& row) { return predicate(row[column]); });
  return static_cast<double>(count) / static_cast<double>(rows.size());
}

/// For each column, the fraction of its cells that are implausible in its slot.
std::vector<double> compute_misfits(std::span<const Slot> slots, const Schema& schema,
                                    SampleRows rows) {
  const TrainingSummary& training = *schema.training;
  std::vector<double> misfits(slots.size());
  for (std::size_t c = 0; c < slots.size(); ++c) {
    const Slot& slot = slots[c];
    if (slot.kind != ColumnKind::numeric) continue;
    misfits[c] = compute_fraction(rows, c, [&](const std::string& cell) {
      try {
        const double value = read_number(cell, schema.columns[slot.column], schema);
        return !training.deviations.empty() &&
               std::abs(value - training.means[slot.index]) > 4 * training.deviations[slot.index];
      } catch (const CellParseError&) {
        return true;
      }
    });
  }
  return misfits;
}

}  // namespace

std::size_t count_increments(std::span<const std::int64_t> values) {
  const auto is_increment = [](std::int64_t a, std::int64_t b) { return b > a && b - 1 == a; };
  return std::ranges::count(values | std::views::pairwise_transform(is_increment), true);
}

void resolve_leading_index(std::vector<Slot>& slots, const Schema& schema, SampleRows rows,
                           std::vector<std::string>& notes) {
  const std::size_t label =
      std::ranges::find(slots, ColumnKind::label, &Slot::kind) - slots.begin();
  if (label == 0 || label == slots.size() || rows.empty() || !schema.training) return;

  const Classes classes =
      schema.training->has_recoded_labels ? Classes{} : schema.training->classes;
  const auto is_fraction = [](const std::string& cell) {
    return is_number(cell) && !parse_integer(cell);
  };
  std::vector<std::string> label_cells;
  for (const auto& row : rows) {
    if (!is_missing(row[label], schema)) label_cells.push_back(row[label]);
  }
  const auto matches = match_labels(classes, label_cells);
  double unknown_fraction = 0;
  double continuous_fraction = 0;
  for (std::size_t i = 0; i < label_cells.size(); ++i) {
    const bool is_quoted = label_cells[i].starts_with('\'');
    if (matches[i] >= 0 || is_quoted) continue;
    const double weight = 1 / static_cast<double>(label_cells.size());
    continuous_fraction += is_fraction(label_cells[i]) ? weight : 0;
    unknown_fraction += classes.size() > 0 || is_fraction(label_cells[i]) ? weight : 0;
  }

  std::vector<std::int64_t> indices;
  for (const auto& row : rows) {
    if (const auto index = parse_integer(row[0]); index >= 0) indices.push_back(*index);
  }
  const bool could_be_index = indices.size() == rows.size() &&
                              (10 * std::set(std::from_range, indices).size() >= 9 * rows.size() ||
                               2 * count_increments(indices) >= rows.size());
  const bool is_counter =
      could_be_index && indices[0] <= 1 && count_increments(indices) + 1 == rows.size();

  std::vector<Slot> shifted = slots;
  shifted.erase(shifted.begin() + static_cast<std::ptrdiff_t>(label));
  shifted.insert(shifted.begin(), Slot{});
  const auto misfits = compute_misfits(slots, schema, rows);
  const auto sum = [](const auto& values) {
    return std::ranges::fold_left(values, 0.0, std::plus{});
  };
  const double evidence =
      unknown_fraction + sum(misfits) - sum(compute_misfits(shifted, schema, rows));

  const bool has_statistics = !schema.training->deviations.empty();
  if (could_be_index && evidence >= 0.5 &&
      (is_counter || misfits[0] >= 0.5 || continuous_fraction >= 0.5)) {
    slots = shifted;
    notes.emplace_back("column 1 was taken for an index, and the rows for having no label");
    return;
  }
  const bool is_ambiguous_counter = is_counter && rows.size() >= 10 && !has_statistics &&
                                    is_feature(slots[0].kind) && evidence > -0.5;
  if (continuous_fraction >= 0.5 || (could_be_index && evidence >= 0.5) || is_ambiguous_counter) {
    throw DataError(format_text(
        "the rows have one column more than the model has inputs, and it is unclear whether that "
        "is an index in column 1 ({}) or the label in column {} ({}); remove it, add a header, or "
        "give its number with `label`",
        quote(rows[0][0]), label + 1, quote(rows[0][label])));
  }
}

}  // namespace rosenblatt
