#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/core/linear_algebra.hpp>
#include <amp/inference/minimise.hpp>
#include <amp/inference/problem.hpp>

namespace amp {
namespace detail {

/// Gives the quantities that lack a gradient one by central differences, which stay inside the bounds.
inline void add_numeric_gradients(std::vector<derived_value>& values, const problem& at, derived_options options) {
  const std::vector<parameter> floating = at.floating_parameters();
  const auto lacks_one = [&](const derived_value& each) { return each.gradient.size() < floating.size(); };
  options.with_errors = false;
  for (std::size_t i = 0; std::ranges::any_of(values, lacks_one); ++i) {
    const parameter& p = floating[i];
    const double error = at.last_fit() != nullptr ? at.last_fit()->total_error(p.name) : 0;
    const double step = error > 0 ? 1e-3 * error : 1e-5 * std::max(std::abs(p.value), 1e-3);
    const double low = std::max(p.value - step, p.low);
    const double high = std::min(p.value + step, p.high);
    const auto moved = at.clone();
    const auto below = moved->set(p.name, low).quantities(options);
    const auto above = moved->set(p.name, high).quantities(options);
    for (std::size_t q = 0; q < values.size(); ++q) {
      if (lacks_one(values[q])) values[q].gradient.push_back((above[q].value - below[q].value) / (high - low));
    }
  }
}

}  // namespace detail

AMP_INLINE problem::problem(const std::vector<parameter>& declared) {
  for (const parameter& p : declared) {
    if (p.name.empty() || has_parameter(p.name))
      throw input_error("each parameter needs a name of its own, and '" + p.name + "' is none");
    parameters_.push_back(detail::checked(p));
  }
}

AMP_INLINE std::vector<parameter> problem::used_parameters() const {
  std::vector<parameter> used;
  for (std::size_t p = 0; const bool is_used : in_use()) {
    if (is_used) used.push_back(parameters_[p]);
    ++p;
  }
  return used;
}

AMP_INLINE std::vector<parameter> problem::floating_parameters() const {
  std::vector<parameter> floating = used_parameters();
  std::erase_if(floating, [](const parameter& p) { return !p.is_floating; });
  return floating;
}

AMP_INLINE std::vector<std::string> problem::yields() const {
  std::vector<parameter> found = floating_parameters();
  std::erase_if(found, [](const parameter& p) { return p.role != parameter_role::yield; });
  return detail::mapped(found, &parameter::name);
}

AMP_INLINE std::string problem::description() const {
  std::string text = detail::parameters_text(parameters_);
  for (const derived_value& each : quantities({}))
    text += fmt::format("  {} = {:.6g}, derived\n", each.name, each.value);
  return text;
}

AMP_INLINE std::vector<derived_value> problem::quantities_with_errors(derived_options options) const {
  options.with_errors = last_fit_ != nullptr;
  std::vector<derived_value> values = quantities(options);
  detail::add_numeric_gradients(values, *this, options);
  for (derived_value& each : values) {
    if (last_fit_ && std::isnan(each.error))
      each.error = std::sqrt(detail::inner(each.gradient, detail::times(last_fit_->total_covariance(), each.gradient)) +
                             last_fit_->variance_on_bounds(each.gradient));
  }
  return values;
}

AMP_INLINE quantity_source problem::source_of_quantity(const std::string& name, const fit_function& /*own*/,
                                                       const derived_options& options) const {
  const quantity_function anywhere = [name, options, own = std::shared_ptr(clone())](const real_vector& x) {
    const auto moved = own->clone();
    for (std::size_t i = 0; const parameter& p : own->floating_parameters())
      moved->parameters_[moved->index_of(p.name)].value = x[i++];
    std::vector<derived_value> values = moved->quantities(options);
    detail::add_numeric_gradients(values, *moved, options);
    const derived_value& found = detail::entry_named(name, "derived quantity", {&values});
    return evaluation{found.value, found.gradient};
  };
  return [anywhere](const real_vector& /*near*/) { return quantity_function(anywhere); };
}

AMP_INLINE void problem::take_data(const std::vector<table_source>& tables) {
  if (!tables.empty()) throw input_error("this model has its data already, and takes no --data");
}

AMP_INLINE std::unique_ptr<problem> problem::simulated(random_stream& /*random*/) const {
  throw input_error("this model does not say how to simulate its data");
}

AMP_INLINE void problem::restrict_ranges() {
  for (const parameter& p : floating_parameters()) {
    if (p.value < p.low || p.value > p.high)
      throw input_error(fmt::format("'{}' starts at {}, outside its range {}:{}", p.name, p.value, p.low, p.high));
  }
}

AMP_INLINE std::vector<std::string> problem::prepare() {
  std::vector<std::string> notes = choose_reference();
  restrict_ranges();
  return notes;
}

AMP_INLINE void problem::move_to_minimum(fit_function& own, const fit_options& options) {
  std::unique_ptr<fit_function> bounded;
  const auto rebuild = [&](const std::vector<parameter>& floating) -> fit_function& {
    take_states(floating);
    return *(bounded = function(options));
  };
  const fit_summary found = detail::minimise(own, options, {yields(), rebuild});
  adopt(found, bounded ? *bounded : own, options);
}

AMP_INLINE void problem::keep(const std::shared_ptr<fit_summary>& minimum) {
  minimum->parameters = take_states(minimum->parameters).parameters();
  last_fit_ = minimum;
}

AMP_INLINE void problem::hide_values() {
  parameters_ = detail::shown_states(parameters_);
  if (last_fit_) last_fit_ = std::make_shared<const fit_summary>(detail::shown_fit(*last_fit_));
}

AMP_INLINE std::vector<searched_parameter> problem::searched(const std::vector<std::string>& names) const {
  std::vector<searched_parameter> found;
  for (const std::string& name : names) {
    const parameter& p = (*this)[name];
    if (p.role == parameter_role::shape && !p.constraint && !detail::is_cp_parameter(p)) found.push_back({name});
  }
  return found;
}

AMP_INLINE std::vector<named_measurement> detail::measurements_of(const fit_summary& fit,
                                                                  const std::vector<derived_value>& derived) {
  std::vector<named_measurement> all;
  for (const measurement& each : fit.floating_values()) all.push_back({fit.floating[all.size()], each});
  for (const derived_value& each : derived) {
    measurement value = each.value;
    for (std::size_t i = 0; i < fit.floating.size(); ++i) value.follow(all[i].value, each.gradient[i]);
    const double unexplained = square(each.error) - square(value.statistical());
    all.push_back(
        {each.name, unexplained > 1e-6 * square(each.error) ? value + measured(0, std::sqrt(unexplained)) : value});
  }
  return all;
}

AMP_INLINE std::vector<derived_value> detail::with_close_points(std::vector<derived_value> values, const problem& at,
                                                                const fit_summary& fit) {
  if (!contains(values, quantity_kind::other, &derived_value::kind)) return values;
  for (const close_point& other : fit.close_points) {
    const auto moved = at.clone();
    for (std::size_t i = 0; const std::string& name : fit.floating)
      moved->set(name, at[name].value + other.offsets[i++]);
    std::vector<derived_value> there = moved->quantities({});
    // Differences of integrals would be slow, and there the gradient at the lowest minimum serves.
    if (other.is_minimum && std::ranges::none_of(there, &derived_value::is_square))
      add_numeric_gradients(there, *moved, {});
    for (derived_value& each : values) {
      const std::size_t k = index_in(there, each.name, &derived_value::name);
      if (each.kind != quantity_kind::other || k == there.size()) continue;
      const real_vector& gradient = there[k].gradient.empty() || !other.is_minimum ? each.gradient : there[k].gradient;
      const double error = std::sqrt(std::abs(inner(gradient, times(other.covariance, gradient))));
      each.elsewhere.emplace_back(there[k].value - each.value, other.reach * error);
    }
  }
  return values;
}

AMP_INLINE void detail::require_names(const problem& model, std::vector<std::string> names, bool allows_terms) {
  std::vector<std::string> known = mapped(model.parameters(), &parameter::name);
  if (allows_terms) append(known, mapped(model.terms(), &term_state::name));
  std::erase_if(names, [&](const std::string& name) { return contains(known, name); });
  if (names.empty()) return;
  append(known, mapped(model.quantities({.with_minor = true, .precision = 0.01}), &derived_value::name));
  for (const std::string& name : names) {
    if (contains(known, name)) continue;
    append(known, mapped(model.terms(), &term_state::name));
    std::erase(known, name);
    throw unknown_name("parameter, term or derived quantity", name, known);
  }
}

AMP_INLINE solution fit(const problem& model, const fit_options& options) {
  const std::shared_ptr<problem> fitted = model.clone();
  const std::vector<std::string> notes = fitted->prepare();
  fitted->move_to_minimum(*fitted->function(options), options);
  solution result{*fitted->last_fit(), fitted};
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace amp
