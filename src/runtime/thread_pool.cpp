#include "runtime/thread_pool.hpp"

#include <chrono>
#include <thread>

namespace rosenblatt {
namespace {

using namespace std::chrono_literals;

/// Yields the processor until `condition` holds, for at most 0.4 ms.
void spin_until(auto condition) {
  const auto deadline = std::chrono::steady_clock::now() + 400us;
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

void ThreadPool::enqueue_job(Job& job, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(workers_, [](const auto& worker) {
    return worker.wait_for(0s) == std::future_status::ready;
  });
  workers_.reserve(workers_.size() + count);
  for (; idle_worker_count_ < job_queue_.size() + count; ++idle_worker_count_) {
    workers_.push_back(std::async(std::launch::async, [this] { run_worker(); }));
  }
  job_queue_.insert(job_queue_.end(), count, &job);
  has_jobs_ = true;
}

void ThreadPool::run_worker() {
  while (true) {
    spin_until([&] { return has_jobs_ || stop_requested_; });
    std::unique_lock lock(mutex_);
    --idle_worker_count_;
    if (job_queue_.empty()) return;
    Job& job = *job_queue_.back();
    job_queue_.pop_back();
    has_jobs_ = !job_queue_.empty();
    ++job.active_worker_count;
    lock.unlock();
    job.work();
    lock.lock();
    ++idle_worker_count_;
    --job.active_worker_count;
    worker_finished_.notify_all();
  }
}

void ThreadPool::run_parallel(std::size_t worker_count, const std::function<void()>& work,
                              const std::function<void()>& poll) {
  Job job{work};
  enqueue_job(job, worker_count);
  work();
  {
    const std::scoped_lock lock(mutex_);
    std::erase(job_queue_, &job);
    has_jobs_ = !job_queue_.empty();
  }
  const auto is_finished = [&] { return job.active_worker_count == 0; };
  spin_until(is_finished);
  while (!is_finished()) {
    poll();
    std::unique_lock lock(mutex_);
    worker_finished_.wait_for(lock, 25ms, is_finished);
  }
}

}  // namespace rosenblatt
