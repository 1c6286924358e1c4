// One form for rows of every type: doubles, with distinct indices if sparse.
#pragma once

#include <cstdint>
#include <vector>

#include "data/rows.hpp"

namespace rosenblatt {

struct RowView {
  const double* values = nullptr;
  const std::int32_t* indices = nullptr;
  std::size_t size = 0;
  bool sparse = false;

  [[nodiscard]] std::size_t column(std::size_t entry) const {
    return sparse ? indices[entry] : entry;
  }
  [[nodiscard]] DenseRow<double> as_dense() const { return {values, size}; }
  [[nodiscard]] SparseRow<double, std::int32_t> as_sparse() const {
    return {values, indices, size};
  }
};

template <class Index>
bool is_strictly_increasing(const Index* indices, std::size_t size) {
  unsigned disordered = 0;
  for (std::size_t k = 1; k < size; ++k) disordered |= indices[k - 1] >= indices[k];
  return disordered == 0;
}

/// Storage for one row. `read` sorts the indices, and its result is valid until the next call.
class RowBuffer {
 public:
  template <class T>
  RowView read(DenseRow<T> row) {
    return {convert(row.values, row.size, values), nullptr, row.size, false};
  }

  template <class T, class Index>
  RowView read_as_stored(SparseRow<T, Index> row) {
    return {convert(row.values, row.size, values), convert(row.indices, row.size, indices),
            row.size, true};
  }

  template <class T, class Index>
  RowView read(SparseRow<T, Index> row) {
    const RowView stored = read_as_stored(row);
    return is_strictly_increasing(stored.indices, row.size) ? stored : sort_and_merge(stored);
  }

  RowView read(const Matrix& x, std::size_t i) {
    return std::visit([&](const auto& view) { return read(get_row_view(view, i)); }, x);
  }

  /// A copy of the row, valid as long as this buffer, even if that is moved.
  RowView keep(const RowView& row) {
    values.assign(row.values, row.values + row.size);
    if (row.sparse) indices.assign(row.indices, row.indices + row.size);
    return {values.data(), indices.data(), row.size, row.sparse};
  }

  Buffer<double> values;
  std::vector<std::int32_t> indices;

 private:
  /// The numbers in place if they have the type of `buffer`, and otherwise copied into it.
  template <class T, class Storage>
  static const Storage::value_type* convert(const T* numbers, std::size_t size, Storage& buffer) {
    if constexpr (std::is_same_v<T, typename Storage::value_type>) {
      return numbers;
    } else {
      buffer.assign(numbers, numbers + size);
      return buffer.data();
    }
  }
  RowView sort_and_merge(const RowView& row);
};

/// A copy of sparse rows, with the indices of each distinct and sorted.
OwnedMatrix sort_row_indices(const Matrix& x);
bool has_sorted_indices(const Matrix& x);

}  // namespace rosenblatt
