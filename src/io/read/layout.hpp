// Infers the layout of a table from its first lines.
#pragma once

#include <string>
#include <vector>

#include "data/columns.hpp"
#include "io/read/parser.hpp"

namespace rosenblatt {

struct SampleRow {
  std::vector<std::string> cells;
  std::size_t offset;
  std::size_t line;
};

struct Layout {
  Dialect dialect;
  std::size_t width = 0;
  std::vector<std::string> header;  ///< empty if there is none
  std::vector<SampleRow> rows;      ///< the sample's data rows that fit, each with `width` cells
  std::size_t preamble_size = 0;    ///< bytes of title and header
  std::size_t first_line = 0;       ///< of data
  bool has_all_rows = false;        ///< whether `rows` reaches the end of the input
  std::vector<std::string> notes;
  /// For each column, whether the format marks its cells as lists; empty if it has no lists.
  std::vector<bool> list_columns;
};

/// `schema` gives the missing-value markers and, if there is a model, its columns.
Layout find_layout(const ReadRequest& request, const Block& sample, const Schema& schema);

/// Whether a file for a model of one text column is bare lines of text rather than a table.
bool detect_lines(const ReadRequest& request, const Block& sample);

/// Whether the first of these rows names the columns.
bool is_header(std::span<const SampleRow> rows, const ReadRequest& request, const Schema& schema);

struct InferredColumns {
  std::vector<Field> columns;  ///< one of them the label
  /// Categorical columns whose values did not recur in the sample, to be checked on all the rows.
  std::vector<std::size_t> suspected_identifiers;
};

/// The most rows, and after the first two rows the most cells, of a sample.
constexpr std::size_t max_sample_rows = 5000;
constexpr std::size_t max_sample_cells = 200'000;

/// Each column's name, kind and notation. Appends notes to the layout.
InferredColumns infer_columns(Layout& layout, const ReadRequest& request, const Schema& schema);

/// Sets the decimal mark of the schema, and of each numeric column that has another.
void infer_decimal_marks(Layout& layout, const ReadRequest& request, std::span<const Slot> slots,
                         Schema& schema);

}  // namespace rosenblatt
