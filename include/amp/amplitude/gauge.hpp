// What the likelihood cannot tell about the couplings: their common size and phase, a full turn of a phase, and a
// change of a magnitude's sign with half a turn.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/spin_gauge.hpp>

namespace amp::detail {

/// The couplings of each of some components.
using coupling_lists = std::vector<std::vector<coupling_slots>>;

inline std::vector<coupling_slots> couplings_in(const resolved_weight& weight) { return weight.couplings; }

/// The pairs of parameters in which the flavours differ.
inline std::vector<coupling_slots> asymmetries_in(const resolved_weight& weight) {
  std::vector<coupling_slots> all = weight.asymmetries;
  for (const coupling_slots& c : weight.couplings) {
    if (c.shift) all.push_back({(*c.shift)[0], (*c.shift)[1]});
  }
  return all;
}

/// Of the components that are on and not 0, by coherent sum. Sums that share a phase cannot turn apart, and count as
/// one.
inline std::vector<coupling_lists> couplings_by_sum(
    const amplitude_model& model, std::vector<coupling_slots> (*kind)(const resolved_weight&) = couplings_in) {
  const std::vector<double> values = model.values();
  std::vector<std::size_t> sums;
  std::vector<coupling_lists> lists;
  for (const auto& component : model.structure().components) {
    const model_term& term = model.structure().terms[component.term];
    const auto all_of = [&](auto in) {
      auto slots = in(term.weight);
      append(slots, in(component.weight));
      return slots;
    };
    const auto is_zero = [&](const coupling_slots& c) { return c.without_shift().at(values) == 0.0; };
    if (!model.is_on(term.name) || std::ranges::any_of(all_of(couplings_in), is_zero)) continue;
    const std::size_t index = find_or_add(sums, term.is_other_flavour ? 0 : term.sum);
    lists.resize(sums.size());
    lists[index].push_back(all_of(kind));
  }
  const auto share_a_phase = [](const coupling_lists& a, const coupling_lists& b) {
    const auto phase = &coupling_slots::phase;
    return std::ranges::any_of(a | std::views::join, [&](const coupling_slots& c) {
      return std::ranges::count(b | std::views::join, c.phase, phase) != 0;
    });
  };
  for (std::size_t later = lists.size(); later-- > 1;) {
    const auto end = lists.begin() + static_cast<std::ptrdiff_t>(later);
    const auto tied = std::find_if(lists.begin(), end, [&](const auto& list) { return share_a_phase(list, *end); });
    if (tied == end) continue;
    tied->insert(tied->end(), end->begin(), end->end());
    lists.erase(end);
  }
  return lists;
}

inline bool is_unhindered(const parameter& p) {
  return p.is_floating && !p.constraint && p.low == -unbounded && p.high == unbounded;
}

/// Multiplies it by e^{i angle}, in both flavours.
inline void turn_coupling(amplitude_model& model, const coupling_slots& c, double angle) {
  const auto& all = model.parameters();
  if (!c.is_cartesian) {
    model.set(all[c.phase].name, all[c.phase].value + angle);
    return;
  }
  const std::vector<std::size_t> parts = c.parameters();
  for (std::size_t k = 0; k < parts.size(); k += 2) {
    const auto z = std::complex(all[parts[k]].value, all[parts[k + 1]].value) * std::polar(1.0, angle);
    model.set(all[parts[k]].name, z.real()).set(all[parts[k + 1]].name, z.imag());
  }
}

/// Turns a coherent sum as a whole, until this coupling of it is real.
inline void make_real(amplitude_model& model, const coupling_lists& sum, const coupling_slots& reference) {
  const auto& all = model.parameters();
  const auto can_turn = [&](const coupling_slots& c) {
    return c.phase == reference.phase ||
           (is_unhindered(all[c.phase]) && (!c.is_cartesian || is_unhindered(all[c.magnitude])));
  };
  std::vector<coupling_slots> turning{reference};
  const auto turns = [&](const coupling_slots& c) { return contains(turning, c.phase, &coupling_slots::phase); };
  for (const auto& couplings : sum) {
    const auto first = std::ranges::find_if(couplings, can_turn);
    if (first != couplings.end() && std::ranges::none_of(couplings, turns)) turning.push_back(*first);
  }
  if (!std::ranges::all_of(sum, [&](const auto& couplings) { return std::ranges::count_if(couplings, turns) == 1; }))
    throw input_error("'" + all[reference.phase].name + "' has to be fixed to set a phase, so start it at 0");
  const double angle = -std::arg(reference.without_shift().at(model.values()));
  for (const coupling_slots& c : turning) turn_coupling(model, c, angle);
  model.set(all[reference.phase].name, 0);
}

/// Beside a floating x, a fixed y stands for a fixed phase only if it is 0. Any other keeps the coupling away from 0.
inline void align_cartesian_references(amplitude_model& model) {
  const auto& all = model.parameters();
  for (const coupling_lists& sum : couplings_by_sum(model)) {
    for (const coupling_slots& c : sum | std::views::join) {
      const parameter& x = all[c.magnitude];
      const parameter& y = all[c.phase];
      if (c.is_cartesian && y.is_chosen_reference && x.is_floating && std::abs(y.value) > 1e-12 * std::abs(x.value))
        make_real(model, sum, c);
    }
  }
}

/// If no term that is on sets the scale, or none the phase of its coherent sum, fixes those of the first term that can.
/// Returns a note for the user for each parameter that it fixed.
inline std::vector<std::string> ensure_reference(amplitude_model& model) {
  std::vector<std::pair<std::size_t, const char*>> reasons;
  const auto& all = model.parameters();
  std::vector<std::size_t> chosen_before;
  for (std::size_t p = 0; p < all.size(); ++p) {
    if (!all[p].is_chosen_reference) continue;
    chosen_before.push_back(p);
    model.release(all[p].name);
  }
  const auto is_pinned = [&](std::size_t p) { return !all[p].is_floating || all[p].constraint; };
  const auto was_chosen = [&](std::size_t p) { return std::ranges::count(chosen_before, p) != 0; };
  const auto fix = [&](std::size_t p, const char* reason) {
    model.fix_as_reference(all[p].name);
    if (!was_chosen(p)) reasons.emplace_back(p, reason);
  };
  const auto ensure = [&](const coupling_lists& candidates, std::size_t coupling_slots::* part, const char* reason) {
    // An earlier choice stands while it is needed, so that refits can be compared.
    const auto rank = [&](const auto& couplings) {
      return std::pair{std::ranges::count_if(couplings, std::not_fn(is_pinned), part),
                       std::ranges::none_of(couplings, was_chosen, part)};
    };
    const auto chosen = std::ranges::min_element(candidates, {}, rank);
    if (chosen == candidates.end() || rank(*chosen).first == 0) return;
    fix((*std::ranges::find_if_not(*chosen, is_pinned, part)).*part, reason);
  };
  const auto ensure_all = [&](const std::vector<coupling_lists>& sums) {
    coupling_lists every;
    for (const auto& list : sums) every.insert(every.end(), list.begin(), list.end());
    constexpr auto no_reference = "no term was the reference";
    ensure(every, &coupling_slots::magnitude, no_reference);
    for (const auto& list : sums)
      ensure(list, &coupling_slots::phase, &list == sums.data() ? no_reference : "an incoherent part has no phase");
  };
  if (model.structure().by_helicities()) {
    spin_gauge gauge(model);
    for (const std::size_t p : gauge.unmeasurable(&coupling_slots::magnitude, chosen_before))
      fix(p, "a common scale cannot be measured");
    for (const std::size_t p : gauge.unmeasurable(&coupling_slots::phase, chosen_before))
      fix(p, "the common phase of parts that interfere cannot be measured");
    if (const auto p = gauge.align_parity_parts())
      fix(*p,
          "without polarisation the phase between the parity-conserving and parity-violating parts cannot be measured");
  } else {
    ensure_all(couplings_by_sum(model));
  }
  align_cartesian_references(model);
  // Each flavour has a size and a phase of its own, so a stand-in for the reference must not violate CP either.
  if (std::ranges::any_of(all, &parameter::is_chosen_reference)) ensure_all(couplings_by_sum(model, asymmetries_in));
  return mapped(reasons, [&](const auto& each) {
    return fmt::format("{}, so {} is fixed at {}", each.second, all[each.first].name, all[each.first].value);
  });
}

/// Makes floating magnitudes positive where their phases can take the sign, and brings phases into [0, 2π).
inline void to_standard_form(amplitude_model& model) {
  std::vector<coupling_slots> couplings;
  for (const auto& term : model.structure().terms) {
    for (const auto& c : term.weight.couplings) find_or_add(couplings, c);
  }
  for (const auto& component : model.structure().components) {
    for (const auto& c : component.weight.couplings) find_or_add(couplings, c);
  }
  const auto& all = model.parameters();
  const auto unhindered = [&](const coupling_slots& c, auto part) {
    return is_unhindered(all[c.*part]) && std::ranges::count(couplings, c.*part, part) == 1;
  };
  for (const auto& c : couplings) {
    if (c.is_cartesian) continue;
    const bool flip = all[c.magnitude].value < 0 && unhindered(c, &coupling_slots::magnitude) &&
                      unhindered(c, &coupling_slots::phase);
    if (flip) model.set(all[c.magnitude].name, -all[c.magnitude].value);
    model.set(all[c.phase].name, wrapped(all[c.phase].value + (flip ? std::numbers::pi : 0)));
  }
}

/// (r_B, δ_B) is the same as (−r_B, δ_B + π), and (δ_B, γ) as (δ_B + π, γ + π). This takes r_B ≥ 0 and γ in [0, π),
/// where the parameters are free to.
inline void to_standard_b_decays(amplitude_model& model) {
  constexpr double pi = std::numbers::pi;
  const std::vector<resolved_tag> decays = model.b_decays_in_use();
  const auto& all = model.parameters();
  // The phases δ_B that make up for a change of this parameter. None unless all are free, and serve nothing else.
  const auto partners_of = [&](std::size_t p, factor_argument resolved_tag::* part) {
    std::vector<std::size_t> phases;
    for (const resolved_tag& each : decays) {
      if ((each.*part).parameter == p) find_or_add(phases, each.delta.parameter.value());
    }
    const bool can_trade = std::ranges::all_of(decays, [&](const resolved_tag& each) {
      const std::size_t delta = each.delta.parameter.value();
      return !contains(phases, delta) || ((each.*part).parameter == p && is_unhindered(all[delta]));
    });
    return can_trade && all[p].is_floating && !all[p].constraint ? phases : std::vector<std::size_t>{};
  };
  const auto trade = [&](std::size_t p, factor_argument resolved_tag::* part, double value, double angle) {
    const std::vector<std::size_t> phases = partners_of(p, part);
    if (phases.empty() || value < all[p].low || value > all[p].high) return;
    model.set(all[p].name, value);
    for (const std::size_t delta : phases) model.set(all[delta].name, wrapped(all[delta].value + angle));
  };
  for (const resolved_tag& each : decays) {
    const std::size_t r = each.r.parameter.value();
    const std::size_t gamma = each.gamma.parameter.value();
    trade(r, &resolved_tag::r, std::abs(all[r].value), all[r].value < 0 ? pi : 0);
    const double turns = pi * std::floor(all[gamma].value / pi);
    trade(gamma, &resolved_tag::gamma, all[gamma].value - turns, turns);
  }
}

/// The two flavours' couplings c (1 ± Δ) e^{±iδ} are the same for several c, Δ and δ. This takes |Δ| ≤ 1 and |δ| ≤ π/2,
/// where the parameters are free to.
inline void to_standard_asymmetries(amplitude_model& model) {
  constexpr double pi = std::numbers::pi;
  std::vector<const resolved_weight*> weights;
  for (const auto& term : model.structure().terms) weights.push_back(&term.weight);
  for (const auto& component : model.structure().components) weights.push_back(&component.weight);
  const auto& all = model.parameters();
  const auto standardise = [&](const coupling_slots& c, const coupling_slots& cp) {
    const auto can_trade = [&](auto part) {
      return is_unhindered(all[c.*part]) && is_unhindered(all[cp.*part]) &&
             std::ranges::all_of(weights, [&](const resolved_weight* w) {
               return std::ranges::count(w->couplings, c.*part, part) ==
                      std::ranges::count(w->asymmetries, cp.*part, part);
             });
    };
    if (c.is_cartesian || !can_trade(&coupling_slots::phase)) return;
    const auto turn = [&](double angle) {
      model.set(all[c.phase].name, all[c.phase].value + angle).set(all[cp.phase].name, all[cp.phase].value - angle);
    };
    if (const double delta = all[cp.magnitude].value; std::abs(delta) > 1 && can_trade(&coupling_slots::magnitude)) {
      model.set(all[c.magnitude].name, all[c.magnitude].value * delta).set(all[cp.magnitude].name, 1 / delta);
      turn(pi / 2);
    }
    turn(pi * std::round(all[cp.phase].value / pi));
  };
  for (const resolved_weight* weight : weights) {
    for (const coupling_slots& cp : weight->asymmetries) {
      for (const coupling_slots& c : weight->couplings) standardise(c, cp);
    }
  }
  to_standard_b_decays(model);
}

/// A phase that was fixed or constrained against the model's file is a hypothesis, and a negative magnitude would turn
/// it by π. One that is declared fixed may be that of a real coupling of either sign.
inline void protect_fixed_phases(amplitude_model& model) {
  for (const auto& list : couplings_by_sum(model)) {
    for (const coupling_slots& c : list | std::views::join) {
      const parameter& magnitude = model.parameters()[c.magnitude];
      const parameter& phase = model.parameters()[c.phase];
      const bool is_pinned = model.structure().parameters[c.phase].is_floating &&
                             (!phase.is_floating || phase.constraint) && !phase.is_chosen_reference;
      if (is_pinned && !c.is_cartesian && magnitude.is_floating && magnitude.value > 0 && magnitude.low < 0)
        model.release(magnitude.name, 0, magnitude.high);
    }
  }
}

/// A CP asymmetry Δ beyond ±1 would do the work of its magnitude, and so get round that magnitude's bounds or
/// constraint.
inline void protect_bounded_magnitudes(amplitude_model& model) {
  for (const std::size_t index : model.floating_parameters()) {
    const parameter& p = model.parameters()[index];
    if (!p.name.ends_with(".cp_magnitude") || !is_unhindered(p) || std::abs(p.value) > 1) continue;
    const std::string magnitude = p.name.substr(0, p.name.rfind('.')) + ".magnitude";
    if (model.has_parameter(magnitude) && !is_unhindered(model[magnitude])) model.release(p.name, -1, 1);
  }
}

/// Turns floating phases into their ranges, and refuses any other value that starts outside its range.
inline void move_into_bounds(amplitude_model& model) {
  for (const std::size_t index : model.floating_parameters()) {
    const parameter& p = model.parameters()[index];
    const auto inside = [&](double value) { return value >= p.low && value <= p.high; };
    if (inside(p.value)) continue;
    const double turned = wrapped(p.value, p.low > -unbounded ? p.low : p.high - full_turn);
    if (p.role != parameter_role::phase || !inside(turned)) {
      throw input_error(fmt::format("'{}' starts at {}, outside its range {}:{}", p.name, p.value, p.low, p.high));
    }
    model.set(p.name, turned);
  }
}

inline void restrict_ranges(amplitude_model& model) {
  protect_fixed_phases(model);
  protect_bounded_magnitudes(model);
  move_into_bounds(model);
}

}  // namespace amp::detail
