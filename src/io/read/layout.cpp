#include "io/read/layout.hpp"

#include <array>
#include <map>
#include <set>

#include "data/cell.hpp"
#include "data/columns.hpp"
#include "data/label_matching.hpp"
#include "data/limits.hpp"
#include "data/unicode.hpp"
#include "io/read/label_lists.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

std::size_t get_filled_width(const SampleRow& row) {
  return std::ranges::find_if_not(row.cells.rbegin(), row.cells.rend(), &std::string::empty)
             .base() -
         row.cells.begin();
}

/// The rows that are not blank, up to so many rows or, after the first two, so many cells.
/// `is_exhausted` is set to whether those are all.
std::vector<SampleRow> split_rows(const Block& sample, const Dialect& dialect, std::size_t max_rows,
                                  std::size_t max_cells, bool* is_exhausted = nullptr) {
  std::vector<SampleRow> rows;
  std::size_t cells = 0;
  Cursor cursor(sample.text, sample.first_line);
  while (!cursor.at_end() && rows.size() < max_rows && (rows.size() < 2 || cells < max_cells)) {
    SampleRow row{{}, static_cast<std::size_t>(cursor.position - sample.text.data()), cursor.line};
    do {
      row.cells.emplace_back(cursor.take_cell(dialect));
    } while (!cursor.row_ended && row.cells.size() <= limits::columns);
    if (!cursor.row_ended) cursor.skip_row(dialect);
    cells += row.cells.size();
    if (get_filled_width(row) > 0) rows.push_back(std::move(row));
  }
  if (is_exhausted != nullptr) *is_exhausted = cursor.at_end();
  return rows;
}

/// The commonest number of cells, less any at the end that are empty throughout and not
/// `required_width`.
std::size_t find_modal_width(std::span<const SampleRow> rows, std::size_t required_width = 0) {
  std::map<std::size_t, std::size_t> votes;
  for (const SampleRow& row : rows) ++votes[row.cells.size()];
  votes.erase(1);  // titles may outnumber the rows of a short table
  std::size_t width = 1;
  for (const SampleRow& row : rows) {
    if (votes[row.cells.size()] > votes[width] && row.cells.size() > 1) width = row.cells.size();
  }
  std::size_t filled = required_width <= width ? required_width : 0;
  for (const SampleRow& row : rows) {
    filled = std::max(filled, row.cells.size() == width ? get_filled_width(row) : 0);
  }
  return filled;
}

/// In rows for a model, empty cells at the end may be missing values rather than trailing
/// separators.
std::size_t get_required_width(const ReadRequest& request, const Schema& schema,
                               const SampleRow& first) {
  if (request.trained == nullptr || count_named_columns(schema, first.cells) > 0) return 0;
  const std::size_t all = schema.columns.size();
  return first.cells.size() == all ? all : all - schema.count(ColumnKind::label);
}

bool has_width(const SampleRow& row, std::size_t width) {
  return row.cells.size() >= width && get_filled_width(row) <= width;
}

/// A good delimiter gives rows of one width, and leaves the numbers whole.
double score_dialect(const Block& sample, const Dialect& dialect) {
  const auto rows = split_rows(sample, dialect, 50, 5000);
  const std::size_t width = find_modal_width(rows);
  if (width < 2) return 0;
  double matching_count = 0;
  double numbers = 0;
  for (const SampleRow& row : rows) {
    if (!has_width(row, width)) continue;
    ++matching_count;
    numbers += static_cast<double>(std::ranges::count_if(row.cells, is_number)) /
               static_cast<double>(width);
  }
  // Prose has spaces too, so they must do better than the other delimiters.
  const double score = (matching_count + numbers / 2) / static_cast<double>(rows.size());
  return dialect.delimiter == ' ' ? score - 0.15 : score;
}

Dialect find_dialect(const ReadRequest& request, const Block& sample, const Schema& schema) {
  if (request.converted_format == Format::xlsx) return {.is_workbook = true};
  if (request.options.delimiter) return {*request.options.delimiter};
  const bool one_feature =
      request.trained != nullptr && !request.requires_labels && schema.count_feature_columns() == 1;
  if (one_feature) {
    const auto first = split_rows(sample, {'\0'}, 1, 1);
    if (!first.empty() && count_named_columns(schema, first[0].cells) > 0) return {'\0'};
  }
  Dialect best{schema.delimiter};
  double best_score = 0.2;
  for (const Dialect dialect :
       std::array<Dialect, 6>{{{'\t'}, {';'}, {'|'}, {','}, {' ', 2}, {' ', 1}}}) {
    const bool is_trained_delimiter =
        request.trained != nullptr && dialect.delimiter == schema.delimiter;
    if (dialect.delimiter == ' ' && !is_trained_delimiter && schema.count(ColumnKind::text) > 0) {
      continue;
    }
    const bool is_label_separator = schema.label_separator == std::string(1, dialect.delimiter);
    const double score = score_dialect(sample, dialect) + (is_trained_delimiter ? 0.1 : 0) -
                         (is_label_separator ? 0.05 : 0);
    if (score > best_score + 0.01) std::tie(best, best_score) = std::pair(dialect, score);
  }
  return best;
}

/// A title has too few cells for a row, and is not mostly numbers as a truncated row would be.
bool is_title(std::span<const SampleRow> rows, std::size_t width) {
  const auto& cells = rows[0].cells;
  const auto filled = std::ssize(cells) - std::ranges::count(cells, "");
  if (rows.size() < 2 || width < 2) return false;
  if (cells[0].starts_with('#') && !has_width(rows[0], width)) return true;
  if (2 * std::ranges::count_if(cells, is_number) > filled || is_number(cells[0])) return false;
  if (cells.size() < width) return filled <= std::max<std::ptrdiff_t>(2, width / 2);
  // A spreadsheet pads the title to the table's width. A header or numbers below identify it.
  const bool header_follows = std::ranges::any_of(
      rows.subspan(1, std::min<std::size_t>(rows.size() - 1, 8)), [&](const SampleRow& row) {
        return get_filled_width(row) == width && std::ranges::none_of(row.cells, is_number);
      });
  const bool over_numbers = is_number(rows[std::min<std::size_t>(rows.size() - 1, 8)].cells[0]);
  return get_filled_width(rows[0]) < width && filled <= 2 &&
         (header_follows ? 2 * filled <= std::ssize(cells)
                         : filled == 1 && width > 2 && over_numbers);
}

/// Whether the first row names every column but one of distinct row names, as R writes it.
bool has_short_header(std::span<const SampleRow> rows, std::size_t width) {
  const auto& first = rows[0].cells;
  if (width < 3 || rows.size() < 2 || first.size() != width - 1 ||
      std::ranges::contains(first, "") || std::ranges::any_of(first, is_number) ||
      first[0].starts_with('#')) {
    return false;
  }
  // Under a title, the second row is a header: it has strings where the third has numbers.
  const auto count_numbers = [&](std::size_t row) {
    return std::ranges::count_if(rows[std::min(row, rows.size() - 1)].cells, is_number);
  };
  std::set<std::string_view> row_names;
  for (const SampleRow& row : rows.subspan(1)) row_names.insert(row.cells[0]);
  return row_names.size() == rows.size() - 1 && (count_numbers(1) > 0 || count_numbers(2) == 0);
}

/// Whether the rows have one width, and a column of numbers or quoted cells. Prose has neither.
bool has_table_structure(std::span<const SampleRow> rows, const Block& sample, char delimiter) {
  if (rows.size() < 3 || delimiter == ' ') return false;
  const auto body = rows.subspan(1);
  const std::size_t width = rows[0].cells.size();
  if (!std::ranges::all_of(body, [&](const auto& row) { return row.cells.size() == width; })) {
    return false;
  }
  const auto is_quoted = [&](const SampleRow& row) {
    return sample.text[row.offset] == '"' && !row.cells[0].starts_with('"');
  };
  const auto has_number_in = [&](std::size_t c) {
    return std::ranges::all_of(body, [&](const auto& row) { return is_number(row.cells[c]); });
  };
  return std::ranges::all_of(rows, is_quoted) ||
         (width > 1 && (has_number_in(0) || has_number_in(width - 1)));
}

}  // namespace

Layout find_layout(const ReadRequest& request, const Block& sample, const Schema& schema) {
  Layout layout;
  layout.dialect = find_dialect(request, sample, schema);
  auto& rows = layout.rows =
      split_rows(sample, layout.dialect, max_sample_rows, max_sample_cells, &layout.has_all_rows);
  layout.has_all_rows = layout.has_all_rows && sample.is_last;
  layout.first_line = sample.first_line;
  if (rows.empty()) {
    if (request.requires_labels) throw DataError(request.file + " has no rows");
    layout.width = schema.count_feature_columns();  // every value is missing
    return layout;
  }
  const std::size_t width = layout.width =
      find_modal_width(rows, get_required_width(request, schema, rows[0]));
  if (width > limits::columns) {
    throw DataError(
        format_text("{} has more columns than the limit of {}", request.file, limits::columns));
  }

  std::optional<SampleRow> first_padded_title;
  while (!has_short_header(rows, width) && is_title(rows, width) && layout.notes.size() < 100) {
    if (!first_padded_title && has_width(rows[0], width)) first_padded_title = rows[0];
    layout.notes.push_back(format_text("{} {} was taken for a title: {}", request.get_line_noun(),
                                       rows[0].line, quote(rows[0].cells[0])));
    rows.erase(rows.begin());
  }
  const bool is_short_header = has_short_header(rows, width) && request.options.header != false;
  if (is_short_header) rows[0].cells.insert(rows[0].cells.begin(), "");
  layout.preamble_size = rows[0].offset;
  layout.first_line = rows[0].line;
  const bool first_has_width = has_width(rows[0], width);
  std::erase_if(rows, [&](const SampleRow& row) { return !has_width(row, width); });
  for (SampleRow& row : rows) row.cells.resize(width);
  if (first_has_width &&
      (request.options.header ? *request.options.header
                              : is_short_header || is_header(rows, request, schema))) {
    layout.header = std::move(rows[0].cells);
    rows.erase(rows.begin());
    // NumPy writes its header as a comment.
    if (layout.header[0].starts_with("# ")) layout.header[0].erase(0, 2);
    Cursor cursor(std::string_view(sample.text).substr(layout.preamble_size), 0);
    cursor.skip_row(layout.dialect);
    layout.preamble_size = cursor.position - sample.text.data();
    if (!request.options.header && std::ranges::all_of(layout.header, is_number)) {
      layout.notes.push_back(format_text(
          "{} {} was taken for a header of column numbers; `header=false` reads it as a row",
          request.get_line_noun(), layout.first_line));
    }
  } else if (!request.requires_labels && (first_padded_title || layout.notes.empty())) {
    // With no header below them, rows that are mostly empty need predictions too.
    const bool has_short_titles = first_padded_title && first_padded_title->offset > 0;
    layout.preamble_size = has_short_titles ? first_padded_title->offset : 0;
    layout.notes.clear();
  }
  return layout;
}

bool detect_lines(const ReadRequest& request, const Block& sample) {
  if (request.trained == nullptr || request.requires_labels) return false;
  const Schema& schema = *request.trained;
  if (schema.count(ColumnKind::text) != 1 || schema.count_feature_columns() != 1) return false;
  const Dialect dialect = find_dialect(request, sample, schema);
  const auto rows = split_rows(sample, dialect, 50, 5000);
  if (has_table_structure(rows, sample, dialect.delimiter)) return false;
  // It is a table if a row near the top names the text column, or most rows hold a label.
  const auto text = std::ranges::find(schema.columns, ColumnKind::text, &Field::kind);
  Schema text_schema = schema;
  text_schema.columns = {*text};
  const auto label =
      std::ranges::find(schema.columns, ColumnKind::label, &Field::kind) - schema.columns.begin();
  std::size_t labelled_count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& cells = rows[i].cells;
    if ((i == 0 || (i < 5 && cells.size() > 1)) && count_named_columns(text_schema, cells) > 0) {
      return false;
    }
    if (cells.size() != schema.columns.size() || label >= std::ssize(cells)) continue;
    const bool has_tabs = schema.delimiter == '\t' && sample.text.find('\t') != std::string::npos;
    const auto names = std::ranges::to<std::vector<std::string>>(
        split_labels(cells[label], schema.label_separator));
    if (has_tabs || is_missing(cells[label], schema) ||
        !std::ranges::contains(match_labels(schema.training->classes, names), -1)) {
      ++labelled_count;
    }
  }
  return 2 * labelled_count <= rows.size();
}

}  // namespace rosenblatt
