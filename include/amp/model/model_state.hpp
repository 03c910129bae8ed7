#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/language/terms.hpp>
#include <amp/model/term_states.hpp>

namespace amp::detail {

/// A model as it stands, without its type.
struct model_state : term_states {
  std::vector<parameter> parameters;
  std::vector<std::size_t> floating = {};  ///< The indices of the parameters that float, in the terms that are on.

  /// Takes the floating parameters from the terms that are on now.
  [[gnu::cold]] AMP_INLINE void find_floating();

  [[gnu::cold]] AMP_INLINE void set(const std::vector<named_value>& values);

  /// Switches off all but this term, or this group.
  [[gnu::cold]] AMP_INLINE void keep_only(const std::string& name);
};

/// Gives the terms of `state` what a run has made of the terms of the same names in `other`. A parameter that is there
/// as it was declared, and fixed, keeps its own declaration.
[[gnu::cold]] AMP_INLINE void take_state(model_state& state, const model_state& other);

/// Floats round a squared mass by about 10⁻⁷ of the parent's. That is to stay below 10⁻⁴ of every peak's m Γ.
[[gnu::cold]] AMP_INLINE bool has_peak_too_narrow_for_floats(const model_state& state);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/model_state.ipp>
#endif
