// The arithmetic on one row, in the order and precision that define the results. `Ops::run` and
// kernels.cpp compile the element-wise loops for each instruction set.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "simd/row.hpp"

namespace rosenblatt {

/// w . x summed from left to right. Two floats give a float product, and the sum is double.
template <class W, class Row>
[[gnu::always_inline]] inline double ordered_dot(const W* w, Row x) {
  double sum = 0;
  for (std::size_t k = 0; k < x.size; ++k) sum += w[x.column(k)] * x.values[k];
  return sum;
}

/// The same sum, calling prefetch() once per group to interleave prefetching with the arithmetic.
template <class W, class Row>
[[gnu::always_inline]] inline double ordered_dot(const W* w, Row x, auto& prefetch) {
  double sum = 0;
  std::size_t k = 0;
  for (; k + group_size <= x.size; k += group_size) {
    prefetch();
#pragma GCC unroll 8
    for (std::size_t i = k; i < k + group_size; ++i) sum += w[x.column(i)] * x.values[i];
  }
  for (; k < x.size; ++k) sum += w[x.column(k)] * x.values[k];
  return sum;
}

/// Whether w + x * step gives the same result in T as through double. It does for a step of 1 or
/// -1, since double rounding of a sum of two floats is innocuous (Figueroa, 1995).
template <class T>
bool is_exact_in(double step) {
  return std::is_same_v<T, double> || std::abs(step) == 1;
}

/// w += step * x, computed in double and rounded once.
template <class W, class Row>
[[gnu::always_inline]] inline void add_loop(W* __restrict w, Row x, double step) {
  const auto add = [&](auto factor) __attribute__((always_inline)) {
    for (std::size_t k = 0; k < x.size; ++k) {
      W& weight = w[x.column(k)];
      weight = static_cast<W>(weight + x.values[k] * factor);
    }
  };
  is_exact_in<W>(step) ? add(static_cast<W>(step)) : add(step);
}

/// The last group overlaps the previous one, so it is computed first and stored last.
template <class W, class T, std::size_t Groups>
[[gnu::always_inline]] inline void add_loop(W* __restrict w, ShortRow<T, Groups> x, double step) {
  const std::size_t start = x.size - group_size;
  std::array<W, group_size> last{};
  std::memcpy(last.data(), w + start, sizeof last);
  add_loop(last.data(), DenseRow<T>{x.values + start, group_size}, step);
  add_loop(w, DenseRow<T>{x.values, (Groups - 1) * group_size}, step);
  std::memcpy(w + start, last.data(), sizeof last);
}

struct Norms {
  double squares = 0;
  double absolutes = 0;
};

template <class T>
Norms compute_ordered_norms(const T* w, std::size_t size) {
  Norms norms;
  for (std::size_t j = 0; j < size; ++j) {
    norms.squares += w[j] * w[j];
    norms.absolutes += std::abs(w[j]);
  }
  return norms;
}

}  // namespace rosenblatt
