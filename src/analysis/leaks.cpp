#include "analysis/leaks.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include "data/classes.hpp"
#include "data/columns.hpp"

namespace rosenblatt {
namespace {

/// The rows of a group that a leave-one-out majority vote predicts correctly.
std::size_t count_majority(std::vector<std::size_t> counts) {
  std::ranges::partial_sort(counts, counts.begin() + 2, std::greater{});
  return counts[0] > counts[1] && counts[0] > 1 ? counts[0] : 0;
}

struct Cell {
  double value;
  std::int32_t label;
};

/// `cells` leaves out the zeros, which are the rest of `totals`.
std::size_t count_predicted_labels(std::vector<Cell> cells, std::vector<std::size_t> totals,
                                   bool ordered) {
  std::ranges::stable_sort(cells, {}, &Cell::value);
  std::size_t correct_count = 0;
  for (std::size_t first = 0, end = 0; first < cells.size(); first = end) {
    for (; end < cells.size() && cells[end].value == cells[first].value; ++end) {
      --totals[cells[end].label];
    }
    if (end - first > 1) {
      std::vector<std::size_t> counts(totals.size());
      for (std::size_t i = first; i < end; ++i) ++counts[cells[i].label];
      correct_count += count_majority(std::move(counts));
    } else if (ordered && cells.size() > 1) {
      const bool below_is_nearer =
          end == cells.size() || (first > 0 && cells[first].value - cells[first - 1].value <
                                                   cells[end].value - cells[first].value);
      correct_count += cells[below_is_nearer ? first - 1 : end].label == cells[first].label ? 1 : 0;
    }
  }
  return correct_count + count_majority(std::move(totals));
}

}  // namespace

ColumnPredictiveness find_most_predictive_column(const Table& table, const Labels& y) {
  const auto totals = count_classes(y);
  ColumnPredictiveness best;
  const auto evaluate_column = [&](ColumnKind kind, std::size_t index, std::vector<Cell> cells) {
    const std::size_t correct_count =
        count_predicted_labels(std::move(cells), totals, kind == ColumnKind::numeric);
    const double accuracy = static_cast<double>(correct_count) / static_cast<double>(table.rows);
    if (accuracy > best.accuracy) best = {kind, index, accuracy};
  };

  std::map<std::size_t, std::vector<Cell>> numeric;
  const OwnedMatrix& x = table.numbers;
  for (std::size_t row = 0, k = 0; k < x.values.size(); ++row) {
    for (const std::size_t end = x.offsets.empty() ? k + x.columns : x.offsets[row + 1]; k < end;
         ++k) {
      // Missingness can be as predictive as a value.
      const double value = std::isnan(x.values[k]) ? HUGE_VAL : x.values[k];
      if (value != 0) {
        numeric[x.offsets.empty() ? k % x.columns : x.indices[k]].push_back({value, y.codes[row]});
      }
    }
  }
  for (auto& [index, cells] : numeric) {
    evaluate_column(ColumnKind::numeric, index, std::move(cells));
  }

  for (const Slot& slot : find_slots(table.schema, ColumnKind::categorical)) {
    std::vector<Cell> cells;
    for (const auto [code, label] :
         std::views::zip(table.string_columns[slot.index].codes, y.codes)) {
      cells.push_back({code + 1.0, label});
    }
    evaluate_column(slot.kind, slot.index, std::move(cells));
  }
  return best;
}

}  // namespace rosenblatt
