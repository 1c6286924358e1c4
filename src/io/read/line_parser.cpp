// One text a line, with or without fastText's __label__ before it.
#include <set>

#include "data/cell.hpp"
#include "data/unicode.hpp"
#include "io/read/label_lists.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view marker = "__label__";

/// Calls `visit(name)` for each __label__NAME, and returns the rest of the line.
std::string extract_labels(std::string_view line, auto visit) {
  std::string text;
  for (std::size_t at = 0; (at = line.find(marker)) != std::string_view::npos;) {
    text += line.substr(0, at);
    line.remove_prefix(at + marker.size());
    std::size_t size = 0;
    while (size < line.size()) {
      const Character character = decode_first_character(line.substr(size, 4));
      if (character.kind == CharacterKind::space) break;
      size += character.bytes;
    }
    visit(line.substr(0, size));
    line.remove_prefix(size);
  }
  return text += line;
}

bool has_several_labels(const Block& sample) {
  for (Cursor cursor(sample.text, 0); !cursor.at_end();) {
    const std::string_view line = cursor.take_line();
    const std::size_t first = line.find(marker);
    if (first == std::string_view::npos || !line.substr(first + 1).contains(marker)) continue;
    std::set<std::string_view> names;
    extract_labels(line, [&](std::string_view name) { names.insert(name); });
    if (names.size() > 1) return true;
  }
  return false;
}

template <Format format>
class LineParser final : public Parser {
 public:
  LineParser(const ReadRequest& request, const Block& sample) : Parser(request) {
    if (request.trained == nullptr) {
      schema.columns = {{"label", ColumnKind::label}, {"text", ColumnKind::text}};
      if (has_several_labels(sample)) set_multilabel();
    }
    if (schema.count_string_columns() != 1 || schema.count(ColumnKind::numeric) > 0) {
      throw DataError(
          file_ + ": these are lines of text, but the model was not trained on one text column");
    }
    const std::array<std::string, 2> names{
        "label", std::ranges::find_if(schema.columns, is_feature, &Field::kind)->name};
    resolve_kept_columns(request.options, names, names.size());
  }

 private:
  bool parse_row(Cursor& cursor, Output& out) const override {
    const std::string_view line = trim(cursor.take_line());
    // In bare text a blank line is a row, so that predictions align with input lines.
    if (line.empty() && format != Format::lines) return false;
    std::string label_cell;
    const std::string text =
        extract_labels(parse_string_cell(line, schema), [&](std::string_view name) {
          if (!kept_columns_.empty()) label_cell.append(name).push_back(' ');
          if (!requires_labels_) return;
          if (name.empty()) throw CellParseError{"__label__ has no name after it: " + quote(line)};
          if (schema.label_separator.empty()) return out.row_labels.push_back(name);
          for (const auto part : split_labels(name, schema.label_separator)) {
            out.row_labels.push_back(part);
          }
        });
    if (requires_labels_ && out.row_labels.size() != 1) {
      check_label_count(out, "the line has no __label__NAME: " + quote(line));
    }
    out.strings[0].add(text);
    if (!kept_columns_.empty()) {
      keep_cell(0, trim(label_cell), out);
      keep_cell(1, label_cell.empty() ? line : trim(text), out);
    }
    return true;
  }
};

bool detect_fasttext(const ReadRequest& /*request*/, const Block& sample) {
  int score = 0;
  for (Cursor cursor(sample.text, 0); !cursor.at_end() && cursor.line < 200;) {
    const std::string_view line = trim(cursor.take_line());
    if (line.empty()) continue;
    // In a table, a delimiter follows the label's cell, or a quote or delimiter precedes the
    // marker.
    const std::size_t at = line.starts_with(marker) ? 0 : line.find(" __label__");
    const std::string_view label =
        at == std::string_view::npos ? "" : line.substr(at, line.find_first_of(" \t", at + 1) - at);
    const bool is_cell =
        label.find_first_of(";|\"") != std::string_view::npos || label.contains(',');
    if (label.empty() && cursor.line == 1 && is_header_line(line)) return false;
    score += label.empty() || is_cell ? -1 : 2;
  }
  return score > 0;
}

}  // namespace

const FormatDescriptor fasttext_format{Format::fasttext, detect_fasttext,
                                       make_parser<LineParser<Format::fasttext>>};
const FormatDescriptor lines_format{Format::lines, detect_lines,
                                    make_parser<LineParser<Format::lines>>};

}  // namespace rosenblatt
