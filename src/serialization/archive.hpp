// The container of a model file: JSON metadata and arrays of numbers, under a checksum.
#pragma once

#include <any>
#include <bit>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/error.hpp"
#include "runtime/buffer.hpp"
#include "runtime/executor.hpp"
#include "serialization/json_values.hpp"

namespace rosenblatt {

static_assert(std::endian::native == std::endian::little,
              "arrays are stored as they lie in memory");

template <class T>
constexpr const char* array_type = std::is_same_v<T, double>  ? "f64"
                                   : std::is_same_v<T, float> ? "f32"
                                   : std::is_same_v<T, char>  ? "u8"
                                                              : "u64";

/// It points into the arrays that it is given, so they must outlive it.
class ArchiveWriter {
 public:
  /// Returns the reference to put in the metadata.
  template <class Values>
  Json add(const Values& values) {
    using T = Values::value_type;
    return add_bytes({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)},
                     sizeof(T), array_type<T>);
  }
  template <class Values>
  Json add(const Values&& values) = delete;
  /// Keeps an object alive for as long as the writer.
  template <class T>
  const T& retain(T object) {
    return std::any_cast<const T&>(owned_arrays_.emplace_back(std::move(object)));
  }
  Json add_owned(auto values) { return add(retain(std::move(values))); }

  /// The parts of the file, in order. They last as long as the writer.
  std::span<const std::string_view> finish(const Json& metadata);

 private:
  Json add_bytes(std::string_view bytes, std::size_t item_size, const char* type);

  std::vector<std::string_view> parts_{""};  ///< the first is for the header
  std::deque<std::string> owned_parts_;
  std::deque<std::any> owned_arrays_;
  std::size_t array_bytes_ = 0;
};

class ArchiveReader {
 public:
  /// It is safe on any bytes, but use nothing that it reads unless `verify_checksum` passes too.
  ArchiveReader(std::string_view bytes, Executor& executor);

  /// Checks the magic, the version and the checksum.
  static void verify_checksum(std::string_view bytes);

  /// Refuses a file by its first bytes, so that a large foreign one need not be read.
  static void check_magic(std::string_view start);

  template <class T>
  std::vector<T> array(const Json& reference) {
    std::vector<T> values;
    read_bytes(reference, sizeof(T), array_type<T>, [&](std::size_t count) {
      reserve_large(values, count);
      T* const rest = values.data() + count / 4;
      executor_.run(2, count / 4, [&](std::size_t task) {
        task == 0 ? values.resize(count) : populate_pages(rest, (count - count / 4) * sizeof(T));
      });
      return reinterpret_cast<char*>(values.data());
    });
    return values;
  }

  Json metadata;
  std::uint64_t version = 0;

 private:
  void read_bytes(const Json& reference, std::size_t item_size, const char* type,
                  const std::function<char*(std::size_t)>& allocate);
  std::string_view take_bytes(std::size_t offset, std::size_t items, std::size_t item_size);

  Executor& executor_;
  std::string_view arrays_;
  std::size_t unread_byte_count_ = 0;
};

}  // namespace rosenblatt
