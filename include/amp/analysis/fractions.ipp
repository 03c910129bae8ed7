#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include <amp/analysis/flat_integrals.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/polarisation.hpp>
#include <amp/analysis/term_shares.hpp>

namespace amp {
namespace detail {

struct wanted_fraction {
  fraction* result;
  term_pairs part;
  term_pairs whole = {};  ///< Empty for the whole model.
};

/// Names the table's entries, and says what each is the ratio of.
inline std::vector<wanted_fraction> lay_out(fraction_table& table, const amplitude_model& model,
                                            const polarised_model& polarised) {
  std::vector<std::size_t> places = polarised.model.active_terms();
  for (const std::size_t t : model.active_terms()) table.terms.push_back({model.structure().terms[t].name});
  const std::size_t count = table.terms.size();
  const auto groups = model.active_groups();
  table.interference.reserve(count * count);  // so that the pointers below stay valid
  table.groups.reserve(groups.size());
  table.longitudinal.reserve(groups.size());
  const auto entry = [](std::vector<fraction>& list, const std::string& name) {
    return &list.emplace_back(fraction{name});
  };
  table.total.name = "total";
  std::vector<wanted_fraction> wanted{{&table.total, {}}};
  for (std::size_t t = 0; t < count; ++t) {
    wanted.front().part.emplace_back(t, t);
    wanted.push_back({&table.terms[t], {{t, t}}});
    for (std::size_t u = t + 1; u < count; ++u) {
      wanted.push_back({entry(table.interference, table.terms[t].name + "," + table.terms[u].name), {{t, u}, {u, t}}});
    }
  }
  for (const auto& [name, terms] : groups) {
    std::vector<std::size_t> members;
    std::vector<std::size_t> twins;
    for (const std::size_t t : terms) {
      members.push_back(place_in(places, t));
      if (polarised.twins.contains(t)) twins.push_back(place_in(places, polarised.twins.at(t)));
    }
    wanted.push_back({entry(table.groups, name), coherent_pairs(members)});
    if (twins.size() == members.size())
      wanted.push_back({entry(table.longitudinal, name), coherent_pairs(twins), coherent_pairs(members)});
  }
  return wanted;
}

/// Sets the values and their integration errors.
inline void estimate(const std::vector<wanted_fraction>& wanted, const term_pairs& everything, const term_shares& sum,
                     const std::vector<term_shares>& replicas) {
  const auto count = static_cast<double>(replicas.size());

  for (const auto& [result, part, whole] : wanted) {
    const auto ratio = [&, &part = part, &whole = whole](const term_shares& s) {
      return s.value(part) / s.value(whole.empty() ? everything : whole);
    };
    result->value = ratio(sum);
    double spread = 0;
    for (const auto& replica : replicas) spread += square(ratio(replica) - result->value);
    result->error = result->integration_error = std::sqrt(spread / (count * (count - 1)));
  }
}

inline void propagate(const real_matrix& covariance, const wanted_fraction& wanted, const term_pairs& everything,
                      const term_shares& sum) {
  const term_pairs& whole = wanted.whole.empty() ? everything : wanted.whole;
  real_vector gradient = sum.gradient(wanted.part);
  add_scaled(gradient, -wanted.result->value, sum.gradient(whole));
  wanted.result->error = std::sqrt(std::abs(inner(gradient, times(covariance, gradient)))) / sum.value(whole);
}

/// Without a covariance nothing is differentiated.
inline fraction_table integrate_fractions(const amplitude_model& model, const real_matrix* covariance,
                                          const integration_options& options) {
  const polarised_model polarised(model);
  const model_expansion expansion(polarised.model,
                                  covariance != nullptr ? model.floating_parameters() : std::vector<std::size_t>{});
  const auto shapes = expansion.basis.shapes().bind(model.values(), derivative_order::gradient);
  const auto coefficients = expansion.coefficients.evaluate(model.values(), derivative_order::gradient);
  flat_integrals integrals(model, expansion.basis, shapes, options.seed, options.threads);
  fraction_table table;
  const auto wanted = lay_out(table, model, polarised);
  std::vector<std::size_t> all_terms(table.terms.size());
  std::iota(all_terms.begin(), all_terms.end(), 0);
  const term_pairs everything = coherent_pairs(all_terms);
  while (true) {
    integrals.double_the_points();
    std::vector<term_shares> replicas;
    complex_matrix total;
    for (std::size_t r = 0; r < flat_integrals::replicas; ++r) {
      const complex_matrix part = integrals.replica(r);
      replicas.emplace_back(expansion, coefficients, part);
      total += part;
    }
    const term_shares sum(expansion, coefficients, total);
    if (!(sum.value(everything) > 0 && sum.value(everything) < HUGE_VAL)) {
      throw input_error("the model is zero everywhere, or not finite somewhere in phase space");
    }
    estimate(wanted, everything, sum, replicas);
    bool precise = true;
    for (const auto& each : wanted) {
      if (covariance != nullptr) propagate(*covariance, each, everything, sum);
      const double negligible = covariance != nullptr ? 0.004 * each.result->error : 0;
      precise = precise && each.result->integration_error <= std::max(options.precision, negligible);
    }
    if (precise || 2 * integrals.events() > options.most_events) return table;
  }
}

}  // namespace detail

AMP_INLINE const fraction& fraction_table::operator[](const std::string& name) const {
  std::vector<std::string> known;
  for (const auto* list : {&terms, &interference, &groups}) {
    for (const auto& entry : *list) {
      if (entry.name == name) return entry;
      known.push_back(entry.name);
    }
  }
  throw detail::unknown_name("fraction", name, known);
}

AMP_INLINE fraction_table fractions(const amplitude_model& model, const integration_options& options) {
  return detail::integrate_fractions(model, nullptr, options);
}

AMP_INLINE fraction_table fractions(const fit_result& result, const integration_options& options) {
  return detail::integrate_fractions(result.model, &result.covariance, options);
}

}  // namespace amp
