#include "simd/kernels.hpp"

#include <cstdlib>

#include "rosenblatt/execution.hpp"
#include "simd/ops.hpp"

namespace rosenblatt {
namespace {

void add(double* w, DenseRow<double> x, double step) { add_loop(w, x, step); }

void add_tile(double* __restrict w, const double* rows, std::size_t size, const double* steps) {
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = 0; i < tile_row_count; ++i) w[j] += rows[i * size + j] * steps[i];
  }
}

void interleaved_add(double* w, std::size_t vector_count, SparseRow<double, std::int32_t> x,
                     const double* steps) {
  for (std::size_t k = 0; k < x.size; ++k) {
    add_loop(w + x.column(k) * vector_count, DenseRow<double>{steps, vector_count}, x.values[k]);
  }
}

constexpr MatrixProduct* select_matrix_product([[maybe_unused]] std::int64_t target) {
#if HWY_ARCH_X86_64
  if (target == HWY_AVX3) return multiply_avx512;
  if (target == HWY_AVX2) return multiply_avx2;
#endif
  return multiply_baseline;
}

template <class T>
bool all_finite(const T* x, std::size_t size) {
  unsigned non_finite = 0;
  for (std::size_t j = 0; j < size; ++j) {
    non_finite |= std::abs(x[j]) <= std::numeric_limits<T>::max() ? 0 : 1;
  }
  return non_finite == 0;
}

template <class Index>
bool all_below(const Index* indices, std::size_t size, std::size_t limit) {
  using Unsigned = std::make_unsigned_t<Index>;
  Unsigned highest = 0;
  for (std::size_t k = 0; k < size; ++k) highest = std::max(highest, Unsigned(indices[k]));
  return size == 0 || highest < limit;
}

template <class Ops, class T>
DotEstimate estimate_dot(const T* w, const T* x, std::size_t size) {
  const auto no_prefetch = [] {};
  return Ops::estimate_dot(w, DenseRow<T>{x, size}, no_prefetch);
}

template <class Ops>
void interleaved_dots(const double* w, std::size_t vector_count, SparseRow<double, std::int32_t> x,
                      double* out) {
  Ops::interleaved_dots(w, vector_count, x, out, 0);
}

template <class Ops, class W, class X>
constexpr MixedKernels<W, X> mixed{Ops::template dots<W, X>};
template <class Ops, class T>
constexpr UniformKernels<T> uniform{Ops::template compiled<estimate_dot<Ops, T>>,
                                    Ops::template norms<T>, Ops::template compiled<all_finite<T>>};
template <class Ops, class Index>
constexpr IndexKernels<Index> index{Ops::template compiled<all_below<Index>>};

template <class Ops, class... Row>
constexpr auto make_step_tables(std::tuple<StepKernels<Row>...> /*row_types*/) {
  return std::tuple(Ops::template steps<Row>...);
}

template <class Ops>
constexpr Kernels kernel_table{
    Ops::target,
    Ops::dot_batch_size,
    {mixed<Ops, double, double>, mixed<Ops, double, float>, mixed<Ops, float, double>,
     mixed<Ops, float, float>, uniform<Ops, double>, uniform<Ops, float>, index<Ops, std::int32_t>,
     index<Ops, std::int64_t>},
    make_step_tables<Ops>(decltype(Kernels::step_tables)()),
    Ops::template compiled<add>,
    Ops::template compiled<add_tile>,
    Ops::template compiled<interleaved_dots<Ops>>,
    Ops::template compiled<interleaved_add>,
    select_matrix_product(Ops::target),
    Ops::count_newlines};

}  // namespace

// Uses the compiler's CPU detection: Highway's needs a library that takes milliseconds to load.
std::int64_t get_supported_targets() {
  std::int64_t targets = HWY_STATIC_TARGET;
#if HWY_ARCH_X86_64
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes") &&
                    __builtin_cpu_supports("pclmul");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  targets |= (sse4 ? HWY_SSE4 : 0) | (avx2 ? HWY_AVX2 : 0) | (avx512 ? HWY_AVX3 : 0);
#endif
  return targets & HWY_TARGETS;
}

const Kernels& get_best_kernels() {
  const std::int64_t supported = get_supported_targets();
  std::int64_t allowed = supported;
  if (const char* highest = std::getenv("ROSENBLATT_SIMD")) {
    for (std::int64_t remaining = supported; remaining != 0; remaining &= remaining - 1) {
      if (std::string_view(highest) == hwy::TargetName(remaining & -remaining)) allowed = remaining;
    }
  }
  // Better targets have lower bits.
  return *with_ops(allowed & -allowed, []<class Ops>(Ops) { return &kernel_table<Ops>; });
}

std::string_view get_instruction_set() { return hwy::TargetName(get_best_kernels().target); }

}  // namespace rosenblatt
