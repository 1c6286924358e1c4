// Exponential-Golomb codes, lowest bit first. docs/model-format.md specifies them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "rosenblatt/error.hpp"

namespace rosenblatt {

/// A coded value must be below this.
constexpr std::uint64_t code_limit = std::uint64_t{1} << 31;

class BitWriter {
 public:
  /// `value` must fit in `count` bits, which is at most 32.
  void write_bits(std::uint64_t value, int count) {
    pending_ |= value << pending_count_;
    pending_count_ += count;
    if (pending_count_ < 32) return;
    bytes_.append(reinterpret_cast<const char*>(&pending_), 4);
    pending_ >>= 32;
    pending_count_ -= 32;
  }
  void write_word(std::uint64_t value) {
    write_bits(value & UINT32_MAX, 32);
    write_bits(value >> 32, 32);
  }
  /// A higher `order`, up to 30, suits larger values.
  void write_code(std::uint64_t value, int order = 0) {
    const std::uint64_t shifted = value + (std::uint64_t{1} << order);
    const int width = std::bit_width(shifted) - 1;
    write_bits(std::uint64_t{1} << (width - order), width - order + 1);
    write_bits(shifted ^ std::uint64_t{1} << width, width);
  }

  std::string take_bytes() {
    bytes_.append(reinterpret_cast<const char*>(&pending_), (pending_count_ + 7) / 8);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::uint64_t pending_ = 0;
  int pending_count_ = 0;
};

/// Throws DataError on reading past the end.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  std::uint64_t read_bits(int count) {
    const std::uint64_t value = peek_bits() & ((std::uint64_t{1} << count) - 1);
    position_ += count;
    require(position_ <= 8 * bytes_.size());
    return value;
  }
  std::uint64_t read_word() {
    const std::uint64_t low = read_bits(32);
    return low | read_bits(32) << 32;
  }
  std::uint64_t read_code(int order = 0) {
    const int width = std::countr_zero(peek_bits()) + order;
    require(width < 32);
    read_bits(width - order + 1);
    return (read_bits(width) | std::uint64_t{1} << width) - (std::uint64_t{1} << order);
  }

  [[nodiscard]] std::size_t count_unread_bits() const { return 8 * bytes_.size() - position_; }

  static void require(bool condition) {
    if (!condition) throw DataError("invalid model: a packed array has the wrong size or values");
  }

 private:
  /// At least the next 56 bits, with zeros after the end.
  [[nodiscard]] std::uint64_t peek_bits() const {
    std::uint64_t word = 0;
    if (position_ / 8 + sizeof word <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + position_ / 8, sizeof word);
    } else {
      bytes_.copy(reinterpret_cast<char*>(&word), sizeof word, position_ / 8);
    }
    return word >> position_ % 8;
  }

  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace rosenblatt
