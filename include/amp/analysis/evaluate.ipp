#pragma once

#include <numeric>

#include <amp/analysis/evaluate.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/events/event_reader.hpp>
#include <amp/model/block_evaluator.hpp>
#include <amp/model/coefficients.hpp>
#include <amp/model/model_checks.hpp>

namespace amp {

AMP_INLINE std::vector<std::string> amplitude_names(const amplitude_model& model) {
  std::vector<std::string> names;
  const std::vector<std::string> labels = detail::spin_state_labels(model.structure());
  for (const auto& component : model.structure().components) {
    for (const std::string& label : labels)
      detail::find_or_add(names, detail::amplitude_name(model.structure(), component) + label);
  }
  return names;
}

AMP_INLINE std::complex<double> amplitude_table::amplitude(std::size_t event, const std::string& term) const {
  const auto found = std::ranges::find(terms, term);
  if (found == terms.end()) throw detail::unknown_name("term", term, terms);
  return amplitudes.at(event * terms.size() + (found - terms.begin()));
}

AMP_INLINE std::vector<std::string> evaluate_in_parts(const amplitude_model& model, const event_source& events,
                                                      const std::function<void(const amplitude_table&)>& use,
                                                      std::size_t threads) {
  using namespace detail;
  const model_structure& structure = model.structure();
  check_spin_state(model.parameters(), structure);
  const std::vector<double> values = model.values();
  std::vector<std::string> names = amplitude_names(model);
  std::vector<std::size_t> indices;
  for (const auto& component : structure.components)
    indices.push_back(index_in(names, amplitude_name(structure, component) + spin_state_labels(structure)[0]));
  std::vector<std::size_t> terms(structure.terms.size());
  std::iota(terms.begin(), terms.end(), 0);
  const amplitude_basis basis(structure, terms, values, {}, parent_states::bare);
  const spin_density<double> density = density_of(structure, values);
  const std::size_t states = basis.states();
  const auto coefficients = [&](term_couplings outer) {
    return coefficient_set(structure, terms, values, {}, outer).evaluate(values, derivative_order::value);
  };
  const complex_vector bare = coefficients(term_couplings::left_out);
  const complex_vector coupled = coefficients(term_couplings::included);
  std::vector<bool> on(terms.size());
  for (const std::size_t t : model.active_terms()) on[t] = true;

  thread_team team(threads);
  const bound_factors none;
  auto evaluators = one_for_each<block_evaluator>(team.size(), basis, none);
  event_reader reader(events, model.process(), {});
  reader.read(team, [&](std::size_t worker, const event_chunk& chunk) -> commit_step {
    amplitude_table part{names, complex_vector(chunk.size() * names.size()), {}};
    complex_vector sums(basis.coherent_sums() * states);
    for (const auto& block : chunk.blocks) {
      const auto functions = evaluators[worker](block);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        std::ranges::fill(sums, 0);
        for (std::size_t c = 0; c < functions.size() * states; ++c) {
          const std::size_t k = c / states;
          const complex_column& own = functions[k][c % states];
          const std::complex<double> value(own.re.lanes[lane], own.im.lanes[lane]);
          if (!std::isfinite(std::norm(bare[k] * value))) {
            throw error_at_row(chunk.source, chunk.rows[part.size()],
                               "the term '" + names[indices[k]] + "' is not finite");
          }
          part.amplitudes[part.size() * names.size() + indices[k] + c % states] += bare[k] * value;
          if (on[structure.components[k].term]) sums[basis.sum_of(k) * states + c % states] += coupled[k] * value;
        }
        part.intensity.push_back(density.intensity(sums.data(), sums.size(), states, [](auto... /*product*/) {}));
      }
    }
    return [&use, part = std::move(part)] { use(part); };
  });
  return reader.notes();
}

AMP_INLINE amplitude_table evaluate(const amplitude_model& model, const event_source& events, std::size_t threads) {
  amplitude_table all{amplitude_names(model), {}, {}};
  const auto append = [&](const amplitude_table& part) {
    all.amplitudes.insert(all.amplitudes.end(), part.amplitudes.begin(), part.amplitudes.end());
    all.intensity.insert(all.intensity.end(), part.intensity.begin(), part.intensity.end());
  };
  evaluate_in_parts(model, events, append, threads);
  return all;
}

}  // namespace amp
