// Gives the file reader's inference the first rows of a frame as text, but only the cells it needs.
#include "io/arrow/training_table.hpp"

#include <cmath>
#include <set>

#include "data/cell.hpp"
#include "data/checks.hpp"
#include "io/read/column_profile.hpp"
#include "io/read/layout.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// A file's sample has at least so many rows, however long they are.
constexpr std::size_t min_sample_rows = 20;

/// More distinct timestamps than a categorical column can have.
constexpr std::size_t max_sample_timestamps = 32;

/// The cells of one column that inference needs.
class ColumnSampler {
 public:
  ColumnSampler(const FrameColumn& column, std::size_t row_count, bool infers_kind)
      : column_(column) {
    const CellType type = column.get_type();
    if (!infers_kind || (type == CellType::number && has_fraction(row_count))) {
      substitute_ = "0.5";
    } else if (type == CellType::category || type == CellType::unsupported) {
      substitute_ = "category";
      cell_bytes_ = substitute_.size();
    }
  }

  /// Whether one cell shows the column's kind, whatever the others hold.
  [[nodiscard]] bool has_substitute() const { return !substitute_.empty(); }

  /// Sets `cell` if inference needs it. Returns about the bytes that it takes in a file.
  std::size_t sample_cell(std::size_t row, std::string& cell) {
    if (has_substitute() && row == 0) cell = substitute_;
    if (has_substitute() || timestamps_.size() == max_sample_timestamps) return cell_bytes_;
    cell = column_.format_cell(row, '.', buffer_);
    const CellType type = column_.get_type();
    if (type == CellType::timestamp || type == CellType::time_of_day) timestamps_.insert(cell);
    return cell_bytes_ = cell.size();
  }

 private:
  bool has_fraction(std::size_t row_count) {
    std::array<double, 64> block{};
    for (std::size_t begin = 0; begin < row_count; begin += block.size()) {
      const std::size_t size = std::min(block.size(), row_count - begin);
      column_.copy_numbers(begin, begin + size, block.data(), 1);
      for (const double value : std::span(block).first(size)) {
        if (std::isnan(value) || value == std::trunc(value)) continue;
        cell_bytes_ = format_number(value).size();
        return true;
      }
    }
    return false;
  }

  const FrameColumn& column_;
  std::string_view substitute_;
  std::size_t cell_bytes_ = 0;
  std::set<std::string> timestamps_;
  std::string buffer_;
};

/// The label is the last column. A list of labels is represented by its first.
Layout sample_frame(const Frame& frame, const Labels& labels, bool infers_kinds) {
  Layout layout;
  layout.dialect = {','};
  layout.width = frame.columns.size() + 1;
  // The limits of a file's sample count its header.
  const std::size_t line_count =
      std::clamp((max_sample_cells + layout.width - 1) / layout.width, 2UZ, max_sample_rows);
  std::size_t row_count =
      std::min(labels.get_row_count(), line_count - (frame.names.empty() ? 0 : 1));
  std::vector<ColumnSampler> samplers;
  samplers.reserve(frame.columns.size());
  for (const FrameColumn& column : frame.columns) {
    samplers.emplace_back(column, row_count, infers_kinds);
  }
  if (std::ranges::all_of(samplers, &ColumnSampler::has_substitute)) row_count = 1;

  std::size_t byte_count = 0;
  for (const std::string& name : frame.names) {
    byte_count += layout.header.emplace_back(trim(name)).size() + 1;
  }
  layout.rows.reserve(row_count);
  for (std::size_t row = 0; row < row_count; ++row) {
    if (byte_count >= sample_bytes && row >= min_sample_rows) break;
    auto& cells = layout.rows.emplace_back(std::vector<std::string>(layout.width), 0, row).cells;
    for (std::size_t c = 0; c < samplers.size(); ++c) {
      try {
        byte_count += samplers[c].sample_cell(row, cells[c]) + 1;
      } catch (const CellParseError& error) {
        frame.throw_cell_error(row, c, error.cause);
      }
    }
    const auto codes = labels.get_row(row);
    if (!codes.empty()) cells.back() = labels.classes.names[codes[0]];
    byte_count += cells.back().size() + 1;
  }
  layout.has_all_rows = layout.rows.size() == labels.get_row_count();
  return layout;
}

/// Throws OptionError if an option names a column that the frame does not have.
void check_column_options(const ReadOptions& options, std::span<const std::string> header,
                          std::size_t width) {
  for (const auto* names :
       {&options.columns, &options.ignore, &options.numeric, &options.categorical, &options.text}) {
    for (const std::string& name : *names) find_column(name, header, width);
  }
}

bool parses_numbers_from_text(const Frame& frame, const Schema& schema) {
  return std::ranges::any_of(find_slots(schema, ColumnKind::numeric), [&](const Slot& slot) {
    const CellType type = frame.columns[slot.column].get_type();
    return type == CellType::string || type == CellType::mixed;
  });
}

}  // namespace

Table make_training_table(const Frame& frame, Labels labels, const ReadOptions& options,
                          bool infers_kinds) {
  if (frame.columns.empty()) throw DataError("X has no columns");
  if (frame.count_rows() == 0) throw DataError("X has no rows");
  (labels.is_multilabel() ? check_label_lists : check_labels)(labels, frame.count_rows());
  Layout layout = sample_frame(frame, labels, infers_kinds);
  check_column_options(options, layout.header, frame.columns.size());
  ReadOptions labelled = options;
  labelled.label = frame.names.empty() ? std::to_string(layout.width) : "\x1flabel";
  if (!frame.names.empty()) layout.header.push_back(labelled.label);
  const ReadRequest request{"X", labelled, nullptr, true, true};

  Table table;
  Schema& schema = table.schema;
  schema.named = !frame.names.empty();
  schema.is_multilabel = labels.is_multilabel();
  if (!options.missing.empty()) schema.missing = options.missing;
  InferredColumns inferred = infer_columns(layout, request, schema);
  schema.columns = std::move(inferred.columns);
  if (options.decimal || parses_numbers_from_text(frame, schema)) {
    infer_decimal_marks(layout, request, get_slots(schema), schema);
  }
  schema.columns.pop_back();
  table.notes = std::move(layout.notes);
  layout = {};

  fill_table(table, frame, get_slots(schema), options.execution);
  for (const std::size_t c : inferred.suspected_identifiers) drop_if_identifier(table, c);
  if (schema.count_feature_columns() == 0) throw DataError("X has no column left to learn from");
  table.labels = std::move(labels);
  return table;
}

}  // namespace rosenblatt
