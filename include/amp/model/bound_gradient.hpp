// The derivatives of a bound model by its floating parameters. A factor that depends on some gives its own by duals,
// two at a time. The plan's products are then walked backwards, so the cost hardly grows with the parameters.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/model/bound_evaluator.hpp>

namespace amp::detail {

template <class List>
struct with_parameters_only;
template <class... Kinds>
struct with_parameters_only<kind_list<Kinds...>> {
  using type = kinds_of<kinds_if<Kinds::formula_type::has_parameters, Kinds>...>;
};

template <class Kinds, std::size_t Size>
class bound_gradient {
 public:
  [[gnu::cold]] explicit bound_gradient(std::shared_ptr<const bound_evaluator<Kinds, Size>> evaluator)
      : values(std::move(evaluator)) {
    const model_state& state = values->state;
    const evaluation_plan& plan = *values->plan;
    parameter_values<seeded> seeds(state);
    for (const evaluation_plan::factor& each : plan.factors) {
      const model_factor& factor = state.structure->factors[each.index];
      std::vector<std::size_t> used;
      factor.for_each_parameter([&](std::size_t p) { used.push_back(p); });
      for (const direction_pair& along : pairs_among(used)) {
        seeds.along = along;
        factor_place place = each.place;
        place.result = static_cast<slot_index>(passes_.size());
        passes_.push_back({each.place.result, each.place.is_real, along});
        factors_.add(factor, factors_.form_of(factor).kind, place, seeds.of(factor));
        has_real_passes_ = has_real_passes_ || place.is_real;
      }
    }
    for (const evaluation_plan::piece& piece : plan.pieces) {
      const model_component& component = state.structure->components[piece.component];
      for (const direction_pair& along : pairs_among(state.structure->terms[component.term].parameters)) {
        seeds.along = along;
        const complex<seeded> z = seeds.weight_of(component) * seeds.bare_coefficient(component) * piece.scale;
        for (std::size_t d = 0; d < along.size(); ++d) {
          if (z.re.d[d] != 0 || z.im.d[d] != 0)
            slopes_.push_back({piece, static_cast<slot_index>(along[d]), {z.re.d[d], z.im.d[d]}});
        }
      }
    }
    if constexpr (bound_evaluator<Kinds, Size>::has_spin) {
      for (std::size_t k = 0;
           const density_element& element : density_elements(state.structure->process().parent.spin)) {
        const std::size_t by = index_in(state.floating, state.structure->spin_state[k++]);
        if (by < state.floating.size()) of_density_.emplace_back(by, element);
      }
    }
  }

  std::shared_ptr<const bound_evaluator<Kinds, Size>> values;

  /// Gives |M|², and adds to its gradient.
  template <plain_number T>
  [[nodiscard]] T intensity(const event_values<T>& event, std::span<T> gradient) const {
    const std::size_t size = of_density_.empty() ? 0 : multiplicity(values->state.structure->process().parent.spin);
    auto* const weights = AMP_ON_THE_STACK(complex<T>, values->plan->sums + size * size);
    complex<T>* const products = size > 0 ? weights + values->plan->sums : nullptr;
    std::fill_n(products, size * size, 0.0);
    const T total = values->intensity(event, weights, products);
    differentiate(event, weights, [&](std::size_t i, const complex<T>& part) { gradient[i] += part.re; });
    for (const auto& [by, element] : of_density_) {
      for (const auto& [r, c, slope] : element.entries)
        gradient[by] += (r == c ? 1.0 : 2.0) * (slope * products[r * size + c]).re;
    }
    return total;
  }

  /// Calls add(i, z) with parts of Σ_sums weights[sum] ∂M_sum/∂x_i.
  template <plain_number T>
  [[gnu::flatten]] void differentiate(const event_values<T>& event, const complex<T>* weights,
                                      const std::invocable<std::size_t, complex<T>> auto& add) const {
    for (const auto& [piece, by, slope] : slopes_) add(by, slope * (weights[piece.sum] * event(piece)));
    if (passes_.empty()) return;

    // The derivatives of the weighted sum by each slot.
    const evaluation_plan& plan = *values->plan;
    auto* const by_real = AMP_ON_THE_STACK(complex<T>, plan.real_slots());
    auto* const by_complex = AMP_ON_THE_STACK(complex<T>, plan.complex_slots());
    std::fill_n(by_real, has_real_passes_ ? plan.real_slots() : 0, 0.0);
    std::fill_n(by_complex, plan.complex_slots(), 0.0);
    for (std::size_t k = 0; k < plan.pieces.size(); ++k) {
      const evaluation_plan::piece& piece = plan.pieces[k];
      const complex<T> weight = weights[piece.sum] * values->coupled[k];
      if (has_real_passes_) by_real[piece.real] += weight * event.complexes[piece.complex];
      by_complex[piece.complex] += weight * event.reals[piece.real];
    }
    if (has_real_passes_) pass_back(by_real, event.reals, plan.products[0], plan.factor_slots[0]);
    pass_back(by_complex, event.complexes, plan.products[1], plan.factor_slots[1]);

    factors_.evaluate(event.kinematics, [&](const factor_place& place, const number auto& value) {
      const auto& [result, is_real, along] = passes_[place.result];
      const complex<dual<T, 1>> z = value;
      const complex<T> weight = (is_real ? by_real : by_complex)[result];
      add(along[0], weight * complex<T>(z.re.d[0], z.im.d[0]));
      if (along[1] >= 0) add(along[1], weight * complex<T>(z.re.d[1], z.im.d[1]));
    });
  }

 private:
  using seeded = dual<double, 1>;

  /// One evaluation of a factor on duals.
  struct pass {
    slot_index result;
    bool is_real;
    direction_pair along;
  };

  /// The derivative of a piece's coefficient.
  struct coefficient_slope {
    evaluation_plan::piece piece;
    slot_index by;
    complex<double> slope;
  };

  /// Of those of these parameters that float.
  [[nodiscard]] std::vector<direction_pair> pairs_among(const std::vector<std::size_t>& parameters) const {
    std::vector<direction_pair> pairs;
    for (int i = 0; const std::size_t p : values->state.floating) {
      if (contains(parameters, p)) {
        if (pairs.empty() || pairs.back()[1] >= 0) {
          pairs.push_back({i, -1});
        } else {
          pairs.back()[1] = i;
        }
      }
      ++i;
    }
    return pairs;
  }

  template <plain_number T, number Value>
  static void pass_back(complex<T>* by_slot, const Value* slots, const std::vector<evaluation_plan::product>& products,
                        slot_index first) {
    for (std::size_t k = products.size(); k-- > 0;) {
      const auto& [a, b, takes_root] = products[k];
      const Value& result = slots[first + k];
      const complex<T> weight =
          takes_root ? by_slot[first + k] * (-0.5 * result * result * result) : by_slot[first + k];
      by_slot[a] += weight * slots[b];
      by_slot[b] += weight * slots[a];
    }
  }

  inlined_factors<seeded, typename with_parameters_only<Kinds>::type> factors_;
  std::vector<pass> passes_;
  std::vector<coefficient_slope> slopes_;
  std::vector<std::pair<std::size_t, density_element>> of_density_;  // by floating parameter
  bool has_real_passes_ = false;
};

}  // namespace amp::detail
