// A model's terms as they stand: which are on, and their groups.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/model/structure.hpp>

namespace amp::detail {

struct term_states {
  std::shared_ptr<const model_structure> structure;
  std::vector<bool> on = {};
  std::vector<term_group> groups = {};

  /// As they are declared.
  [[gnu::cold]] explicit term_states(std::shared_ptr<const model_structure> of) : structure(std::move(of)) {
    for (const declared_term& term : structure->declaration.terms) {
      for (const std::string& name : term.groups) find_or_add(members_of(name), on.size());
      on.push_back(term.on);
    }
  }

  /// Of a group, which may be new.
  std::vector<std::size_t>& members_of(const std::string& group) {
    if (!contains(groups, group, &term_group::name)) groups.push_back({group, {}});
    return groups[index_in(groups, group, &term_group::name)].terms;
  }

  /// The term of this name, or else the terms of the group.
  [[nodiscard, gnu::cold]] std::vector<std::size_t> terms_named(const std::string& name) const {
    std::vector<term_group> single;
    for (std::size_t t = 0; t < on.size(); ++t) single.push_back({structure->terms[t].name, {t}});
    return entry_named(name, "term", {&single, &groups}).terms;
  }

  /// Throws if every term is off.
  [[nodiscard, gnu::cold]] std::vector<std::size_t> active_terms() const {
    std::vector<std::size_t> active;
    for (std::size_t t = 0; t < on.size(); ++t) {
      if (on[t]) active.push_back(t);
    }
    if (active.empty()) throw error_saying({"every term of the model is switched off"});
    return active;
  }

  /// Those of these terms.
  [[nodiscard, gnu::cold]] std::vector<std::size_t> parameters_of_active_terms() const {
    std::vector<std::size_t> used;
    for (const std::size_t t : active_terms()) {
      for (const std::size_t p : structure->terms[t].parameters) find_or_add(used, p);
    }
    return used;
  }
};

}  // namespace amp::detail
