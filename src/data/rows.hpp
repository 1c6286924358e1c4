// The rows of a matrix, whatever its kind.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "rosenblatt/matrix.hpp"
#include "runtime/buffer.hpp"
#include "simd/row.hpp"

namespace rosenblatt {

using RowId = std::uint32_t;

template <class T>
DenseRow<T> get_row_view(const DenseView<T>& x, std::size_t i) {
  return {x.values + i * x.columns, x.columns};
}

template <class T, class Index>
SparseRow<T, Index> get_row_view(const CsrView<T, Index>& x, std::size_t i) {
  const Index begin = x.offsets[i];
  return {x.values.data() + begin, x.indices.data() + begin,
          static_cast<std::size_t>(x.offsets[i + 1] - begin)};
}

template <class View>
using RowOf = decltype(get_row_view(View{}, 0));

/// The number of values that the matrix stores.
std::size_t count_matrix_entries(const Matrix& x);
std::size_t get_value_size(const Matrix& x);

/// Appends row `i` of `from` to `to`, which must be of the same kind, dense or sparse.
void append_row(OwnedMatrix& to, const Matrix& from, std::size_t i);
/// Appends all the rows of a matrix of the same kind.
void append_rows(OwnedMatrix& to, const OwnedMatrix& from);
/// A matrix with no rows, as wide and as sparse as `x`.
OwnedMatrix empty_like(const Matrix& x);
OwnedMatrix take_rows(const Matrix& x, std::span<const RowId> rows);

}  // namespace rosenblatt
