// An invariant mass by name. The final particles are numbered from 1, in the channel's order: "m23" is the mass of the
// second and third in GeV, "s23" its square, and "m123" the mass of three. "mprime13" and "thetaprime13" are the
// coordinates of a square Dalitz plot, and without the numbers those of 12.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/events/event_source.hpp>
#include <amp/physics/exchanges.hpp>
#include <amp/physics/square_plot.hpp>

namespace amp::detail {

/// For each position in an event, where its antiparticle stands. None unless the final state is its own conjugate.
inline std::optional<exchange> conjugate_indices(const reaction& process) {
  exchange indices;
  for (const auto& particle : process.final_state) {
    const std::string_view wanted = particle.antiparticle.empty() ? particle.name : particle.antiparticle;
    std::size_t k = 0;
    while (k < process.size() && (process.final_state[k].name != wanted || std::ranges::count(indices, k) != 0)) ++k;
    if (k == process.size()) return {};
    indices.push_back(k);
  }
  return indices;
}

/// Where each particle of an event goes when it is conjugated.
inline exchange mirror_indices(const reaction& process) {
  return conjugate_indices(process).value_or(exchanges_of(process).front());
}

/// Turns an event into one of the conjugate decay, or back. `component(k, mu)` is a reference into it.
void mirror(const exchange& indices, const std::invocable<std::size_t, std::size_t> auto& component) {
  for (std::size_t k = 0; k < indices.size(); ++k) {
    for (std::size_t mu = 0; indices[k] > k && mu < 4; ++mu) std::swap(component(k, mu), component(indices[k], mu));
    for (std::size_t mu = 1; mu < 4; ++mu) component(k, mu) *= -1;
  }
}

inline void mirror(const exchange& indices, event_block& block, std::size_t lane) {
  mirror(indices, [&](std::size_t k, std::size_t mu) -> double& { return block.momenta[k][mu].lanes[lane]; });
}

/// For the name of m′ or θ′, its pair. Empty for any other.
inline std::string square_pair_in(const std::string& name) {
  for (const std::string stem : {"mprime", "thetaprime"}) {
    if (name.starts_with(stem)) return name == stem ? "12" : name.substr(stem.size());
  }
  return {};
}

struct invariant {
  particle_set particles;
  bool squared = false;
  std::optional<square_plot> plot = {};  ///< Set for m′ and θ′.
  bool is_angle = false;

  bool operator==(const invariant&) const = default;

  /// θ′, or else m′, which is the same for both orders of the pair.
  static invariant of_square(const square_plot& own, bool angle) {
    return {own.pair(), false, angle || own.particles[0] < own.particles[1] ? own : own.reversed(), angle};
  }

  static invariant named(const std::string& name, const reaction& process) {
    if (const std::string pair = square_pair_in(name); !pair.empty())
      return of_square(square_plot::named(pair, process), name.starts_with('t'));
    invariant result{0, name.starts_with('s')};
    for (std::size_t k = 0; k < process.size(); ++k) {
      if (name.find(std::to_string(k + 1)) != std::string::npos) result.particles |= only_particle(k);
    }
    const std::size_t count = std::popcount(result.particles);
    if ((result.squared || name.starts_with('m')) && count + 1 == name.size() && count > 1 && count < process.size()) {
      return result;
    }
    std::string numbers;
    for (std::size_t k = 0; k < process.size(); ++k) {
      numbers += ", " + std::to_string(k + 1) + " is " + std::string(process.final_state[k].name);
    }
    throw input_error("'" + name + "' is no invariant; write m12 for a mass or s12 for its square, where" +
                      numbers.substr(1));
  }

  /// Those that vary: of two particles first, then of three, and so on.
  static std::vector<invariant> all_of(const reaction& process, bool squared) {
    std::vector<invariant> all;
    for (std::size_t count = 2; count < process.size(); ++count) {
      for (particle_set particles = 3; particles < process.all(); ++particles) {
        if (std::cmp_equal(std::popcount(particles), count) && !process.has_fixed_mass(particles))
          all.push_back({particles, squared});
      }
    }
    return all;
  }

  static std::vector<invariant> of_pairs(const reaction& process, bool squared) {
    std::vector<invariant> all = all_of(process, squared);
    std::erase_if(all, [](const invariant& each) { return std::popcount(each.particles) > 2; });
    return all;
  }

  [[nodiscard]] std::string name() const {
    if (plot) return (is_angle ? "thetaprime" : "mprime") + plot->name();
    std::string text = squared ? "s" : "m";
    for (particle_set left = particles; left != 0; left &= left - 1) text += std::to_string(std::countr_zero(left) + 1);
    return text;
  }

  [[nodiscard]] double low(const reaction& process) const { return plot ? 0 : of_mass(process.threshold(particles)); }
  [[nodiscard]] double high(const reaction& process) const {
    return plot ? 1 : of_mass(process.widest_limit(particles));
  }

  [[nodiscard]] invariant after(const exchange& indices) const {
    return plot ? of_square(plot->after(indices), is_angle) : invariant{after_exchange(particles, indices), squared};
  }

  /// 1 − θ′ for θ′, and else itself.
  [[nodiscard]] invariant reversed() const { return plot ? of_square(plot->reversed(), is_angle) : *this; }

  /// For a message, after a value.
  [[nodiscard]] const char* unit_text() const { return plot ? "" : ", in GeV"; }

  /// Itself, and those that identical particles make the same.
  [[nodiscard]] std::vector<invariant> equivalents(const reaction& process) const {
    std::vector<invariant> all;
    for (const auto& indices : exchanges_of(process)) {
      if (std::ranges::count(all, after(indices)) == 0) all.push_back(after(indices));
    }
    return all;
  }

  [[nodiscard]] column operator()(const event_block& block) const {
    if (plot) return plot->coordinate(is_angle, block);
    column values{};
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack s = abs(mass2(block.total(particles, i)));
      values.store(i, squared ? s : sqrt(s));
    }
    return values;
  }

  [[nodiscard]] double operator()(const event_table& events, std::size_t e) const {
    if (plot) {
      column one{};
      one.store(0, plot->coordinate(is_angle, [&](std::size_t k) {
        const four_vector<double> p = events.momentum(e, k);
        return four_vector<pack>{p.E, p.px, p.py, p.pz};
      }));
      return one.lanes[0];
    }
    four_vector<double> sum{};
    for (particle_set left = particles; left != 0; left &= left - 1) sum += events.momentum(e, std::countr_zero(left));
    return squared ? std::abs(mass2(sum)) : std::sqrt(std::abs(mass2(sum)));
  }

 private:
  [[nodiscard]] double of_mass(double mass) const { return squared ? mass * mass : mass; }
};

}  // namespace amp::detail
