// The forms in which a bound model takes an event, and those in which it gives its results.
#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

#include <amp/model/bound_evaluator.hpp>

namespace amp {

/// A ceres::Jet. amp needs none of Ceres to take one.
template <class T>
concept jet_number = requires(T x) {
  x.a;
  x.v[T::DIMENSION - 1];
};

namespace detail {

template <class Event>
using component_of = std::remove_cvref_t<decltype(std::declval<const Event&>()[0][0])>;

}  // namespace detail

/// p[k][μ] is the component E, px, py or pz of the channel's k-th final particle, in GeV and in any frame. It is a
/// double, a float, a pack or a Jet.
template <class Event>
concept any_event = requires(const Event& p) { std::size(p); } &&
                    (plain_number<detail::component_of<Event>> || jet_number<detail::component_of<Event>>);

/// Several events in a row, of doubles or floats. A flat list of their components will do too.
template <class Events>
concept event_list = requires(const Events& all) { std::size(all); } &&
                     (builtin_number<std::remove_cvref_t<decltype(std::declval<const Events&>()[0])>> ||
                      builtin_number<std::remove_cvref_t<decltype(std::declval<const Events&>()[0][0][0])>>);

namespace detail {

/// What an event of this number is computed in. Single precision would lose a narrow resonance's shape.
template <class T>
using working_number = std::conditional_t<std::same_as<T, pack>, pack, double>;

template <class T>
auto plain_part(const T& x) {
  if constexpr (jet_number<T>) {
    return x.a;
  } else {
    return x;
  }
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_size(std::size_t given, std::size_t wanted,
                                                               const char* what) {
  throw error_saying(
      {"there are ", std::to_string(given), " ", what, ", and the model needs ", std::to_string(wanted)});
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_lengths(std::size_t given, const char* what,
                                                                  std::size_t results) {
  throw error_saying({std::to_string(given), what, " do not go with places for ", std::to_string(results), " results"});
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_among(std::size_t first, std::size_t count,
                                                                const input_error& cause) {
  throw error_saying(
      {"among the events [", std::to_string(first), "] to [", std::to_string(first + count - 1), "], ", cause.what()});
}

inline void require_size(std::size_t given, std::size_t wanted, const char* what) {
  if (given != wanted) refuse_size(given, wanted, what);
}

/// component(k, μ) gives one as T.
template <real_number T, std::size_t Size>
event_momenta_of<T, Size> momenta_from(std::size_t particles,
                                       const std::invocable<std::size_t, std::size_t> auto& component) {
  event_momenta_of<T, Size> p;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
  for (std::size_t k = 0; k < particles; ++k)
    p[k] = {component(k, 0), component(k, 1), component(k, 2), component(k, 3)};
  return p;
}

/// Without the derivatives of Jets.
template <std::size_t Size, any_event Event>
auto momenta_of(const Event& event, std::size_t particles) {
  using T = working_number<component_of<Event>>;
  require_size(std::size(event), particles, "particles in an event");
  return momenta_from<T, Size>(particles, [&](std::size_t k, std::size_t mu) -> T { return plain_part(event[k][mu]); });
}

/// Calls use(momenta, first, count) for each pack of the events. The last may have fewer than a pack holds.
template <std::size_t Size, event_list Events>
[[gnu::flatten]] void for_each_pack(const Events& events, std::size_t particles, std::size_t results, const auto& use) {
  constexpr bool is_flat = builtin_number<std::remove_cvref_t<decltype(events[0])>>;
  if (const std::size_t each = is_flat ? 4 * particles : 1; std::size(events) != each * results)
    refuse_lengths(std::size(events), is_flat ? " components of momenta" : " events", results);
  for (std::size_t first = 0; first < results; first += pack::size) {
    const std::size_t count = std::min(pack::size, results - first);
    const auto event_in = [&](std::size_t lane) { return first + std::min(lane, count - 1); };
    if constexpr (!is_flat) {
      for (std::size_t e = first; e < first + count; ++e)
        require_size(std::size(events[e]), particles, "particles in an event");
    }
    const auto component = [&](std::size_t k, std::size_t mu) {
      const auto in_lane = [&](std::size_t lane) -> double {
        if constexpr (is_flat) {
          return events[4 * (particles * event_in(lane) + k) + mu];
        } else {
          return events[event_in(lane)][k][mu];
        }
      };
      return pack_of(in_lane);
    };
    try {
      use(momenta_from<pack, Size>(particles, component), first, count);
    } catch (const input_error& cause) {
      refuse_among(first, count, cause);
    }
  }
}

/// std::complex for one event, and amp's own for a pack.
template <plain_number T>
auto as_result(const complex<T>& z) {
  if constexpr (builtin_number<T>) {
    return std::complex<double>(z.re, z.im);
  } else {
    return z;
  }
}

template <plain_number T>
using complex_result = decltype(as_result(std::declval<complex<T>>()));

/// The value of a function of Jet momenta, with its derivatives. `of_duals` gives it for two of the Jets' directions.
template <std::size_t Size, any_event Event, class Jet = component_of<Event>>
std::complex<Jet> through_jets(const Event& event, std::size_t particles, const auto& of_duals) {
  using seeded = dual<double, 1>;
  require_size(std::size(event), particles, "particles in an event");
  Jet re;
  Jet im;
  for (int d = 0; d < Jet::DIMENSION; d += 2) {
    const int next = std::min<int>(d + 1, Jet::DIMENSION - 1);
    const complex<seeded> z = of_duals(momenta_from<seeded, Size>(particles, [&](std::size_t k, std::size_t mu) {
      const Jet& x = event[k][mu];
      return seeded(x.a, {x.v[d], x.v[next]});
    }));
    for (const auto& [to, from] : {std::pair{&re, z.re}, {&im, z.im}}) {
      to->a = from.value;
      to->v[d] = from.d[0];
      to->v[next] = from.d[1];
    }
  }
  return {re, im};
}

}  // namespace detail
}  // namespace amp
