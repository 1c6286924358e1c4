#include "io/read/summary_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/amount.hpp"
#include "data/cell.hpp"
#include "data/unicode.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

bool is_summary_keyword(std::string_view cell) {
  constexpr std::array<std::string_view, 20> keywords{
      "total", "totals", "grand total", "subtotal", "sum",    "all",    "average",
      "avg",   "mean",   "summe",       "gesamt",   "totale", "totaal", "suma",
      "итого", "合计",   "总计",        "合計",     "平均",   "overall"};
  if (cell.size() > 16 || !is_text(cell)) return false;
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::contains(keywords, fold_case(cell));
}

/// The column's decimal mark and unit are not known yet, so any is accepted.
std::optional<double> parse_any_number(std::string_view cell) {
  auto number = parse_with_either_mark(cell);
  const auto amount = number ? std::nullopt : split_amount(cell);
  if (amount && is_quantity_unit(amount->unit)) number = parse_with_either_mark(amount->number);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

SummaryRowDetector::SummaryRowDetector(std::span<const SampleRow> rows) {
  for (const SampleRow& row : rows) add_row(row);
}

void SummaryRowDetector::add_row(const SampleRow& row) {
  ++sample_row_count_;
  columns_.resize(row.cells.size());
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    ColumnSums& column = columns_[c];
    if (column.strings.contains(row.cells[c])) continue;
    if (const auto value = parse_any_number(row.cells[c])) {
      ++column.count;
      column.sum += *value;
      column.max_magnitude = std::max(column.max_magnitude, std::abs(*value));
    } else {
      column.strings.insert(row.cells[c]);
      column.has_keyword = column.has_keyword || is_summary_keyword(row.cells[c]);
    }
  }
}

bool SummaryRowDetector::is_summary(std::span<const std::string> cells,
                                    std::size_t row_count) const {
  if (sample_row_count_ < 2) return false;
  const bool is_exact = row_count == sample_row_count_;
  const double growth = static_cast<double>(row_count) / static_cast<double>(sample_row_count_);
  std::size_t number_count = 0;
  std::size_t sum_count = 0;        // cells that equal their column's sum
  std::size_t large_sum_count = 0;  // those of them that are beyond the column's range
  std::size_t mean_count = 0;
  bool has_keyword = false;
  bool has_gap = false;  // an empty cell, or a string in a column of numbers
  for (std::size_t c = 0; c < std::min(cells.size(), columns_.size()); ++c) {
    const ColumnSums& column = columns_[c];
    const bool is_numeric = 2 * column.count > static_cast<double>(sample_row_count_);
    const auto value = is_numeric ? parse_any_number(cells[c]) : std::nullopt;
    if (!value) {
      has_keyword = has_keyword || (!column.has_keyword && is_summary_keyword(cells[c]));
      has_gap = has_gap || is_numeric || cells[c].empty();
      continue;
    }
    const double sum = column.sum * growth;
    const double mean = column.sum / column.count;
    // An estimated sum is uncertain by the sampling error, and by any trend in the rows.
    const double tolerance = is_exact ? 0.002 * std::abs(sum) + 1e-4 * column.max_magnitude
                                      : 0.5 * std::abs(sum) + growth * std::sqrt(column.count) *
                                                                  column.max_magnitude / 2;
    const bool is_sum = std::abs(*value - sum) <= tolerance;
    ++number_count;
    sum_count += is_sum ? 1 : 0;
    large_sum_count +=
        is_sum && std::abs(*value) > (is_exact ? 1.5 : 10) * column.max_magnitude ? 1 : 0;
    mean_count += std::abs(*value - mean) <= 0.1 * column.max_magnitude ? 1 : 0;
  }
  if (has_keyword) {
    return number_count > 0 && (has_gap || 2 * std::max(sum_count, mean_count) > number_count);
  }
  return sample_row_count_ >= 5 && large_sum_count > 0 && 2 * sum_count >= number_count;
}

std::optional<std::size_t> remove_summary_rows(Layout& layout, std::string_view line_noun) {
  auto& rows = layout.rows;
  std::size_t body_size = rows.size() - std::min(SummaryRowDetector::max_row_count, rows.size());
  const auto first_rows = std::span(rows).first(body_size);
  SummaryRowDetector detector(first_rows);
  for (; body_size < rows.size(); detector.add_row(rows[body_size++])) {
    const auto footer = std::span(rows).subspan(body_size);
    const auto is_summary = [&](const SampleRow& row) {
      return detector.is_summary(row.cells, body_size);
    };
    if (!std::ranges::all_of(footer, is_summary)) continue;
    for (const SampleRow& row : footer) {
      layout.notes.push_back(describe_summary_row(line_noun, row.line));
    }
    const std::size_t line = footer[0].line;
    rows.resize(body_size);
    return line;
  }
  return std::nullopt;
}

std::string describe_summary_row(std::string_view line_noun, std::size_t line) {
  return format_text("{} {} was taken for a row of totals or averages, and left out", line_noun,
                     line);
}

}  // namespace rosenblatt
