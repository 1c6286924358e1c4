#include "runtime/cores.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <thread>

#include "support.hpp"

namespace rosenblatt {
namespace {

std::optional<double> read_quota_from(const std::map<std::string, std::string>& files) {
  const TemporaryFile name;
  const std::filesystem::path root = name.path.string() + ".root";
  for (const auto& [path, content] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << content;
  }
  const auto quota = read_cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, ReadsVersion1WhereTheGroupIsMountedAtTheRoot) {
  EXPECT_EQ(read_quota_from({{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1.5);
}

TEST(CpuQuota, ReturnsTheMinimumOfACgroupAndItsAncestors) {
  EXPECT_EQ(read_quota_from({{"proc/self/cgroup", "0::/a/b/c\n"},
                             {"sys/fs/cgroup/a/cpu.max", "200000 100000\n"},
                             {"sys/fs/cgroup/a/b/cpu.max", "400000 100000\n"},
                             {"sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n"}}),
            2);
}

TEST(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(read_quota_from({{"proc/self/cgroup", "1:cpu:/\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

TEST(Cores, NoneIsIdleWhileEachRunsAThread) {
  std::string load;
  std::getline(std::ifstream("/proc/loadavg"), load);
  if (load.empty() || load.contains(" 0/")) GTEST_SKIP() << "/proc/loadavg has no runnable count";
  std::vector<std::jthread> busy_threads(std::thread::hardware_concurrency());
  for (std::jthread& thread : busy_threads) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) std::this_thread::yield();
    });
  }
  EXPECT_FALSE(has_idle_core());
}

TEST(Cores, OmpNumThreadsLimitsTheDefaultThreadCount) {
  setenv("OMP_NUM_THREADS", "1", 1);
  EXPECT_EQ(get_default_thread_count(), 1);
  setenv("OMP_NUM_THREADS", "100000", 1);
  EXPECT_LE(get_default_thread_count(), std::thread::hardware_concurrency());
  unsetenv("OMP_NUM_THREADS");
}

}  // namespace
}  // namespace rosenblatt
