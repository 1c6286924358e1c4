// JSON Lines: an object on each line, whose keys name the columns.

#include <atomic>
#include <map>
#include <ranges>
#include <set>

#include "data/cell.hpp"
#include "data/column_name.hpp"
#include "data/unicode.hpp"
#include "io/read/column_parser.hpp"
#include "io/read/json_row.hpp"
#include "io/read/json_sample.hpp"
#include "io/read/label_lists.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view conversion_hint =
    "JSON Lines has an object for each row, on one line. Write it with `jq -c '.[]'`, or with "
    "to_json(orient='records', lines=True) in pandas";

/// The text after an opening `bracket` and any white space; nothing if it starts otherwise.
std::optional<std::string_view> skip_bracket(std::string_view text, char bracket) {
  const auto skip_space = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  };
  skip_space();
  if (!text.starts_with(bracket)) return std::nullopt;
  text.remove_prefix(1);
  skip_space();
  return text;
}

bool starts_with_object(std::string_view text) {
  const auto members = skip_bracket(text, '{');
  return members && (members->starts_with('"') || members->starts_with('}'));
}

bool detect_json(const ReadRequest& /*request*/, const Block& sample) {
  if (starts_with_object(skip_bracket(sample.text, '[').value_or(sample.text))) return true;
  // Objects under a comment would otherwise be split at their commas.
  std::size_t object_count = 0;
  Cursor cursor(sample.text, 0);
  while (!cursor.at_end() && cursor.line < 20) {
    const std::string_view line = trim(cursor.take_line());
    object_count += starts_with_object(line) && line.ends_with('}') ? 1 : 0;
  }
  return 2 * object_count > cursor.line;
}

class JsonParser final : public ColumnParser {
 public:
  JsonParser(const ReadRequest& request, const Block& text) : ColumnParser(request) {
    if (skip_bracket(text.text, '[')) {
      throw DataError(format_text("{} is a JSON array, but {}", file_, conversion_hint));
    }
    if (text.text.starts_with("{\n")) {
      throw DataError(format_text("{} is indented JSON, but {}", file_, conversion_hint));
    }
    JsonSample sample = sample_json(request, text);
    Layout& layout = sample.layout;
    if (is_for_model_) {
      add_absent_keys(sample, !text.is_last && !request.converted_format);
    } else if (layout.has_all_rows && layout.rows.size() == 1 && !request.converted_format) {
      throw DataError(format_text("{} has only one JSON object, but {}", file_, conversion_hint));
    }
    resolve_columns(request, layout);
    resolve_list_columns(sample);
    // JSON's own numbers are no evidence for the decimal mark of numbers in strings.
    for (auto [row, flags] : std::views::zip(layout.rows, sample.is_number)) {
      for (std::size_t c = 0; c < layout.width; ++c) {
        if (flags[c]) row.cells[c].clear();
      }
    }
    resolve_notation(request, layout);
    for (std::size_t c = 0; c < header_.size(); ++c) columns_.emplace(header_[c], c);
  }

  void check_end_of_input() const override {
    for (std::size_t i = 0; i < has_occurred_.size(); ++i) {
      if (has_occurred_[i]) continue;
      throw DataError(format_text("{}: no row has the key {}, which the model needs", file_,
                                  quote(header_[first_absent_column_ + i])));
    }
  }

  [[nodiscard]] std::vector<std::string> get_late_notes() const override {
    const std::scoped_lock lock(late_key_mutex_);
    if (!first_late_key_) return {};
    return {format_text(
        "the key {} on line {} is left out, as is any other key that the first lines do not have",
        quote(first_late_key_->second), first_late_key_->first)};
  }

 private:
  struct JsonOutput : Output {
    JsonRowParser parser;
    std::vector<const JsonCell*> cells;  ///< by column; null if the row lacks the key
  };

  /// A key that the model needs may first occur after the sample, unless the sample has none.
  void add_absent_keys(JsonSample& sample, bool may_occur_later) {
    first_absent_column_ = sample.layout.width;
    std::set<std::string> keys;
    for (const std::string& key : sample.layout.header) keys.insert(normalize_column_name(key));
    std::vector<std::string> absent_names;
    for (const Field& column : schema.columns) {
      if (is_feature(column.kind) && !keys.contains(normalize_column_name(column.name))) {
        absent_names.push_back(column.name);
      }
    }
    // A model of fastText lines has no header, but its columns have names.
    if (absent_names.empty()) schema.named = true;
    if (!schema.named || !may_occur_later ||
        absent_names.size() == schema.count_feature_columns()) {
      return;
    }
    for (const std::string& name : absent_names) append_column(sample, name);
    has_occurred_ = std::vector<std::atomic<bool>>(absent_names.size());
  }

  void resolve_list_columns(JsonSample& sample) {
    if (is_for_model_) return;
    for (std::size_t c = 0; c < slots_.size(); ++c) {
      if (slots_[c].kind == ColumnKind::label && sample.layout.list_columns[c]) set_multilabel();
      if (is_feature(slots_[c].kind) && sample.has_unreadable_lists[c]) {
        ignore_column(c);
        sample.layout.notes.push_back(
            format_text("the column {} is left out, as it holds lists that are not of strings",
                        quote(header_[c])));
      }
    }
  }

  [[nodiscard]] std::unique_ptr<Output> create_output() const override {
    return std::make_unique<JsonOutput>();
  }

  [[nodiscard]] std::string format_column(std::size_t column) const override {
    return column < header_.size() ? ", column " + quote(header_[column]) : "";
  }

  void record_late_key(std::string_view key, std::size_t line) const {
    const std::scoped_lock lock(late_key_mutex_);
    if (!first_late_key_ || line < first_late_key_->first) first_late_key_.emplace(line, key);
  }

  void assign_columns(std::span<const JsonCell> cells, JsonOutput& out) const {
    out.cells.assign(header_.size(), nullptr);
    std::size_t column = 0;
    for (const JsonCell& cell : cells) {
      if (column == header_.size() || header_[column] != cell.key) {
        const auto found = columns_.find(cell.key);
        if (found == columns_.end()) {
          if (!is_for_model_ && cell.type != JsonType::null) record_late_key(cell.key, out.line);
          continue;
        }
        column = found->second;
      }
      if (out.cells[column] != nullptr) {
        throw CellParseError{format_text("the column {} occurs twice", quote(cell.key))};
      }
      if (column >= first_absent_column_ && !has_occurred_[column - first_absent_column_]) {
        has_occurred_[column - first_absent_column_] = true;
      }
      out.cells[column++] = &cell;
    }
  }

  void store_list(const JsonCell& cell, double* numbers, Output& out) const {
    const ColumnKind kind = slots_[out.column].kind;
    if (kind == ColumnKind::label && cell.type != JsonType::nested_list) {
      for (const auto name : split_labels(cell.text, "\n")) parse_label(name, '.', out);
      if (may_become_multilabel_) {
        out.labels.set_multilabel();
      } else {
        check_label_count(out);
      }
    } else if (kind == ColumnKind::label) {
      throw CellParseError{quote(cell.list_source) + " is not a list of strings or numbers"};
    } else {
      const bool is_text = kind != ColumnKind::numeric && cell.type == JsonType::string_list &&
                           out.column != weight_column_;
      store_cell(is_text ? trim(cell.text) : cell.list_source, numbers, out);
    }
  }

  bool parse_row(Cursor& cursor, Output& output) const override {
    auto& out = static_cast<JsonOutput&>(output);
    const std::string_view line = trim(cursor.take_line());
    if (line.empty()) return false;
    out.column = header_.size();
    const auto cells = out.parser.parse(line);
    assign_columns(cells, out);
    const auto is_empty = [](const JsonCell& cell) { return cell.text.empty() && !cell.is_list(); };
    if (requires_labels_ && std::ranges::all_of(cells, is_empty)) return false;

    double* numbers = append_numbers(out);
    for (out.column = 0; out.column < header_.size(); ++out.column) {
      const JsonCell cell = out.cells[out.column] != nullptr ? *out.cells[out.column] : JsonCell{};
      if (cell.is_list()) {
        store_list(cell, numbers, out);
      } else {
        store_cell(trim(cell.text), numbers, out, cell.type == JsonType::number);
      }
      if (kept_columns_.empty()) continue;
      keep_cell(out.column, cell.is_list() ? cell.list_source : cell.text, out);
    }
    return true;
  }

  std::map<std::string_view, std::size_t> columns_;      ///< by the keys in `header_`
  std::size_t first_absent_column_ = SIZE_MAX;           ///< the sample has no key from this one on
  mutable std::vector<std::atomic<bool>> has_occurred_;  ///< for each of those
  mutable std::mutex late_key_mutex_;
  mutable std::optional<std::pair<std::size_t, std::string>> first_late_key_;  ///< with its line
};

}  // namespace

const FormatDescriptor jsonl_format{Format::jsonl, detect_json, make_parser<JsonParser>};

}  // namespace rosenblatt
