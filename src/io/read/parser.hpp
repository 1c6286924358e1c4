#pragma once

#include <memory>
#include <mutex>

#include "data/classes.hpp"
#include "data/string_column.hpp"
#include "io/read/block_reader.hpp"
#include "io/read/cursor.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/read.hpp"

namespace rosenblatt {

struct ReadRequest {
  std::string file;
  const ReadOptions& options;
  const Schema* trained;  ///< a model's input schema, with `training`; null to infer one
  bool requires_labels;
  bool reads_all_rows = false;               ///< into one Table, so `finalize_table` will be called
  std::optional<Format> converted_format{};  ///< set if the text comes from the converter

  /// What messages call a line of the text.
  [[nodiscard]] std::string_view get_line_noun() const { return converted_format ? "row" : "line"; }
};

/// The text from which a format and its columns are inferred.
constexpr std::size_t sample_bytes = 1 << 19;

/// A malformed line.
struct LineError : DataError {
  LineError(const std::string& message, std::size_t line) : DataError(message), line(line) {}
  std::size_t line;
};

/// The interface of every input format: turns blocks into rows. `parse` is thread-safe.
class Parser {
 public:
  explicit Parser(const ReadRequest& request);
  virtual ~Parser() = default;

  [[nodiscard]] virtual std::size_t measure_complete_rows(std::string_view lines) const {
    return lines.size();
  }
  /// The block's rows, in a Table with no schema and unsorted classes, whose dictionaries may
  /// hold values of skipped lines. Throws LineError.
  [[nodiscard]] Table parse(const Block& block) const;
  /// Removes summary rows from the end of the input's last block, and adds a note for each.
  virtual void remove_footer(Block& /*block*/) {}
  /// Called once every row has been parsed. Throws DataError for what no single line shows.
  virtual void check_end_of_input() const {}
  /// Notes about the rows parsed so far, beyond `notes`.
  [[nodiscard]] virtual std::vector<std::string> get_late_notes() const { return {}; }
  /// Revises what the sample could not show, given every row.
  virtual void finalize_table(Table& table) const;
  /// The error of the first line that `skip_bad_lines` left out; empty if there is none.
  [[nodiscard]] std::string describe_first_skipped_line() const;

  Schema schema;
  std::vector<std::string> notes;
  std::vector<std::string> kept_names;  ///< of `Table::kept_columns`
  std::size_t preamble_size = 0;        ///< bytes of the sample before the first row

 protected:
  /// The state of one call of `parse`.
  struct Output {
    virtual ~Output() = default;

    Table table;
    LabelEncoder labels;
    std::size_t line = 0;    ///< where the row starts
    std::size_t column = 0;  ///< where the parser is in the row
    std::vector<StringColumnBuilder> strings;
    std::vector<StringColumnBuilder> kept_cells;
    Strings row_labels;
    /// The result of `read_label` for each distinct cell.
    tsl::robin_map<std::string, std::string, StringHash, std::equal_to<>> label_cache;
  };

  [[nodiscard]] virtual std::unique_ptr<Output> create_output() const {
    return std::make_unique<Output>();
  }
  /// Appends a row's cells to `out`, and sets `out.row_labels`. Returns false if the line holds no
  /// row. Throws CellParseError.
  virtual bool parse_row(Cursor& cursor, Output& out) const = 0;
  virtual void skip_row(Cursor& cursor) const { cursor.take_line(); }
  [[nodiscard]] virtual std::string format_column(std::size_t column) const;
  [[nodiscard]] std::string format_location(std::size_t line) const;

  /// Has no effect on rows for a model, whose schema decides.
  void set_multilabel() { schema.is_multilabel = schema.is_multilabel || !is_for_model_; }
  /// Appends one label to `out.row_labels`.
  void parse_label(std::string_view name, char decimal, Output& out) const;
  /// Appends each label of a cell, which the schema's `label_separator` splits.
  void parse_labels(std::string_view cell, char decimal, Output& out) const;
  /// Throws CellParseError if the input cannot have a row with these `row_labels`. While a later
  /// row may still have several, the error for a row with none is deferred to `finalize_table`.
  void check_label_count(const Output& out,
                         std::string_view cause_if_unlabelled = "the row has no label") const;

  void resolve_kept_columns(const ReadOptions& options, std::span<const std::string> header,
                            std::size_t width);
  /// Copies the cell if `column` is in `keep_columns`.
  void keep_cell(std::size_t column, std::string_view cell, Output& out) const;

  std::string file_;
  std::string_view line_noun_;
  bool requires_labels_;
  bool skips_bad_lines_;
  bool is_for_model_;
  bool may_become_multilabel_;  ///< whether a row after the sample can make the input multi-label
  bool sparse_ = false;
  bool has_weights_ = false;
  std::vector<std::string> header_;
  std::vector<std::size_t> kept_columns_;
  std::size_t possible_header_line_ = 0;  ///< the first line, if a table seems to have no header

 private:
  [[nodiscard]] LineError make_line_error(std::string_view cause, const Output& out) const;
  /// Sets `first` to this row's error, unless it holds that of an earlier row.
  void record_error(std::optional<LineError>& first, std::string_view cause,
                    const Output& out) const;

  mutable std::mutex mutex_;  ///< guards the two errors
  mutable std::optional<LineError> unlabelled_row_error_;
  mutable std::optional<LineError> first_skipped_error_;
};

/// An input format. Both functions get the first lines of the file as `sample`.
struct FormatDescriptor {
  Format format;
  bool (*detect)(const ReadRequest& request, const Block& sample);
  std::unique_ptr<Parser> (*make_parser)(const ReadRequest& request, const Block& sample);
};

template <class ParserType>
std::unique_ptr<Parser> make_parser(const ReadRequest& request, const Block& sample) {
  return std::make_unique<ParserType>(request, sample);
}

extern const FormatDescriptor jsonl_format, fasttext_format, lines_format, libsvm_format,
    table_format;

/// Whether the line is short names between delimiters, which only a table starts with.
bool is_header_line(std::string_view line);

}  // namespace rosenblatt
