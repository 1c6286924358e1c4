#pragma once

#include <cstdint>

#include "data/rows.hpp"
#include "runtime/executor.hpp"

namespace rosenblatt {

/// An 8-bit copy of dense rows, for memory-bound loops. Row x is stored as q with a scale s.
///
/// For weights w, their float copy v, and N >= max(|v|, min_magnitude) (1 + relative_error), the
/// left-to-right sum w . x is within N * error_bound of s v . q. By Cauchy-Schwarz, the residual x
/// - s q accounts for |w| |x - s q|. Rounding w to v, summing v . q in floats and summing w . x,
/// even from float products, together add less than relative_error |w| (|s q| + |x - s q|).
/// `error_bound` covers both terms. It is not finite for rows that could overflow or underflow.
class QuantizedRows {
 public:
  static constexpr double min_magnitude = 1e-15;
  static constexpr double max_magnitude = 1e15;
  static constexpr std::size_t min_row_bytes = 640;  // filtering saves nothing up to this size
  static constexpr std::size_t max_columns = std::size_t{1} << 18;  // keeps |q| within 2^16

  struct Record {
    explicit Record(DenseRow<float> words)
        : scale(words.values[0]),
          error_bound(words.values[1]),
          norm_bound(words.values[2]),
          q(reinterpret_cast<const std::int8_t*>(words.values + header_words)) {}

    double scale;
    double error_bound;
    double norm_bound;     ///< at least |x| (1 + relative_error), and |s q|
    const std::int8_t* q;  ///< `width` values, zero-padded
  };

  /// Quantization is profitable for wide rows that exceed the cache and are read several times.
  static bool is_profitable(const Matrix& x, std::size_t pass_count,
                            std::size_t min_bytes = min_row_bytes) {
    return !is_sparse(x) && column_count(x) * get_value_size(x) > min_bytes &&
           column_count(x) <= max_columns && count_matrix_entries(x) >= 4'000'000 &&
           pass_count >= 3;
  }

  QuantizedRows(const Matrix& x, Executor& executor);

  std::size_t width;
  double relative_error;
  DenseView<float> records;  ///< as rows of floats, so that the row prefetchers apply

 private:
  static constexpr std::size_t header_words = 3;

  template <class Ops>
  void encode(const float* x, float* words) const;

  Buffer<UninitializedByte> bytes_;
};

}  // namespace rosenblatt
