// Idle threads poll the job queue for 0.4 ms before exiting, to amortize thread startup over
// consecutive jobs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <vector>

namespace rosenblatt {

class ThreadPool {
 public:
  ~ThreadPool() { stop_requested_ = true; }

  /// Calls work() on this thread, and on up to `worker_count` others that start before it returns.
  /// Calls poll() periodically while waiting for them. Neither function may throw.
  void run_parallel(std::size_t worker_count, const std::function<void()>& work,
                    const std::function<void()>& poll);

 private:
  struct Job {
    const std::function<void()>& work;
    std::atomic<std::size_t> active_worker_count = 0;
  };

  void enqueue_job(Job& job, std::size_t count);
  void run_worker();

  std::mutex mutex_;
  std::condition_variable worker_finished_;
  std::vector<Job*> job_queue_;  ///< one entry for each worker that a job still requests
  std::atomic<bool> has_jobs_ = false;
  std::atomic<bool> stop_requested_ = false;
  std::size_t idle_worker_count_ = 0;
  std::vector<std::future<void>> workers_;  ///< last, so that they are joined first
};

}  // namespace rosenblatt
