// Turns a problem, a joint fit or a calculation into a program. docs/command-line.md describes the commands.
#pragma once

#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/cpu_check.hpp>
#include <amp/report/results.hpp>

namespace amp {
namespace detail {

class frontend;

/// It is called inside `run`, so that a fault in the model is reported as bad input.
using frontend_maker = std::function<std::shared_ptr<const frontend>()>;

AMP_INLINE int run_frontend(const frontend_maker& make, int argc, const char* const* argv, std::ostream& out,
                            std::ostream& errors);
AMP_INLINE frontend_maker frontend_of(const problem& model, std::vector<systematic_group> systematics);

}  // namespace detail

/// The modes of a joint fit, for `run`. `mode(name, model)` makes one, and they add up with +.
struct joint_model {
  /// One mode.
  struct entry {
    std::string name;
    detail::frontend_maker make_frontend;
    std::vector<std::string> own = {};
  };

  std::vector<entry> modes;

  /// The last mode shares these parameters with no other.
  [[nodiscard]] joint_model own(std::vector<std::string> names) const {
    joint_model changed = *this;
    changed.modes.back().own = std::move(names);
    return changed;
  }
};

/// The modes of both.
inline joint_model operator+(joint_model sum, const joint_model& more) {
  detail::append(sum.modes, more.modes);
  return sum;
}

/// A problem of your own as one mode of a joint fit.
inline joint_model mode(std::string name, const problem& model, std::vector<systematic_group> systematics = {}) {
  return {{{std::move(name), detail::frontend_of(model, std::move(systematics))}}};
}

/// The program of a joint fit. `systematics` vary all modes at once. It returns the exit status: 0 for success, 1 for a
/// fit that did not converge, 2 for bad input.
AMP_INLINE int run(const joint_model& model, const std::vector<systematic_group>& systematics, int argc,
                   const char* const* argv, std::ostream& out = std::cout, std::ostream& errors = std::cerr);

/// The same without such variations.
inline int run(const joint_model& model, int argc, const char* const* argv, std::ostream& out = std::cout,
               std::ostream& errors = std::cerr) {
  return run(model, {}, argc, argv, out, errors);
}

/// The program of a problem of your own. It gets the files of --data through `take_data`.
inline int run(const problem& model, std::vector<systematic_group> systematics, int argc, const char* const* argv,
               std::ostream& out = std::cout, std::ostream& errors = std::cerr) {
  return detail::run_frontend(detail::frontend_of(model, std::move(systematics)), argc, argv, out, errors);
}

/// The same without variations.
inline int run(const problem& model, int argc, const char* const* argv, std::ostream& out = std::cout,
               std::ostream& errors = std::cerr) {
  return run(model, {}, argc, argv, out, errors);
}

/// A program without commands, which takes --out and --report.
AMP_INLINE int run(const std::function<measurement_sheet()>& calculate, int argc, const char* const* argv,
                   std::ostream& out = std::cout, std::ostream& errors = std::cerr);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/cli/run.ipp>
#endif
