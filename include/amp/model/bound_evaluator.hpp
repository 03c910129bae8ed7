// Runs an evaluation_plan on one event, or on a pack of events. Its numbers live on the stack.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/core/stack_room.hpp>
#include <amp/model/bound_values.hpp>
#include <amp/physics/mass_checks.hpp>

namespace amp::detail {

/// The momenta of an event. Size is their number, or std::dynamic_extent.
template <real_number T, std::size_t Size>
using event_momenta_of = std::array<four_vector<T>, Size == std::dynamic_extent ? limits::final_particles : Size>;

/// The squared mass of any of an event's particles together.
template <real_number T, std::size_t Size>
class invariant_masses {
 public:
  /// The momenta outlive it.
  invariant_masses(const event_momenta_of<T, Size>& p, std::size_t size)
      : p_(&p), is_tabulated_(size == 3) {  // NOLINT(*-member-init)
    if (is_tabulated_) table.fill(p.data());
  }

  three_body_table<T> table;

  T operator()(particle_set particles) const {
    if (is_tabulated_) return table.masses[particles];
    four_vector<T> sum = (*p_)[std::countr_zero(particles)];
    while ((particles &= particles - 1) != 0) sum += (*p_)[std::countr_zero(particles)];
    return mass2(sum);
  }

  /// 1/s of two or more particles, whose squared mass s is.
  [[nodiscard]] T inverse(particle_set particles, const T& s) const {
    return is_tabulated_ ? table.inverses[particles] : 1.0 / s;
  }

 private:
  const event_momenta_of<T, Size>* p_;
  bool is_tabulated_;
};

/// All that is known of an event once its factors are multiplied out.
template <real_number T>
struct event_values {
  event_kinematics<T> kinematics;
  const T* reals;
  const complex<T>* complexes;

  complex<T> operator()(const evaluation_plan::piece& piece) const {
    return reals[piece.real] * complexes[piece.complex];
  }
};

class event_error : public input_error {
 public:
  event_error(const input_error& cause, std::size_t in_pack) : input_error(cause), lane(in_pack) {}

  std::size_t lane;
};

/// Each of `masses2` is of a particle, and the last of all.
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_event(const reaction& process,
                                                                std::span<const double> masses2, double least_energy,
                                                                std::size_t lane) {
  std::string found;
  for (const double& each : masses2)
    found += (&each == &masses2.back() ? " and in all " : " ") + number_text(signed_root(each), 4);
  const std::string fault = least_energy <= 0 ? "has the energy " + number_text(least_energy, 4)
                                              : "lacks the masses of " + process.text() + ": its masses are" + found;
  throw event_error(
      error_saying({"an event ", fault, "; give (E, px, py, pz) of each final particle, in that order and in GeV"}),
      lane);
}

/// The part of a bound model that does not depend on its type.
struct bound_coefficients {
  model_state state;
  std::shared_ptr<const evaluation_plan> plan;
  std::vector<complex<double>> coupled = {};  ///< Of each piece.
  std::vector<complex<double>> bare = {};     ///< The same without its term's weight.

  [[gnu::cold]] void compute(parameter_values<double>& values) {
    for (const evaluation_plan::piece& piece : plan->pieces) {
      const model_component& component = state.structure->components[piece.component];
      coupled.push_back(values.weight_of(component) *
                        bare.emplace_back(values.bare_coefficient(component) * piece.scale));
    }
  }

  /// Calls use(k, M) for each coherent sum.
  template <real_number T>
  void for_each_sum(const event_values<T>& event, const std::invocable<std::size_t, complex<T>> auto& use) const {
    const std::vector<evaluation_plan::piece>& pieces = plan->pieces;
    for (std::size_t k = 0; k < pieces.size();) {
      const slot_index current = pieces[k].sum;
      complex<T> sum = 0.0;
      for (; k < pieces.size() && pieces[k].sum == current; ++k) sum = sum + coupled[k] * event(pieces[k]);
      use(current, sum);
    }
  }
};

template <class Kinds, std::size_t Size>
class bound_evaluator : public bound_coefficients {
 public:
  static constexpr bool has_spin = has_all_of<Kinds, spin_kind>;

  /// Any plan is one of the same structure and terms.
  [[gnu::cold]] explicit bound_evaluator(model_state given, std::shared_ptr<const evaluation_plan> known = {})
      : bound_coefficients{std::move(given), std::move(known)},
        process_(&state.structure->process()),
        is_mirrored_(state.structure->declaration.channel.conjugated),
        total_mass_limits_(total_mass_limits(*process_)) {
    if (!plan) plan = std::make_shared<const evaluation_plan>(*state.structure, state.on, factors_.form_of, angular());
    if (has_spin && process_->parent.spin > 0)
      density_.push_back(density_of(*state.structure, mapped(state.parameters, &parameter::value)));
    parameter_values<double> values(state);
    for (const auto& [index, kind, place, is_damping] : plan->factors) {
      const model_factor& factor = state.structure->factors[index];
      factors_.add(factor, kind, place, values.of(factor));
    }
    compute(values);
    takes_floats_ = !factors_.has_calls() && !has_peak_too_narrow_for_floats(state);
  }

  [[nodiscard]] std::size_t size() const { return Size == std::dynamic_extent ? process_->size() : Size; }

  /// Whether `evaluated` may be given floats, of a slow parent.
  [[nodiscard]] bool takes_floats() const { return takes_floats_; }

  /// The masses in a fast parent's decay are small differences of large numbers.
  [[nodiscard]] bool are_slow(const event_momenta_of<float_pack, Size>& p) const {
    float_pack energy = 0.0;
    for (std::size_t k = 0; k < size(); ++k) energy += p[k].E;
    return all(square(energy) < 1.2 * total_mass_limits_.second);
  }

  /// Gives use(event_values). It may change p.
  template <real_number T>
  [[gnu::flatten]] auto evaluated(event_momenta_of<T, Size>&& p,
                                  const std::invocable<event_values<T>> auto& use) const {
    const evaluation_plan& steps = *plan;
    for (std::size_t k = 0; is_mirrored_ && k < size(); ++k) p[k] = {p[k].E, -p[k].px, -p[k].py, -p[k].pz};
    unround_energies(p);
    const invariant_masses<T, Size> invariants(p, size());
    check(p, invariants);
    T* const masses = AMP_ON_THE_STACK(T, steps.masses.size());
    auto* const vertices = AMP_ON_THE_STACK(basic_vertex_point<T>, steps.vertices.size());
    T* const reals = AMP_ON_THE_STACK(T, steps.real_slots());
    auto* const complexes = AMP_ON_THE_STACK(complex<T>, steps.complex_slots());
    for (T* next = masses; const auto& [particles, constant] : steps.masses)
      *next++ = particles == 0 ? T(constant) : invariants(particles);
    for (auto* next = vertices; const auto& [of, has_roots, particles, inverse] : steps.vertices) {
      std::construct_at(next++, 0, masses[of[0]], masses[of[1]], masses[of[2]],
                        particles == 0 ? T(inverse) : invariants.inverse(particles, masses[of[0]]), has_roots);
    }
    reals[0] = 1.0;
    complexes[0] = 1.0;
    if constexpr (has_spin) {
      if (steps.angular) steps.angular->fill_slots_at(p.data(), complexes);
    }
    const event_kinematics<T> kinematics{p.data(), &invariants.table, vertices};
    factors_.evaluate(kinematics, [&]<number Value>(const factor_place& place, const Value& value) {
      if constexpr (real_number<Value>) {
        reals[place.result] = value;
      } else {
        complexes[place.result] = value;
      }
    });
    for (T* next = reals + steps.factor_slots[0]; const auto& [a, b, takes_root] : steps.products[0])
      *next++ = takes_root ? 1.0 / sqrt(reals[a] * reals[b]) : reals[a] * reals[b];
    for (auto* next = complexes + steps.factor_slots[1]; const auto& [a, b, takes_root] : steps.products[1])
      *next++ = complexes[a] * complexes[b];
    return use(event_values<T>{kinematics, reals, complexes});
  }

  /// |M|² over the incoherent parts, and over the parent's spin states by its density matrix. With `weights`, it gives
  /// the derivative by each sum's M, and with `products` each Σ M(m) conj(M(m′)).
  template <real_number T>
  T intensity(const event_values<T>& event, complex<T>* weights = nullptr, complex<T>* products = nullptr) const {
    T total = 0.0;
    if (!has_spin || density_.empty()) {
      for_each_sum(event, [&](std::size_t k, const complex<T>& sum) {
        total += norm(sum);
        if (weights != nullptr) weights[k] = 2.0 * conj(sum);
      });
    } else if constexpr (has_spin) {
      auto* const sums = AMP_ON_THE_STACK(complex<T>, plan->sums);
      for_each_sum(event, [&](std::size_t k, const complex<T>& sum) { sums[k] = sum; });
      const spin_density<double>& rho = density_.front();
      if (weights != nullptr) std::fill_n(weights, plan->sums, 0.0);
      total = rho.intensity(sums, plan->sums, plan->angular->states(),
                            [&](std::size_t k, std::size_t m, std::size_t other, const complex<T>& image) {
                              if (weights != nullptr) weights[k] += 2.0 * rho(m, other) * image;
                              if (products != nullptr) products[m * rho.size() + other] += sums[k] * image;
                            });
    }
    return total;
  }

 private:
  /// Null without spin.
  [[nodiscard, gnu::cold]] std::shared_ptr<const angular_functions> angular() const {
    if constexpr (has_spin) {
      if (state.structure->by_helicities())
        return std::make_shared<const angular_functions>(
            *process_, components_of(*state.structure, state.active_terms()), std::nullopt);
    }
    return {};
  }

  /// As in a file of events. Duals keep their derivatives.
  template <real_number T>
  void unround_energies(event_momenta_of<T, Size>& p) const {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < p.size(); ++k) {
      if (k >= size() || all(value_of(p[k].E) <= fast_energy)) continue;
      const four_vector<decltype(value_of(p[k].E) + 0.0)> plain{value_of(p[k].E), value_of(p[k].px), value_of(p[k].py),
                                                                value_of(p[k].pz)};
      p[k].E = p[k].E + (unrounded_energy(plain, process_->final_state[k].mass) - plain.E);
    }
  }

  /// The masses are checked as in a file of events, since other momenta would give a number too.
  template <real_number T>
  void check(const event_momenta_of<T, Size>& p, const invariant_masses<T, Size>& invariants) const {
    const T total = invariants(only_particle(size()) - 1);
    auto is_sound = total > total_mass_limits_.first && total < total_mass_limits_.second;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < p.size(); ++k) {
      if (k < size())
        is_sound = is_sound && p[k].E > 0.0 &&
                   has_mass(value_of(invariants(only_particle(k))), value_of(p[k].E), process_->final_state[k].mass);
    }
    if (all(is_sound)) [[likely]]
      return;
    using plain = decltype(value_of(total) + 0.0);
    const auto verdicts = lanes_of(select(is_sound, plain(1.0), plain(0.0)));
    const auto lane = std::ranges::find(verdicts, 0.0) - verdicts.begin();
    std::array<double, limits::final_particles + 1> masses2{};
    double least_energy = HUGE_VAL;
    for (std::size_t k = 0; k < size(); ++k) least_energy = std::fmin(least_energy, lanes_of(value_of(p[k].E))[lane]);
    for (std::size_t k = 0; k <= size(); ++k)
      masses2[k] = lanes_of(value_of(k < size() ? invariants(only_particle(k)) : total))[lane];
    refuse_event(*process_, std::span(masses2).first(size() + 1), least_energy, lane);
  }

  const reaction* process_;
  bool is_mirrored_;
  bool takes_floats_;
  std::pair<double, double> total_mass_limits_;
  std::vector<spin_density<double>> density_;  // none for a parent without spin
  inlined_factors<double, Kinds> factors_;
};

}  // namespace amp::detail
