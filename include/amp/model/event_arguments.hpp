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
                    (builtin_number<detail::component_of<Event>> || std::same_as<detail::component_of<Event>, pack> ||
                     jet_number<detail::component_of<Event>>);

/// Several events in a row, of doubles or floats. A flat list of their components will do too.
template <class Events>
concept event_list = requires(const Events& all) { std::size(all); } &&
                     (builtin_number<std::remove_cvref_t<decltype(std::declval<const Events&>()[0])>> ||
                      builtin_number<std::remove_cvref_t<decltype(std::declval<const Events&>()[0][0][0])>>);

namespace detail {

template <class Events>
concept flat_list = builtin_number<std::remove_cvref_t<decltype(std::declval<const Events&>()[0])>>;

/// What one event of this number is computed in. Single precision would save no time there.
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

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_in_pack(std::size_t first, const event_error& cause) {
  throw error_saying({"at [", std::to_string(first + cause.lane), "], ", cause.what()});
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

/// The events from `first` on, in the lanes of a pack. The last of the `count` fills any lanes that are left.
template <std::floating_point Real, std::size_t Size, event_list Events>
auto packed_momenta(const Events& events, std::size_t particles, std::size_t first, std::size_t count) {
  return momenta_from<basic_pack<Real>, Size>(particles, [&](std::size_t k, std::size_t mu) {
    return pack_of<Real>([&](std::size_t lane) {
      const std::size_t event = first + std::min(lane, count - 1);
      if constexpr (flat_list<Events>) {
        return events[4 * (particles * event + k) + mu];
      } else {
        return events[event][k][mu];
      }
    });
  });
}

/// Calls use(momenta, first, count) for each pack of the events from `begin` to `end`. The last may have fewer than a
/// pack holds.
template <std::floating_point Real, std::size_t Size, event_list Events>
[[gnu::flatten, gnu::noinline]] void for_each_pack(const Events& events, std::size_t particles, std::size_t begin,
                                                   std::size_t end, const auto& use) {
  for (std::size_t first = begin; first < end; first += basic_pack<Real>::size) {
    const std::size_t count = std::min(basic_pack<Real>::size, end - first);
    if constexpr (!flat_list<Events>) {
      for (std::size_t e = first; e < first + count; ++e)
        require_size(std::size(events[e]), particles, "particles in an event");
    }
    use(packed_momenta<Real, Size>(events, particles, first, count), first, count);
  }
}

template <event_list Events>
void require_places(const Events& events, std::size_t particles, std::size_t results) {
  if (const std::size_t each = flat_list<Events> ? 4 * particles : 1; std::size(events) != each * results)
    refuse_lengths(std::size(events), flat_list<Events> ? " components of momenta" : " events", results);
}

/// Puts the first lanes of a pack into these places.
template <any_pack Pack, std::floating_point Real>
void store_lanes(const Pack& values, std::span<Real> places) {
  if constexpr (std::same_as<Pack, basic_pack<Real>>) {
    if (places.size() == Pack::size) return values.lanes.store_unaligned(places.data());
  }
  const auto lanes = lanes_of(values);
  for (std::size_t lane = 0; lane < places.size(); ++lane) places[lane] = static_cast<Real>(lanes[lane]);
}

template <any_pack Pack, std::floating_point Real>
void store_lanes(const complex<Pack>& z, std::span<std::complex<Real>> places) {
  const auto re = lanes_of(z.re);
  const auto im = lanes_of(z.im);
  for (std::size_t lane = 0; lane < places.size(); ++lane)
    places[lane] = {static_cast<Real>(re[lane]), static_cast<Real>(im[lane])};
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
