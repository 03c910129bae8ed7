// The square Dalitz plot of the particles i and j, beside k, as in Laura++ (LauKinematics):
//   m′ = acos(2 (m_ij − min)/(max − min) − 1)/π,   θ′ = θ/π,
// where θ is the angle between i and k in the rest frame of i and j. With the momenta in that frame,
//   ds_ik ds_jk = J dm′ dθ′,   J = 2π² (max − min) m_ij |p_i| |p_k| sin πm′ sin πθ′.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>

#include <amp/core/error.hpp>
#include <amp/core/functions.hpp>
#include <amp/physics/event_block.hpp>

namespace amp::detail {

/// Of the angle between `a` and `other`, in the rest frame of `a` and `b`.
inline pack helicity_cosine(const four_vector<pack>& a, const four_vector<pack>& b, const four_vector<pack>& other) {
  const four_vector<pack> pair = a + b;
  const pack s = mass2(pair);
  const pack own = dot(pair, a);
  const pack others = dot(pair, other);
  const pack sizes = abs((own * own - s * mass2(a)) * (others * others - s * mass2(other)));
  return (own * others - s * dot(a, other)) / sqrt(sizes + 1e-100);
}

struct square_plot {
  std::array<std::size_t, 3> particles = {};  ///< i, j and k, from 0.
  std::array<double, 3> masses = {};
  double parent = 0;

  bool operator==(const square_plot&) const = default;

  static bool exists_for(const reaction& process) {
    return process.size() == 3 && !process.mass_range && process.long_lived.empty();
  }

  /// Whether a fit is likely to need it: the events of a beauty hadron crowd the edges of its Dalitz plot.
  static bool is_usual_for(const reaction& process) { return exists_for(process) && process.parent.beauty != 0; }

  /// From i and j, counted from 1, as "12".
  static square_plot named(const std::string& pair, const reaction& process) {
    if (!exists_for(process))
      throw input_error("a square Dalitz plot needs three particles from a parent of fixed mass, and the channel is " +
                        process.text());
    if (pair.size() != 2 || pair.find_first_not_of("123") != std::string::npos || pair[0] == pair[1])
      throw input_error("'" + pair + "' is no pair of a square Dalitz plot; write two of 1, 2 and 3, as 12");
    const auto i = static_cast<std::size_t>(pair[0] - '1');
    const auto j = static_cast<std::size_t>(pair[1] - '1');
    const auto& all = process.final_state;
    return {{i, j, 3 - i - j}, {all[i].mass, all[j].mass, all[3 - i - j].mass}, process.parent.mass};
  }

  /// One for each pair.
  static std::array<square_plot, 3> all_of(const reaction& process) {
    return {named("12", process), named("13", process), named("23", process)};
  }

  [[nodiscard]] std::string name() const { return std::to_string(particles[0] + 1) + std::to_string(particles[1] + 1); }
  [[nodiscard]] particle_set pair() const { return only_particle(particles[0]) | only_particle(particles[1]); }
  [[nodiscard]] double lowest() const { return masses[0] + masses[1]; }
  [[nodiscard]] double highest() const { return parent - masses[2]; }

  /// That of j and i, which has the same m′, and 1 − θ′.
  [[nodiscard]] square_plot reversed() const {
    return {{particles[1], particles[0], particles[2]}, {masses[1], masses[0], masses[2]}, parent};
  }

  /// That of the particles which an exchange of identical ones puts in their places.
  [[nodiscard]] square_plot after(const std::vector<std::size_t>& indices) const {
    return {{indices[particles[0]], indices[particles[1]], indices[particles[2]]}, masses, parent};
  }

  /// θ′ or else m′, of the momenta `momentum(k)`. An event beyond the boundary is put onto it.
  [[nodiscard]] pack coordinate(bool is_angle, const std::invocable<std::size_t> auto& momentum) const {
    const four_vector<pack> a = momentum(particles[0]);
    const four_vector<pack> b = momentum(particles[1]);
    const pack x = is_angle ? helicity_cosine(a, b, momentum(particles[2]))
                            : 2.0 * (sqrt(abs(mass2(a + b))) - lowest()) / (highest() - lowest()) - 1.0;
    return acos(select(x > 1.0, 1.0, select(x < -1.0, -1.0, x))) * std::numbers::inv_pi;
  }

  [[nodiscard]] column coordinate(bool is_angle, const event_block& block) const {
    column values{};
    for (std::size_t i = 0; i < packs_per_block; ++i)
      values.store(i, coordinate(is_angle, [&](std::size_t k) { return load(block.momenta[k], i); }));
    return values;
  }

  /// s_ij and s_ik at a point.
  [[nodiscard]] std::array<double, 2> squared_masses(double mprime, double thetaprime) const {
    const auto [mass, energies, sizes] = frame_at(mprime);
    return {mass * mass,
            square(masses[0]) + square(masses[2]) + 2 * (energies - sizes * std::cos(std::numbers::pi * thetaprime))};
  }

  /// It vanishes on the boundary, and is taken just inside, so that it can divide.
  [[nodiscard]] double jacobian(double mprime, double thetaprime) const {
    using std::numbers::pi;
    constexpr double margin = 1e-5;
    mprime = std::clamp(mprime, margin, 1 - margin);
    const pair_frame frame = frame_at(mprime);
    return 2 * pi * pi * (highest() - lowest()) * frame.mass * frame.sizes * std::sin(pi * mprime) *
           std::sin(pi * std::clamp(thetaprime, margin, 1 - margin));
  }

  [[nodiscard]] column jacobian(const event_block& block) const {
    column values = coordinate(false, block);
    const column angles = coordinate(true, block);
    for (std::size_t lane = 0; lane < block_size; ++lane)
      values.lanes[lane] = jacobian(values.lanes[lane], angles.lanes[lane]);
    return values;
  }

 private:
  struct pair_frame {
    double mass;
    double energies;  ///< E_i E_k.
    double sizes;     ///< |p_i| |p_k|.
  };

  [[nodiscard]] pair_frame frame_at(double mprime) const {
    const double mass = std::max(std::lerp(lowest(), highest(), square(std::cos(std::numbers::pi * mprime / 2))), 1e-9);
    const double own = (mass * mass + square(masses[0]) - square(masses[1])) / (2 * mass);
    const double other = (parent * parent - mass * mass - square(masses[2])) / (2 * mass);
    return {mass, own * other,
            std::sqrt(std::abs((own * own - square(masses[0])) * (other * other - square(masses[2]))))};
  }
};

}  // namespace amp::detail
