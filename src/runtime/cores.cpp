#include "runtime/cores.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "rosenblatt/execution.hpp"

namespace rosenblatt {

std::optional<double> read_cpu_quota(const std::filesystem::path& root) {
  std::optional<double> lowest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && !("," + controllers + ",").contains(",cpu,")) continue;
    // A container may mount its own cgroup at the root, so a directory may be missing.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const auto directory = root / "sys/fs/cgroup" / (is_version_2 ? "" : "cpu") / group;
      double quota = 0;
      double period = 0;
      if (is_version_2) {
        std::ifstream(directory / "cpu.max") >> quota >> period;
      } else if (std::ifstream(directory / "cpu.cfs_quota_us") >> quota && quota > 0) {
        std::ifstream(directory / "cpu.cfs_period_us") >> period;
      }
      const double limit = quota / period;
      if (quota > 0 && period > 0) lowest = std::min(lowest.value_or(limit), limit);
      if (group.empty()) break;
    }
  }
  return lowest;
}

std::size_t get_default_thread_count() {
  std::size_t core_count = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) core_count = CPU_COUNT(&allowed);
  // A container's CPU quota may be lower than its affinity mask.
  static const auto quota = read_cpu_quota();
  if (quota) core_count = std::min(core_count, static_cast<std::size_t>(std::ceil(*quota)));
#endif
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    if (const long limit = std::strtol(text, nullptr, 10); limit > 0) {
      core_count = std::min(core_count, static_cast<std::size_t>(limit));
    }
  }
  return std::max<std::size_t>(core_count, 1);
}

static bool is_load_below_core_count() {
  double load_average = 0;
  std::size_t runnable_count = 0;
  std::ifstream("/proc/loadavg") >> load_average >> load_average >> load_average >> runnable_count;
  return runnable_count < std::thread::hardware_concurrency();
}

constinit std::atomic<bool (*)()> idle_core_policy = is_load_below_core_count;

}  // namespace rosenblatt
