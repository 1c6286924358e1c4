// Run-time dispatch for whole loops. It is slow to compile: use kernels.hpp unless the loop is hot.
#pragma once

#include <array>
#include <type_traits>

#include "simd/kernels.hpp"

// Registers are kept in arrays, which sizeless vectors do not allow, so Arm uses NEON.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// Every arm64 has NEON. This stops Highway from also requiring the crypto extension.
#define TOOLCHAIN_MISS_SYS_AUXV_H
#define HWY_IS_DEBUG_BUILD 0  // its assertions would need its library
#define HWY_TARGET_INCLUDE "simd/ops_per_target.hpp"
#include <hwy/foreach_target.h>

#include "simd/ops_per_target.hpp"

namespace rosenblatt {

/// Returns body(ops) for the Ops of `target`, which is `get_best_kernels().target`.
template <class Body>
auto with_ops([[maybe_unused]] std::int64_t target, Body body) {
#if HWY_TARGETS & HWY_AVX3
  if (target == HWY_AVX3) return body(N_AVX3::Ops{});
#endif
#if HWY_TARGETS & HWY_AVX2
  if (target == HWY_AVX2) return body(N_AVX2::Ops{});
#endif
#if HWY_TARGETS & HWY_SSE4
  if (target == HWY_SSE4) return body(N_SSE4::Ops{});
#endif
  return body(HWY_STATIC_DISPATCH(Ops){});
}

/// Calls body(ops) as `with_ops` does, with `body` inlined into `Ops::run`.
void run_vectorized(std::int64_t target, auto body) {
  with_ops(target, [&]<class Ops>(Ops ops) { Ops::run([=] { body(ops); }); });
}

}  // namespace rosenblatt
