// Products of float matrices, by Eigen. Their last bits depend on the instruction set.
#pragma once

#include <cstddef>

namespace rosenblatt {

/// Row-major floats; consecutive rows are `stride` elements apart.
struct FloatBlock {
  float* values;
  std::ptrdiff_t rows;
  std::ptrdiff_t columns;
  std::ptrdiff_t stride;

  [[nodiscard]] float* row(std::ptrdiff_t i) const { return values + i * stride; }
  [[nodiscard]] FloatBlock slice_rows(std::ptrdiff_t first, std::ptrdiff_t count) const {
    return {row(first), count, columns, stride};
  }
  [[nodiscard]] FloatBlock slice_columns(std::ptrdiff_t first, std::ptrdiff_t count) const {
    return {values + first, rows, count, stride};
  }
};

enum class Transpose { neither, first, second };

/// out = a b
using MatrixProduct = void(FloatBlock a, FloatBlock b, Transpose transpose, FloatBlock out);

/// matrix_product.cpp is compiled once for each of these; `Kernels::multiply` is the one to use.
MatrixProduct multiply_baseline, multiply_avx2, multiply_avx512;

}  // namespace rosenblatt
