#include "io/read/reader.hpp"

#include <array>
#include <ranges>
#include <utility>

#include "data/cell.hpp"
#include "data/unicode.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// In order of detection. The last accepts any text.
constexpr std::array formats{&jsonl_format, &fasttext_format, &lines_format, &libsvm_format,
                             &table_format};

void check_is_text(const Block& sample, const std::string& file) {
  if (is_text(sample.text)) return;
  if (sample.text.starts_with("PK\3\4")) {
    throw DataError(file + " is a workbook or a zip archive, not text; check `format`");
  }
  if (sample.text.starts_with("BZh") || sample.text.starts_with("\xfd"
                                                                "7zXZ")) {
    throw DataError(file + " is compressed with bzip2 or xz; only gzip and zstd are read");
  }
  for (Cursor cursor(sample.text, sample.first_line); !cursor.at_end();) {
    try {
      require_text(cursor.take_line());
    } catch (const CellParseError& error) {
      throw DataError(format_text("{}, line {}: {}", file, cursor.line - 1, error.cause));
    }
  }
}

const FormatDescriptor& choose_format(const ReadRequest& request, const Block& sample) {
  const ReadOptions& options = request.options;
  const bool has_table_options = options.delimiter || options.header;
  Format requested =
      options.format == Format::detect && has_table_options ? Format::table : options.format;
  if (request.converted_format) {
    requested = request.converted_format == Format::parquet ? Format::jsonl : Format::table;
  }
  const FormatDescriptor& chosen = **std::ranges::find_if(formats, [&](const auto* each) {
    return requested == Format::detect ? each->detect(request, sample) : each->format == requested;
  });
  const bool selects_columns = (!options.label.empty() && options.label != "1") ||
                               !options.columns.empty() || !options.ignore.empty() ||
                               !options.numeric.empty() || !options.categorical.empty() ||
                               !options.text.empty() || !options.weight.empty() ||
                               (chosen.format == Format::libsvm && !options.keep_columns.empty());
  if (chosen.format != Format::table && chosen.format != Format::jsonl && selects_columns) {
    throw OptionError(request.file + " is not a table, so its columns cannot be chosen");
  }
  return chosen;
}

class TableBuilder {
 public:
  explicit TableBuilder(const Parser& parser)
      : strings_(parser.schema.count_string_columns()), kept_cells_(parser.kept_names.size()) {
    for (const auto& name : parser.kept_names) table.kept_columns.push_back({name, {}});
    table.schema = parser.schema;
  }

  void add(const Table& part) {
    for (const std::size_t position : part.skipped) table.skipped.push_back(table.rows + position);
    table.rows += part.rows;
    append_rows(table.numbers, part.numbers);
    for (auto [builder, column] : std::views::zip(strings_, part.string_columns)) {
      builder.add_rows(column, std::views::iota(0UZ, part.rows));
    }
    for (auto [builder, column] : std::views::zip(kept_cells_, part.kept_columns)) {
      builder.add_rows(column.cells, std::views::iota(0UZ, part.rows));
    }
    table.sample_weights.append_range(part.sample_weights);
    labels_.add(part.labels);
  }

  /// Reserves `factor` times what `part` holds.
  void reserve(const Table& part, double factor) {
    const auto scale_size = [&](std::size_t size) {
      return static_cast<std::size_t>(static_cast<double>(size) * factor);
    };
    reserve_large(table.numbers.values, scale_size(part.numbers.values.size()));
    reserve_large(table.numbers.indices, scale_size(part.numbers.indices.size()));
  }

  Table finish() {
    for (auto& builder : strings_) table.string_columns.push_back(std::move(builder.column));
    for (auto [builder, column] : std::views::zip(kept_cells_, table.kept_columns)) {
      column.cells = std::move(builder.column);
    }
    table.labels = labels_.take();
    return std::move(table);
  }

  Table table;

 private:
  std::vector<StringColumnBuilder> strings_;
  std::vector<StringColumnBuilder> kept_cells_;
  LabelEncoder labels_;
};

std::vector<std::string> collect_notes(const Parser& parser) {
  std::vector<std::string> notes = parser.notes;
  notes.append_range(parser.get_late_notes());
  return notes;
}

std::size_t count_bytes(std::span<const Block> blocks) {
  std::size_t bytes = 0;
  for (const Block& block : blocks) bytes += block.text.size();
  return bytes;
}

}  // namespace

Reader::Reader(const std::filesystem::path& path, const ReadOptions& options, const Schema* trained,
               bool requires_labels, const std::function<void(BlockReader&)>& configure,
               bool reads_all_rows)
    : input(path, options), options_(options) {
  if (configure) configure(input);
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (input.peek(1).starts_with(byte_order_mark)) input.skip(byte_order_mark.size());
  for (std::size_t i = 0; i < options.skip_lines && !input.at_end(); ++i) {
    input.skip(input.peek(1).find('\n') + 1);
  }

  std::string_view lines = input.peek(sample_bytes);
  if (!input.has_timed_out() && std::ranges::count(lines, '\n') < 20) {
    lines = input.peek(1 << 24);  // very wide rows
  }
  Block sample{std::string(lines), input.get_line_number(), input.ends_within(lines.size())};
  if (sample.text.empty() && input.status.converted_format) throw_no_rows(0);
  if (!(requires_labels ? sample.text.find_first_not_of(" \t\n") != std::string::npos
                        : !sample.text.empty())) {
    throw DataError(input.file.name + " is empty");
  }
  check_is_text(sample, input.file.name);
  fingerprint = StringHash{}(sample.text, input.file.size);
  const ReadRequest request{input.file.name, options,        trained,
                            requires_labels, reads_all_rows, input.status.converted_format};
  const FormatDescriptor& format = choose_format(request, sample);
  if (format.format == Format::jsonl && !sample.is_last && !input.has_timed_out()) {
    // The keys take space, so the same rows as in a table's sample need more bytes.
    sample.text = input.peek(std::max(sample.text.size(), 16 * sample_bytes));
    sample.is_last = input.ends_within(sample.text.size());
  }
  parser_ = format.make_parser(request, sample);
  parser_->notes.insert_range(parser_->notes.begin(), input.status.notes);
  input.skip(parser_->preamble_size);
}

std::vector<Block> Reader::read_blocks(std::size_t bytes, std::size_t block_bytes) {
  std::vector<Block> blocks;
  for (std::size_t byte_count = 0; byte_count < bytes;) {
    auto block = input.read_block(
        block_bytes, [&](auto lines) { return parser_->measure_complete_rows(lines); });
    if (!block) break;
    if (block->is_last) parser_->remove_footer(*block);
    byte_count += block->text.size();
    blocks.push_back(std::move(*block));
    if (input.has_timed_out()) break;
  }
  return blocks;
}

Table Reader::parse(std::span<const Block> blocks, Executor& executor) const {
  std::vector<Table> parts(blocks.size());
  executor.run(blocks.size(), 4 * count_bytes(blocks),
               [&](std::size_t b) { parts[b] = parser_->parse(blocks[b]); });
  TableBuilder builder(*parser_);
  if (!parts.empty()) builder.reserve(parts[0], 1.1 * static_cast<double>(parts.size()));
  for (Table& part : parts) builder.add(std::exchange(part, {}));
  builder.table.notes = collect_notes(*parser_);
  return builder.finish();
}

Table Reader::read_remaining_rows(Executor& executor) {
  TableBuilder builder(*parser_);
  // While the other threads parse one round of blocks, one appends the previous round and reads the
  // next.
  const std::size_t round_bytes = std::size_t{2 << 20} * executor.get_thread_count();
  std::vector<Table> parsed;
  std::vector<Block> blocks = read_blocks(round_bytes);
  const double rounds =
      static_cast<double>(input.file.size) / static_cast<double>(input.status.consumed_bytes);
  while (!blocks.empty() || !parsed.empty()) {
    std::vector<Table> parts(blocks.size());
    std::vector<Block> next;
    executor.run(blocks.size() + 1, 4 * count_bytes(blocks), [&](std::size_t task) {
      if (task > 0) {
        parts[task - 1] = parser_->parse(blocks[task - 1]);
        return;
      }
      if (builder.table.rows == 0 && !parsed.empty()) {
        builder.reserve(parsed[0], 1.2 * rounds * static_cast<double>(parsed.size()));
      }
      for (const Table& part : parsed) builder.add(part);
      next = read_blocks(round_bytes);
    });
    parsed = std::move(parts);
    blocks = std::move(next);
    report_progress();
  }
  if (builder.table.rows == 0) throw_no_rows(builder.table.skipped.size());
  Table table = builder.finish();
  check_end_of_input();
  table.notes = collect_notes(*parser_);
  parser_->finalize_table(table);
  return table;
}

void Reader::report_progress() const {
  if (options_.on_progress) options_.on_progress(input.status.consumed_bytes, input.file.size);
}

void Reader::throw_no_rows(std::size_t skipped) const {
  throw DataError(format_text("{} has no rows of data{}", input.file.name,
                              skipped > 0
                                  ? format_text(", besides {} bad lines, such as {}", skipped,
                                                parser_->describe_first_skipped_line())
                                  : ""));
}

}  // namespace rosenblatt
