#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

namespace rosenblatt {

/// The lowest CPU quota, in cores, of the process's cgroups (v1 or v2) and their ancestors.
std::optional<double> read_cpu_quota(const std::filesystem::path& root = "/");

/// Whether /proc/loadavg reports fewer runnable threads than cores. Tests may replace the policy.
extern std::atomic<bool (*)()> idle_core_policy;
inline bool has_idle_core() { return idle_core_policy.load()(); }

}  // namespace rosenblatt
