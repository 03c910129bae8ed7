// What a lineshape knows of its vertex: the event's side of it, and the pole's.
#pragma once

#include <amp/physics/barrier.hpp>
#include <amp/physics/two_body.hpp>

namespace amp {

/// What becomes of q0², the squared momentum on the pole, where the pole masses do not allow the decay.
enum class pole_outside {
  clamp,          ///< It is 0. A running width then suppresses the whole term.
  absolute,       ///< It is |q0²|.
  effective_mass  ///< A mass outside its kinematic range is mapped into it by a tanh, for q0 alone.
};

/// The mass that a resonant daughter has in q0.
enum class pole_daughters {
  nominal,  ///< Its pole mass.
  event     ///< Its mass in the event.
};

namespace detail {

struct decay_rate;

struct mass_range {
  double low = 0;
  double high = 0;

  bool operator==(const mass_range&) const = default;

  /// The mass itself inside the range; outside, low + (high − low) (1 + tanh((mass − middle) / (high − low))) / 2.
  template <real_number T>
  [[nodiscard]] T effective(const T& mass) const {
    if (low == high) return mass;
    const double middle = 0.5 * (low + high);
    const T mapped = middle + 0.5 * (high - low) * tanh((mass - middle) / (high - low));
    return select(mass < low, mapped, select(mass > high, mapped, mass));
  }
};

/// Whose rest frame a barrier's momentum is taken in. In a daughter's, the other has q √s / m of that daughter.
enum class rest_frame { own, first, second };

/// The constants of a vertex. A final particle's range holds its mass alone.
struct vertex_setting {
  int wave = 0;
  barrier form = barrier::at_pole;
  pole_outside outside = pole_outside::absolute;
  pole_daughters daughters = pole_daughters::nominal;
  mass_range own = {};
  mass_range first = {};
  mass_range second = {};
  rest_frame frame = rest_frame::own;
  bool rounded = false;    ///< |q0²| has its corner rounded, so that a floating pole crosses the threshold smoothly.
  bool is_zemach = false;  ///< Of a spin factor.
  bool bare_momentum = false;  ///< barrier::with_momentum has q^L for (qR)^L, where R would cancel against the pole's.
  const decay_rate* rate = nullptr;  ///< Of a state with the width that its decays imply, while a kernel is bound.

  bool operator==(const vertex_setting&) const = default;
};

}  // namespace detail

/// The vertex in an event, or in a pack of them.
template <real_number T>
struct basic_vertex_point {
  using number = T;

  int L;  ///< The orbital momentum.
  T s;    ///< The state's squared mass.
  T s_a;  ///< Its daughters' squared masses.
  T s_b;
  T inverse_s;
  T q2;  ///< The squared momentum of either daughter, never negative.
  T m;   ///< √s.
  T q;

  basic_vertex_point(int wave, const T& own, const T& first, const T& second)
      : basic_vertex_point(wave, own, first, second, 1.0 / own, true) {}

  /// Without `has_roots`, m and q are 0.
  basic_vertex_point(int wave, const T& own, const T& first, const T& second, const T& inverse, bool has_roots)
      : L(wave),
        s(own),
        s_a(first),
        s_b(second),
        inverse_s(inverse),
        q2(at_least(detail::momentum2_by_inverse(own, first, second, inverse), 0.0)),
        m(has_roots ? T(sqrt(own)) : T(0.0)),
        q(has_roots ? T(sqrt(q2)) : T(0.0)) {}

  /// Member by member, so that the compiler drops those that nothing reads.
  basic_vertex_point(int wave, const basic_vertex_point& x)
      : L(wave), s(x.s), s_a(x.s_a), s_b(x.s_b), inverse_s(x.inverse_s), q2(x.q2), m(x.m), q(x.q) {}

  [[nodiscard]] T q_over_m() const { return q * m * inverse_s; }
};

/// As a fit has it.
using vertex_point = basic_vertex_point<pack>;

template <class T>
concept any_vertex_point = std::same_as<T, basic_vertex_point<typename T::number>>;

/// The vertex on its pole. Mass is double for final particles, and depends on the event for resonant daughters.
template <real_number Parameter, real_number Mass>
struct vertex_pole {
  detail::vertex_setting setting;
  Parameter radius;
  Mass m_a;
  Mass m_b;

  /// q0² for the pole mass m0, under the vertex's conventions. It is at least 1e-16, so that widths stay finite.
  [[nodiscard]] auto pole_momentum2(const real_number auto& m0) const {
    const bool mapped = setting.outside == pole_outside::effective_mass;
    const auto mass = mapped ? setting.own.effective(m0) : m0;
    const Mass a = mapped ? setting.first.effective(m_a) : m_a;
    const Mass b = mapped ? setting.second.effective(m_b) : m_b;
    auto q2 = breakup_momentum2(square(mass), square(a), square(b));
    if (setting.frame != detail::rest_frame::own)
      q2 = q2 * square(mass / (setting.frame == detail::rest_frame::first ? a : b));
    if (setting.rounded) {
      constexpr double corner = 0.015;  // in GeV²; the quartic meets |q0²| there, with two derivatives
      const auto u2 = square(q2 / corner);
      q2 = select(u2 < 1.0, corner * (3.0 + u2 * (6.0 - u2)) / 8.0, q2);
    }
    return at_least(setting.outside == pole_outside::clamp ? q2 : abs(q2), 1e-16);
  }
};

}  // namespace amp
