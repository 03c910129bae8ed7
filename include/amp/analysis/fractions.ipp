#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include <boost/random/normal_distribution.hpp>

#include <amp/analysis/curved_fractions.hpp>
#include <amp/analysis/flat_integrals.hpp>
#include <amp/analysis/fraction_layout.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/tasks.hpp>
#include <amp/model/pole_notes.hpp>

namespace amp {
namespace detail {

inline std::vector<fraction*> entries_of(fraction_table& table) {
  std::vector<fraction*> all{&table.total};
  for (auto* list : {&table.terms, &table.interference, &table.groups, &table.longitudinal, &table.backgrounds,
                     &table.decay_asymmetries}) {
    for (fraction& entry : *list) all.push_back(&entry);
  }
  return all;
}

struct integration_effort {
  /// The share of a statistical error that the integration's error may have: in three bodies, and beyond.
  std::array<double, 2> negligible;
  std::size_t first_points;
};
inline constexpr integration_effort for_a_result{{0.01, 0.05}, 2048};
inline constexpr integration_effort for_one_of_many{{0.1, 0.1}, 128};

/// An interference that vanishes by symmetry has no statistical error, so its terms' errors count for it too.
inline bool is_precise(const fraction_table& table, double precision, double negligible) {
  const auto meets = [&](const fraction& f, double error) {
    return f.integration_error <= std::max(precision, negligible * error);
  };
  auto pair = table.interference.begin();
  for (auto a = table.terms.begin(); a != table.terms.end(); ++a) {
    for (auto b = a + 1; b != table.terms.end(); ++b, ++pair) {
      if (!meets(*pair, std::max(pair->error, std::sqrt(a->error * b->error)))) return false;
    }
  }
  for (const auto* list :
       {&table.terms, &table.groups, &table.longitudinal, &table.backgrounds, &table.decay_asymmetries}) {
    if (!std::ranges::all_of(*list, [&](const fraction& f) { return meets(f, f.error); })) return false;
  }
  return meets(table.total, table.total.error);
}

/// The table, and the integrals behind it.
inline std::pair<fraction_table, std::vector<complex_matrix>> integrate_fractions(
    const fraction_layout& layout, const amplitude_model& model, covariances of, const integration_options& options,
    integration_effort effort = for_a_result) {
  const amplitude_basis& basis = layout.expansion().basis;
  const auto shapes = basis.shapes().bind(model.values(), derivative_order::gradient);
  flat_integrals integrals(model, basis, shapes, options.seed, options.threads, effort.first_points);
  const double negligible = effort.negligible[model.process().size() == 3 ? 0 : 1];
  while (true) {
    integrals.double_the_points();
    auto replicas = integrals.by_replica();
    fraction_table table = layout.table(model.values(), replicas, of);
    const bool precise = is_precise(table, options.precision, of.statistical != nullptr ? negligible : 0);
    if (precise || 2 * integrals.events() > options.most_events) return {table, replicas};
  }
}

inline complex_matrix sum_of_replicas(const std::vector<complex_matrix>& replicas) {
  complex_matrix total;
  for (const complex_matrix& replica : replicas) total += replica;
  return total;
}

AMP_INLINE bool may_have_fraction_rises(const fit_result& result) {
  const amplitude_model& model = result.model;
  const bool has_sums = !model.groups().empty() ||
                        components_of(model.structure(), model.active_terms()).size() > model.active_terms().size();
  const auto is_poorly_known = [&](const std::string& name) {
    return scales_a_term(model[name].role) && result.total_error(name) > 0.15 * std::abs(model[name].value);
  };
  return has_sums && std::ranges::any_of(result.floating, is_poorly_known);
}

AMP_INLINE void find_fraction_rises(fit_result& result, objective& function, std::uint64_t seed) {
  const amplitude_model& model = result.model;
  const fraction_layout layout(model, true);
  const auto [table, replicas] = integrate_fractions(layout, model, covariances::of(result),
                                                     {.precision = 1, .seed = seed, .threads = 1}, for_one_of_many);
  const complex_matrix integrals = sum_of_replicas(replicas);
  result.fraction_rises = confirmed_rises(table, {layout, integrals, result}, result, function);
}

AMP_INLINE fraction_function repeated_fractions(const amplitude_model& model, const integration_options& options) {
  const auto layout = std::make_shared<const fraction_layout>(model, true);
  if (layout->expansion().basis.has_floating_shapes()) {
    return [layout](const amplitude_model& at, const real_matrix* covariance, std::uint64_t seed) {
      const integration_options once{.precision = covariance != nullptr ? 1e-4 : 1.0, .seed = seed, .threads = 1};
      return integrate_fractions(*layout, at, {covariance}, once, for_one_of_many).first;
    };
  }
  const complex_matrix total = sum_of_replicas(integrate_fractions(*layout, model, {}, options).second);
  return [layout, integrals = std::vector{total}](const amplitude_model& at, const real_matrix* covariance,
                                                  std::uint64_t /*seed*/) {
    return layout->table(at.values(), integrals, {covariance});
  };
}

/// Where shapes float, each point that it is made for gets its own integrals, on the same few events. Their change from
/// the fit's shapes corrects the precise ones. Between such points it is linear in the shapes.
AMP_INLINE quantity_source fraction_source(const amplitude_model& model, const std::string& name,
                                           const integration_options& options) {
  const auto layout = std::make_shared<const fraction_layout>(model, true);
  const std::vector<std::size_t> floating = model.floating_parameters();
  const auto values_at = [floating, all = model.values()](const real_vector& x) {
    real_vector values = all;
    for (std::size_t i = 0; i < x.size(); ++i) values[floating[i]] = x[i];
    return values;
  };
  const complex_matrix precise = sum_of_replicas(
      integrate_fractions(*layout, model, {}, {.precision = 1e-4, .seed = options.seed, .threads = options.threads})
          .second);
  if (!layout->expansion().basis.has_floating_shapes()) {
    const quantity_function anywhere = [=](const real_vector& x) {
      return layout->value_of(name, values_at(x), precise);
    };
    return [anywhere](const real_vector& /*near*/) { return quantity_function(anywhere); };
  }

  const auto roughly_at = [=](const real_vector& x) {
    const amplitude_basis& basis = layout->expansion().basis;
    const auto shapes = basis.shapes().bind(values_at(x), derivative_order::gradient);
    flat_integrals integrals(model, basis, shapes, options.seed, 1, 4 * for_one_of_many.first_points);
    integrals.double_the_points();
    return sum_of_replicas(integrals.by_replica());
  };
  const real_vector fitted = entries_at(model.values(), floating);
  const complex_matrix at_the_fit = roughly_at(fitted);
  const std::vector<bool> is_shape =
      mapped(floating, [&](std::size_t p) { return model.parameters()[p].role == parameter_role::shape; });
  return [=](const real_vector& near) -> quantity_function {
    complex_matrix integrals = near == fitted ? at_the_fit : roughly_at(near);
    for (std::size_t k = 0; k < precise.entries().size(); ++k)
      integrals.data()[k] += precise.data()[k] - at_the_fit.data()[k];
    const evaluation there = layout->value_of(name, values_at(near), integrals);
    return [=](real_vector x) {
      double logarithm = 0;  // of the factor that the shapes give
      real_vector log_slopes(x.size());
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (is_shape[i] && there.value != 0) log_slopes[i] = there.gradient[i] / there.value;
        if (is_shape[i]) logarithm += log_slopes[i] * (std::exchange(x[i], near[i]) - near[i]);
      }
      evaluation result = layout->value_of(name, values_at(x), integrals);
      const double factor = std::exp(logarithm);
      for (std::size_t i = 0; i < x.size(); ++i)
        result.gradient[i] = factor * (is_shape[i] ? log_slopes[i] * result.value : result.gradient[i]);
      result.value *= factor;
      return result;
    };
  };
}

/// The model with its floating parameters drawn from their covariance, within their bounds.
inline amplitude_model drawn_model(const fit_result& result, const real_matrix& root, random_stream random) {
  amplitude_model drawn = result.model;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    real_vector normal(root.cols());
    for (double& z : normal) z = boost::random::normal_distribution<>()(random);
    const real_vector step = times(root, normal);
    bool inside = true;
    for (std::size_t i = 0; i < step.size(); ++i) {
      const parameter& p = result.model[result.floating[i]];
      const double value = p.value + step[i];
      const bool allowed = p.role == parameter_role::phase || (value >= p.low && value <= p.high);
      drawn.set(p.name, allowed ? value : p.value);
      inside = inside && allowed;
    }
    if (inside) break;
  }
  return drawn;
}

/// The distances below and above.
inline std::pair<double, double> sides_of(const fraction& f) {
  return f.lower_error + f.upper_error > 0 ? std::pair(f.lower_error, f.upper_error)
                                           : std::pair(f.total_error, f.total_error);
}

/// The sides of an entry that has the value `there` at a point of a profile. A square takes the error of its root
/// along.
inline std::pair<double, double> sides_across(const close_point& other, const fraction& f, double there,
                                              bool is_square) {
  const double error = other.reach * std::sqrt(std::abs(inner(f.slopes, times(other.covariance, f.slopes))));
  if (!is_square || !(f.value > 0 && there > 0)) return {error, error};
  const double of_root = error / (2 * std::sqrt(f.value));
  return {there - square(std::max(std::sqrt(there) - of_root, 0.0)), square(std::sqrt(there) + of_root) - there};
}

/// Widens each interval, so that it holds the entry's own around a close point. `replicas` are the table's integrals.
inline void cover(fraction_table& table, const close_point& other, const fit_result& result,
                  const fraction_layout& layout, const std::vector<complex_matrix>& replicas,
                  const integration_options& options) {
  fit_result there = result_around(other, result);
  // On a profile the errors only set the integration's precision.
  for (std::size_t i = 0; other.is_minimum && i < there.covariance.rows(); ++i)
    scale_row_and_column(there.covariance, i, other.reach);
  fraction_table around =
      layout.expansion().basis.has_floating_shapes()
          ? integrate_fractions(layout, there.model, {&there.covariance}, options, for_one_of_many).first
          : layout.table(there.model.values(), {sum_of_replicas(replicas)}, {&there.covariance});
  const std::vector<fraction*> others = entries_of(around);
  for (std::size_t k = 0; fraction * f : entries_of(table)) {
    const fraction& own = *others.at(k++);
    const auto is_own = [&](const fraction& each) { return &each == f; };
    const bool is_square = std::ranges::any_of(table.terms, is_own) || std::ranges::any_of(table.groups, is_own);
    const auto sides = other.is_minimum ? sides_of(own) : sides_across(other, *f, own.value, is_square);
    if (const auto wider = covering(sides_of(*f), own.value - f->value, sides))
      std::tie(f->lower_error, f->upper_error) = *wider;
  }
}

inline void add_sampled_errors(fraction_table& table, const fit_result& result, const integration_options& options) {
  if (options.draws < 100) throw input_error("sampling the covariance takes at least 100 draws");
  const real_matrix root = root_of(result.total_covariance());
  const auto fractions_at = repeated_fractions(result.model, options);
  thread_team team(options.threads);
  const task_list list{"draws", options.draws, {result.nll, static_cast<double>(options.seed)}};
  const auto records = run_tasks(team, list, options.monitor, [&](std::size_t draw) {
    const random_stream random(options.seed, random_purpose::covariance_draw, draw);
    fraction_table drawn = fractions_at(drawn_model(result, root, random), nullptr, options.seed);
    task_record values;
    for (const fraction* f : entries_of(drawn)) values.push_back(f->value);
    return values;
  });
  const auto tail = static_cast<std::size_t>(0.158655 * static_cast<double>(options.draws));  // beyond one σ
  for (std::size_t k = 0; fraction * f : entries_of(table)) {
    real_vector values;
    for (const auto& record : records) values.push_back(record.at(k));
    std::ranges::sort(values);
    f->sampled_error = (values[values.size() - 1 - tail] - values[tail]) / 2;
    ++k;
  }
}

}  // namespace detail

AMP_INLINE const fraction& fraction_table::operator[](const std::string& name) const {
  return detail::entry_named(name, "fraction", {&terms, &interference, &groups, &backgrounds});
}

AMP_INLINE fraction_table fractions(const amplitude_model& model, const integration_options& options) {
  fraction_table table = detail::integrate_fractions({model, false}, model, {}, options).first;
  table.notes = notes_on_poles(model);
  return table;
}

AMP_INLINE fraction_table fractions(const fit_result& result, const integration_options& options) {
  const auto of = detail::covariances::of(result);
  const detail::fraction_layout layout(result.model, true);
  auto [table, replicas] = detail::integrate_fractions(layout, result.model, of, options);
  for (fraction* f : detail::sums_of_squares(table, result.model)) {
    if (!result.fraction_rises.contains(f->name)) continue;
    if (f->upper_error == 0) f->lower_error = f->total_error;
    f->upper_error = result.fraction_rises.at(f->name);
  }
  for (const close_point& other : result.close_points) detail::cover(table, other, result, layout, replicas, options);
  if (options.draws > 0 && result.converged) detail::add_sampled_errors(table, result, options);
  return table;
}

}  // namespace amp
