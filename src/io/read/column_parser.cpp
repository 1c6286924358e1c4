#include "io/read/column_parser.hpp"

#include <cmath>
#include <ranges>

#include "data/cell.hpp"
#include "data/leading_index.hpp"
#include "data/number.hpp"
#include "data/timestamp.hpp"
#include "data/unicode.hpp"
#include "io/read/column_profile.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// The `Field::unit` by which a schema records its column of sample weights.
constexpr std::string_view weight_unit = "sample weight";

}  // namespace

ColumnParser::ColumnParser(const ReadRequest& request) : Parser(request) {
  schema = add_default_columns(std::move(schema));
  if (!request.options.missing.empty()) schema.missing = request.options.missing;
}

void ColumnParser::resolve_columns(const ReadRequest& request, Layout& layout) {
  const ReadOptions& options = request.options;
  if (requires_labels_ && !options.weight.empty()) {
    weight_column_ = find_column(options.weight, layout.header, layout.width);
  }
  resolve_kept_columns(options, layout.header, layout.width);
  if (request.trained != nullptr) {
    match_model(options, layout);
  } else {
    infer_schema(request, layout);
  }
  if (weight_column_ && slots_[*weight_column_].kind == ColumnKind::label) {
    throw OptionError(
        format_text("the column {} cannot be both `label` and `weight`", quote(options.weight)));
  }
  has_weights_ = weight_column_.has_value();
  numeric_count_ = schema.count(ColumnKind::numeric);
  header_ = std::move(layout.header);
}

void ColumnParser::resolve_notation(const ReadRequest& request, Layout& layout) {
  // The weights get a decimal mark as a numeric column does.
  std::vector<Slot> slots = slots_;
  const bool adds_field = weight_column_ && slots[*weight_column_].kind != ColumnKind::numeric;
  if (adds_field) {
    slots[*weight_column_] = {ColumnKind::numeric, 0, schema.columns.size()};
    schema.columns.emplace_back();
  }
  infer_decimal_marks(layout, request, slots, schema);
  if (weight_column_) {
    weight_decimal_ =
        schema.columns[slots[*weight_column_].column].decimal.value_or(schema.decimal);
  }
  if (adds_field) schema.columns.pop_back();
  notes = std::move(layout.notes);
}

void ColumnParser::infer_schema(const ReadRequest& request, Layout& layout) {
  if (layout.width < 2) {
    throw DataError(
        file_ + " has only one column, but needs features and a label" +
        (layout.list_columns.empty() && !layout.dialect.is_workbook ? "; see `delimiter`" : ""));
  }
  InferredColumns inferred = infer_columns(layout, request, schema);
  schema.columns = std::move(inferred.columns);
  suspected_identifiers_ = std::move(inferred.suspected_identifiers);
  schema.label_is_inferred = request.options.label.empty();
  schema.named = !layout.header.empty();
  schema.delimiter = layout.dialect.delimiter;
  if (weight_column_) schema.columns[*weight_column_].unit = weight_unit;
  if (std::ranges::none_of(schema.columns, is_feature, &Field::kind)) {
    throw DataError(file_ + " has no column left to learn from");
  }
  slots_ = get_slots(schema);
}

void ColumnParser::match_model(const ReadOptions& options, Layout& layout) {
  const auto label = options.label.empty()
                         ? std::nullopt
                         : std::optional(find_column(options.label, layout.header, layout.width));
  try {
    slots_ = match_columns(schema, layout.header, layout.width, label);
    if (!label && matches_by_position(schema, layout.header)) {
      const auto sample_rows =
          layout.rows | std::views::take(100) | std::views::transform(&SampleRow::cells);
      resolve_leading_index(slots_, schema, std::ranges::to<std::vector>(sample_rows),
                            layout.notes);
    }
  } catch (const DataError& error) {
    throw DataError(format_text("{}: {}", format_location(layout.first_line), error.what()));
  }
  adapt_date_formats(layout);
  const auto label_slot = std::ranges::find(slots_, ColumnKind::label, &Slot::kind);
  if (requires_labels_ && label_slot == slots_.end()) {
    throw DataError(file_ + " has no label column; name it with `label`");
  }
  if (!requires_labels_ && label_slot != slots_.end()) label_slot->kind = ColumnKind::ignored;

  const auto trained_weights = std::ranges::find(schema.columns, weight_unit, &Field::unit);
  if (requires_labels_ && !weight_column_ && trained_weights != schema.columns.end()) {
    layout.notes.push_back(format_text(
        "the model was trained with the sample weights in the column {}, but each of these rows "
        "weighs 1, as `weight` is not given",
        quote(trained_weights->name)));
  }
}

/// A spreadsheet rewrites dates in its own format when it saves a file.
void ColumnParser::adapt_date_formats(const Layout& layout) {
  for (std::size_t c = 0; c < slots_.size(); ++c) {
    if (slots_[c].kind != ColumnKind::numeric) continue;
    auto& date_format = schema.columns[slots_[c].column].date_format;
    if (!date_format || date_format->empty()) continue;
    const auto match = find_date_format(ColumnProfile(layout, c, schema).strings);
    if (match.date_format && !match.date_format->empty() && !match.is_ambiguous) {
      date_format = match.date_format;
    }
  }
}

void ColumnParser::finalize_table(Table& table) const {
  Parser::finalize_table(table);
  for (const std::size_t column : suspected_identifiers_) drop_if_identifier(table, column);
}

void ColumnParser::ignore_column(std::size_t column) {
  schema.columns[column] = {schema.columns[column].name, ColumnKind::ignored};
  std::erase(suspected_identifiers_, column);
  slots_ = get_slots(schema);
  numeric_count_ = schema.count(ColumnKind::numeric);
  if (schema.count_feature_columns() == 0) {
    throw DataError(format_text("{} has no column left to learn from, as {} cannot be used", file_,
                                quote(schema.columns[column].name)));
  }
}

double* ColumnParser::append_numbers(Output& out) const {
  auto& values = out.table.numbers.values;
  values.resize(values.size() + numeric_count_);
  return values.data() + values.size() - numeric_count_;
}

double ColumnParser::parse_weight(std::string_view cell, bool is_plain_number) const {
  if (is_missing(cell, schema)) throw CellParseError{"the sample weight is missing"};
  const auto weight = parse_localized_number(cell, is_plain_number ? '.' : weight_decimal_);
  if (!weight || !std::isfinite(*weight) || *weight < 0) {
    throw CellParseError{
        format_text("the sample weight {} is not a finite number of 0 or more", quote(cell))};
  }
  return *weight;
}

void ColumnParser::store_cell(std::string_view cell, double* numbers, Output& out,
                              bool is_plain_number) const {
  if (out.column == weight_column_) {
    out.table.sample_weights.push_back(parse_weight(cell, is_plain_number));
  }
  const auto& [kind, index, column] = slots_[out.column];
  if (kind == ColumnKind::numeric) {
    const Field& field = schema.columns[column];
    const auto number = is_plain_number && !field.date_format && !is_missing(cell, schema)
                            ? parse_number(cell)
                            : std::nullopt;
    numbers[index] = number && std::isfinite(*number) ? *number : read_number(cell, field, schema);
  } else if (kind == ColumnKind::label) {
    parse_labels(cell, is_plain_number ? '.' : schema.decimal, out);
    check_label_count(out);
  } else if (is_feature(kind)) {
    out.strings[index].add_cell(cell, schema);
  }
}

}  // namespace rosenblatt
