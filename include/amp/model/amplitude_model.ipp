#pragma once

#include <algorithm>

#include <amp/events/invariant.hpp>
#include <amp/model/amplitude_model.hpp>
#include <amp/model/basis.hpp>
#include <amp/model/conjugation.hpp>
#include <amp/model/model_checks.hpp>
#include <amp/model/naming.hpp>
#include <amp/model/width_setup.hpp>

namespace amp {
namespace detail {

inline const std::vector<resolved_tag>& standard_tags() {
  static const std::vector<resolved_tag> all{
      {.name = "cp_even", .declared = {"cp_even", tag::kind::cp}},
      {.name = "cp_odd", .declared = {"cp_odd", tag::kind::cp}, .coherence = {.constant = 0}},
      {.name = "self", .declared = {"self", tag::kind::self_conjugate}}};
  return all;
}

}  // namespace detail

AMP_INLINE amplitude_model::amplitude_model(const detail::model_declaration& declaration, const std::vector<tag>& tags)
    : terms_(std::make_shared<const detail::model_structure>(detail::structure_of(declaration, tags))) {
  detail::attach_to_shared_kernels(detail::kinds_of<detail::standard_kinds, detail::scale_kind>{});
  parameters_ = structure().parameters;
  set_up_widths();
}

AMP_INLINE void amplitude_model::set_up_widths() {
  if (std::ranges::all_of(structure().factors, &std::string::empty, &detail::model_factor::resonance)) return;
  detail::model_structure structure = *terms_.structure;
  detail::apply_widths(structure, terms_.on);
  terms_.structure = std::make_shared<const detail::model_structure>(std::move(structure));
}

AMP_INLINE amplitude_model& amplitude_model::switch_term(std::size_t term, bool on) {
  if (terms_.on[term] == on) return *this;
  terms_.on[term] = on;
  bool changes_a_width = false;
  for (const detail::model_component* component : detail::components_of(*terms_.structure, {term}))
    component->tree.for_each([&](const detail::decay_node& node) { changes_a_width |= node.has_implied_width; });
  if (changes_a_width) set_up_widths();
  return *this;
}

AMP_INLINE amplitude_model amplitude_model::with_widths_fixed(std::span<const double> values) const {
  if (structure().widths.empty()) return *this;
  detail::model_structure structure = *terms_.structure;
  auto widths = structure.widths;
  for (auto& each : widths) each.width = std::make_shared<const detail::fixed_implied_width>(*each.width, values);
  detail::use_widths(structure, std::move(widths));
  return extended_to(std::move(structure));
}

AMP_INLINE std::vector<std::string> amplitude_model::term_names() const {
  std::vector<std::string> names(terms_.on.size());
  std::ranges::transform(structure().terms, names.begin(), &detail::model_term::name);
  return names;
}

AMP_INLINE amplitude_model& amplitude_model::fix_as_reference(const std::string& name) {
  fix(name).parameters_[index_of(name)].is_chosen_reference = true;
  return *this;
}

AMP_INLINE amplitude_model& amplitude_model::switch_on(const std::string& term) {
  for (const std::size_t t : terms_.terms_named(term)) switch_term(t, true);
  return *this;
}

AMP_INLINE amplitude_model& amplitude_model::switch_off(const std::string& term) {
  for (const std::size_t t : terms_.terms_named(term)) switch_term(t, false);
  return *this;
}

AMP_INLINE bool amplitude_model::is_on(const std::string& term) const {
  return std::ranges::any_of(terms_.terms_named(term), [&](std::size_t t) { return static_cast<bool>(terms_.on[t]); });
}

AMP_INLINE amplitude_model& amplitude_model::group(const std::string& name, const std::vector<std::string>& terms) {
  std::vector<std::size_t>& members = terms_.members_of(name);
  for (const auto& term : terms) detail::find_or_add(members, term_index(term));
  return *this;
}

AMP_INLINE std::vector<detail::term_group> amplitude_model::active_groups() const {
  auto active = terms_.groups;
  for (auto& each : active) std::erase_if(each.terms, [&](std::size_t t) { return !terms_.on[t]; });
  std::erase_if(active, [](const auto& each) { return each.terms.empty(); });
  return active;
}

AMP_INLINE amplitude_model amplitude_model::conjugate() const {
  return extended_to(detail::conjugated(*terms_.structure));
}

AMP_INLINE amplitude_model amplitude_model::with_replaced(const detail::model_declaration& terms) const {
  detail::model_declaration all = structure().declaration;
  const auto others = all.channel.conjugated == terms.channel.conjugated ? terms : detail::conjugated(terms);
  if (others.channel.process.text() != process().text()) {
    throw input_error("a term of " + others.channel.process.text() + " cannot replace one of " + process().text());
  }
  for (const auto& term : others.terms) {
    const std::size_t index = term_index(term.name.empty() ? detail::default_name(term) : term.name);
    all.terms[index].name = structure().terms[index].name;
    all.terms[index].paths = term.paths;
    all.terms[index].adds_conjugate = term.adds_conjugate;
    if (!term.weight.couplings.empty()) all.terms[index].weight = term.weight;
  }
  return declared_anew(all);
}

AMP_INLINE amplitude_model amplitude_model::with_tags(const std::vector<tag>& added) const {
  std::vector<tag> all = declared_tags();
  all.insert(all.end(), added.begin(), added.end());
  return added.empty() ? *this : declared_anew(structure().declaration, all);
}

AMP_INLINE amplitude_model amplitude_model::with_mass_resolution(const std::string& mass, parameter sigma) const {
  using namespace detail;
  const invariant named = invariant::named(mass, process());
  if (named.squared) throw input_error("a resolution is that of a mass, such as m23, and not of '" + mass + "'");
  model_declaration all = structure().declaration;
  for (const declared_resolution& earlier : all.resolutions) {
    if (contains(earlier.masses, named.particles)) throw input_error(mass + " has a resolution already");
  }
  if (sigma.name.empty()) sigma.name = mass;
  add_prefix(sigma, "resolution.");
  declared_resolution& added =
      all.resolutions.emplace_back(declared_resolution{{}, checked(narrowed(sigma, 0, unbounded))});
  for (const exchange& indices : exchanges_of(process()))
    find_or_add(added.masses, after_exchange(named.particles, indices));
  const auto has_it = [&](const model_factor& factor) {
    if (factor.masses.empty()) return false;
    const particle_set own = factor.masses[0].particles;
    return contains(added.masses, own) || contains(added.masses, after_exchange(own, mirror_indices(process())));
  };
  if (std::ranges::none_of(structure().factors, has_it))
    throw input_error("no resonance has the mass " + mass + ", so its resolution would change nothing");
  return declared_anew(all);
}

AMP_INLINE amplitude_model amplitude_model::with_pair_mixing(const pair_mixing& mixing) const {
  if (process().mixes) throw input_error("a model with decay times has its mixing already");
  detail::model_declaration all = structure().declaration;
  all.mixing_of_pairs = detail::completed(mixing);
  return declared_anew(all);
}

AMP_INLINE amplitude_model amplitude_model::declared_anew(const detail::model_declaration& declaration,
                                                          const std::vector<tag>& tags) const {
  amplitude_model changed(declaration, tags);
  changed.terms_.groups = terms_.groups;
  changed.tags_in_use_ = tags_in_use_;
  changed.splits_yields_ = splits_yields_;
  return changed.continue_from(*this);
}

AMP_INLINE std::vector<tag> amplitude_model::declared_tags() const {
  std::vector<tag> all(structure().tags.size());
  std::ranges::transform(structure().tags, all.begin(), &detail::resolved_tag::declared);
  return all;
}

AMP_INLINE const detail::resolved_tag& amplitude_model::tag_named(const std::string& name) const {
  return detail::entry_named(name, "tag", {&structure().tags, &detail::standard_tags()});
}

AMP_INLINE amplitude_model& amplitude_model::use_tags(const std::vector<std::string>& names) {
  tags_in_use_.clear();
  for (const auto& name : names) {
    if (!name.empty()) detail::find_or_add(tags_in_use_, tag_named(name).name);
  }
  return *this;
}

AMP_INLINE std::vector<detail::resolved_tag> amplitude_model::b_decays_in_use() const {
  std::vector<detail::resolved_tag> all;
  for (const auto& name : tags_in_use_) {
    if (tag_named(name).declared.type == tag::kind::b_decay) all.push_back(tag_named(name));
  }
  return all;
}

AMP_INLINE amplitude_model& amplitude_model::continue_from(const amplitude_model& other) {
  for (std::size_t p = 0; p < structure().parameters.size(); ++p) {
    const auto& declared = other.structure().parameters;
    const auto alike = std::ranges::find(declared, structure().parameters[p]);
    if (alike != declared.end()) parameters_[p] = other.parameters_[alike - declared.begin()];
  }
  for (std::size_t t = 0; t < terms_.on.size(); ++t) {
    const auto& terms = other.structure().terms;
    const auto same = std::ranges::find(terms, structure().terms[t].name, &detail::model_term::name);
    if (same != terms.end()) switch_term(t, other.terms_.on[same - terms.begin()]);
  }
  parameters_.resize(structure().parameters.size());
  parameters_.insert(parameters_.end(), other.parameters_.begin() + std::ssize(other.structure().parameters),
                     other.parameters_.end());
  return *this;
}

AMP_INLINE amplitude_model amplitude_model::with_sample_parameters(const std::vector<parameter>& added) const {
  amplitude_model other = *this;
  other.parameters_.resize(structure().parameters.size());
  for (parameter p : added) {
    if (std::ranges::count(structure().parameters, p.name, &parameter::name) != 0) {
      throw input_error("'" + p.name + "' is a parameter of both the model and a sample");
    }
    if (has_parameter(p.name)) {
      p.value = (*this)[p.name].value;
      p.is_floating = (*this)[p.name].is_floating;
    }
    if (!other.has_parameter(p.name)) other.parameters_.push_back(detail::checked(p));
  }
  return other;
}

AMP_INLINE amplitude_model amplitude_model::extended_to(detail::model_structure structure) const {
  amplitude_model other = *this;
  other.terms_.on.resize(structure.terms.size(), true);
  other.terms_.structure = std::make_shared<const detail::model_structure>(std::move(structure));
  return other;
}

AMP_INLINE void amplitude_model::check_masses() const {
  detail::check_masses(parameters_, process());
  detail::check_spin_state(parameters_, structure());
}

AMP_INLINE std::size_t amplitude_model::term_index(const std::string& term) const {
  return &detail::entry_named(term, "term", {&structure().terms}) - structure().terms.data();
}

AMP_INLINE std::vector<std::size_t> amplitude_model::active_parameters() const {
  std::vector<std::size_t> active = terms_.parameters_of_active_terms();
  for (const auto& name : tags_in_use_) {
    const detail::resolved_tag& used = tag_named(name);
    const auto [x, y] = structure().mixing_beside(used);
    for (const auto& argument : {used.r, used.coherence, used.delta, used.gamma, x, y}) {
      if (argument.parameter) detail::find_or_add(active, *argument.parameter);
    }
  }
  for (const std::size_t p : structure().resolutions) detail::find_or_add(active, p);
  for (const std::size_t p : structure().column_parameters) {
    if (splits_yields_ || !parameters_[p].name.ends_with(".cp_asymmetry")) detail::find_or_add(active, p);
  }
  for (std::size_t p = structure().parameters.size(); p < parameters_.size(); ++p) active.push_back(p);
  std::ranges::sort(active);
  return active;
}

AMP_INLINE std::vector<std::size_t> amplitude_model::floating_parameters() const {
  auto floating = active_parameters();
  std::erase_if(floating, [&](std::size_t p) { return !parameters_[p].is_floating; });
  return floating;
}

}  // namespace amp
