#pragma once

#include <cstddef>
#include <cstdint>

#include <amp/kinematics/event_source.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

struct generate_options {
  bool flat = false;  ///< From flat phase space, whatever the model's terms.
  std::uint64_t seed = 1;
  std::size_t threads = 0;  ///< 0 for every CPU that the process may use. The events do not depend on it.
};

/// Independent, unweighted events distributed as |M|² dΦ, in the parent's rest frame.
AMP_INLINE event_table generate(const amplitude_model& model, std::size_t count, const generate_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/generate.ipp>
#endif
