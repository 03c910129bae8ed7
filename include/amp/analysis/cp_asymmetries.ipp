#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>

#include <fmt/format.h>

#include <amp/amplitude/flavour_rates.hpp>
#include <amp/analysis/cp_asymmetries.hpp>

namespace amp {
namespace detail {

inline measurement asymmetry_of(const measurement& own, const measurement& conjugate) {
  return (conjugate - own) / (conjugate + own);
}

inline measurement given_asymmetry(const parameter& p, const char* kind) {
  const measurement value = p.constraint ? measured(p.constraint->mean, p.constraint->sigma) : p.value;
  if (!(std::abs(value.value) < 1))
    throw input_error(
        fmt::format("the {} asymmetry is {}, and must be a fraction between -1 and 1", kind, value.value));
  if (p.is_floating && !p.constraint)
    throw input_error(fmt::format("the {} asymmetry cannot float: the data do not tell it from the decay's", kind));
  return value;
}

/// By sample; empty if they are not known.
inline std::vector<measurement> mean_efficiencies_of(const fit_result& result, const cp_options& options) {
  if (!options.mean_efficiencies.empty() && options.mean_efficiencies.size() != result.samples.size())
    throw input_error("CP asymmetries take one mean efficiency for each sample, or none");
  if (!options.mean_efficiencies.empty()) return options.mean_efficiencies;
  std::vector<measurement> known;
  for (const sample_summary& each : result.samples) {
    if (each.tag.empty() && !each.mean_efficiency) return {};
    known.emplace_back(each.mean_efficiency.value_or(1));
  }
  return known;
}

/// `fitted` starts with the floating parameters.
inline measurement following(const evaluation& at, const std::vector<measurement>& fitted) {
  measurement result = at.value;
  for (std::size_t i = 0; i < at.gradient.size(); ++i) result.follow(fitted[i], at.gradient[i]);
  return result;
}

inline measurement following(const fraction& f, const std::vector<measurement>& fitted) {
  return following(evaluation{f.value, f.slopes}, fitted);
}

/// Numbers of which each has an error of 1, so that what is made from them shows its gradient.
struct variables {
  std::vector<measurement> all;

  explicit variables(const real_vector& x) : all(mapped(x, [](double value) { return measured(value, 1); })) {}

  [[nodiscard]] evaluation operator()(const measurement& result) const {
    return {result.value, mapped(all, [&](const measurement& each) { return covariance(each, result); })};
  }
};

/// From each sample's R to each flavour's Γ/∫|M|².
struct flavour_scales {
  std::vector<bool> is_conjugate;
  std::vector<measurement> efficiencies;
  measurement production_asymmetry;
  measurement detection_asymmetry;

  flavour_scales(const fit_result& result, const cp_options& options)
      : is_conjugate(mapped(result.samples, &sample_summary::conjugate)),
        efficiencies(mean_efficiencies_of(result, options)),
        production_asymmetry(given_asymmetry(options.production_asymmetry, "production")),
        detection_asymmetry(given_asymmetry(options.detection_asymmetry, "detection")) {}

  [[nodiscard]] std::array<measurement, 2> operator()(std::span<const measurement> rates) const {
    std::array<measurement, 2> scales;
    for (std::size_t k = 0; k < rates.size(); ++k) {
      measurement& scale = scales[is_conjugate[k] ? 1 : 0];
      scale = scale + rates[k] / (efficiencies.empty() ? 1 : efficiencies[k]);
    }
    for (const measurement& other : {production_asymmetry, detection_asymmetry})
      scales[1] = scales[1] * (1 - other) / (1 + other);
    return scales;
  }

  /// The same for rates that follow the parameters alone.
  [[nodiscard]] std::array<measurement, 2> operator()(const std::vector<evaluation>& rates,
                                                      const std::vector<measurement>& fitted) const {
    return (*this)(mapped(rates, [&](const evaluation& rate) { return following(rate, fitted); }));
  }
};

/// The logarithm of a factor on Γ̄/Γ, for all that the likelihood does not have: the two counts of events, the
/// efficiencies' sizes, and the given asymmetries.
inline parameter flavour_ratio_nuisance(const fit_result& result, const flavour_scales& scales_of) {
  std::vector<measurement> rates;
  for (const sample_summary& each : result.samples)
    rates.push_back(result.rates[rates.size()].value * measured(1, relative_count_error(each)));
  const auto [own, conjugate] = scales_of(rates);
  const measurement ratio = conjugate / own;
  return param("the flavours' ratio", 0).constrained(0, ratio.statistical() / ratio.value);
}

/// The asymmetries and the averaged fractions of a table that has both flavours' fractions.
inline void add_asymmetries(cp_table& table, const std::array<measurement, 2>& scales,
                            const std::vector<measurement>& fitted) {
  const std::array rates{scales[0] * following(table.fractions.mean_intensity, fitted),
                         scales[1] * following(table.conjugate_fractions.mean_intensity, fitted)};
  table.total = asymmetry_of(rates[0], rates[1]);
  table.asymmetries.clear();
  table.averaged_fractions.clear();
  for (const auto list : {&fraction_table::terms, &fraction_table::groups}) {
    for (std::size_t t = 0; const fraction& f : table.fractions.*list) {
      const measurement own = rates[0] * following(f, fitted);
      const measurement conjugate = rates[1] * following((table.conjugate_fractions.*list)[t++], fitted);
      table.asymmetries.push_back({f.name, asymmetry_of(own, conjugate)});
      table.averaged_fractions.push_back({f.name, (own + conjugate) / (rates[0] + rates[1])});
    }
  }
}

inline real_vector fitted_values(const fit_result& result) {
  return mapped(result.floating, [&](const std::string& name) { return result.value(name); });
}

/// Widens the intervals, so that they hold the asymmetries around another minimum.
inline void cover(cp_table& table, const cp_table& around, double reach) {
  const auto widen = [&](const std::string& name, const measurement& own, const measurement& other) {
    const std::size_t k = index_in(table.intervals, name, &interval::parameter);
    const interval before = k < table.intervals.size()
                                ? table.intervals[k]
                                : interval{name, own.value, own.statistical(), own.statistical()};
    const double error = reach * other.statistical();
    if (const auto wider = covering({before.lower, before.upper}, other.value - own.value, {error, error}))
      (k < table.intervals.size() ? table.intervals[k] : table.intervals.emplace_back()) = {
          name, own.value, wider->first, wider->second};
  };
  for (const auto& [name, asymmetry] : table.asymmetries) widen(name, asymmetry, around[name]);
  widen("", table.total, around.total);
}

inline std::string assumptions_of(const cp_table& table, bool knows_efficiencies) {
  const auto text = [](const measurement& x) {
    return x.statistical() > 0 ? fmt::format("{:g} ± {:g}", x.value, x.statistical())
                               : fmt::format("fixed at {:g}", x.value);
  };
  return fmt::format(
      "the production asymmetry is {} (--production-asymmetry), and the detection asymmetry is {} "
      "(--detection-asymmetry){}",
      text(table.production_asymmetry), text(table.detection_asymmetry),
      knows_efficiencies ? ", beyond that of the samples' efficiencies"
                         : "; accepted events give the efficiency's shape, and its size only with --generated");
}

}  // namespace detail

AMP_INLINE const measurement& cp_table::operator[](const std::string& name) const {
  return detail::entry_named(name, "CP asymmetry of a term", {&asymmetries}).value;
}

AMP_INLINE cp_table cp_asymmetries(const fit_result& result, const cp_options& options) {
  using namespace detail;
  if (!result.converged) throw input_error("the fit did not converge, so it has no asymmetries: " + result.verdict);
  if (result.rates.empty()) throw input_error("CP asymmetries need one fit of untagged samples of both flavours");
  fit_result mirrored = result;
  mirrored.model = result.model.conjugate();
  const flavour_scales scales_of(result, options);
  cp_table table{{},
                 {},
                 fractions(result, options.integration),
                 fractions(mirrored, options.integration),
                 {},
                 scales_of.production_asymmetry,
                 scales_of.detection_asymmetry,
                 {}};
  real_vector values = fitted_values(result);
  append(values, mapped(result.rates, &evaluation::value));
  const std::vector<measurement> fitted = measured(values, result.rate_covariance);
  add_asymmetries(table, scales_of(std::span(fitted).subspan(result.floating.size())), fitted);
  for (std::size_t m = 0; m < result.close_rates.size(); ++m) {
    const close_point& other = result.close_points[m];
    fit_result there = result_around(other, result);
    std::tie(there.rates, there.rate_covariance) = result.close_rates[m];
    cover(table, cp_asymmetries(there, options), other.is_minimum ? other.reach : 0);
  }
  table.notes.push_back(assumptions_of(table, !scales_of.efficiencies.empty()));
  if (std::ranges::any_of(result.samples,
                          [](const sample_summary& s) { return !s.purity.is_floating && s.purity.value < 1; }))
    table.notes.emplace_back(
        "a fixed purity is taken as exact in the asymmetries; give one from a mass fit with its error, as --purity "
        "P:ERROR");
  return table;
}

AMP_INLINE std::vector<derived_value> detail::asymmetry_quantities(const amplitude_model& model,
                                                                   const fit_result* result,
                                                                   const cp_options& options) {
  std::vector<derived_value> all;
  const auto add = [&](const std::string& term, const evaluation& at, double error, std::vector<parameter> nuisances) {
    if (!contains(all, asymmetry_name(term), &derived_value::name))
      all.push_back(
          {asymmetry_name(term), at.value, at.gradient, quantity_kind::asymmetry, error, std::move(nuisances)});
  };
  if (result == nullptr || result->rates.empty()) {
    const evaluation unknown{NAN, real_vector(model.floating_parameters().size(), NAN)};
    for (const std::string& term : model.term_names()) add(term, unknown, NAN, {});
    for (const term_group& group : model.groups()) add(group.name, unknown, NAN, {});
    add("", unknown, NAN, {});
    return all;
  }
  const cp_table table = cp_asymmetries(*result, options);
  const flavour_scales scales_of(*result, options);
  const parameter nuisance = flavour_ratio_nuisance(*result, scales_of);
  const variables x(fitted_values(*result));
  cp_table slopes = table;
  add_asymmetries(slopes, scales_of(result->rates, x.all), x.all);
  for (std::size_t t = 0; const auto& [term, asymmetry] : table.asymmetries)
    add(term, x(slopes.asymmetries[t++].value), asymmetry.statistical(), {nuisance});
  add("", x(slopes.total), table.total.statistical(), {nuisance});
  return all;
}

AMP_INLINE quantity_source detail::asymmetry_source(const std::string& name, const fit_result& result,
                                                    const likelihood& function, const cp_options& options) {
  // The factors of each flavour's rate beside its scale: ∫|M|², and the term's fraction.
  std::array<std::vector<quantity_source>, 2> factors;
  for (std::size_t flavour = 0; const amplitude_model& model : {result.model, result.model.conjugate()}) {
    for (const std::string& entry : {std::string(), term_of_asymmetry(name)}) {
      if (factors[flavour].empty() || !entry.empty())
        factors[flavour].push_back(fraction_source(model, entry, options.integration));
    }
    ++flavour;
  }
  return [factors, scales_of = flavour_scales(result, options), &function](real_vector near) -> quantity_function {
    near.pop_back();
    const auto made_near = [&](const quantity_source& source) { return source(near); };
    return [scales_of, own = std::make_shared<likelihood>(function.copy(1)),
            local = std::array{mapped(factors[0], made_near), mapped(factors[1], made_near)}](real_vector x) {
      const variables at(x);
      const double logarithm = x.back();
      x.pop_back();
      std::array<measurement, 2> rates = scales_of(rates_at(*own, x), at.all);
      rates[1] = rates[1] * measurement(std::exp(logarithm)).follow(at.all.back(), std::exp(logarithm));
      for (const std::size_t flavour : {0, 1}) {
        for (const quantity_function& factor : local[flavour])
          rates[flavour] = rates[flavour] * following(factor(x), at.all);
      }
      return at(asymmetry_of(rates[0], rates[1]));
    };
  };
}

}  // namespace amp
