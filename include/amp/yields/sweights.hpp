// With the normalised shapes g and the total density f at each event,
//
//   W_kl = Σ w g_k g_l / f²,   and an event's sWeight for the component k is w Σ_l (W⁻¹)_kl g_l / f.
#pragma once

#include <algorithm>
#include <cstddef>

#include <amp/core/scaled_eigensystem.hpp>
#include <amp/yields/spectrum_density.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp::detail {

inline data_table sweights_of(const spectrum& part, const data_table& events, const yield_model& model) {
  if (events.has("count")) throw input_error(events.source + ": a histogram has no events that could get sWeights");
  const spectrum_density density(part, model.at({}, derivative_order::value));
  const spectrum_rows rows(part, events);
  const std::size_t species = part.parts().size();
  real_matrix ratios(species, events.size());
  real_matrix overlaps(species, species);
  for (std::size_t first = 0; first < events.size(); first += block_size) {
    const auto shapes = density.densities(rows.block(first));
    const column f = density.total(shapes);
    for (std::size_t r = first; r < std::min(first + block_size, events.size()); ++r) {
      if (!rows.is_inside(r) || rows.weight(r) == 0) continue;
      for (std::size_t k = 0; k < species; ++k) ratios(k, r) = shapes[k].lanes[r - first] / f.lanes[r - first];
      for (std::size_t k = 0; k < species; ++k)
        add_scaled(overlaps.col(k), rows.weight(r) * ratios(k, r), ratios.col(r));
    }
  }
  const scaled_eigensystem decomposition(overlaps);
  if (!decomposition.exceeds(1e-4))
    throw input_error("the observables of '" + part.name() +
                      "' do not tell its components apart, so they have no sWeights");
  const real_matrix inverse = decomposition.inverse();
  data_table weights{.source = "the sWeights of " + events.source};
  for (std::size_t k = 0; k < species; ++k) {
    real_vector& own =
        weights.columns.emplace_back(data_column{part.parts()[k].name, adjoint_times(ratios, inverse.col(k))}).values;
    for (std::size_t r = 0; r < own.size(); ++r) own[r] *= rows.weight(r);
  }
  return weights;
}

}  // namespace amp::detail
