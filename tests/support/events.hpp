// Events made and changed without amp's own kinematics.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include <amp/events/event_source.hpp>

namespace support {

inline double mass2_of(const amp::event_table& events, std::size_t e, std::initializer_list<std::size_t> particles) {
  amp::four_vector<double> sum{};
  for (const std::size_t k : particles) sum = sum + events.momentum(e, k);
  return mass2(sum);
}

/// Every event under its own boost and rotation.
inline amp::event_table lorentz_transformed(amp::event_table events, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> amount(-0.7, 0.7);
  for (std::size_t e = 0; e < events.size(); ++e) {
    for (std::size_t axis = 1; axis < 4; ++axis) {
      const double rapidity = amount(random);
      const double angle = 4 * amount(random);
      const std::size_t next = axis % 3 + 1;
      for (std::size_t k = 0; k < events.particles; ++k) {
        double* p = &events.momenta[4 * (e * events.particles + k)];
        const double along = std::sinh(rapidity) * p[0] + std::cosh(rapidity) * p[axis];
        p[0] = std::cosh(rapidity) * p[0] + std::sinh(rapidity) * p[axis];
        p[axis] = std::cos(angle) * along - std::sin(angle) * p[next];
        p[next] = std::sin(angle) * along + std::cos(angle) * p[next];
      }
    }
  }
  return events;
}

inline amp::event_table exchanged(amp::event_table events, std::size_t a, std::size_t b) {
  for (std::size_t e = 0; e < events.size(); ++e) {
    double* event = &events.momenta[4 * e * events.particles];
    std::swap_ranges(event + 4 * a, event + 4 * a + 4, event + 4 * b);
  }
  return events;
}

inline amp::event_table mirrored(amp::event_table events) {
  for (std::size_t k = 0; k < events.momenta.size(); ++k) events.momenta[k] *= k % 4 == 0 ? 1 : -1;
  return events;
}

/// The events of `a`, then those of `b`.
inline amp::event_table concatenated(amp::event_table a, const amp::event_table& b) {
  a.momenta.insert(a.momenta.end(), b.momenta.begin(), b.momenta.end());
  return a;
}

/// A three-body event in the rest frame of particles 1 and 2 (from 0), of mass `pair`.
inline amp::event_table dalitz_event(const amp::reaction& process, double pair, double cos_theta) {
  const auto m2 = [&](std::size_t k) { return process.final_state[k].mass * process.final_state[k].mass; };
  const double third = (process.parent.mass * process.parent.mass - pair * pair - m2(0)) / (2 * pair);
  const double first = (pair * pair + m2(1) - m2(2)) / (2 * pair);
  const double p = std::sqrt(std::max(third * third - m2(0), 0.0));
  const double q = std::sqrt(std::max(first * first - m2(1), 0.0));
  const double x = q * std::sqrt(1 - cos_theta * cos_theta);
  return {3, {third, 0, 0, p, first, x, 0, q * cos_theta, pair - first, -x, 0, -q * cos_theta}};
}

}  // namespace support
