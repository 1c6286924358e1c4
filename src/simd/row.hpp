#pragma once

#include <cstddef>

namespace rosenblatt {

/// Vector code processes a row in groups of eight entries, whatever the register width.
constexpr std::size_t group_size = 8;
constexpr std::size_t count_groups(std::size_t size) {
  return (size + group_size - 1) / group_size;
}

template <class T>
struct DenseRow {
  using Value = T;
  static constexpr bool sparse = false;
  const T* values;
  std::size_t size;

  [[nodiscard]] static std::size_t column(std::size_t entry) { return entry; }
  [[nodiscard]] std::size_t groups() const { return count_groups(size); }
};

/// A dense row with a compile-time group count, so that its loops unroll. On so few entries, loop
/// branches cost as much as the arithmetic.
template <class T, std::size_t Groups>
struct ShortRow : DenseRow<T> {
  static constexpr std::size_t groups() { return Groups; }
};

template <class T, class Index>
struct SparseRow {
  using Value = T;
  static constexpr bool sparse = true;
  const T* values;
  const Index* indices;
  std::size_t size;

  [[nodiscard]] std::size_t column(std::size_t entry) const {
    return static_cast<std::size_t>(indices[entry]);
  }
  [[nodiscard]] std::size_t groups() const { return count_groups(size); }
};

}  // namespace rosenblatt
