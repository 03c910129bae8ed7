#pragma once

#include <algorithm>
#include <cmath>

#include <amp/analysis/flat_integrals.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/term_shares.hpp>

namespace amp {
namespace detail {

struct wanted_fraction {
  fraction* result;
  term_pairs pairs;
};

/// Names the table's entries, and says what each is the sum of.
inline std::vector<wanted_fraction> lay_out(fraction_table& table, const amplitude_model& model) {
  for (const std::size_t t : model.active_terms()) table.terms.push_back({model.structure().terms[t].name});
  const std::size_t count = table.terms.size();
  table.interference.reserve(count * count);  // so that the pointers below stay valid
  table.total.name = "total";
  std::vector<wanted_fraction> wanted{{&table.total, {}}};
  for (std::size_t t = 0; t < count; ++t) {
    wanted.front().pairs.emplace_back(t, t);
    wanted.push_back({&table.terms[t], {{t, t}}});
    for (std::size_t u = t + 1; u < count; ++u) {
      table.interference.push_back({table.terms[t].name + "," + table.terms[u].name});
      wanted.push_back({&table.interference.back(), {{t, u}, {u, t}}});
    }
  }
  return wanted;
}

/// Without a covariance nothing is differentiated.
inline fraction_table integrate_fractions(const amplitude_model& model, const real_matrix* covariance,
                                          const integration_options& options) {
  const model_expansion expansion(model,
                                  covariance != nullptr ? model.floating_parameters() : std::vector<std::size_t>{});
  const auto shapes = expansion.basis.shapes().bind(model.values(), derivative_order::gradient);
  const auto coefficients = expansion.coefficients.evaluate(model.values(), derivative_order::gradient);
  flat_integrals integrals(model, expansion.basis, shapes, options.seed, options.threads);
  fraction_table table;
  const auto wanted = lay_out(table, model);
  constexpr double replicas = flat_integrals::replicas;
  for (double worst = HUGE_VAL; worst > options.precision && 2 * integrals.events() <= options.most_events;) {
    integrals.double_the_points();
    std::vector<term_shares> parts;
    complex_matrix sum;
    for (std::size_t r = 0; r < flat_integrals::replicas; ++r) {
      const complex_matrix part = integrals.replica(r);
      parts.emplace_back(expansion, coefficients, part);
      sum += part;
    }
    const term_shares whole(expansion, coefficients, sum);
    if (!(whole.total() > 0 && whole.total() < HUGE_VAL)) {
      throw input_error("the model is zero everywhere, or not finite somewhere in phase space");
    }
    worst = 0;
    for (const auto& [result, pairs] : wanted) {
      result->value = whole.value(pairs);
      double spread = 0;
      for (const auto& part : parts) spread += square(part.value(pairs) - result->value);
      result->error = result->integration_error = std::sqrt(spread / (replicas * (replicas - 1)));
      worst = std::max(worst, result->integration_error);
      if (covariance == nullptr) continue;
      const real_vector gradient = whole.gradient(pairs);
      result->error = std::sqrt(std::abs(inner(gradient, times(*covariance, gradient))));
    }
  }
  return table;
}

}  // namespace detail

AMP_INLINE const fraction& fraction_table::operator[](const std::string& name) const {
  std::vector<std::string> known;
  for (const auto* list : {&terms, &interference}) {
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
