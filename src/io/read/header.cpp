#include <tsl/robin_set.h>

#include "data/amount.hpp"
#include "data/cell.hpp"
#include "data/columns.hpp"
#include "data/label_matching.hpp"
#include "data/timestamp.hpp"
#include "data/tokenizer.hpp"
#include "data/unicode.hpp"
#include "io/read/layout.hpp"

namespace rosenblatt {
namespace {

/// How the first row's cells compare with the columns under them.
struct HeaderEvidence {
  std::size_t string_over_numeric_count = 0;
  std::vector<std::string> numbers_over_numbers;
  std::size_t integer_over_fraction_count = 0;
  std::size_t unseen_category_count = 0;
  std::size_t recurring_category_count = 0;
};

bool is_common_column_name(std::string_view cell) {
  return matches_any(cell,
                     {"label", "labels", "tags", "class", "target", "category", "text", "标签"});
}

/// Whether the cell has a unit or is a timestamp, below a first cell that has no digit.
bool is_amount(std::string_view cell, std::string_view first) {
  if (first.find_first_of("0123456789") != std::string_view::npos) return false;
  const auto amount = split_amount(cell);
  return amount ? is_quantity_unit(amount->unit) : parse_timestamp(cell, "%F").has_value();
}

void collect_evidence(std::span<const SampleRow> rows, std::size_t c, const Schema& schema,
                      HeaderEvidence& evidence) {
  const std::string& first = rows[0].cells[c];
  std::size_t number_count = 0;
  std::size_t integer_count = 0;
  std::size_t string_count = 0;
  tsl::robin_set<std::string_view, StringHash> distinct;
  for (const SampleRow& row : rows.subspan(1)) {
    const std::string& cell = row.cells[c];
    const bool is_known_string = distinct.contains(cell);
    if (!is_known_string && is_missing(cell, schema)) continue;
    if (!is_known_string && number_count < 50 && (is_number(cell) || is_amount(cell, first))) {
      ++number_count;
      integer_count += parse_integer(cell) ? 1 : 0;
      if (number_count == 50 && string_count < 50) break;
    } else {
      ++string_count;
      distinct.insert(cell);
    }
  }
  if (is_missing(first, schema) || number_count + string_count == 0) return;
  if (number_count < string_count) {
    // Prose never recurs, but a sentence above sentences counts as a recurring category.
    const bool recurs =
        distinct.contains(first) ||
        (count_words(first) >= 6 && count_words(rows[1].cells[c]) >= 6 && !first.ends_with('?'));
    evidence.recurring_category_count += recurs ? 1 : 0;
    evidence.unseen_category_count +=
        !recurs && (2 * distinct.size() <= string_count || is_common_column_name(first)) ? 1 : 0;
  } else if (is_number(first)) {
    evidence.numbers_over_numbers.push_back(first);
    evidence.integer_over_fraction_count +=
        number_count >= 10 && 2 * integer_count < number_count ? 1 : 0;
  } else {
    ++evidence.string_over_numeric_count;
  }
}

/// Such as 0, 1, 2, which pandas writes for unnamed columns, or 2021, 2022, 2023.
bool is_consecutive(std::span<const std::string> cells) {
  const auto start = parse_integer(cells[0]);
  for (std::size_t i = 0; start && i < cells.size(); ++i) {
    if (*start < 0 || cells[i] != std::to_string(static_cast<std::uint64_t>(*start) + i)) {
      return false;
    }
  }
  return start && cells.size() > 1;
}

/// Whether the first row numbers the columns from 0 or 1, as pandas does for unnamed ones, and the
/// other rows make such a sequence improbable as data.
bool is_column_numbering(std::span<const SampleRow> rows) {
  const auto& first = rows[0].cells;
  const std::size_t start = first[0].empty() ? 1 : 0;  // above an index
  const auto names = std::span(first).subspan(start);
  const bool counts_from_one = names.size() > 3 && rows.size() > 10 && names[0] == "1";
  if (names.size() < 2 || !is_consecutive(names) || (names[0] != "0" && !counts_from_one)) {
    return false;
  }
  double probability = 1;
  for (std::size_t c = start; c < first.size() && probability >= 0.02; ++c) {
    const auto count =
        std::ranges::count_if(rows, [&](const auto& row) { return row.cells[c] == first[c]; });
    probability *= static_cast<double>(count) / static_cast<double>(rows.size());
  }
  return start == 1 || probability < 0.02;
}

/// Whether the cells name most of the model's columns. Names that are numbers also occur as data,
/// so all must be there, and in sequence.
bool matches_model_columns(std::span<const std::string> cells, const Schema& schema) {
  std::vector<std::string> numbers;
  std::vector<std::string> strings;
  for (const auto& cell : cells) (is_number(cell) ? numbers : strings).push_back(cell);
  if (2 * count_named_columns(schema, strings) > schema.count_feature_columns()) return true;
  if (count_named_columns(schema, cells) < schema.count_feature_columns()) return false;
  std::vector<std::string> numeric_names;
  for (const Field& column : schema.columns) {
    if (is_number(column.name) && std::ranges::contains(numbers, column.name)) {
      numeric_names.push_back(column.name);
    }
  }
  return count_named_columns(schema, strings) > 0 || numbers == numeric_names ||
         (numbers.size() == numeric_names.size() && numbers.size() > 5);
}

}  // namespace

bool is_header_line(std::string_view line) {
  const std::size_t delimiter = line.find_first_of(",;\t|");
  return delimiter != std::string_view::npos && !line.contains(':') &&
         !is_number(line.substr(0, delimiter)) &&
         count_words(line) <=
             3 * static_cast<double>(std::ranges::count(line, line[delimiter]) + 1);
}

bool is_header(std::span<const SampleRow> rows, const ReadRequest& request, const Schema& schema) {
  const auto& first = rows[0].cells;
  for (const std::string& name : {request.options.label, request.options.weight}) {
    if (!name.empty() && !is_number(name) && std::ranges::contains(first, name)) return true;
  }
  if (request.trained != nullptr) {
    const std::size_t numeric = schema.count(ColumnKind::numeric);
    if (matches_model_columns(first, schema)) return true;
    const auto classes = match_labels(schema.training->classes, first);
    if (numeric == 0 && (schema.named || std::ranges::max(classes) >= 0)) return false;
    if (rows.size() == 1) {
      return numeric > 0 && std::ranges::none_of(first, [&](const auto& cell) {
               return is_number(cell) || is_missing(cell, schema);
             });
    }
  }
  if (rows.size() == 1) return std::ranges::none_of(first, is_number);

  if (is_column_numbering(rows)) return true;

  HeaderEvidence evidence;
  for (std::size_t c = 0; c < first.size(); ++c) collect_evidence(rows, c, schema, evidence);
  const auto& numbers = evidence.numbers_over_numbers;
  if (evidence.recurring_category_count >=
      std::max<std::size_t>(evidence.string_over_numeric_count + evidence.unseen_category_count,
                            1)) {
    return false;
  }
  if (numbers.empty()) {
    return evidence.string_over_numeric_count + evidence.unseen_category_count > 0;
  }
  const bool is_atypical =
      evidence.string_over_numeric_count + evidence.integer_over_fraction_count > 0 ||
      (evidence.unseen_category_count > 0 && rows.size() >= 10);
  if (is_consecutive(numbers) && is_atypical) return true;
  return evidence.string_over_numeric_count > numbers.size() ||
         (evidence.string_over_numeric_count > 0 && evidence.unseen_category_count > 0);
}

}  // namespace rosenblatt
