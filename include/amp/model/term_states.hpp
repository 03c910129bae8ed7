// A model's terms as they stand: which are on, and their groups.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/model/structure.hpp>

namespace amp::detail {

struct term_states {
  std::shared_ptr<const model_structure> structure;
  std::vector<bool> on = {};
  std::vector<term_group> groups = {};

  /// As they are declared.
  [[gnu::cold]] AMP_INLINE explicit term_states(std::shared_ptr<const model_structure> of);

  /// Of a group, which may be new.
  AMP_INLINE std::vector<std::size_t>& members_of(const std::string& group);

  /// The term of this name, or else the terms of the group.
  [[nodiscard, gnu::cold]] AMP_INLINE std::vector<std::size_t> terms_named(const std::string& name) const;

  /// Throws if every term is off.
  [[nodiscard, gnu::cold]] AMP_INLINE std::vector<std::size_t> active_terms() const;

  /// Those of these terms.
  [[nodiscard, gnu::cold]] AMP_INLINE std::vector<std::size_t> parameters_of_active_terms() const;
};

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/term_states.ipp>
#endif
