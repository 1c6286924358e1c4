#include "simd/matrix_product.hpp"

// Eigen selects its instruction set at compile time, so each build needs its own namespace.
#if defined(ROSENBLATT_PRODUCT_avx512)
#define ROSENBLATT_MULTIPLY multiply_avx512
#define Eigen EigenAvx512
#elif defined(ROSENBLATT_PRODUCT_avx2)
#define ROSENBLATT_MULTIPLY multiply_avx2
#define Eigen EigenAvx2
#else
#define ROSENBLATT_MULTIPLY multiply_baseline
#endif

#include <Eigen/Core>

namespace rosenblatt {

void ROSENBLATT_MULTIPLY(FloatBlock a, FloatBlock b, Transpose transpose, FloatBlock out) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto map = [](FloatBlock block) {
    return Eigen::Map<RowMajor, Eigen::Unaligned, Eigen::OuterStride<>>(
        block.values, block.rows, block.columns, Eigen::OuterStride<>(block.stride));
  };
  if (transpose == Transpose::first) {
    map(out).noalias() = map(a).transpose() * map(b);
  } else if (transpose == Transpose::second) {
    map(out).noalias() = map(a) * map(b).transpose();
  } else {
    map(out).noalias() = map(a) * map(b);
  }
}

}  // namespace rosenblatt
