#pragma once

#include <string>
#include <utility>
#include <vector>

#include <amp/model/term_states.hpp>

namespace amp::detail {

AMP_INLINE term_states::term_states(std::shared_ptr<const model_structure> of) : structure(std::move(of)) {
  for (const declared_term& term : structure->declaration.terms) {
    for (const std::string& name : term.groups) find_or_add(members_of(name), on.size());
    on.push_back(term.on);
  }
}

AMP_INLINE std::vector<std::size_t>& term_states::members_of(const std::string& group) {
  if (!contains(groups, group, &term_group::name)) groups.push_back({group, {}});
  return groups[index_in(groups, group, &term_group::name)].terms;
}

AMP_INLINE std::vector<std::size_t> term_states::terms_named(const std::string& name) const {
  std::vector<term_group> single;
  for (std::size_t t = 0; t < on.size(); ++t) single.push_back({structure->terms[t].name, {t}});
  return entry_named(name, "term", {&single, &groups}).terms;
}

AMP_INLINE std::vector<std::size_t> term_states::active_terms() const {
  std::vector<std::size_t> active;
  for (std::size_t t = 0; t < on.size(); ++t) {
    if (on[t]) active.push_back(t);
  }
  if (active.empty()) throw error_saying({"every term of the model is switched off"});
  return active;
}

AMP_INLINE std::vector<std::size_t> term_states::parameters_of_active_terms() const {
  std::vector<std::size_t> used;
  for (const std::size_t t : active_terms()) {
    for (const std::size_t p : structure->terms[t].parameters) find_or_add(used, p);
  }
  return used;
}

}  // namespace amp::detail
