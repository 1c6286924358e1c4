// Vector kernels for dense rows. Every instruction set adds the same terms in the same order, so
// each kernel returns the same bits on all of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#include "simd/matrix_product.hpp"
#include "simd/row_loops.hpp"

namespace rosenblatt {

/// A dot product summed in lanes, and the sum of its terms' magnitudes.
struct DotEstimate {
  double sum;
  double magnitude;
};

/// A bound on |estimate.sum - ordered_dot| for a row of `size` entries.
///
/// Both add the same rounded products. In any order, a sum of n terms is within g M of the true
/// one, where g = (n - 1) u / (1 - (n - 1) u), u = 2^-53 and M is the true sum of magnitudes; so
/// the two differ by at most 2 g M, and the computed magnitude is at least (1 - g) M. For
/// n < 2^31, 4 n u covers that and the rounding of this line. Sums that underflow are exact, and
/// if M is near overflow the doubling makes the bound infinite.
inline double compute_error_bound(DotEstimate estimate, std::size_t size) {
  const auto term_count = static_cast<double>(static_cast<std::int64_t>(size));
  return (estimate.magnitude * 2) * (term_count * std::numeric_limits<double>::epsilon());
}

template <class W, class X>
struct MixedKernels {
  /// out[v] = (w + v * size) . x, for each of `vector_count` consecutive weight vectors.
  void (*dots)(const W* w, std::size_t vector_count, const X* x, std::size_t size, double* out);
};

template <class T>
struct UniformKernels {
  DotEstimate (*estimate_dot)(const T* w, const T* x, std::size_t size);
  Norms (*norms)(const T* w, std::size_t size);
  bool (*all_finite)(const T* x, std::size_t size);
};

/// When the weight of column j increases by d, sums[j] decreases by d * factor. `sums` may be null.
struct AverageAccumulator {
  double* sums = nullptr;
  double factor = 0;
};

/// Updates to the weights of a row's columns. For a sparse row, each also updates `accumulator` and
/// returns the change in the norms of the weights.
template <class Row, class T = Row::Value>
struct StepKernels {
  /// As `add_loop`. Null for dense rows, whose norms are recomputed.
  Norms (*add)(T* w, const Row& x, double step, AverageAccumulator accumulator);
  /// The cumulative L1 penalty (Tsuruoka, Tsujii and Ananiadou, 2009): moves each weight scale * w
  /// toward zero, and not past it, by the part of `total_penalty` that is not in `applied_penalty`.
  Norms (*truncate)(T* w, const Row& x, T* applied_penalty, double total_penalty, double scale,
                    AverageAccumulator accumulator);
};

template <class Index>
struct IndexKernels {
  /// Whether every index is in [0, limit).
  bool (*all_below)(const Index* indices, std::size_t size, std::size_t limit);
};

/// `interleaved_dots` may read this many weights past the last.
constexpr std::size_t interleaved_padding = 8;

constexpr std::size_t quantized_group_size = 16;
constexpr std::size_t tile_row_count = 4;

struct Kernels {
  std::int64_t target;         ///< Highway's bit for the instruction set
  std::size_t dot_batch_size;  ///< `dots` is fastest on a multiple of this many vectors
  std::tuple<MixedKernels<double, double>, MixedKernels<double, float>, MixedKernels<float, double>,
             MixedKernels<float, float>, UniformKernels<double>, UniformKernels<float>,
             IndexKernels<std::int32_t>, IndexKernels<std::int64_t>>
      tables;
  std::tuple<
      StepKernels<DenseRow<double>>, StepKernels<DenseRow<float>>,
      StepKernels<SparseRow<double, std::int32_t>>, StepKernels<SparseRow<double, std::int64_t>>,
      StepKernels<SparseRow<float, std::int32_t>>, StepKernels<SparseRow<float, std::int64_t>>>
      step_tables;
  /// w += step * x
  void (*add)(double* w, DenseRow<double> x, double step);
  /// As `add`, for each of `tile_row_count` consecutive rows in turn.
  void (*add_tile)(double* w, const double* rows, std::size_t size, const double* steps);
  void (*interleaved_dots)(const double* w, std::size_t vector_count,
                           SparseRow<double, std::int32_t> x, double* out);
  /// For each entry of x, adds it times the `vector_count` steps to its interleaved weights.
  void (*interleaved_add)(double* w, std::size_t vector_count, SparseRow<double, std::int32_t> x,
                          const double* steps);
  MatrixProduct* multiply;
  std::size_t (*count_newlines)(const char* text, std::size_t size);

  template <class W, class X>
  [[nodiscard]] const auto& mixed() const {
    return std::get<MixedKernels<W, X>>(tables);
  }
  template <class T>
  [[nodiscard]] const auto& uniform() const {
    return std::get<UniformKernels<T>>(tables);
  }
  template <class Index>
  [[nodiscard]] const auto& index() const {
    return std::get<IndexKernels<Index>>(tables);
  }

  template <class Row>
  [[nodiscard]] const auto& get_steps() const {
    using RowType = std::conditional_t<Row::sparse, Row, DenseRow<typename Row::Value>>;
    return std::get<StepKernels<RowType>>(step_tables);
  }

  void dots(const double* w, std::size_t vector_count, DenseRow<double> x, double* out) const {
    mixed<double, double>().dots(w, vector_count, x.values, x.size, out);
  }
};

/// Highway's bits for the instruction sets that are built in and that this processor has.
std::int64_t get_supported_targets();

/// The kernels for the best supported instruction set. Look them up once per call.
const Kernels& get_best_kernels();

}  // namespace rosenblatt
