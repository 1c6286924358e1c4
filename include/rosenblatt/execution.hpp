#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace rosenblatt {

/// Threading and cancellation for a call. Neither changes its result.
struct Execution {
  /// 0 uses the cores that the process may use, or OMP_NUM_THREADS if that is lower.
  std::size_t threads = 0;
  /// Called about every 50 ms, on the calling thread. Throw from it to cancel the call.
  std::function<void()> heartbeat{};
};

/// The thread count that `Execution::threads == 0` selects.
std::size_t get_default_thread_count();

/// The vector instructions in use, such as "AVX2". ROSENBLATT_SIMD may name a lower set.
std::string_view get_instruction_set();

}  // namespace rosenblatt
