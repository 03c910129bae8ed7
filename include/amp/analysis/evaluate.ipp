#pragma once

#include <functional>
#include <mutex>
#include <numeric>
#include <optional>

#include <amp/amplitude/sample_checks.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/events/event_reader.hpp>
#include <amp/events/invariant.hpp>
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

namespace detail {

/// The terms of one model at events. Each of some threads may use it.
class term_evaluator {
 public:
  term_evaluator(amplitude_model model, std::size_t threads)
      : model_(std::move(model)),
        values_(model_.values()),
        names_(amplitude_names(model_)),
        basis_(model_.structure(), all_terms(), values_, {}, parent_states::bare),
        density_(density_of(model_.structure(), values_)),
        bare_(coefficients(term_couplings::left_out)),
        coupled_(coefficients(term_couplings::included)),
        is_on_(model_.structure().terms.size()),
        evaluators_(one_for_each<block_evaluator>(threads, basis_, none_)) {
    const model_structure& structure = model_.structure();
    for (const auto& component : structure.components)
      indices_.push_back(index_in(names_, amplitude_name(structure, component) + spin_state_labels(structure)[0]));
    for (const std::size_t t : model_.active_terms()) is_on_[t] = true;
  }
  term_evaluator(const term_evaluator&) = delete;
  term_evaluator& operator=(const term_evaluator&) = delete;
  ~term_evaluator() = default;

  /// Fills the rows of a block's events, which start at `first` of the chunk, wherever is_own(row).
  void fill(amplitude_table& part, std::size_t worker, const event_chunk& chunk, const event_block& block,
            std::size_t first, const std::predicate<std::size_t> auto& is_own) {
    const std::size_t states = basis_.states();
    const auto functions = evaluators_[worker](block);
    complex_vector sums(basis_.coherent_sums() * states);
    for (std::size_t lane = 0, row = first; lane < block.size; ++lane, ++row) {
      if (!is_own(row)) continue;
      std::ranges::fill(sums, 0);
      for (std::size_t c = 0; c < functions.size() * states; ++c) {
        const std::size_t k = c / states;
        const complex_column& own = functions[k][c % states];
        const std::complex<double> value(own.re.lanes[lane], own.im.lanes[lane]);
        if (!std::isfinite(std::norm(bare_[k] * value)))
          throw error_at_row(chunk.source, chunk.rows[row], "the term '" + names_[indices_[k]] + "' is not finite");
        part.amplitudes[row * names_.size() + indices_[k] + c % states] += bare_[k] * value;
        if (is_on_[model_.structure().components[k].term])
          sums[basis_.sum_of(k) * states + c % states] += coupled_[k] * value;
      }
      part.intensity[row] = density_.intensity(sums.data(), sums.size(), states, [](auto... /*product*/) {});
    }
  }

 private:
  [[nodiscard]] std::vector<std::size_t> all_terms() const {
    std::vector<std::size_t> terms(model_.structure().terms.size());
    std::iota(terms.begin(), terms.end(), 0);
    return terms;
  }

  [[nodiscard]] complex_vector coefficients(term_couplings outer) const {
    return coefficient_set(model_.structure(), all_terms(), values_, {}, outer)
        .evaluate(values_, derivative_order::value);
  }

  amplitude_model model_;
  std::vector<double> values_;
  std::vector<std::string> names_;
  amplitude_basis basis_;
  spin_density<double> density_;
  complex_vector bare_;
  complex_vector coupled_;
  std::vector<bool> is_on_;
  std::vector<std::size_t> indices_;  // of each component among the names
  bound_factors none_;
  std::vector<block_evaluator> evaluators_;
};

}  // namespace detail

/// The reader conjugates events of the other flavour. Under CP violation they are turned back, for the conjugate model.
AMP_INLINE std::vector<std::string> evaluate_in_parts(const amplitude_model& model, const event_source& events,
                                                      const std::function<void(const amplitude_table&)>& use,
                                                      std::size_t threads) {
  using namespace detail;
  check_spin_state(model.parameters(), model.structure());
  const std::vector<std::string> names = amplitude_names(model);
  thread_team team(threads);
  term_evaluator own(model, team.size());
  std::optional<term_evaluator> conjugate;
  std::once_flag made;
  const bool tells_apart = violates_cp(model) && !model.process().mixes;
  event_reader reader(events, model.process(), {});
  reader.read(team, [&](std::size_t worker, const event_chunk& chunk) -> commit_step {
    amplitude_table part{names, complex_vector(chunk.size() * names.size()), real_vector(chunk.size())};
    const bool has_others = tells_apart && contains(chunk.is_conjugated, 1);
    const auto is_other = [&](std::size_t row) { return has_others && chunk.is_conjugated[row] != 0; };
    if (has_others) std::call_once(made, [&] { conjugate.emplace(model.conjugate(), team.size()); });
    for (std::size_t first = 0; const event_block& block : chunk.blocks) {
      own.fill(part, worker, chunk, block, first, std::not_fn(is_other));
      if (has_others) {
        event_block as_given = block;
        const exchange indices = mirror_indices(model.process());
        for (std::size_t lane = 0; lane < block_size; ++lane) mirror(indices, as_given, lane);
        conjugate.value().fill(part, worker, chunk, as_given, first, is_other);
      }
      first += block.size;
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
