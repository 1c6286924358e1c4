// The row operations for one instruction set; ops.hpp includes this file once per target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
// Each of these depends on the ones before it.
// clang-format off
#include "simd/registers.hpp"
#include "simd/lane_sums.hpp"
#include "simd/register_vector.hpp"
#include "simd/column_steps.hpp"
#include "simd/quantized_ops.hpp"
// clang-format on

namespace rosenblatt::HWY_NAMESPACE {

struct Ops {
  static constexpr std::int64_t target = HWY_TARGET;
  /// Whether this instruction set is common enough to justify compiling specialized loops.
  static constexpr bool is_common = (target & (HWY_AVX3 | HWY_AVX2 | HWY_NEON)) != 0;

  template <class T, std::size_t Groups>
  using RegisterVector = HWY_NAMESPACE::RegisterVector<T, Groups>;
  using QuantizedOps = HWY_NAMESPACE::QuantizedOps;
  template <class Row>
  static constexpr StepKernels<Row> steps{
      Row::sparse ? add_columns<typename Row::Value, Row> : nullptr,
      truncate_columns<typename Row::Value, Row>};

  /// Returns body(), with its callees inlined and so vectorized for this instruction set.
  template <class Body>
  HWY_FLATTEN static auto run(Body body) {
    return body();
  }

  /// As `run`, for a function pointer in a kernel table.
  template <auto function, class... Arguments>
  HWY_FLATTEN static auto compiled(Arguments... arguments) -> decltype(function(arguments...)) {
    return function(arguments...);
  }

  static constexpr std::size_t dot_batch_size = register_count == 1 ? 4 : 2;

  /// Processes `Count` vectors per pass, so that they share each load of x.
  template <class W, class X, std::size_t Count = dot_batch_size>
  HWY_FLATTEN static void dots(const W* w, std::size_t vector_count, const X* x, std::size_t size,
                               double* out) {
    for (; vector_count >= Count && size >= group_size;
         vector_count -= Count, w += Count * size, out += Count) {
      const auto term = [=](std::size_t v, std::size_t j, std::size_t) HWY_ATTR {
        return multiply_widened(load(w + v * size + j), load(x + j));
      };
      const auto sums = sum_lanes<Count, true>(DenseRow<X>{x, size}, term, [] {});
      for (std::size_t v = 0; v < Count; ++v) out[v] = sums[v];
    }
    if constexpr (Count > 1) {
      dots<W, X, Count / 2>(w, vector_count, x, size, out);
    } else {
      for (std::size_t v = 0; v < vector_count; ++v) {
        out[v] = ordered_dot(w + v * size, DenseRow<X>{x, size});
      }
    }
  }

  /// out[v] = ordered_dot of x with vector v, which is stored as w[column * vector_count + v].
  /// Processes `Count` registers per pass, so that they share each column's cache miss.
  template <std::size_t Count = 6>
  static void interleaved_dots(const double* w, std::size_t vector_count,
                               SparseRow<double, std::int32_t> x, double* out, std::size_t first) {
    for (; first + (Count - 1) * lane_count < vector_count; first += Count * lane_count) {
      std::array<Register, Count> sums;
      sums.fill(hn::Zero(Doubles()));
      for (std::size_t k = 0; k < x.size; ++k) {
        const double* weights = w + x.column(k) * vector_count + first;
#pragma GCC unroll 6
        for (std::size_t r = 0; r < Count; ++r) {
          sums[r] = sums[r] + load(weights + r * lane_count) * hn::Set(Doubles(), x.values[k]);
        }
      }
      std::array<double, Count * lane_count> stored{};
      for (auto r = 0UZ; r < Count; ++r) hn::StoreU(sums[r], Doubles(), &stored[r * lane_count]);
      std::copy_n(stored.begin(), std::min(stored.size(), vector_count - first), out + first);
    }
    if constexpr (Count > 1) interleaved_dots<Count - 1>(w, vector_count, x, out, first);
  }

  /// Calls prefetch() once per group.
  template <class T, class Row>
  HWY_FLATTEN static DotEstimate estimate_dot(const T* w, Row x, auto& prefetch) {
    if (x.groups() <= 1 && x.size < group_size) {
      const double exact = ordered_dot(w, x);
      return {exact, 0 * std::abs(exact)};  // the error bound is 0, or NaN if `exact` is not finite
    }
    const auto weights = [=](std::size_t j, std::size_t) HWY_ATTR {
      if constexpr (Row::sparse) {
        return gather(w, x.indices + j);
      } else {
        return load(w + j);
      }
    };
    return estimate_dot_with(x, weights, prefetch);
  }

  template <class T>
  HWY_FLATTEN static Norms norms(const T* w, std::size_t size) {
    if (size < group_size) return compute_ordered_norms(w, size);
    const auto term = [=](std::size_t s, std::size_t j, std::size_t) HWY_ATTR {
      return s == 0 ? multiply_widened(load(w + j), load(w + j)) : hn::Abs(widen(load(w + j)));
    };
    const auto [squares, absolutes] = sum_lanes<2>(DenseRow<T>{w, size}, term, [] {});
    return {squares, absolutes};
  }

  static std::size_t count_newlines(const char* text, std::size_t size) {
    const hn::ScalableTag<std::uint8_t> tag;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text);
    std::size_t count = 0;
    std::size_t index = 0;
    for (; index + hn::Lanes(tag) <= size; index += hn::Lanes(tag)) {
      count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, bytes + index), hn::Set(tag, '\n')));
    }
    return count + std::count(text + index, text + size, '\n');
  }
};

}  // namespace rosenblatt::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
