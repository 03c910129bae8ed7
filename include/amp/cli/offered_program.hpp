// A model's file ends in a call of `run`. A host that has started its `main` takes the program over at that call.
#pragma once

#include <functional>
#include <utility>

#include <amp/cli/run.hpp>

namespace amp::detail {

/// What `run` was given: one of the two.
struct offered_program {
  frontend_maker make_frontend = {};
  std::function<measurement_sheet()> calculate = {};
};

/// Set by a host just before it starts `main`. It ends by throwing, so that `main` does nothing more.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
inline thread_local std::function<void(const offered_program&)> program_taker;

inline void offer_to_host(const offered_program& program) {
  if (const auto take = std::exchange(program_taker, {})) take(program);
}

}  // namespace amp::detail
