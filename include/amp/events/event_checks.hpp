// amp knows every mass, so it refuses events in other units, with swapped columns or of another decay.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/core/complex.hpp>
#include <amp/core/error.hpp>
#include <amp/physics/event_block.hpp>
#include <amp/physics/helicity_frames.hpp>
#include <amp/physics/mass_checks.hpp>

namespace amp::detail {

/// Its measured mass may be off by 20 MeV, and by a tenth of what its decay sets free. It may not be off by 10 MeV
/// where an identical particle in the place of a daughter gives it to 1 MeV. total(particles) gives their momentum.
auto is_near_its_mass(const std::invocable<particle_set> auto& total, const long_lived_state& state,
                      const reaction& process) {
  const auto offset = [&](particle_set particles) { return abs(sqrt(abs(mass2(total(particles)))) - state.mass); };
  const auto is_inside = [&](std::size_t k) { return (state.particles & only_particle(k)) != 0; };
  const auto own = offset(state.particles);
  auto is_best = own >= 0.0;
  double freed = state.mass;
  for (std::size_t k = 0; k < process.size(); ++k) {
    freed -= is_inside(k) ? process.final_state[k].mass : 0;
    for (std::size_t other = 0; is_inside(k) && other < process.size(); ++other) {
      if (!is_inside(other) && process.final_state[other].name == process.final_state[k].name)
        is_best = is_best && (own < 0.01 || offset(state.particles ^ only_particle(k) ^ only_particle(other)) > 0.001);
    }
  }
  return is_best && own < 0.02 + 0.1 * freed;
}

/// For pack i: whether each particle has its mass and a positive energy, and all together the parent's.
inline pack::mask has_masses(const reaction& process, const event_block& block, std::size_t i,
                             double tolerance = parent_tolerance) {
  pack::mask good = has_parent_mass(block.total(process.all(), i), process, tolerance);
  for (std::size_t k = 0; k < process.size(); ++k) {
    const auto p = load(block.momenta[k], i);
    good = good && has_mass(p, process.final_state[k].mass) && p.E > 0.0;
  }
  return good;
}

/// What would explain final particles of the wrong mass, as the end of a message.
inline std::string likely_cause(const reaction& process, const std::vector<four_vector<double>>& event) {
  const auto& expected = process.final_state;
  const auto in_mev = [](const auto& p, const auto& particle) { return has_mass(1e-3 * p, particle.mass); };
  if (std::ranges::equal(event, expected, in_mev)) return "; these momenta seem to be in MeV, and are taken as GeV";

  std::vector<std::string> order;
  auto unmatched = expected;
  for (const auto& p : event) {
    const auto match =
        std::ranges::find_if(unmatched, [&](const auto& particle) { return has_mass(p, particle.mass); });
    if (match == unmatched.end()) return {};
    order.emplace_back(match->name);
    unmatched.erase(match);
  }
  return fmt::format("; the masses fit the order {}, and the model is {}", joined(order, " "), process.text());
}

/// Why an event's momenta cannot be used; empty if they can.
inline std::string fault_of_momenta(const reaction& process, const event_block& block, std::size_t lane) {
  std::vector<four_vector<double>> event;
  four_vector<double> total{};
  for (std::size_t k = 0; k < process.size(); ++k) total = total + event.emplace_back(block.momentum(k, lane));
  if (!std::isfinite(mass2(total))) return "a momentum is not a finite number, or is missing";
  for (std::size_t k = 0; k < process.size(); ++k) {
    const auto& particle = process.final_state[k];
    if (!(event[k].E > 0)) return fmt::format("particle {} ({}) has the energy {}", k + 1, particle.name, event[k].E);
    if (!has_mass(event[k], particle.mass)) {
      return fmt::format("particle {} has a mass of {:.5g} GeV, where {} has {:.5g}{}", k + 1,
                         signed_root(mass2(event[k])), particle.name, particle.mass, likely_cause(process, event));
    }
  }
  if (!has_parent_mass(total, process)) {
    const std::string expected =
        process.mass_range
            ? fmt::format("the channel has {} to {}", process.mass_range->first, process.mass_range->second)
            : fmt::format(
                  "{} has {:.5g}; if the columns are right, --mass-constraint takes events that are up to 15 % off",
                  process.parent.name, process.parent.mass);
    return fmt::format("the event lies outside the phase space: its total mass is {:.5g} GeV, where {}",
                       signed_root(mass2(total)), expected);
  }
  for (const long_lived_state& state : process.long_lived) {
    const auto sum_of = [&](particle_set particles) { return total_of(particles, event.data()); };
    if (is_near_its_mass(sum_of, state, process)) continue;
    std::vector<std::string> numbers;
    for (particle_set left = state.particles; left != 0; left &= left - 1)
      numbers.push_back(std::to_string(std::countr_zero(left) + 1));
    return fmt::format(
        "the particles {} have a mass of {:.5g} GeV, and come from {}, which has {:.5g}; among identical particles its "
        "daughters must stand in those places",
        joined(numbers, " and "), signed_root(mass2(sum_of(state.particles))), state.name, state.mass);
  }
  return {};
}

inline std::string fault_beside_momenta(const event_block& block, std::size_t lane) {
  if (!std::isfinite(block.weight.lanes[lane])) return "the weight is not a finite number";
  const double background = block.background.lanes[lane];
  if (!(background >= 0 && background < HUGE_VAL)) return fmt::format("the background is {}", background);
  for (const auto& [name, values] : block.named) {
    if (!std::isfinite(values.lanes[lane])) return "'" + name + "' is not a finite number";
  }
  return {};
}

/// The tests of those two, on packs.
inline bool all_events_pass(const reaction& process, const event_block& block) {
  for (std::size_t i = 0; i < packs_per_block; ++i) {
    const pack background = block.background.load(i);
    for (const long_lived_state& state : process.long_lived) {
      if (!all(is_near_its_mass([&](particle_set particles) { return block.total(particles, i); }, state, process)))
        return false;
    }
    pack sizes = abs(block.weight.load(i)) + background;
    for (const named_column& each : block.named) sizes += abs(each.values.load(i));
    if (!all(has_masses(process, block, i) && sizes < HUGE_VAL && background >= 0.0)) return false;
  }
  return true;
}

inline input_error error_at_row(const std::string& source, std::size_t row, const std::string& cause) {
  return input_error{fmt::format("{}, row {}: {}", source, row, cause)};
}

/// Two sources that call their particles alike must have them in one order.
inline void check_order(const std::string& first, const std::vector<std::string>& first_labels,
                        const std::string& second, const std::vector<std::string>& second_labels) {
  if (first_labels == second_labels || !std::ranges::is_permutation(first_labels, second_labels)) return;
  throw input_error(
      fmt::format("{} has its particles in the order {}, and {} in the order {}; name the channel's with --particles",
                  first, joined(first_labels, ","), second, joined(second_labels, ",")));
}

inline std::string commented_note(const std::string& file, std::size_t rows) {
  return fmt::format("{} has {} full row{} behind a comment's mark, left out", file, rows, rows == 1 ? "" : "s");
}

}  // namespace amp::detail
