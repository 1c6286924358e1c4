#include "runtime/executor.hpp"

#include <pthread.h>

#include <algorithm>
#include <mutex>

namespace rosenblatt {
namespace {

// About 100 microseconds of work, which is several times the cost of starting a thread.
constexpr std::size_t cost_per_thread = 400'000;

}  // namespace

void set_batch_scheduling_policy() {
#ifdef SCHED_BATCH
  const sched_param priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &priority);
#endif
}

void Executor::poll_cancellation() {
  if (!cancelled_ && execution_.heartbeat && std::this_thread::get_id() == caller_ &&
      Clock::now() >= next_heartbeat_) {
    try {
      execution_.heartbeat();
    } catch (...) {
      cancellation_ = std::current_exception();
      cancelled_ = true;
    }
    next_heartbeat_ = Clock::now() + heartbeat_interval;
  }
}

void Executor::throw_if_cancelled() {
  poll_cancellation();
  if (cancelled_) std::rethrow_exception(cancellation_);
}

void Executor::run(std::size_t count, std::size_t cost,
                   const std::function<void(std::size_t)>& task) {
  std::size_t thread_count = std::min(count, cost / cost_per_thread);
  if (thread_count > 1) thread_count = std::min(thread_count, get_thread_count());

  std::atomic<std::size_t> next_index = 0;
  std::mutex failure_mutex;
  std::size_t failed_index = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (std::size_t i = next_index++; i < count; i = next_index++) {
      try {
        if (i > 0) throw_if_cancelled();
        task(i);
      } catch (...) {
        next_index = count;
        const std::scoped_lock lock(failure_mutex);
        if (i < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, i);
      }
    }
  };

  const auto poll = [this] { poll_cancellation(); };
  thread_count > 1 ? thread_pool_.run_parallel(thread_count - 1, work, poll) : work();
  if (cancelled_) std::rethrow_exception(cancellation_);
  if (failure) std::rethrow_exception(failure);
}

void Executor::run_slices(std::size_t count, std::size_t cost,
                          const std::function<void(std::size_t, std::size_t)>& task) {
  const std::size_t slice_count = std::min(count, cost / cost_per_thread + 1);
  const auto get_begin = [=](std::size_t i) { return count * i / slice_count; };
  run(slice_count, cost, [&](std::size_t i) { task(get_begin(i), get_begin(i + 1)); });
}

}  // namespace rosenblatt
