#include <numeric>

#include <amp/core/parallel.hpp>
#include <amp/core/shared_passes.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace amp::detail;

TEST_CASE("a pipeline commits in order, and stops at its first error", "[core]") {
  thread_team team(GENERATE(1, 2, 5));
  const int failing = GENERATE(-1, 37);
  std::vector<int> committed;
  const auto work = [&] {
    pipeline::run(team, [&, issued = 0]() mutable -> parallel_step {
      if (issued == 200) return {};
      return [&, k = issued++](std::size_t /*worker*/) -> commit_step {
        std::this_thread::sleep_for(std::chrono::microseconds(k * 7919 % 100));
        if (failing >= 0 && k >= failing) throw std::runtime_error("task " + std::to_string(k));
        return [&, k] { committed.push_back(k); };
      };
    });
  };
  if (failing < 0) {
    work();
  } else {
    CHECK_THROWS_WITH(work(), "task 37");
  }
  std::vector<int> expected(failing < 0 ? 200 : failing);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(committed == expected);
}

TEST_CASE("a parallel loop visits each index once, job after job", "[core]") {
  thread_team team(3);
  std::vector<int> visits(50);
  for (int job = 0; job < 500; ++job)
    for_each_index(team, visits.size(), [&](std::size_t, std::size_t i) { ++visits[i]; });
  CHECK(std::ranges::count(visits, 500) == 50);
  const auto failing = [](std::size_t /*worker*/, std::size_t i) {
    if (i >= 7) throw std::runtime_error(std::to_string(i));
  };
  CHECK_THROWS_WITH(for_each_index(team, 50, failing), "7");
}

TEST_CASE("the CPU quota is the tightest of a control group and its ancestors", "[core]") {
  const support::scratch_folder root;
  root.write("job/cpu.max", "250000 100000\n");
  root.write("job/step/cpu.max", "max 100000\n");
  root.write("cpu,cpuacct/old/cpu.cfs_quota_us", "400000\n");
  root.write("cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  CHECK(cpu_quota_of_process(root.write("v2", "0::/job/step\n"), root / "") == 2.5);
  CHECK(cpu_quota_of_process(root.write("v1", "5:memory:/x\n4:cpu,cpuacct:/old\n"), root / "") == 4);
  CHECK(std::isinf(cpu_quota_of_process(root.write("none", "0::/\n"), root / "")));
}

#ifdef __linux__
TEST_CASE("the default team stays within the affinity mask", "[core]") {
  std::size_t size = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) size = thread_team(0).size();
  }).join();
  CHECK(size == 1);
}
#endif

TEST_CASE("tasks in step read each part once for all of them", "[core]") {
  using amp::detail::shared_passes;
  amp::detail::thread_team alone(1);
  std::vector<std::size_t> parts;
  shared_passes::for_each_task(alone, 3, [&](std::size_t task) {
    for (std::size_t pass = 0; pass <= task; ++pass)
      shared_passes::pass(alone, 2, [&](std::size_t /*worker*/, std::size_t part) { parts.push_back(part); });
  });
  CHECK(parts == std::vector<std::size_t>{0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 1});

  amp::detail::thread_team two(2);
  const auto fails_late = [](std::size_t task) {
    amp::detail::thread_team own(1);
    shared_passes::pass(own, 4, [](std::size_t /*worker*/, std::size_t /*part*/) {});
    if (task % 7 == 5) throw std::runtime_error("task " + std::to_string(task));
    shared_passes::pass(own, 4, [](std::size_t /*worker*/, std::size_t /*part*/) {});
  };
  CHECK_THROWS_WITH(shared_passes::for_each_task(two, 30, fails_late), "task 5");
}
