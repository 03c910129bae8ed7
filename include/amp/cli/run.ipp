// What every program does around its command: processes, shards, errors and the exit status.
#pragma once

#include <exception>

#include <amp/cli/invocation.hpp>
#include <amp/cli/joint_frontend.hpp>
#include <amp/cli/offered_program.hpp>
#include <amp/cli/run.hpp>
#include <amp/cli/table_frontend.hpp>
#include <amp/core/heap_policy.hpp>

namespace amp {
namespace detail {

/// Gives the exit status. Only the first process is heard. `work` says whether every fit converged, or throws for bad
/// input.
inline int run_program(std::ostream& out, std::ostream& errors, const std::function<bool(std::ostream& heard)>& work) {
  keep_freed_memory();
  const process_group processes = all_processes();
  std::ostream unheard(nullptr);
  try {
    bool converged = true;
    processes.together([&] { converged = work(processes.is_first() ? out : unheard); });
    return converged ? 0 : 1;
  } catch (const std::exception& error) {
    if (processes.is_first()) errors << "error: " << message_of(error) << '\n' << std::flush;
  }
  return 2;
}

AMP_INLINE int run_frontend(const frontend_maker& make, int argc, const char* const* argv, std::ostream& out,
                            std::ostream& errors) {
  offer_to_host({.make_frontend = make});
  return run_program(out, errors, [&](std::ostream& heard) {
    const std::shared_ptr<const frontend> kind = make();
    return invocation(heard, errors).run(*kind, {argv, argv + argc});
  });
}

AMP_INLINE frontend_maker frontend_of(const problem& model, std::vector<systematic_group> systematics) {
  return [kept = std::shared_ptr(model.clone()), groups = std::move(systematics)] {
    return std::make_shared<const table_frontend>(*kept, groups);
  };
}

}  // namespace detail

AMP_INLINE int run(const joint_model& model, const std::vector<systematic_group>& systematics, int argc,
                   const char* const* argv, std::ostream& out, std::ostream& errors) {
  return detail::run_frontend([&] { return std::make_shared<const detail::joint_frontend>(model, systematics); }, argc,
                              argv, out, errors);
}

AMP_INLINE int run(const std::function<measurement_sheet()>& calculate, int argc, const char* const* argv,
                   std::ostream& out, std::ostream& errors) {
  detail::offer_to_host({.calculate = calculate});
  return detail::run_program(out, errors, [&](std::ostream& heard) {
    detail::invocation(heard, errors).run(calculate, {argv, argv + argc});
    return true;
  });
}

}  // namespace amp
