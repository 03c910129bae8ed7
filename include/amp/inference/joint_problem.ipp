#pragma once

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <amp/inference/joint_function.hpp>
#include <amp/inference/joint_problem.hpp>

namespace amp {
namespace detail {

inline std::string state_text(const parameter& p) {
  std::string text = fmt::format("{} {}", p.is_floating ? "floats from" : "is fixed at",
                                 is_secret(p) ? "a blind value" : fmt::to_string(p.value));
  if (p.blind) text += fmt::format(", blinded on a scale of {},", p.blind->scale);
  if (p.low > -unbounded || p.high < unbounded) text += fmt::format(" within {}:{}", p.low, p.high);
  if (p.constraint) text += fmt::format(" under the constraint {} ± {}", p.constraint->mean, p.constraint->sigma);
  return text;
}

/// Two declarations of a shared parameter as one. A bound or a role that only one of them has holds for both, since
/// shapes and lineshapes give those unasked. So does a blinding. False if they differ otherwise.
inline bool merge_declarations(parameter& known, parameter other) {
  for (auto [a, b] : {std::pair{&known, &other}, {&other, &known}}) {
    if (a->low == -unbounded) a->low = b->low;
    if (a->high == unbounded) a->high = b->high;
    if (a->role == parameter_role::shape) a->role = b->role;
    if (!a->blind) a->blind = b->blind;
  }
  return known == other;
}

/// A mode's view of a joint minimum at x.
inline fit_summary part_of(const fit_summary& whole, const joint_term& term, const real_vector& x) {
  fit_summary part{whole.converged, whole.verdict,     (*term.function)(term.own(x)),
                   whole.edm,       whole.evaluations, whole.starts};
  part.is_part = true;
  part.unit = whole.unit;
  if (whole.converged) part.minima = {{part.nll, whole.minima[0].count, term.own(x)}};
  for (std::size_t i = 0; const parameter& own : term.function->parameters()) {
    const std::string& name = whole.floating[term.indices[i++]];
    part.floating.push_back(part.parameters.emplace_back(whole.parameter_named(name)).name = own.name);
    if (contains(whole.on_bound, name)) part.on_bound.push_back(own.name);
    if (const interval* found = whole.interval_of(name)) part.intervals.emplace_back(*found).parameter = own.name;
  }
  const auto block = [&](const real_matrix& all) { return all.rows() > 0 ? submatrix(all, term.indices) : all; };
  part.covariance = block(whole.covariance);
  part.inverse_hessian = block(whole.inverse_hessian);
  part.monte_carlo_covariance = block(whole.monte_carlo_covariance);
  for (const auto& [nll, offsets, reach, covariance, inverse_hessian, is_minimum] : whole.close_points)
    part.close_points.push_back({nll, term.own(offsets), reach, block(covariance), block(inverse_hessian), is_minimum});
  for (const auto& [source, shifts] : whole.input_shifts) part.input_shifts[source] = term.own(shifts);
  return part;
}

}  // namespace detail

AMP_INLINE joint_problem::joint_problem(std::vector<problem_mode> modes)
    : problem(std::vector<parameter>{}), modes_(std::move(modes)) {
  if (modes_.empty()) throw input_error("a joint fit needs at least one mode");
  for (problem_mode& each : modes_) {
    if (each.name.empty() || std::ranges::count(modes_, each.name, &problem_mode::name) > 1)
      throw input_error("each mode of a joint fit needs a name of its own, and '" + each.name + "' is none");
    const std::shared_ptr<problem> model = each.model->clone();
    for (const std::string& name : each.own) static_cast<void>((*model)[name]);
    for (const parameter& p : each.model->parameters()) {
      if (p.is_chosen_reference) model->release(p.name);
    }
    each.model = model;
  }
  gather();
}

/// Makes the list of parameters from the modes'. Only those that two modes use must agree.
AMP_INLINE void joint_problem::gather() {
  parameters_.clear();
  in_use_.clear();
  indices_.assign(modes_.size(), {});
  std::vector<std::string> first_in;
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    const std::vector<bool> used = modes_[m].model->in_use();
    for (parameter p : modes_[m].model->parameters()) {
      p.name = joint_name(m, p.name);
      const bool is_used = used[indices_[m].size()];
      const std::size_t k = indices_[m].emplace_back(detail::index_in(parameters_, p.name, &parameter::name));
      if (k == parameters_.size()) {
        parameters_.push_back(p);
        in_use_.push_back(false);
        first_in.emplace_back();
      }
      if (!is_used) continue;
      if (in_use_[k] && !detail::merge_declarations(parameters_[k], p)) {
        throw input_error(fmt::format(
            "the shared parameter '{}' {} in the mode '{}', but {} in '{}'; declare it alike, or list it in a mode's "
            ".own",
            p.name, detail::state_text(parameters_[k]), first_in[k], detail::state_text(p), modes_[m].name));
      }
      if (!in_use_[k]) std::tie(parameters_[k], first_in[k]) = std::tie(p, modes_[m].name);
      in_use_[k] = true;
    }
  }
}

/// So that a parameter has the offset here that it has in its mode alone.
AMP_INLINE void joint_problem::name_blind_parameters() {
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    for (std::size_t k = 0; const parameter& own : modes_[m].model->parameters()) {
      if (std::optional<blinding>& blind = parameters_[indices_[m][k++]].blind) blind->own_name = own.name;
    }
  }
}

AMP_INLINE void joint_problem::hide_values() {
  name_blind_parameters();
  for (std::size_t m = 0; m < modes_.size(); ++m) modes_[m].model = detail::shown_copy(*current(m));
  problem::hide_values();
}

AMP_INLINE std::string joint_problem::joint_name(std::size_t m, const std::string& name) const {
  const bool is_own = modes_[m].model->is_private(name) || detail::contains(modes_[m].own, name);
  return is_own ? modes_[m].name + '.' + name : name;
}

/// What follows "MODE." in a name. Empty if it does not start so.
AMP_INLINE std::string joint_problem::own_name(std::size_t m, const std::string& joint) const {
  return joint.starts_with(modes_[m].name + '.') ? joint.substr(modes_[m].name.size() + 1) : "";
}

AMP_INLINE std::unique_ptr<problem> joint_problem::current(std::size_t m) const {
  std::unique_ptr<problem> model = modes_[m].model->clone();
  std::vector<parameter> states = detail::entries_at(parameters_, indices_[m]);
  for (std::size_t p = 0; p < states.size(); ++p) states[p].name = model->parameters()[p].name;
  model->take_states(states);
  return model;
}

/// Of mode m's floating parameters among all that float.
AMP_INLINE std::vector<std::size_t> joint_problem::floating_indices(std::size_t m) const {
  const std::vector<parameter> all = floating_parameters();
  const std::unique_ptr<problem> model = current(m);
  return detail::mapped(model->floating_parameters(), [&](const parameter& p) {
    return detail::index_in(all, parameters_[indices_[m][model->index_of(p.name)]].name, &parameter::name);
  });
}

AMP_INLINE std::unique_ptr<problem> joint_problem::mode(const std::string& name) const {
  return current(&detail::entry_named(name, "mode", {&modes_}) - modes_.data());
}

AMP_INLINE std::vector<std::string> joint_problem::shared() const {
  const std::vector<parameter> all = floating_parameters();
  std::vector<std::size_t> users(all.size());
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    for (const std::size_t i : floating_indices(m)) ++users[i];
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (users[i] > 1) names.push_back(all[i].name);
  }
  return names;
}

/// The fixed, shared parameters that a change has moved in mode m, and not in some other mode.
AMP_INLINE std::vector<std::string> joint_problem::parted_parameters(const std::vector<problem_mode>& changed,
                                                                     std::size_t m) const {
  std::vector<std::string> names;
  for (const parameter& p : changed[m].model->used_parameters()) {
    const auto differs = [&](const problem_mode& other) {
      return other.model->has_parameter(p.name) && (*other.model)[p.name].value != p.value;
    };
    if (p.is_floating || !has_parameter(p.name) || joint_name(m, p.name) != p.name) continue;
    if (!(*this)[p.name].is_floating && (*this)[p.name].value != p.value && std::ranges::any_of(changed, differs))
      names.push_back(p.name);
  }
  return names;
}

AMP_INLINE bool joint_problem::change_modes(const std::function<bool(problem&, const std::string&)>& change) {
  bool has_changed = false;
  std::vector<problem_mode> changed = modes_;
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    const std::shared_ptr<problem> model = current(m);
    has_changed |= change(*model, modes_[m].name);
    changed[m].model = model;
  }
  for (std::size_t m = 0; m < changed.size(); ++m) detail::append(changed[m].own, parted_parameters(changed, m));
  modes_ = std::move(changed);
  gather();
  return has_changed;
}

AMP_INLINE std::unique_ptr<fit_function> joint_problem::function(const fit_options& options) const {
  std::vector<detail::joint_term> all;
  for (std::size_t m = 0; m < modes_.size(); ++m)
    all.push_back({modes_[m].name, current(m)->function(options), floating_indices(m)});
  return std::make_unique<detail::joint_function>(floating_parameters(), std::move(all));
}

AMP_INLINE std::vector<std::string> joint_problem::yields() const {
  std::vector<std::string> names;
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    for (const std::string& name : current(m)->yields()) {
      if ((*this)[joint_name(m, name)].role != parameter_role::magnitude)
        detail::find_or_add(names, joint_name(m, name));
    }
  }
  return names;
}

AMP_INLINE std::string joint_problem::description() const {
  std::string text;
  for (std::size_t m = 0; m < modes_.size(); ++m)
    text += "Mode " + modes_[m].name + '\n' + current(m)->description() + '\n';
  return text + "Shared and floating: " + (shared().empty() ? "none" : detail::joined(shared(), ", ")) + '\n';
}

AMP_INLINE std::vector<derived_value> joint_problem::quantities(const derived_options& options) const {
  std::vector<derived_value> all;
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    const detail::joint_term term{{}, {}, floating_indices(m)};
    const std::unique_ptr<problem> model = current(m);
    for (derived_value each :
         options.with_errors ? model->quantities_with_errors(options) : model->quantities(options)) {
      each.name.insert(0, modes_[m].name + '.');
      for (parameter& p : each.nuisances) p.name.insert(0, modes_[m].name + '.');
      if (has_parameter(each.name))
        throw input_error("'" + each.name +
                          "' is both a parameter and a derived quantity, which the fit would not tie");
      const real_vector own = std::exchange(each.gradient, {});
      if (own.size() == term.indices.size()) term.put(each.gradient = real_vector(floating_parameters().size()), own);
      all.push_back(each);
    }
  }
  return all;
}

AMP_INLINE quantity_source joint_problem::source_of_quantity(const std::string& name, const fit_function& own,
                                                             const derived_options& options) const {
  std::size_t m = 0;
  while (own_name(m, name).empty()) ++m;
  const detail::joint_term& term = static_cast<const detail::joint_function&>(own).terms[m];
  return
      [indices = term.indices, floating = floating_parameters().size(),
       source = current(m)->source_of_quantity(own_name(m, name), *term.function, options)](const real_vector& near) {
        std::vector<std::size_t> with_nuisances = indices;
        for (std::size_t i = floating; i < near.size(); ++i) with_nuisances.push_back(i);
        return detail::of_some_parameters(source, with_nuisances)(near);
      };
}

AMP_INLINE std::vector<term_state> joint_problem::terms() const {
  std::vector<term_state> all;
  std::vector<term_state> bare;
  std::vector<term_state> across;
  for (const problem_mode& each : modes_) {
    for (const term_state& term : each.model->terms()) {
      all.emplace_back(term).name.insert(0, each.name + '.');
      bare.push_back(term);
    }
  }
  for (const term_state& term : bare) {
    if (std::ranges::count(bare, term.name, &term_state::name) < 2) continue;
    const std::size_t k = detail::index_in(across, term.name, &term_state::name);
    if (k == across.size()) across.push_back({term.name, false, true, false, "in all modes"});
    across[k].is_on |= term.is_on;
    across[k].is_essential |= term.is_essential;
  }
  detail::append(all, across);
  return all;
}

AMP_INLINE void joint_problem::switch_term(const std::string& name, bool on) {
  const std::vector<term_state> known = terms();
  const auto switch_own = [&](problem& model, const std::string& mode_name) {
    const std::string own = name.starts_with(mode_name + '.') ? name.substr(mode_name.size() + 1) : name;
    const bool has_it = detail::contains(model.terms(), own, &term_state::name);
    if (has_it) model.switch_term(own, on);
    return has_it;
  };
  if (!change_modes(switch_own)) throw detail::unknown_name("term", name, detail::mapped(known, &term_state::name));
}

AMP_INLINE bool joint_problem::is_private(const std::string& name) const {
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    if (modes_[m].model->is_private(own_name(m, name))) return true;
  }
  return false;
}

AMP_INLINE void joint_problem::let_float(const std::string& name) {
  if (has_parameter(name)) return static_cast<void>(release(name));
  change_modes([&](problem& model, const std::string& mode_name) {
    if (name.starts_with(mode_name + '.')) model.let_float(name.substr(mode_name.size() + 1));
    return true;
  });
}

AMP_INLINE void joint_problem::load(std::size_t threads) {
  change_modes([&](problem& model, const std::string& /*name*/) { return model.load(threads), true; });
}

AMP_INLINE toy_setup joint_problem::prepare_toys(const toy_options& options) {
  toy_setup all;
  change_modes([&](problem& model, const std::string& name) {
    const std::size_t m = detail::index_in(modes_, name, &problem_mode::name);
    const toy_setup own = model.prepare_toys(m < options.modes.size() ? options.modes[m] : options);
    all.events += own.events;
    detail::append(all.identity, own.identity);
    for (const std::string& note : own.notes) all.notes.push_back(fmt::format("{}: {}", name, note));
    return true;
  });
  return all;
}

AMP_INLINE std::unique_ptr<problem> joint_problem::simulated(random_stream& random) const {
  auto toy = std::make_unique<joint_problem>(*this);
  for (problem_mode& each : toy->modes_) each.model = each.model->simulated(random);
  return toy;
}

/// The parameters that mode m must fix to have a reference, if other modes determine those that are `settled`.
AMP_INLINE std::vector<std::string> joint_problem::missing_references(std::size_t m,
                                                                      const std::vector<std::string>& settled) const {
  const std::unique_ptr<problem> trial = current(m);
  for (const parameter& p : modes_[m].model->parameters()) {
    if (detail::contains(settled, joint_name(m, p.name))) trial->fix(p.name);
  }
  trial->choose_reference();
  std::vector<std::string> names;
  for (const parameter& p : trial->parameters()) {
    if (p.is_chosen_reference) names.push_back(joint_name(m, p.name));
  }
  return names;
}

/// A shared coupling carries one mode's reference to another, so the modes that lack the least go first.
AMP_INLINE std::vector<std::string> joint_problem::choose_reference() {
  name_blind_parameters();
  std::vector<std::string> notes;
  std::vector<std::string> settled;
  std::vector<std::string> chosen;
  std::vector<std::size_t> waiting(modes_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  while (!waiting.empty()) {
    const std::size_t m =
        std::ranges::min(waiting, {}, [&](std::size_t k) { return missing_references(k, settled).size(); });
    for (const std::string& name : missing_references(m, settled)) {
      if (!(*this)[chosen.emplace_back(name)].is_chosen_reference)
        notes.push_back(fmt::format("the mode '{}' lacked a reference, so {} is fixed", modes_[m].name, name));
    }
    for (const parameter& p : modes_[m].model->used_parameters()) settled.push_back(joint_name(m, p.name));
    std::erase(waiting, m);
  }
  for (parameter& p : parameters_) {
    if (p.is_chosen_reference) p = p.floating();
    if (detail::contains(chosen, p.name)) std::tie(p.is_floating, p.is_chosen_reference) = std::pair{false, true};
  }
  return notes;
}

/// Takes the bounds of a copy of mode m, and its values where those were outside them.
AMP_INLINE void joint_problem::narrow_to(std::size_t m, const problem& narrowed) {
  for (std::size_t p = 0; const parameter& own : narrowed.parameters()) {
    parameter& joint = parameters_[indices_[m][p++]];
    joint = detail::narrowed(joint, own.low, own.high);
    if (joint.is_floating && (joint.value < joint.low || joint.value > joint.high)) joint.value = own.value;
  }
}

AMP_INLINE void joint_problem::restrict_ranges() {
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    const std::unique_ptr<problem> model = current(m);
    model->restrict_ranges();
    narrow_to(m, *model);
  }
}

/// Gives a start from each mode's own minimum, and takes the bounds that those fits needed. A shared parameter stays at
/// its starting value, unless it is a coupling, which must suit the others.
AMP_INLINE real_vector joint_problem::fit_modes_alone(fit_function& own, const fit_options& options) {
  fit_options alone = options;
  alone.monte_carlo_errors = alone.check_errors = false;
  alone.monitor = {options.monitor.on_progress};
  const std::vector<std::string> common = shared();
  const std::vector<parameter> floating = own.parameters();
  real_vector x = own.start();
  for (std::size_t m = 0; const detail::joint_term& term : static_cast<detail::joint_function&>(own).terms) {
    const std::unique_ptr<problem> model = current(m++);
    if (term.indices.empty()) continue;
    alone.device = term.function->is_on_device() ? options.device : compute_device();
    model->move_to_minimum(*term.function->clone(term.function->threads()), alone);
    for (std::size_t k = 0; const parameter& p : term.function->parameters()) {
      const std::size_t i = term.indices[k++];
      if (!detail::contains(common, floating[i].name) || detail::scales_a_term(p.role) ||
          p.role == parameter_role::phase)
        x[i] = std::clamp((*model)[p.name].value, p.low, p.high);
    }
    if (model->last_fit()->converged) narrow_to(m - 1, *model);
  }
  return x;
}

AMP_INLINE void joint_problem::move_to_minimum(fit_function& own, const fit_options& options) {
  auto& sum = static_cast<detail::joint_function&>(own);
  if (options.starts != 1) sum.second_start = fit_modes_alone(own, options);
  detail::joint_function bounded(floating_parameters(), sum.terms);
  bounded.second_start = sum.second_start;
  problem::move_to_minimum(bounded, options);
}

AMP_INLINE void joint_problem::adopt(const fit_summary& minimum, fit_function& own, const fit_options& options) {
  const auto whole = std::make_shared<fit_summary>(minimum);
  if (modes_.size() > 1 && shared().empty()) whole->notes.emplace_back("the modes share no floating parameter");
  keep(whole);
  const real_vector x = detail::mapped(floating_parameters(), &parameter::value);
  for (std::size_t m = 0; const detail::joint_term& term : static_cast<detail::joint_function&>(own).terms) {
    const std::shared_ptr<problem> model = current(m);
    model->adopt(detail::part_of(*whole, term, x), *term.function, options);
    modes_[m++].model = model;
  }
}

AMP_INLINE std::vector<searched_parameter> joint_problem::searched(const std::vector<std::string>& names) const {
  std::vector<searched_parameter> all;
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    std::vector<std::string> own = detail::mapped(modes_[m].model->floating_parameters(), &parameter::name);
    std::erase_if(own, [&](const std::string& name) { return !detail::contains(names, joint_name(m, name)); });
    for (searched_parameter each : modes_[m].model->searched(own)) {
      each.name = joint_name(m, each.name);
      if (!detail::contains(all, each.name, &searched_parameter::name)) all.push_back(each);
    }
  }
  return all;
}

/// That of the mode in which it lowers the significance most.
AMP_INLINE sideband_factors joint_problem::sideband(const std::string& yield) const {
  sideband_factors least;
  for (std::size_t m = 0; m < modes_.size(); ++m) {
    for (const std::string& name : modes_[m].model->yields()) {
      const sideband_factors own = joint_name(m, name) == yield ? modes_[m].model->sideband(name) : least;
      least = {std::min(least.pooling, own.pooling), std::min(least.chi2_per_event, own.chi2_per_event)};
    }
  }
  return least;
}

}  // namespace amp
