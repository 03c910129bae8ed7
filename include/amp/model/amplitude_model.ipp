#pragma once

#include <algorithm>

#include <amp/model/amplitude_model.hpp>
#include <amp/model/basis.hpp>
#include <amp/model/conjugation.hpp>
#include <amp/model/model_checks.hpp>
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
    : structure_(std::make_shared<const detail::model_structure>(detail::structure_of(declaration, tags))) {
  detail::attach_to_shared_kernels(detail::kinds_of<detail::standard_kinds, detail::scale_kind>{});
  parameters_ = structure_->parameters;
  for (const auto& term : declaration.terms) {
    for (const auto& name : term.groups) group(name, {structure_->terms[on_.size()].name});
    on_.push_back(term.on);
  }
  set_up_widths();
}

AMP_INLINE void amplitude_model::set_up_widths() {
  if (std::ranges::all_of(structure_->factors, &std::string::empty, &detail::model_factor::resonance)) return;
  detail::model_structure structure = *structure_;
  detail::apply_widths(structure, on_);
  structure_ = std::make_shared<const detail::model_structure>(std::move(structure));
}

AMP_INLINE amplitude_model& amplitude_model::switch_term(std::size_t term, bool on) {
  if (on_[term] == on) return *this;
  on_[term] = on;
  bool changes_a_width = false;
  for (const detail::model_component* component : detail::components_of(*structure_, {term}))
    component->tree.for_each([&](const detail::decay_node& node) { changes_a_width |= node.has_implied_width; });
  if (changes_a_width) set_up_widths();
  return *this;
}

AMP_INLINE amplitude_model amplitude_model::with_widths_fixed(std::span<const double> values) const {
  if (structure_->widths.empty()) return *this;
  detail::model_structure structure = *structure_;
  auto widths = structure.widths;
  for (auto& each : widths) each.width = std::make_shared<const detail::fixed_implied_width>(*each.width, values);
  detail::use_widths(structure, std::move(widths));
  return extended_to(std::move(structure));
}

AMP_INLINE std::vector<std::string> amplitude_model::term_names() const {
  std::vector<std::string> names(on_.size());
  std::ranges::transform(structure_->terms, names.begin(), &detail::model_term::name);
  return names;
}

AMP_INLINE amplitude_model& amplitude_model::fix_as_reference(const std::string& name) {
  fix(name).parameters_[index_of(name)].is_chosen_reference = true;
  return *this;
}

AMP_INLINE amplitude_model& amplitude_model::switch_on(const std::string& term) {
  for (const std::size_t t : terms_named(term)) switch_term(t, true);
  return *this;
}

AMP_INLINE amplitude_model& amplitude_model::switch_off(const std::string& term) {
  for (const std::size_t t : terms_named(term)) switch_term(t, false);
  return *this;
}

AMP_INLINE bool amplitude_model::is_on(const std::string& term) const {
  return std::ranges::any_of(terms_named(term), [&](std::size_t t) { return static_cast<bool>(on_[t]); });
}

/// The term of this name, or else the terms of the group.
AMP_INLINE std::vector<std::size_t> amplitude_model::terms_named(const std::string& name) const {
  if (const std::size_t t = detail::index_in(structure_->terms, name, &detail::model_term::name); t < on_.size())
    return {t};
  if (const std::size_t g = detail::index_in(groups_, name, &detail::term_group::name); g < groups_.size())
    return groups_[g].terms;
  std::vector<std::string> known = term_names();
  detail::append(known, detail::mapped(groups_, &detail::term_group::name));
  throw detail::unknown_name("term", name, known);
}

AMP_INLINE amplitude_model& amplitude_model::group(const std::string& name, const std::vector<std::string>& terms) {
  const auto known = std::ranges::find(groups_, name, &detail::term_group::name);
  auto& members = known != groups_.end() ? known->terms : groups_.emplace_back(detail::term_group{name, {}}).terms;
  for (const auto& term : terms) detail::find_or_add(members, term_index(term));
  return *this;
}

AMP_INLINE std::vector<detail::term_group> amplitude_model::active_groups() const {
  auto active = groups_;
  for (auto& each : active) std::erase_if(each.terms, [&](std::size_t t) { return !on_[t]; });
  std::erase_if(active, [](const auto& each) { return each.terms.empty(); });
  return active;
}

AMP_INLINE amplitude_model amplitude_model::conjugate() const { return extended_to(detail::conjugated(*structure_)); }

AMP_INLINE amplitude_model amplitude_model::with_replaced(const detail::model_declaration& terms) const {
  detail::model_declaration all = structure_->declaration;
  const auto others = all.channel.conjugated == terms.channel.conjugated ? terms : detail::conjugated(terms);
  if (others.channel.process.text() != process().text()) {
    throw input_error("a term of " + others.channel.process.text() + " cannot replace one of " + process().text());
  }
  for (const auto& term : others.terms) {
    const std::size_t index = term_index(term.name.empty() ? detail::default_name(term) : term.name);
    all.terms[index].name = structure_->terms[index].name;
    all.terms[index].paths = term.paths;
    if (!term.weight.couplings.empty()) all.terms[index].weight = term.weight;
  }
  return declared_anew(all, declared_tags());
}

AMP_INLINE amplitude_model amplitude_model::with_tags(const std::vector<tag>& added) const {
  std::vector<tag> all = declared_tags();
  all.insert(all.end(), added.begin(), added.end());
  return added.empty() ? *this : declared_anew(structure_->declaration, all);
}

AMP_INLINE amplitude_model amplitude_model::declared_anew(const detail::model_declaration& declaration,
                                                          const std::vector<tag>& tags) const {
  amplitude_model changed(declaration, tags);
  changed.groups_ = groups_;
  changed.tags_in_use_ = tags_in_use_;
  return changed.continue_from(*this);
}

AMP_INLINE std::vector<tag> amplitude_model::declared_tags() const {
  std::vector<tag> all(structure_->tags.size());
  std::ranges::transform(structure_->tags, all.begin(), &detail::resolved_tag::declared);
  return all;
}

AMP_INLINE const detail::resolved_tag& amplitude_model::tag_named(const std::string& name) const {
  return detail::entry_named(name, "tag", {&structure_->tags, &detail::standard_tags()});
}

AMP_INLINE amplitude_model& amplitude_model::use_tags(const std::vector<std::string>& names) {
  tags_in_use_.clear();
  for (const auto& name : names) {
    if (!name.empty()) detail::find_or_add(tags_in_use_, tag_named(name).name);
  }
  return *this;
}

AMP_INLINE amplitude_model& amplitude_model::continue_from(const amplitude_model& other) {
  for (std::size_t p = 0; p < structure_->parameters.size(); ++p) {
    const auto& declared = other.structure_->parameters;
    const auto alike = std::ranges::find(declared, structure_->parameters[p]);
    if (alike != declared.end()) parameters_[p] = other.parameters_[alike - declared.begin()];
  }
  for (std::size_t t = 0; t < on_.size(); ++t) {
    const auto& terms = other.structure_->terms;
    const auto same = std::ranges::find(terms, structure_->terms[t].name, &detail::model_term::name);
    if (same != terms.end()) switch_term(t, other.on_[same - terms.begin()]);
  }
  parameters_.resize(structure_->parameters.size());
  parameters_.insert(parameters_.end(), other.parameters_.begin() + std::ssize(other.structure_->parameters),
                     other.parameters_.end());
  return *this;
}

AMP_INLINE amplitude_model amplitude_model::with_sample_parameters(const std::vector<parameter>& added) const {
  amplitude_model other = *this;
  other.parameters_.resize(structure_->parameters.size());
  for (parameter p : added) {
    if (std::ranges::count(structure_->parameters, p.name, &parameter::name) != 0) {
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
  other.on_.resize(structure.terms.size(), true);
  other.structure_ = std::make_shared<const detail::model_structure>(std::move(structure));
  return other;
}

AMP_INLINE void amplitude_model::check_masses() const { detail::check_masses(parameters_, process()); }

AMP_INLINE std::size_t amplitude_model::term_index(const std::string& term) const {
  return &detail::entry_named(term, "term", {&structure_->terms}) - structure_->terms.data();
}

AMP_INLINE std::vector<std::size_t> amplitude_model::active_terms() const {
  std::vector<std::size_t> active;
  for (std::size_t t = 0; t < on_.size(); ++t) {
    if (on_[t]) active.push_back(t);
  }
  if (active.empty()) throw input_error("every term of the model is switched off");
  return active;
}

AMP_INLINE std::vector<std::size_t> amplitude_model::active_parameters() const {
  std::vector<std::size_t> active;
  for (const std::size_t t : active_terms()) {
    for (const std::size_t p : structure_->terms[t].parameters) detail::find_or_add(active, p);
  }
  for (const auto& name : tags_in_use_) {
    const detail::resolved_tag& used = tag_named(name);
    for (const auto& argument : {used.r, used.coherence, used.delta}) {
      if (argument.parameter) detail::find_or_add(active, *argument.parameter);
    }
  }
  for (std::size_t p = structure_->parameters.size(); p < parameters_.size(); ++p) active.push_back(p);
  std::ranges::sort(active);
  return active;
}

AMP_INLINE std::vector<std::size_t> amplitude_model::floating_parameters() const {
  auto floating = active_parameters();
  std::erase_if(floating, [&](std::size_t p) { return !parameters_[p].is_floating; });
  return floating;
}

}  // namespace amp
