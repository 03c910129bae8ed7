// Threads, pipelines, tasks and processes at once, small enough for CI to build under each sanitizer.
#include <iostream>
#include <numeric>

#include <amp/inference/tasks.hpp>

#include "support/processes.hpp"

namespace {

using namespace amp::detail;

/// Task k gives 0, 1, …, k − 1, through a pipeline of its own.
task_record count_up_to(std::size_t k) {
  thread_team team(2);
  task_record numbers;
  pipeline::run(team, [&, next = std::size_t{0}]() mutable -> parallel_step {
    if (next == k) return {};
    return [&, n = next++](std::size_t /*worker*/) -> commit_step {
      return [&, n] { numbers.push_back(static_cast<double>(n)); };
    };
  });
  return numbers;
}

void work(const amp::process_group& processes) {
  thread_team team(3);
  const amp::work_monitor monitor{.processes = processes};
  for (std::size_t k = 0; const task_record& record : run_tasks(team, {"counting", 40, {}}, monitor, count_up_to)) {
    task_record expected(k++);
    std::iota(expected.begin(), expected.end(), 0);
    if (record != expected) throw amp::input_error("a wrong record");
  }
  run_tasks(team, {"failing", 40, {}}, monitor,
            [](std::size_t k) { return k == 22 ? throw amp::input_error("task 22") : count_up_to(k); });
}

}  // namespace

int main() {
  for (const std::string& error : support::on_processes(3, work)) {
    if (error == "task 22") continue;
    std::cerr << "a process ended with '" << error << "', and not with the error of task 22\n";
    return 1;
  }
}
