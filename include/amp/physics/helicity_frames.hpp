// The rotations that helicity amplitudes are made of. docs/spin.md has the convention.
//
// A frame is a 2 × 2 matrix U of determinant 1, which keeps the sign of a full turn. It takes a state from rest to its
// momentum in the parent's rest frame. At a vertex, with R the rotation of z onto the first daughter and Z a boost
// along z,
//
//   U_a = U R Z(p_a),   U_b = U R Ry(π) Z(p_b).
//
// Any such R gives the same amplitudes, so no angle is needed, and no direction is singular.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/core/limits.hpp>
#include <amp/core/stack_room.hpp>
#include <amp/physics/four_vector.hpp>
#include <amp/physics/reaction.hpp>

namespace amp::detail {

/// A column of a 2 × 2 matrix. The first column (a, c) of a rotation gives the second, (−c*, a*).
template <real_number T>
struct spinor {
  complex<T> up;
  complex<T> down;

  [[nodiscard]] spinor times(const T& scale) const { return {up * scale, down * scale}; }
  [[nodiscard]] spinor normalised() const { return times(1.0 / sqrt(norm(up) + norm(down))); }
  [[nodiscard]] spinor turned_over() const { return {-conj(down), conj(up)}; }
};

template <real_number T>
struct helicity_frame {
  spinor<T> first{1.0, 0.0};
  spinor<T> second{0.0, 1.0};

  spinor<T> operator*(const spinor<T>& x) const {
    return {first.up * x.up + second.up * x.down, first.down * x.up + second.down * x.down};
  }

  /// The three-momentum of U⁻¹ (E + p·σ) U⁻¹†. Its energy is left at 0.
  [[nodiscard]] four_vector<T> seen(const four_vector<T>& p) const {
    const complex<T> across(p.px, p.py);
    const auto between = [&](const spinor<T>& x, const spinor<T>& y) {
      return x.up * ((p.E + p.pz) * conj(y.up) + conj(across * y.down)) +
             x.down * (across * conj(y.up) + (p.E - p.pz) * conj(y.down));
    };
    const spinor<T> top{second.down, -second.up};  // the rows of U⁻¹
    const spinor<T> bottom{-first.down, first.up};
    const complex<T> transverse = between(bottom, top);
    return {0.0, transverse.re, transverse.im, 0.5 * (between(top, top).re - between(bottom, bottom).re)};
  }

  /// The W of U = B W, where B is a pure boost.
  [[nodiscard]] spinor<T> wigner_rotation() const {
    return spinor<T>{first.up + conj(second.down), first.down - conj(second.up)}.normalised();
  }
};

template <real_number T>
T momentum_length(const four_vector<T>& p) {
  return sqrt(square(p.px) + square(p.py) + square(p.pz) + 1e-200);
}

/// A rotation of z onto the momentum.
template <real_number T>
spinor<T> rotation_onto(const four_vector<T>& p, const T& length) {
  const auto is_up = p.pz >= 0.0;
  const T larger = length + abs(p.pz);
  return spinor<T>{{select(is_up, larger, p.px), select(is_up, T(0.0), -p.py)},
                   {select(is_up, p.px, larger), select(is_up, p.py, T(0.0))}}
      .normalised();
}

/// Of those, Rz(φ) Ry(θ), up to a sign.
template <real_number T>
spinor<T> standard_rotation(const four_vector<T>& p) {
  const four_vector<T> in_plane{0.0, p.py, 0.0, p.px + 1e-100};
  const spinor<T> half = rotation_onto(in_plane, momentum_length(in_plane));
  const complex<T> turn(half.up.re, half.down.re);  // e^{iφ/2}
  const spinor<T> any = rotation_onto(p, momentum_length(p));
  return {conj(turn) * sqrt(norm(any.up) + 1e-200), turn * sqrt(norm(any.down) + 1e-200)};
}

template <real_number T>
four_vector<T> total_of(particle_set particles, const four_vector<T>* p) {
  four_vector<T> sum = p[std::countr_zero(particles)];
  while ((particles &= particles - 1) != 0) sum += p[std::countr_zero(particles)];
  return sum;
}

/// The momenta in the frame of their sum, by a pure boost.
template <real_number T>
std::array<four_vector<T>, limits::final_particles> at_rest(const four_vector<T>* momenta, std::size_t count) {
  const four_vector<T> total = total_of(only_particle(count) - 1, momenta);
  const T mass = sqrt(mass2(total));
  std::array<four_vector<T>, limits::final_particles> p;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t k = 0; k < count; ++k) {
    const T energy = dot(momenta[k], total) / mass;
    p[k] = momenta[k] - ((momenta[k].E + energy) / (total.E + mass)) * total;
    p[k].E = energy;
  }
  return p;
}

/// The frames of some decay trees in an event, each once.
struct frame_plan {
  /// The first or second daughter of a vertex.
  struct daughter {
    std::size_t vertex;
    bool is_second;

    bool operator==(const daughter&) const = default;
  };

  struct vertex {
    std::optional<daughter> origin;  ///< None for the parent's. It is of an earlier vertex.
    std::array<particle_set, 2> daughters;

    bool operator==(const vertex&) const = default;
  };

  /// The R of a vertex, or the W that aligns a final particle with the basis that all trees share.
  struct rotation {
    daughter of;
    bool aligns;

    bool operator==(const rotation&) const = default;
  };

  std::vector<double> masses;  ///< Of the final particles.
  std::vector<vertex> vertices = {};
  std::vector<rotation> rotations = {};
  bool has_standard_axes = false;  ///< Each R is Rz(φ) Ry(θ), so that the angles can be read off.

  /// Gives each of the rotations, for momenta in any frame.
  template <real_number T>
  [[gnu::noinline, gnu::flatten]] void fill(const four_vector<T>* momenta, spinor<T>* results) const {
    const auto p = at_rest(momenta, masses.size());
    auto* const decays = AMP_ON_THE_STACK(decay<T>, vertices.size());
    for (std::size_t v = 0; v < vertices.size(); ++v) {
      const auto& origin = vertices[v].origin;
      const four_vector<T> first = total_of(vertices[v].daughters[0], p.data());
      const helicity_frame<T> own = origin ? frame_of(*origin, decays, p.data()) : helicity_frame<T>{};
      const four_vector<T> seen = origin ? own.seen(first) : first;
      const T momentum = momentum_length(seen);
      const spinor<T> turn = has_standard_axes ? standard_rotation(seen) : rotation_onto(seen, momentum);
      decays[v] = {turn, {own * turn, own * turn.turned_over()}, momentum};
    }
    for (const auto& [of, aligns] : rotations)
      *results++ = aligns ? alignment(of, decays, p.data()) : decays[of.vertex].turn;
  }

 private:
  template <real_number T>
  struct decay {
    spinor<T> turn;
    helicity_frame<T> turned;  ///< U R
    T momentum;
  };

  [[nodiscard]] particle_set particles_of(const daughter& state) const {
    return vertices[state.vertex].daughters[state.is_second ? 1 : 0];
  }

  /// The boost of a massless particle changes no phase, and is left out.
  template <real_number T>
  helicity_frame<T> frame_of(const daughter& state, const decay<T>* decays, const four_vector<T>* p) const {
    const particle_set particles = particles_of(state);
    const auto& [turn, turned, momentum] = decays[state.vertex];
    T stretch = 1.0;
    if (const double nominal = masses[std::countr_zero(particles)]; nominal > 0 || !std::has_single_bit(particles)) {
      const T s =
          std::has_single_bit(particles) ? T(square(nominal)) : T(at_least(mass2(total_of(particles, p)), 1e-20));
      stretch = sqrt((sqrt(s + square(momentum)) + momentum) / sqrt(s));
    }
    if (state.is_second) return {turned.second.times(stretch), turned.first.times(-1.0 / stretch)};
    return {turned.first.times(stretch), turned.second.times(1.0 / stretch)};
  }

  /// The common basis is the spin along z, or the helicity of a massless particle. For that W is a turn about z.
  template <real_number T>
  spinor<T> alignment(const daughter& state, const decay<T>* decays, const four_vector<T>* p) const {
    const helicity_frame<T> frame = frame_of(state, decays, p);
    const auto particle = static_cast<std::size_t>(std::countr_zero(particles_of(state)));
    if (masses[particle] > 0) return frame.wigner_rotation();
    const spinor<T> common = standard_rotation(p[particle]);
    return spinor<T>{conj(common.up) * frame.first.up + conj(common.down) * frame.first.down, 0.0}.normalised();
  }
};

}  // namespace amp::detail
