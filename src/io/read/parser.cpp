#include "io/read/parser.hpp"

#include <ranges>

#include "data/cell.hpp"
#include "data/string_format.hpp"
#include "data/unicode.hpp"
#include "io/read/label_lists.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

auto view_strings(const Strings& strings) {
  return std::views::iota(0UZ, strings.size()) |
         std::views::transform([&](std::size_t i) { return strings[i]; });
}

bool has_one_distinct_label(const Strings& labels) {
  return labels.size() == 1 ||
         (labels.size() > 1 &&
          std::ranges::all_of(view_strings(labels), [&](auto name) { return name == labels[0]; }));
}

}  // namespace

Parser::Parser(const ReadRequest& request)
    : schema(request.trained != nullptr ? *request.trained : Schema{}),
      file_(request.file),
      line_noun_(request.get_line_noun()),
      requires_labels_(request.requires_labels),
      skips_bad_lines_(request.options.skip_bad_lines),
      is_for_model_(request.trained != nullptr),
      may_become_multilabel_(request.trained == nullptr && request.reads_all_rows) {
  if (request.options.label_separator.empty()) return;
  schema.label_separator = request.options.label_separator;
  set_multilabel();
}

std::string Parser::format_location(std::size_t line) const {
  return format_text("{}, {} {}", file_, line_noun_, line);
}

std::string Parser::format_column(std::size_t column) const {
  const bool is_named = column < header_.size() && !header_[column].empty();
  return format_text(", column {}{}", column + 1,
                     is_named ? " (" + escape_unprintable(header_[column]) + ")" : "");
}

void Parser::resolve_kept_columns(const ReadOptions& options, std::span<const std::string> header,
                                  std::size_t width) {
  for (const std::string& name : options.keep_columns) {
    const std::size_t column = find_column(name, header, width);
    kept_columns_.push_back(column);
    kept_names.push_back(header.empty() || header[column].empty()
                             ? format_text("column {}", column + 1)
                             : header[column]);
  }
}

void Parser::keep_cell(std::size_t column, std::string_view cell, Output& out) const {
  for (auto [kept_column, builder] : std::views::zip(kept_columns_, out.kept_cells)) {
    if (kept_column != column) continue;
    require_text(cell);
    builder.add(cell);
  }
}

void Parser::parse_label(std::string_view name, char decimal, Output& out) const {
  auto cached = out.label_cache.find(name);
  if (cached == out.label_cache.end()) {
    cached = out.label_cache.emplace(name, read_label(name, decimal, schema)).first;
  }
  out.row_labels.push_back(cached->second);
}

void Parser::parse_labels(std::string_view cell, char decimal, Output& out) const {
  if (schema.is_multilabel && is_missing(cell, schema)) return;
  if (schema.label_separator.empty() || cell.empty()) return parse_label(cell, decimal, out);
  for (const auto name : split_labels(cell, schema.label_separator)) {
    parse_label(name, decimal, out);
  }
}

void Parser::check_label_count(const Output& out, std::string_view cause_if_unlabelled) const {
  if (schema.is_multilabel || has_one_distinct_label(out.row_labels)) return;
  if (out.row_labels.size() > 0) {
    if (may_become_multilabel_) return;
    throw CellParseError{format_text(
        "the row has {} labels, but {}", out.row_labels.size(),
        is_for_model_ ? "the model was trained with one label a row"
                      : "a stream takes one label a row; train on this input without streaming")};
  }
  if (!may_become_multilabel_ || skips_bad_lines_) {
    throw CellParseError{std::string(cause_if_unlabelled)};
  }
  record_error(unlabelled_row_error_, cause_if_unlabelled, out);
}

void Parser::record_error(std::optional<LineError>& first, std::string_view cause,
                          const Output& out) const {
  const std::scoped_lock lock(mutex_);
  if (!first || out.line < first->line) first = make_line_error(cause, out);
}

std::string Parser::describe_first_skipped_line() const {
  const std::scoped_lock lock(mutex_);
  return first_skipped_error_ ? first_skipped_error_->what() : "";
}

void Parser::finalize_table(Table& table) const {
  const Labels& labels = table.labels;
  if (!labels.is_multilabel()) return;
  std::size_t list_count = 0;
  for (std::size_t row = 0; row < table.rows; ++row) {
    list_count += labels.get_row(row).size() > 1 ? 1 : 0;
  }
  if (list_count == 0 && unlabelled_row_error_) throw *unlabelled_row_error_;
  table.schema.is_multilabel = true;
  if (!is_for_model_ && 100 * list_count < table.rows) {
    table.notes.push_back(
        format_text("every row is read as a list of labels, though only {} of {} have several",
                    list_count, format_count(table.rows, "row")));
  }
}

LineError Parser::make_line_error(std::string_view cause, const Output& out) const {
  const char* hint = out.line == possible_header_line_
                         ? ". If this line is a header or a title, pass `header` or `skip_lines`"
                         : "";
  return {
      format_text("{}{}: {}{}", format_location(out.line), format_column(out.column), cause, hint),
      out.line};
}

Table Parser::parse(const Block& block) const {
  const std::unique_ptr<Output> output = create_output();
  Output& out = *output;
  out.strings.resize(schema.count_string_columns());
  out.kept_cells.resize(kept_columns_.size());
  if (requires_labels_ && schema.is_multilabel) out.labels.set_multilabel();
  Table& table = out.table;
  OwnedMatrix& numbers = table.numbers;
  numbers.values.reserve(block.text.size() / 6);
  if (sparse_) {
    numbers.offsets.push_back(0);
    numbers.indices.reserve(numbers.values.capacity());
  } else {
    numbers.columns = schema.count(ColumnKind::numeric);
  }

  Cursor cursor(block.text, block.first_line);
  while (!cursor.at_end()) {
    const char* start = cursor.position;
    const std::size_t entries = numbers.values.size();
    try {
      out.line = cursor.line;
      out.column = 0;
      out.row_labels.bytes.clear();
      out.row_labels.ends.clear();
      if (!parse_row(cursor, out)) continue;
      if (sparse_) numbers.offsets.push_back(std::ssize(numbers.values));
      if (requires_labels_ && has_one_distinct_label(out.row_labels)) {
        out.labels.add(out.row_labels[0]);
      } else if (requires_labels_) {
        out.labels.add_list(view_strings(out.row_labels));
      }
      ++table.rows;
    } catch (const CellParseError& error) {
      if (!skips_bad_lines_) throw make_line_error(error.cause, out);
      if (table.skipped.empty()) record_error(first_skipped_error_, error.cause, out);
      numbers.values.resize(entries);
      if (sparse_) numbers.indices.resize(entries);
      if (has_weights_) table.sample_weights.resize(table.rows);
      for (auto& builder : out.strings) builder.column.codes.resize(table.rows);
      for (auto& builder : out.kept_cells) builder.column.codes.resize(table.rows);
      table.skipped.push_back(table.rows);
      cursor.position = start;
      cursor.line = out.line;
      skip_row(cursor);
    }
  }
  for (auto& builder : out.strings) table.string_columns.push_back(std::move(builder.column));
  for (auto& builder : out.kept_cells) {
    table.kept_columns.emplace_back("", std::move(builder.column));
  }
  table.labels = out.labels.take_unsorted();
  return std::move(table);
}

}  // namespace rosenblatt
