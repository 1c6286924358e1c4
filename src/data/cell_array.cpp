#include "data/cell_array.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "data/cell.hpp"
#include "rosenblatt/error.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

class TimeArray final : public CellArray {
 public:
  TimeArray(CellType type, std::int64_t ticks_per_day, std::size_t item_size, const char* data,
            std::ptrdiff_t stride, std::size_t size)
      : CellArray(type, size),
        ticks_per_day_(ticks_per_day),
        item_size_(item_size),
        data_(data),
        stride_(stride) {}

  void copy_numbers(std::size_t begin, std::size_t end, double* out,
                    std::size_t stride) const override {
    for (std::size_t row = begin; row < end; ++row, out += stride) {
      const auto time = validity[row] ? split_ticks(row) : std::nullopt;
      *out = time ? time->count_days() : not_a_number;
    }
  }

 private:
  static constexpr std::int64_t nanoseconds_per_day = 86'400'000'000'000;

  struct Time {
    std::int64_t day;
    std::int64_t nanosecond;  ///< within that day

    [[nodiscard]] double count_days() const {
      return static_cast<double>(day) + static_cast<double>(nanosecond) / nanoseconds_per_day;
    }
  };

  [[nodiscard]] std::optional<Time> split_ticks(std::size_t row) const {
    const std::int64_t ticks = item_size_ == 4 ? StridedValues<std::int32_t>{data_, stride_}(row)
                                               : StridedValues<std::int64_t>{data_, stride_}(row);
    if (ticks == INT64_MIN) return std::nullopt;
    const std::int64_t remainder = ticks % ticks_per_day_;
    const std::int64_t borrow = remainder < 0 ? 1 : 0;
    return Time{ticks / ticks_per_day_ - borrow,
                (remainder + borrow * ticks_per_day_) * (nanoseconds_per_day / ticks_per_day_)};
  }

  std::string_view format_value(std::size_t row, char decimal, std::string& buffer) const override {
    using namespace std::chrono;
    const auto time = split_ticks(row);
    if (!time) return {};
    if (type == CellType::number) return format_number_cell(time->count_days(), decimal, buffer);
    buffer.clear();
    if (type == CellType::timestamp) {
      if (std::abs(time->day) > 10'000'000) throw CellParseError{"the timestamp is out of range"};
      const year_month_day date{sys_days(days(time->day))};
      buffer = format_text("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                           static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
      if (time->nanosecond == 0) return buffer;
      buffer += ' ';
    }
    const hh_mm_ss clock{nanoseconds(time->nanosecond)};
    buffer += format_text("{:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                          clock.seconds().count());
    if (clock.subseconds().count() != 0) {
      buffer += format_text(".{:09}", clock.subseconds().count());
      buffer.erase(buffer.find_last_not_of('0') + 1);
    }
    return buffer;
  }

  std::int64_t ticks_per_day_;
  std::size_t item_size_;
  const char* data_;
  std::ptrdiff_t stride_;
};

class MixedArray final : public CellArray {
 public:
  explicit MixedArray(std::vector<MixedCell> cells)
      : CellArray(CellType::mixed, cells.size()), cells_(std::move(cells)) {}

  void copy_numbers(std::size_t begin, std::size_t end, double* out,
                    std::size_t stride) const override {
    for (std::size_t row = begin; row < end; ++row, out += stride) {
      const auto* number = std::get_if<double>(&cells_[row]);
      *out = number != nullptr ? *number : not_a_number;
    }
  }

 private:
  std::string_view format_value(std::size_t row, char decimal, std::string& buffer) const override {
    const auto* number = std::get_if<double>(&cells_[row]);
    return number != nullptr ? format_number_cell(*number, decimal, buffer)
                             : std::get<std::string_view>(cells_[row]);
  }

  std::vector<MixedCell> cells_;
};

class UnsupportedArray final : public CellArray {
 public:
  UnsupportedArray(std::string description, std::size_t size)
      : CellArray(CellType::unsupported, size), description_(std::move(description)) {}

 private:
  std::string_view format_value(std::size_t, char, std::string&) const override {
    throw CellParseError{format_text(
        "{} cannot be a feature; convert the column, or train with it in `ignore`", description_)};
  }

  std::string description_;
};

/// The array of whichever of the types has `item_size` bytes.
template <class T, class... Others>
std::unique_ptr<CellArray> make_sized_array(std::size_t item_size, const char* data,
                                            std::ptrdiff_t stride, std::size_t size) {
  if (item_size == sizeof(T)) {
    return std::make_unique<NumberArray<StridedValues<T>>>(size, StridedValues<T>{data, stride});
  }
  if constexpr (sizeof...(Others) > 0) {
    return make_sized_array<Others...>(item_size, data, stride, size);
  }
  return make_unsupported_array(format_text("a number of {} bytes", item_size), size);
}

}  // namespace

void CellArray::copy_numbers(std::size_t begin, std::size_t end, double* out,
                             std::size_t stride) const {
  for (std::size_t row = begin; row < end; ++row, out += stride) *out = not_a_number;
}

std::string_view format_number_cell(double value, char decimal, std::string& buffer) {
  if (std::isnan(value)) return {};
  buffer = format_number(value);
  std::ranges::replace(buffer, '.', decimal);
  return buffer;
}

std::string_view CategoryArray::format_value(std::size_t row, char decimal,
                                             std::string& buffer) const {
  double index = 0;
  indices->copy_numbers(row, row + 1, &index, 1);
  if (!(index >= 0)) return {};
  if (index >= static_cast<double>(dictionary->size)) {
    throw CellParseError{
        format_text("the index {} is outside a dictionary of {} values", index, dictionary->size)};
  }
  return dictionary->format_cell(static_cast<std::size_t>(index), decimal, buffer);
}

std::unique_ptr<CellArray> make_number_array(NumberKind kind, std::size_t item_size,
                                             const char* data, std::ptrdiff_t stride,
                                             std::size_t size) {
  using namespace std;
  const auto make_array = kind == NumberKind::floating_point
                              ? &make_sized_array<double, float, _Float16>
                          : kind == NumberKind::signed_integer
                              ? &make_sized_array<int64_t, int32_t, int16_t, int8_t>
                              : &make_sized_array<uint64_t, uint32_t, uint16_t, uint8_t>;
  return make_array(item_size, data, stride, size);
}

std::unique_ptr<CellArray> make_time_array(CellType type, std::int64_t ticks_per_day,
                                           std::size_t item_size, const char* data,
                                           std::ptrdiff_t stride, std::size_t size) {
  return std::make_unique<TimeArray>(type, ticks_per_day, item_size, data, stride, size);
}

std::unique_ptr<CellArray> make_mixed_array(std::vector<MixedCell> cells) {
  return std::make_unique<MixedArray>(std::move(cells));
}

std::unique_ptr<CellArray> make_unsupported_array(std::string description, std::size_t size) {
  return std::make_unique<UnsupportedArray>(std::move(description), size);
}

}  // namespace rosenblatt
