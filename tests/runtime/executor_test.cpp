#include "runtime/executor.hpp"

#include <mutex>

#include "support.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t large_cost = 1'000'000'000;

void wait_until(auto condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline) << "timed out waiting for a worker";
    std::this_thread::yield();
  }
}

TEST(Executor, UsesTheRequestedThreadCount) {
  for (const std::size_t threads : {1, 3}) {
    const Execution execution{threads};
    Executor executor(execution);
    for (const int delay_ms : {0, 0, 5}) {  // workers are started, reused and restarted
      std::this_thread::sleep_for(std::chrono::milliseconds(delay_ms));
      std::mutex mutex;
      std::set<std::thread::id> thread_ids;
      std::atomic<std::size_t> started_count = 0;
      executor.run(20, large_cost, [&](std::size_t) {
        ++started_count;
        wait_until([&] { return started_count >= threads; });
        const std::scoped_lock lock(mutex);
        thread_ids.insert(std::this_thread::get_id());
      });
      EXPECT_EQ(thread_ids.size(), threads);
    }
  }
}

TEST(Executor, RunsEachTaskOnceInConsecutiveDelayedAndNestedJobs) {
  const Execution execution{4};
  Executor executor(execution);
  for (int job = 0; job < 300; ++job) {
    // The delays straddle the idle timeout of a worker.
    std::this_thread::sleep_for(std::chrono::microseconds(job % 3 * job * 2));
    std::vector<int> call_counts(35);
    executor.run(5, large_cost, [&](std::size_t i) {
      executor.run(7, job % 2 * large_cost, [&](std::size_t j) {
        std::this_thread::yield();
        ++call_counts[i * 7 + j];
      });
    });
    ASSERT_THAT(call_counts, testing::Each(1));
  }
}

TEST(Executor, RethrowsTheErrorOfTheLowestFailedIndex) {
  const Execution execution{4};
  std::atomic<bool> later_failed = false;
  const auto task = [&](std::size_t i) {
    if (i == 0) return;
    wait_until([&] { return i > 1 || later_failed; });
    later_failed = true;
    throw DataError(std::to_string(i));
  };
  EXPECT_EQ(capture_error_message([&] { Executor(execution).run(8, large_cost, task); }), "1");
}

TEST(Executor, HeartbeatExceptionCancelsTraining) {
  const Sample data(2000, 50, 4);
  for (const Algorithm algorithm : {Algorithm::perceptron, Algorithm::classic, Algorithm::kernel}) {
    Options options(algorithm);
    options.max_iter = 1'000'000'000;
    options.tol.reset();
    options.budget = algorithm == Algorithm::kernel ? 5 : options.budget;
    const Execution execution{3, [] { throw Error("cancelled"); }};
    EXPECT_EQ(capture_error_message<Error>(
                  [&] { fit_calibrated(data.x(), data.y, options, {.execution = execution}); }),
              "cancelled");
  }
}

}  // namespace
}  // namespace rosenblatt
