// label[,label...] [qid:n] index:value index:value ... [# comment]

#include <charconv>
#include <cmath>
#include <ranges>
#include <utility>

#include "data/cell.hpp"
#include "data/number.hpp"
#include "data/unicode.hpp"
#include "io/read/parser.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

void skip_blanks(std::string_view& line) {
  while (!line.empty() && is_blank(line[0])) line.remove_prefix(1);
}

std::string_view peek_token(std::string_view line) {
  return line.substr(0, std::ranges::find_if(line, is_blank) - line.begin());
}

std::string_view take_token(std::string_view& line) {
  const std::string_view token = peek_token(line);
  line.remove_prefix(token.size());
  skip_blanks(line);
  return token;
}

std::string_view strip_comment(std::string_view line) {
  return trim(line.substr(0, line.find('#')));
}

struct Entry {
  std::int64_t index;
  double value;
};

/// Takes index:value from the front of the line, if that is what is there.
std::optional<Entry> take_entry(std::string_view& line) {
  const char* end = line.data() + line.size();
  Entry entry{};
  // Eighteen digits cannot overflow, so they need none of the checks that from_chars makes.
  const char* colon = line.data();
  for (const char* last = colon + std::min<std::size_t>(line.size(), 18);
       colon < last && *colon >= '0' && *colon <= '9'; ++colon) {
    entry.index = entry.index * 10 + (*colon - '0');
  }
  if (colon - line.data() == 18) {
    const auto [stop, error] = std::from_chars(line.data(), end, entry.index);
    colon = error == std::errc{} ? stop : end;
  }
  if (colon == line.data() || end - colon < 2 || *colon != ':') return std::nullopt;
  const auto [stop, error] =
      fast_float::from_chars(colon + (colon[1] == '+' ? 2 : 1), end, entry.value);
  if (error == std::errc::invalid_argument || (stop != end && !is_blank(*stop))) {
    return std::nullopt;
  }
  line.remove_prefix(stop - line.data());
  skip_blanks(line);
  return entry;
}

void skip_query(std::string_view& line) {
  if (line.starts_with("qid:") && parse_integer(peek_token(line).substr(4))) take_token(line);
}

/// The label, or nothing if the line starts with an entry.
std::string_view take_label(std::string_view& line) {
  const bool has_label = peek_token(line).find(':') == std::string_view::npos;
  const std::string_view label = has_label ? take_token(line) : std::string_view();
  skip_query(line);
  return label;
}

class LibsvmParser final : public Parser {
 public:
  LibsvmParser(const ReadRequest& request, const Block& sample) : Parser(request) {
    sparse_ = true;
    std::int64_t min_index = 1;
    std::int64_t max_index = 0;
    for (Cursor cursor(sample.text, 0); !cursor.at_end();) {
      std::string_view line = strip_comment(cursor.take_line());
      const std::string_view label = take_label(line);
      has_labels_ = !label.empty() || has_labels_;
      if (label.contains(',')) set_multilabel();
      while (const auto entry = take_entry(line)) {
        min_index = std::min(min_index, entry->index);
        max_index = std::max(max_index, entry->index);
      }
    }
    if (schema.count_string_columns() > 0) {
      throw DataError(file_ + ": the model needs a table, not LIBSVM rows");
    }
    if (request.options.index_base) {
      schema.index_base = *request.options.index_base;
    } else if (request.trained == nullptr) {
      schema.index_base = min_index == 0 ? 0 : 1;
    } else {
      resolve_index_base(min_index == 0, max_index);
    }
  }

 private:
  /// Later files use the training file's index base. If that is unknown, or this file seems to use
  /// another, only an index at either end of the range can determine it.
  void resolve_index_base(bool has_zero, std::int64_t max_index) {
    const std::size_t width =
        schema.columns.empty() ? schema.width : schema.count(ColumnKind::numeric);
    const bool reaches_width = std::cmp_greater_equal(max_index, width);
    if (schema.index_base < 0 && (has_zero || reaches_width)) schema.index_base = has_zero ? 0 : 1;
    if (schema.index_base == 0 || (schema.index_base == 1 && (!has_zero || reaches_width))) return;
    throw DataError(format_text(
        "{}: {}. Pass `index_base=0` if this file's index 0 is the model's first feature, or "
        "`index_base=1` if its index 1 is",
        file_,
        has_zero ? "it has index 0, but the training file counted from 1"
                 : "its indices could count from 0 or from 1"));
  }

  /// Stops at the end of the line, or at what is not an entry.
  [[gnu::flatten]] void take_entries(std::string_view& line, Output& out) const {
    OwnedMatrix& numbers = out.table.numbers;
    for (std::string_view rest = line; !line.empty(); line = rest, ++out.column) {
      const auto entry = take_entry(rest);
      if (!entry || entry->index >= index_below_base || !std::isfinite(entry->value)) return;
      numbers.indices.push_back(
          entry->index < schema.index_base ? index_below_base : entry->index - schema.index_base);
      numbers.values.push_back(entry->value);
    }
  }

  bool parse_row(Cursor& cursor, Output& out) const override {
    const std::string_view raw_line = trim(cursor.take_line());
    std::string_view line = strip_comment(raw_line);
    // Without labels, an empty line is a row of zeros.
    if (line.empty() && (requires_labels_ || has_labels_ || !raw_line.empty())) return false;
    const std::string_view label = take_label(line);
    if (requires_labels_) {
      for (const auto name : std::views::split(label, ',')) {
        parse_labels(std::string_view(name), '.', out);
      }
      check_label_count(out, "the label is missing; `skip_bad_lines` leaves such rows out");
    }

    OwnedMatrix& numbers = out.table.numbers;
    const std::size_t begin = numbers.values.size();
    out.column = label.empty() ? 0 : 1;
    take_entries(line, out);
    if (!line.empty()) {
      throw CellParseError{
          format_text("{} is not index:value, with an index of 0 or more and a value that is not "
                      "NaN or infinity",
                      quote(peek_token(line)))};
    }
    sort_row(out, begin);
    if (numbers.indices.size() > begin) {
      numbers.columns = std::max<std::size_t>(numbers.columns, numbers.indices.back() + 1);
    }
    return true;
  }

  void sort_row(Output& out, std::size_t begin) const {
    const auto indices = std::span(out.table.numbers.indices).subspan(begin);
    const auto values = std::span(out.table.numbers.values).subspan(begin);
    if (std::ranges::adjacent_find(indices, std::greater_equal{}) == indices.end()) return;
    std::vector<std::tuple<std::int64_t, std::size_t, double>> entries;
    entries.reserve(indices.size());
    for (std::size_t k = 0; k < indices.size(); ++k) entries.emplace_back(indices[k], k, values[k]);
    std::ranges::sort(entries);
    for (std::size_t k = 0; k < entries.size(); ++k) {
      std::size_t position = 0;
      std::tie(indices[k], position, values[k]) = entries[k];
      if (k > 0 && indices[k] == indices[k - 1]) {
        out.column -= entries.size() - position;
        throw CellParseError{
            format_text("index {} comes twice",
                        indices[k] == index_below_base ? 0 : indices[k] + schema.index_base)};
      }
    }
  }

  bool has_labels_ = false;
};

bool detect_libsvm(const ReadRequest& /*request*/, const Block& sample) {
  int score = 0;
  bool has_only_clock_times = true;
  for (Cursor cursor(sample.text, 0); !cursor.at_end() && cursor.line < 200;) {
    std::string_view line = strip_comment(cursor.take_line());
    if (cursor.line == 1 && is_header_line(line)) return false;
    const std::string_view label = take_label(line);
    const bool is_label_list =
        label.find_first_not_of("0123456789,") == std::string_view::npos && !label.ends_with(',');
    if (!is_label_list && label.find_first_of(",;|\"") != std::string_view::npos) {
      --score;
    } else if (!line.empty()) {
      const std::string_view entries = line;
      while (take_entry(line)) {
      }
      // A bad entry is tolerated after the first, unless the rest of the line is prose or cells.
      const bool is_libsvm =
          line.size() < entries.size() && (line.empty() || peek_token(line).contains(':'));
      score += is_libsvm ? 2 : -1;
      has_only_clock_times = has_only_clock_times && entries.size() == 5 && entries[2] == ':';
    }
  }
  return score > 0 && !has_only_clock_times;
}

}  // namespace

const FormatDescriptor libsvm_format{Format::libsvm, detect_libsvm, make_parser<LibsvmParser>};

}  // namespace rosenblatt
