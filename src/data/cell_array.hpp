// Typed views of columns that a program holds. Nothing is copied until a Table is filled.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace rosenblatt {

/// A `mixed` array has numbers and strings. A `category` array is dictionary-encoded.
enum class CellType { number, timestamp, time_of_day, string, mixed, category, unsupported };

/// One bit for each row, least significant first.
struct Bitmap {
  const std::uint8_t* bits = nullptr;  ///< null if every bit is set
  std::size_t offset = 0;

  bool operator[](std::size_t row) const {
    return bits == nullptr || ((bits[(offset + row) / 8] >> ((offset + row) % 8)) & 1) != 0;
  }
};

/// Values that may be unaligned, `stride` bytes apart.
template <class T>
struct StridedValues {
  const char* data = nullptr;
  std::ptrdiff_t stride = sizeof(T);

  T operator()(std::size_t row) const {
    T value;
    std::memcpy(&value, data + static_cast<std::ptrdiff_t>(row) * stride, sizeof value);
    return value;
  }
};

/// Consecutive cells of one column. The const methods are thread-safe.
class CellArray {
 public:
  CellArray(CellType type, std::size_t size) : type(type), size(size) {}
  virtual ~CellArray() = default;

  /// The cell as a file would have it; empty if it is missing. The result may view `buffer`.
  std::string_view format_cell(std::size_t row, char decimal, std::string& buffer) const {
    return validity[row] ? format_value(row, decimal, buffer) : std::string_view();
  }
  /// Writes rows [begin, end) to `out`, `stride` apart, with NaN for each that is not a number.
  virtual void copy_numbers(std::size_t begin, std::size_t end, double* out,
                            std::size_t stride) const;

  CellType type;
  std::size_t size;
  Bitmap validity;

 protected:
  static constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

  virtual std::string_view format_value(std::size_t row, char decimal,
                                        std::string& buffer) const = 0;
};

std::string_view format_number_cell(double value, char decimal, std::string& buffer);

/// `get_value(row)` returns an integer or a floating-point number.
template <class Getter>
class NumberArray final : public CellArray {
 public:
  NumberArray(std::size_t size, Getter get_value)
      : CellArray(CellType::number, size), get_value_(get_value) {}

  void copy_numbers(std::size_t begin, std::size_t end, double* out,
                    std::size_t stride) const override {
    for (std::size_t row = begin; row < end; ++row, out += stride) {
      *out = validity[row] ? static_cast<double>(get_value_(row)) : not_a_number;
    }
  }

 private:
  std::string_view format_value(std::size_t row, char decimal, std::string& buffer) const override {
    const auto value = get_value_(row);
    if constexpr (std::is_integral_v<decltype(value)>) {  // a double would merge large codes
      buffer.resize(24);
      return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + 24, value).ptr};
    } else {
      return format_number_cell(static_cast<double>(value), decimal, buffer);
    }
  }

  Getter get_value_;
};

/// `get_text(row)` returns a view of UTF-8 that outlives the array.
template <class Getter>
class TextArray final : public CellArray {
 public:
  TextArray(std::size_t size, Getter get_text)
      : CellArray(CellType::string, size), get_text_(std::move(get_text)) {}

 private:
  std::string_view format_value(std::size_t row, char, std::string&) const override {
    return get_text_(row);
  }

  Getter get_text_;
};

/// Indices into `dictionary`. A negative index is a missing value.
class CategoryArray final : public CellArray {
 public:
  CategoryArray(std::unique_ptr<CellArray> indices, std::unique_ptr<CellArray> dictionary)
      : CellArray(CellType::category, indices->size),
        indices(std::move(indices)),
        dictionary(std::move(dictionary)) {}

  std::unique_ptr<CellArray> indices;
  std::unique_ptr<CellArray> dictionary;

 private:
  std::string_view format_value(std::size_t row, char decimal, std::string& buffer) const override;
};

enum class NumberKind { signed_integer, unsigned_integer, floating_point };
std::unique_ptr<CellArray> make_number_array(NumberKind kind, std::size_t item_size,
                                             const char* data, std::ptrdiff_t stride,
                                             std::size_t size);

/// Booleans are the categories that a file has for them.
template <class Getter>
std::unique_ptr<CellArray> make_boolean_array(std::size_t size, Getter get_value) {
  return std::unique_ptr<CellArray>(new TextArray(size, [get_value](std::size_t row) {
    return std::string_view(get_value(row) ? "True" : "False");
  }));
}

/// Ticks of `item_size` bytes, read as days: since 1970 for a `timestamp`, since midnight for a
/// `time_of_day`, and a duration for a `number`. The lowest 64-bit integer is a missing value.
std::unique_ptr<CellArray> make_time_array(CellType type, std::int64_t ticks_per_day,
                                           std::size_t item_size, const char* data,
                                           std::ptrdiff_t stride, std::size_t size);

using MixedCell = std::variant<double, std::string_view>;
std::unique_ptr<CellArray> make_mixed_array(std::vector<MixedCell> cells);

/// Reading a cell throws CellParseError, so such a column is an error only if it is a feature.
std::unique_ptr<CellArray> make_unsupported_array(std::string description, std::size_t size);

}  // namespace rosenblatt
