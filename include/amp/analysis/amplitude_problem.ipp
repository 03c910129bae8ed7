#pragma once

#include <algorithm>
#include <utility>

#include <amp/amplitude/flavour_rates.hpp>
#include <amp/amplitude/gauge.hpp>
#include <amp/analysis/amplitude_problem.hpp>
#include <amp/analysis/blind_amplitudes.hpp>
#include <amp/analysis/nominal_likelihood.hpp>
#include <amp/analysis/toy_samples.hpp>
#include <amp/model/describe.hpp>
#include <amp/model/labels.hpp>

namespace amp {

AMP_INLINE amplitude_problem::amplitude_problem(const amplitude_model& model, std::vector<sample> samples)
    : problem(model.parameters()), model_(model) {
  samples.empty() ? set_model(model) : set_samples(std::move(samples));
}

AMP_INLINE amplitude_problem::amplitude_problem(const fit_result& result, std::vector<sample> samples)
    : amplitude_problem(result.model, std::move(samples)) {
  keep(std::make_shared<fit_result>(result));
}

AMP_INLINE void amplitude_problem::set_model(const amplitude_model& changed) {
  model_ = changed;
  parameters_ = model_.parameters();
  in_use_.assign(parameters_.size(), false);
  const auto is_on = [&](const std::string& term) { return model_.is_on(term); };
  if (std::ranges::none_of(model_.term_names(), is_on)) return;  // between two changes
  for (const std::size_t p : model_.active_parameters()) in_use_[p] = true;
}

AMP_INLINE void amplitude_problem::set_samples(std::vector<sample> changed) {
  set_model(detail::model_for(changed, model()));
  ready_ = samples_ = std::move(changed);
  is_loaded_ = false;
  nominal_ = nullptr;
}

AMP_INLINE bool amplitude_problem::change_samples(const std::function<bool(sample&, std::size_t)>& change) {
  bool has_changed = false;
  for (std::size_t k = 0; k < samples_.size(); ++k) {
    sample changed = samples_[k];
    if (!change(changed, k)) continue;
    ready_[k] = samples_[k] = changed;
    nominal_ = nullptr;
    has_changed = true;
  }
  if (has_changed) set_model(detail::model_for(samples_, model()));
  return has_changed;
}

AMP_INLINE void amplitude_problem::load(std::size_t threads) {
  if (std::exchange(is_loaded_, true)) return;
  samples_ = amp::load(model(), samples_, threads);
  ready_ = detail::load_with_columns(model(), samples_, threads);
  nominal_ = std::make_shared<const detail::nominal_likelihood>(model());
}

AMP_INLINE std::unique_ptr<fit_function> amplitude_problem::function(const fit_options& options) const {
  const auto on_device = [&](likelihood made) {
    made.use(options.device);
    return std::make_unique<likelihood>(std::move(made));
  };
  if (!toy_data_.empty()) return on_device(toys_->likelihood_of(model(), toy_data_));
  if (nominal_ && options.processes.is_alone()) {
    if (auto known = nominal_->of(model(), ready_, options.threads)) return on_device(*std::move(known));
  }
  return on_device({model(), ready_, {.threads = options.threads, .processes = options.processes}});
}

AMP_INLINE std::string amplitude_problem::description() const { return describe(model()); }

AMP_INLINE std::vector<derived_value> amplitude_problem::quantities(const derived_options& options) const {
  integration_options integration{.seed = options.seed, .threads = options.threads};
  if (options.precision > 0) integration.precision = options.precision;
  const real_matrix covariance = options.with_errors ? last_fit()->total_covariance() : real_matrix{};
  const auto integrated = [&] {
    return options.with_errors ? fractions(result(), integration) : fractions(model(), integration);
  };
  const fraction_table table =
      toy_data_.empty() ? integrated() : toys_->fractions_at(model(), &covariance, options.seed);
  std::vector<derived_value> all;
  const auto add = [&](const std::vector<fraction>& list, quantity_kind kind, const char* suffix = "") {
    for (const fraction& f : list) {
      if (!detail::contains(all, f.name + suffix, &derived_value::name))
        all.push_back({f.name + suffix, f.value, f.slopes, kind, f.total_error});
    }
  };
  // A single term has no pull, and nor have the terms of a fixed model.
  const bool is_listed = !toys_ || std::ranges::any_of(model_.state().parameters_of_active_terms(),
                                                       [&](std::size_t p) { return parameters_[p].is_floating; });
  if (is_listed && (!toys_ || table.terms.size() > 1)) add(table.terms, quantity_kind::fraction);
  if (is_listed) add(table.groups, quantity_kind::group);
  for (const fraction& f : table.decay_asymmetries) {
    if (detail::measures_decay_asymmetries(model()))
      all.push_back({f.name + ".decay_asymmetry", f.value, f.slopes, quantity_kind::other, f.total_error, {}, true});
  }
  if (!toys_ && detail::has_both_flavours(samples_) && !model_.process().mixes) {
    cp_options assumed = asymmetry_options;
    assumed.integration = integration;
    detail::append(all, detail::asymmetry_quantities(model(), last_fit() != nullptr ? &result() : nullptr, assumed));
  }
  if (!options.with_minor) return all;
  add(table.backgrounds, quantity_kind::fraction);
  add(table.interference, quantity_kind::other);
  add(table.longitudinal, quantity_kind::other, ".longitudinal");
  return all;
}

AMP_INLINE quantity_source amplitude_problem::source_of_quantity(const std::string& name, const fit_function& own,
                                                                 const derived_options& options) const {
  cp_options assumed = asymmetry_options;
  assumed.integration = {.seed = options.seed, .threads = options.threads};
  if (name == detail::asymmetry_name(detail::term_of_asymmetry(name)))
    return detail::asymmetry_source(name, result(), static_cast<const likelihood&>(own), assumed);
  return detail::fraction_source(model(), name, assumed.integration);
}

AMP_INLINE std::vector<term_state> amplitude_problem::terms() const {
  std::vector<term_state> all;
  for (const std::string& name : model_.term_names())
    all.push_back({name, model_.is_on(name), false, false, detail::term_decay_label(model_, name)});
  const auto on = static_cast<std::size_t>(std::ranges::count(all, true, &term_state::is_on));
  for (term_state& term : all) term.is_essential = term.is_on && on == 1;
  for (const auto& [name, members] : model_.groups()) {
    if (detail::contains(all, name, &term_state::name) || members.empty()) continue;
    const auto own =
        static_cast<std::size_t>(std::ranges::count(detail::entries_at(all, members), true, &term_state::is_on));
    all.push_back({name, own > 0, true, own == on, "group"});
  }
  return all;
}

AMP_INLINE void amplitude_problem::switch_term(const std::string& name, bool on) {
  set_model(on ? model().switch_on(name) : model().switch_off(name));
}

AMP_INLINE void amplitude_problem::let_float(const std::string& name) {
  std::vector<sample> changed = samples_;
  for (std::size_t k = 0; k < changed.size() && !has_parameter(name); ++k)
    changed[k].purity.is_floating |= detail::purity_name(changed[k], k) == name;
  if (!has_parameter(name)) set_samples(changed);
  release(name);
}

AMP_INLINE toy_setup amplitude_problem::prepare_toys(const toy_options& options) {
  amplitude_model truth = model();
  detail::to_standard_asymmetries(truth);
  detail::to_standard_form(truth);
  toys_ = std::make_shared<const detail::amplitude_toys>(truth, ready_, options);
  set_model(toys_->truth());
  return toys_->setup();
}

AMP_INLINE std::unique_ptr<problem> amplitude_problem::simulated(random_stream& random) const {
  if (!toys_) throw input_error("an amplitude model simulates its data only after prepare_toys");
  auto toy = std::make_unique<amplitude_problem>(*this);
  toy->toy_data_ = toys_->draw(random);
  return toy;
}

AMP_INLINE std::vector<std::string> amplitude_problem::choose_reference() {
  amplitude_model changed = model();
  changed.check_masses();
  std::vector<std::string> notes = detail::ensure_reference(changed);
  take_states(changed.parameters());
  return notes;
}

AMP_INLINE void amplitude_problem::restrict_ranges() {
  amplitude_model changed = model();
  detail::restrict_ranges(changed);
  take_states(changed.parameters());
}

AMP_INLINE void amplitude_problem::adopt(const fit_summary& minimum, fit_function& own, const fit_options& options) {
  keep(std::make_shared<fit_result>(detail::result_at(minimum, model(), static_cast<likelihood&>(own), options)));
}

AMP_INLINE void amplitude_problem::hide_values() {
  last_fit() != nullptr ? keep(std::make_shared<fit_result>(detail::shown_fit(result()))) : problem::hide_values();
}

/// A term's coupling and a sample's purity that were given no name.
AMP_INLINE bool amplitude_problem::is_private(const std::string& name) const {
  const detail::model_structure& structure = model_.structure();
  if (model_.columns() != nullptr && model_.columns()->is_private(name)) return true;
  const std::size_t dot = name.rfind('.');
  const std::string part = name.substr(dot + 1);
  const bool is_of_a_coupling = std::ranges::count(coupling(0, 0).suffixes(), '.' + part) +
                                    std::ranges::count(cartesian(0, 0).suffixes(), '.' + part) >
                                0;
  for (std::size_t t = 0; is_of_a_coupling && t < structure.terms.size(); ++t) {
    for (const coupling& c : structure.declaration.terms[t].weight.couplings) {
      if ((c.name().empty() || c.name().starts_with('_')) && name.substr(0, dot) == structure.terms[t].name + c.name())
        return true;
    }
  }
  for (const detail::model_component& component : structure.components) {
    const bool is_named_after_term =
        is_of_a_coupling && structure.by_helicities() && name.starts_with(structure.terms[component.term].name);
    if (is_named_after_term && detail::contains(component.tree.weight.couplings, name.substr(0, dot), &coupling::name))
      return true;
  }
  for (std::size_t k = 0; k < samples_.size(); ++k) {
    if (samples_[k].purity.name.empty() && name == detail::purity_name(samples_[k], k)) return true;
  }
  return samples_.empty() && part == "purity" && name.starts_with("sample");  // from an earlier result
}

/// Without bounds, a mass has the whole kinematic range.
AMP_INLINE std::vector<searched_parameter> amplitude_problem::searched(const std::vector<std::string>& names) const {
  const reaction& process = model_.process();
  std::vector<searched_parameter> found = problem::searched(names);
  for (searched_parameter& each : found) {
    if (each.name.ends_with(".mass")) each.open_range = process.parent.mass - process.threshold(process.all());
  }
  return found;
}

}  // namespace amp
