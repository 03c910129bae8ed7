// How the processes of one job divide the CPUs that it was given.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <vector>

#include <unistd.h>

#include <amp/core/allowed_cpus.hpp>
#include <amp/core/process_group.hpp>

namespace amp::detail {

/// Where a process may run.
struct cpu_claim {
  std::array<char, 256> machine{};
  std::bitset<1024> cpus;

  static cpu_claim own() {
    cpu_claim claim;
    gethostname(claim.machine.data(), claim.machine.size() - 1);
    for (std::size_t cpu = 0; cpu < std::min<std::size_t>(std::thread::hardware_concurrency(), claim.cpus.size());
         ++cpu)
      claim.cpus.set(cpu);
#ifdef __linux__
    if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) {
      for (std::size_t cpu = 0; cpu < claim.cpus.size(); ++cpu) claim.cpus[cpu] = CPU_ISSET(cpu, &mask) != 0;
    }
#endif
    return claim;
  }

  /// Each of its CPUs is divided among all the processes that may run there, of which it is one.
  [[nodiscard]] double share_among(const std::vector<cpu_claim>& all) const {
    double share = 0;
    for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu) {
      const auto has_it = [&](const cpu_claim& other) { return other.machine == machine && other.cpus[cpu]; };
      if (cpus[cpu]) share += 1 / static_cast<double>(std::ranges::count_if(all, has_it));
    }
    return share;
  }
};

/// How many processes of a lower rank are on this machine.
inline std::size_t local_rank(const process_group& processes) {
  const cpu_claim own = cpu_claim::own();
  const auto all = processes.gather(std::vector{own});
  const auto is_here = [&](const std::vector<cpu_claim>& other) { return other.front().machine == own.machine; };
  return std::ranges::count_if(std::span(all).first(processes.rank()), is_here);
}

/// The threads for this process. A quota of CPU time is that of all the processes on its machine.
inline std::size_t share_of_cpus(const process_group& processes) {
  const cpu_claim own = cpu_claim::own();
  std::vector<cpu_claim> all;
  for (const auto& each : processes.gather(std::vector{own})) all.push_back(each.front());
  const double share =
      std::min(own.share_among(all), cpu_quota_of_process() / static_cast<double>(processes.local_size()));
  return static_cast<std::size_t>(std::max(share + 1e-6, 1.0));
}

}  // namespace amp::detail
