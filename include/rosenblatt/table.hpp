#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/matrix.hpp"

namespace rosenblatt {

/// Identifiers and ignored columns are not read.
enum class ColumnKind { numeric, categorical, text, label, identifier, ignored };
std::string_view to_string(ColumnKind kind);

struct Field {
  std::string name;  ///< "column 3" if the file has no header
  ColumnKind kind = ColumnKind::numeric;

  // The notation of a numeric column.
  std::optional<char> decimal{};  ///< overrides `Schema::decimal`
  std::string unit{};             ///< currency or unit, with # for the number: "r$#", "#kg"
  /// Set for timestamps, which are read as days since 1970. Empty for a time with no date.
  std::optional<std::string> date_format{};
};

/// Statistics of a model's training rows, used to verify columns that are matched by position.
struct TrainingSummary {
  Classes classes;
  bool has_recoded_labels = false;  ///< `classes` are one label against the rest
  std::vector<double> means;        ///< for each numeric column; empty if unknown
  std::vector<double> deviations;   ///< likewise
};

/// The columns and notation of a training file, so that later rows are read the same way.
struct Schema {
  std::vector<Field> columns;  ///< empty for LIBSVM
  bool named = false;          ///< whether the names come from a header
  char delimiter = ',';
  char decimal = '.';
  /// Besides an empty cell.
  std::vector<std::string> missing{"na", "n/a", "#n/a", "?", "null", "nan", "<na>"};
  bool imputes = true;             ///< false if the model cannot impute missing values
  int index_base = -1;             ///< LIBSVM: 0 or 1, or -1 if unknown
  std::size_t width = 0;           ///< LIBSVM: the number of columns
  bool label_is_inferred = false;  ///< no option named the label column
  bool is_multilabel = false;      ///< a row has a list of labels
  std::string label_separator{};   ///< between the labels in one cell; empty if there is none
  std::shared_ptr<const TrainingSummary> training{};  ///< set by `input_schema`

  [[nodiscard]] std::size_t count(ColumnKind kind) const;
  /// Categorical and text columns.
  [[nodiscard]] std::size_t count_string_columns() const;
  [[nodiscard]] std::size_t count_feature_columns() const {
    return count(ColumnKind::numeric) + count_string_columns();
  }
};

/// The column that stands for index 0 in LIBSVM rows whose indices otherwise start from 1.
constexpr std::int64_t index_below_base = INT64_MAX - 1;

/// Many strings in one allocation.
struct Strings {
  std::string bytes;
  std::vector<std::uint64_t> ends;

  [[nodiscard]] std::size_t size() const { return ends.size(); }
  std::string_view operator[](std::size_t i) const {
    const std::size_t begin = i == 0 ? 0 : ends[i - 1];
    return std::string_view(bytes).substr(begin, ends[i] - begin);
  }
  void push_back(std::string_view text) { ends.push_back((bytes += text).size()); }
};

/// A dictionary-encoded categorical or text column. A missing cell is the empty string.
struct StringColumn {
  Strings dictionary;                ///< the distinct values, in order of first occurrence
  std::vector<std::uint32_t> codes;  ///< for each row, an index into `dictionary`

  std::string_view operator[](std::size_t row) const { return dictionary[codes[row]]; }
};

/// The cells of a column as the input wrote them, whatever its kind.
struct KeptColumn {
  std::string name;
  StringColumn cells;
};

/// Parsed rows, before any feature transform.
struct Table {
  Schema schema;
  std::size_t rows = 0;
  OwnedMatrix numbers;                       ///< the numeric columns; NaN where a value is missing
  std::vector<StringColumn> string_columns;  ///< in schema order
  Labels labels;                             ///< with no codes if the rows have none
  std::vector<double> sample_weights;        ///< empty if each row weighs 1
  std::vector<KeptColumn> kept_columns;      ///< in the order of `ReadOptions::keep_columns`

  std::vector<std::size_t> skipped;  ///< for each bad line left out, the number of rows before it
  std::vector<std::string> notes;    ///< what a user should know about how the file was read

  /// The total size of the string cells, repetitions included.
  [[nodiscard]] std::size_t count_string_bytes() const;
};

/// A copy of some rows.
Table take_rows(const Table& table, std::span<const std::uint32_t> rows);

/// One column of rows that a program holds. Unnamed columns are matched by position.
struct RawColumn {
  using Cell = std::variant<double, std::string>;
  std::string name;
  std::variant<std::vector<double>, std::vector<std::string>, std::vector<Cell>> cells;
};

/// Rows for a model whose training table had this schema. NaN counts as missing.
Table make_table(const Schema& schema, std::span<const RawColumn> columns);
/// The same from rows of cells, each laid out as in the training file, with or without the label.
Table make_table(const Schema& schema, const std::vector<std::vector<std::string>>& rows);

}  // namespace rosenblatt
