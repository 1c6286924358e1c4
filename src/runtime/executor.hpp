// Threads last for one call, so a forked child inherits no thread pool.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>

#include "rosenblatt/execution.hpp"
#include "runtime/cores.hpp"
#include "runtime/thread_pool.hpp"

namespace rosenblatt {

/// Stops the calling thread from preempting a running thread when it wakes.
void set_batch_scheduling_policy();

class Executor {
 public:
  explicit Executor(const Execution& execution) : execution_(execution) {}

  /// Runs task(0) to task(count - 1) on as many threads as `cost` (about the total multiplication
  /// count) justifies. Rethrows the error of the lowest failed index, for any thread count.
  void run(std::size_t count, std::size_t cost, const std::function<void(std::size_t)>& task);

  /// As `run`, over slices [begin, end) of `count` items.
  void run_slices(std::size_t count, std::size_t cost,
                  const std::function<void(std::size_t, std::size_t)>& task);

  /// Long tasks call this every few milliseconds. It throws once the call is cancelled.
  void throw_if_cancelled();

  /// For `task_count` concurrent nested calls, which divide the threads and inherit cancellation.
  [[nodiscard]] Execution make_nested_execution(std::size_t task_count) {
    return {std::max<std::size_t>(get_thread_count() / task_count, 1),
            [this] { throw_if_cancelled(); }};
  }

  [[nodiscard]] std::size_t get_thread_count() const {
    return execution_.threads > 0 ? execution_.threads : get_default_thread_count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds heartbeat_interval{50};

  /// Calls the heartbeat if it is due, and records its exception as a cancellation.
  void poll_cancellation();

  const Execution& execution_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_heartbeat_ = Clock::now() + heartbeat_interval;
  std::exception_ptr cancellation_;
  std::atomic<bool> cancelled_ = false;
  ThreadPool thread_pool_;
};

}  // namespace rosenblatt
