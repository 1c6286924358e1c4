#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

namespace rosenblatt {

/// Row-major numbers that the caller owns. They are read in place and never written.
template <class T>
struct DenseView {
  using Value = T;
  const T* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// Compressed sparse rows that the caller owns: row i is entries offsets[i] to offsets[i + 1].
template <class T, class Index>
struct CsrView {
  using Value = T;
  std::span<const T> values;
  std::span<const Index> indices;
  std::span<const Index> offsets;
  std::size_t columns = 0;
};

using Matrix = std::variant<DenseView<double>, DenseView<float>, CsrView<double, std::int32_t>,
                            CsrView<float, std::int32_t>, CsrView<double, std::int64_t>,
                            CsrView<float, std::int64_t>>;

std::size_t row_count(const Matrix& x);
std::size_t column_count(const Matrix& x);
bool is_sparse(const Matrix& x);

/// Rows that own their numbers: sparse if there are offsets, dense otherwise.
struct OwnedMatrix {
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> offsets;
  std::size_t columns = 0;

  operator Matrix() const;
};

}  // namespace rosenblatt
