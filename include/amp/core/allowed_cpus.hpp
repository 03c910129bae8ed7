#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace amp::detail {

/// The CPU time that the control group in `folder` may use, in CPUs; infinite without a limit.
inline double cpu_quota(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {  // version 2; "max" does not parse
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;          // version 1; −1 for no limit
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : std::numeric_limits<double>::infinity();
}

/// The tightest quota of the groups that the file `membership` lists, and of their ancestors.
inline double cpu_quota_of_process(const std::filesystem::path& membership = "/proc/self/cgroup",
                                   const std::filesystem::path& root = "/sys/fs/cgroup") {
  double tightest = std::numeric_limits<double>::infinity();
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {  // ID:CONTROLLERS:PATH
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    std::filesystem::path folder = root / line.substr(first, second - first);
    tightest = std::min(tightest, cpu_quota(folder));
    for (const auto& part : std::filesystem::path(line.substr(second + 1)).relative_path()) {
      tightest = std::min(tightest, cpu_quota(folder /= part));
    }
  }
  return tightest;
}

/// The CPUs that this process may use: its affinity mask, cut to the quota of its container or batch job.
inline std::size_t allowed_cpus() {
  double count = std::thread::hardware_concurrency();
#ifdef __linux__
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) count = CPU_COUNT(&mask);
  count = std::min(count, std::ceil(cpu_quota_of_process()));
#endif
  return static_cast<std::size_t>(std::max(count, 1.0));
}

}  // namespace amp::detail
