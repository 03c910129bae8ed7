#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include <fmt/format.h>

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
inline measurement following(const fraction& f, const std::vector<measurement>& fitted) {
  measurement result = f.value;
  for (std::size_t i = 0; i < f.slopes.size(); ++i) result.follow(fitted[i], f.slopes[i]);
  return result;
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
  cp_table table{{},
                 {},
                 fractions(result, options.integration),
                 fractions(mirrored, options.integration),
                 {},
                 given_asymmetry(options.production_asymmetry, "production"),
                 given_asymmetry(options.detection_asymmetry, "detection"),
                 {}};

  real_vector values;
  for (const std::string& name : result.floating) values.push_back(result.value(name));
  values.insert(values.end(), result.rates.begin(), result.rates.end());
  const std::vector<measurement> fitted = measured(values, result.rate_covariance);
  const std::vector<measurement> efficiencies = mean_efficiencies_of(result, options);

  std::array<measurement, 2> rates;
  for (std::size_t k = 0; k < result.samples.size(); ++k) {
    measurement& rate = rates[result.samples[k].conjugate ? 1 : 0];
    rate = rate + fitted[result.floating.size() + k] / (efficiencies.empty() ? 1 : efficiencies[k]);
  }
  rates[0] = rates[0] * following(table.fractions.mean_intensity, fitted);
  rates[1] = rates[1] * following(table.conjugate_fractions.mean_intensity, fitted);
  for (const measurement& other : {table.production_asymmetry, table.detection_asymmetry})
    rates[1] = rates[1] * (1 - other) / (1 + other);

  table.total = asymmetry_of(rates[0], rates[1]);
  for (const auto list : {&fraction_table::terms, &fraction_table::groups}) {
    for (std::size_t t = 0; const fraction& f : table.fractions.*list) {
      const measurement own = rates[0] * following(f, fitted);
      const measurement conjugate = rates[1] * following((table.conjugate_fractions.*list)[t++], fitted);
      table.asymmetries.push_back({f.name, asymmetry_of(own, conjugate)});
      table.averaged_fractions.push_back({f.name, (own + conjugate) / (rates[0] + rates[1])});
    }
  }
  table.notes.push_back(assumptions_of(table, !efficiencies.empty()));
  if (std::ranges::any_of(result.samples,
                          [](const sample_summary& s) { return !s.purity.is_floating && s.purity.value < 1; }))
    table.notes.emplace_back(
        "a fixed purity is taken as exact in the asymmetries; give one from a mass fit with its error, as --purity "
        "P:ERROR");
  return table;
}

}  // namespace amp
