// The layouts are those of https://arrow.apache.org/docs/format/Columnar.html.
#include "io/arrow/import.hpp"

#include <array>
#include <cmath>
#include <ranges>

#include "data/unicode.hpp"
#include "io/arrow/training_table.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

/// Calls the producer's release callback, unless the structure was never filled.
template <class Structure>
struct Owned : Structure {
  Owned() : Structure{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

/// Rows [offset, offset + size) of an array's buffers.
struct Slice {
  const ArrowArray& array;
  std::size_t offset;
  std::size_t size;

  [[nodiscard]] const char* get_buffer(std::int64_t index) const {
    return static_cast<const char*>(array.buffers[index]);
  }
  [[nodiscard]] const char* get_values(std::size_t item_size) const {
    return get_buffer(1) + offset * item_size;
  }
  [[nodiscard]] Bitmap get_bitmap(std::int64_t index) const {
    return {static_cast<const std::uint8_t*>(array.buffers[index]), offset};
  }
};

template <class Getter>
std::unique_ptr<CellArray> make_text_array(std::size_t size, Getter get_text) {
  return std::make_unique<TextArray<Getter>>(size, get_text);
}

template <class Offset>
std::unique_ptr<CellArray> import_strings(const Slice& slice) {
  const StridedValues<Offset> get_offset{slice.get_values(sizeof(Offset))};
  return make_text_array(slice.size, [get_offset, bytes = slice.get_buffer(2)](std::size_t row) {
    return std::string_view(bytes + get_offset(row), bytes + get_offset(row + 1));
  });
}

std::unique_ptr<CellArray> import_string_views(const Slice& slice) {
  struct View {
    std::uint32_t length, prefix, buffer, offset;
  };
  constexpr std::size_t max_inline_length = 12;
  const char* views = slice.get_values(sizeof(View));
  return make_text_array(slice.size, [views, slice](std::size_t row) {
    const View view = StridedValues<View>{views}(row);
    return std::string_view(view.length <= max_inline_length
                                ? views + row * sizeof(View) + sizeof view.length
                                : slice.get_buffer(2 + view.buffer) + view.offset,
                            view.length);
  });
}

/// `parameters` is "precision,scale" or "precision,scale,bits". Up to 15 digits, the result is the
/// double that the same number in a file would give.
std::unique_ptr<CellArray> import_decimals(std::string_view parameters, const Slice& slice) {
  std::vector<std::int64_t> numbers;
  for (const auto part : parameters | std::views::split(',')) {
    numbers.push_back(parse_integer(std::string_view(part)).value_or(0));
  }
  const std::int64_t bit_count = numbers.size() > 2 ? numbers[2] : 128;
  if (numbers.size() < 2 || bit_count < 32) return nullptr;
  const auto word_count = static_cast<std::size_t>(bit_count / 32);
  const char* words = slice.get_values(4 * word_count);
  const std::int64_t scale = numbers[1];
  const auto get_value = [=, power = std::pow(10.0, std::abs(scale))](std::size_t row) {
    std::size_t word = (row + 1) * word_count - 1;  // little-endian two's complement
    double value = StridedValues<std::int32_t>{words}(word);
    while (word-- > row * word_count) {
      value = value * 0x1p32 + StridedValues<std::uint32_t>{words}(word);
    }
    return scale >= 0 ? value / power : value * power;
  };
  return std::make_unique<NumberArray<decltype(get_value)>>(slice.size, get_value);
}

/// `format` is "t", a type and a unit. A timestamp's ticks are in UTC whatever its zone.
std::unique_ptr<CellArray> import_times(std::string_view format, const Slice& slice) {
  constexpr std::array<std::int64_t, 5> ticks_per_day{1, 86'400, 86'400'000, 86'400'000'000,
                                                      86'400'000'000'000};
  const std::size_t unit = std::string_view("Dsmun").find(format[2]);
  if (unit == std::string_view::npos || !std::string_view("dstD").contains(format[1])) {
    return nullptr;
  }
  const CellType type = format[1] == 't'   ? CellType::time_of_day
                        : format[1] == 'D' ? CellType::number
                                           : CellType::timestamp;
  const std::ptrdiff_t item_size = format == "tdD" || format == "tts" || format == "ttm" ? 4 : 8;
  return make_time_array(type, ticks_per_day[unit], item_size, slice.get_values(item_size),
                         item_size, slice.size);
}

/// Null if the format is not supported.
std::unique_ptr<CellArray> import_values(std::string_view format, const Slice& slice) {
  if (format == "u") return import_strings<std::int32_t>(slice);
  if (format == "U") return import_strings<std::int64_t>(slice);
  if (format == "vu") return import_string_views(slice);
  if (format.starts_with("d:")) return import_decimals(format.substr(2), slice);
  if (format.starts_with('t') && format.size() >= 3) return import_times(format, slice);
  if (format == "b") {
    return make_boolean_array(slice.size,
                              [bits = slice.get_bitmap(1)](std::size_t row) { return bits[row]; });
  }
  // The formats of 1, 2, 4 and 8 bytes.
  for (const auto& [letters, kind] : {std::pair("csil", NumberKind::signed_integer),
                                      {"CSIL", NumberKind::unsigned_integer},
                                      {" efg", NumberKind::floating_point}}) {
    const std::size_t index = std::string_view(letters).find(format);
    if (format.size() != 1 || index == std::string_view::npos) continue;
    const std::ptrdiff_t item_size = 1L << index;
    return make_number_array(kind, item_size, slice.get_values(item_size), item_size, slice.size);
  }
  return nullptr;
}

/// Rows [first_row, first_row + size) of the array.
std::unique_ptr<CellArray> import_array(const ArrowSchema& schema, const ArrowArray& array,
                                        std::int64_t first_row, std::int64_t size) {
  const std::string_view format = schema.format;
  const Slice slice{array, static_cast<std::size_t>(array.offset + first_row),
                    static_cast<std::size_t>(size)};
  if (format == "n" || size == 0) {
    return make_text_array(slice.size, [](std::size_t) { return std::string_view(); });
  }
  auto cells = import_values(format, slice);
  if (!cells) return make_unsupported_array("the Arrow type " + quote(format), slice.size);
  if (array.null_count != 0) cells->validity = slice.get_bitmap(0);
  if (schema.dictionary == nullptr) return cells;
  return std::make_unique<CategoryArray>(
      std::move(cells),
      import_array(*schema.dictionary, *array.dictionary, 0, array.dictionary->length));
}

void check_status(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* message = stream.get_last_error(&stream);
  throw DataError(format_text("the Arrow stream failed with error {}: {}", status,
                              message != nullptr ? message : "no message"));
}

void append_batch(Frame& frame, const ArrowSchema& schema, const ArrowArray& batch) {
  const auto* bits = static_cast<const std::uint8_t*>(batch.buffers[0]);
  const Bitmap validity{bits, static_cast<std::size_t>(batch.offset)};
  for (std::int64_t row = 0; batch.null_count != 0 && row < batch.length; ++row) {
    if (validity[row]) continue;
    throw DataError(format_text("row {} is a null struct", frame.count_rows() + row));
  }
  for (std::size_t c = 0; c < frame.columns.size(); ++c) {
    frame.columns[c].append_chunk(
        import_array(*schema.children[c], *batch.children[c], batch.offset, batch.length));
  }
}

}  // namespace

Frame import_arrow_stream(ArrowArrayStream& stream) {
  if (stream.release == nullptr) throw DataError("the Arrow stream was already released");
  Owned<ArrowSchema> schema;
  check_status(stream, stream.get_schema(&stream, &schema));
  const bool is_struct = std::string_view(schema.format) == "+s";
  Frame frame;
  frame.columns.resize(is_struct ? schema.n_children : 1);
  for (std::size_t c = 0; is_struct && c < frame.columns.size(); ++c) {
    const char* name = schema.children[c]->name;
    frame.names.emplace_back(name != nullptr ? name : "");
  }
  while (true) {
    const auto batch = std::make_shared<Owned<ArrowArray>>();
    check_status(stream, stream.get_next(&stream, batch.get()));
    if (batch->release == nullptr) return frame;
    frame.owners.push_back(batch);
    if (is_struct) {
      append_batch(frame, schema, *batch);
    } else {
      frame.columns[0].append_chunk(import_array(schema, *batch, 0, batch->length));
    }
  }
}

Table read_arrow(ArrowArrayStream& stream, Labels labels, const ReadOptions& options) {
  return make_training_table(import_arrow_stream(stream), std::move(labels), options);
}

Table read_arrow(ArrowArrayStream& stream, const Schema& schema, const Execution& execution) {
  return make_table(schema, import_arrow_stream(stream), execution);
}

}  // namespace rosenblatt
