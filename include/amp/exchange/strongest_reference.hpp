// A serialised model names no reference. Against a weak one every other coupling is ill determined, and the check of
// their errors takes several times as long.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <amp/model/fixed_model.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

/// Of a model whose components have one coupling each. The reference gives way to any that the user fixes.
inline amplitude_model with_strongest_reference(amplitude_model model) {
  const fixed_model fixed(model);
  block_evaluator evaluate = fixed.evaluator();
  std::vector<double> rates(fixed.coefficients.size());
  quasi_random_events(phase_space_mixture(model), random_stream(0, random_purpose::probing, 0))
      .for_each_block(0, block_size, [&](const event_block& block) {
        const function_columns functions = evaluate(block);
        for (std::size_t k = 0; k < rates.size(); ++k) {
          for (std::size_t i = 0; i < packs_per_block; ++i)
            rates[k] += lane_sum(block.weight.load(i) * intensity_of(fixed.expansion.basis,
                                                                     std::span(fixed.coefficients).first(k + 1),
                                                                     functions, i, k));
        }
      });
  const model_structure& structure = model.structure();
  const model_component& strongest = structure.components[std::ranges::max_element(rates) - rates.begin()];
  const resolved_weight& weight =
      strongest.weight.couplings.empty() ? structure.terms[strongest.term].weight : strongest.weight;
  for (const std::size_t p : weight.couplings.front().parameters())
    model.fix_as_reference(structure.parameters[p].name);
  return model;
}

}  // namespace amp::detail
