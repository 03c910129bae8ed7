// A pack holds one number for each of several events, as many as the target's vector registers do.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

// GCC 12 warns of the deliberately undefined registers in its own AVX-512 header (GCC bug 105593).
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

namespace amp {

namespace detail {

#ifdef __AVX512DQ__
template <std::floating_point Real>
using batch_of = xsimd::batch<Real, xsimd::avx512dq>;  // xsimd 8's default, avx512bw, does not compile unoptimised
#else
template <std::floating_point Real>
using batch_of = xsimd::batch<Real>;
#endif

}  // namespace detail

/// The result of a comparison, for each lane.
template <std::floating_point Real>
struct pack_mask {
  detail::batch_of<Real>::batch_bool_type lanes;

  friend pack_mask operator&(pack_mask a, pack_mask b) { return {a.lanes & b.lanes}; }
  friend pack_mask operator!(pack_mask m) { return {~m.lanes}; }
  friend pack_mask operator&&(pack_mask a, pack_mask b) { return a & b; }
  friend pack_mask operator&&(pack_mask a, bool b) { return b ? a : a & !a; }
  friend pack_mask operator&&(bool a, pack_mask b) { return b && a; }
  friend pack_mask operator||(pack_mask a, pack_mask b) { return {a.lanes | b.lanes}; }
  friend pack_mask operator||(pack_mask a, bool b) { return !(!a && !b); }
  friend pack_mask operator||(bool a, pack_mask b) { return b || a; }
  friend bool all(pack_mask m) { return xsimd::all(m.lanes); }
};

/// Mixes freely with built-in numbers. A comparison gives a mask, to be used with `select`.
template <std::floating_point Real>
struct basic_pack {
  using batch = detail::batch_of<Real>;
  using mask = pack_mask<Real>;
  static constexpr std::size_t size = batch::size;

  batch lanes;

  basic_pack() = default;
  basic_pack(double value) : lanes(static_cast<Real>(value)) {}
  explicit basic_pack(const batch& values) : lanes(values) {}

  friend basic_pack operator-(basic_pack x) { return basic_pack(-x.lanes); }
  friend basic_pack operator+(basic_pack a, basic_pack b) { return basic_pack(a.lanes + b.lanes); }
  friend basic_pack operator-(basic_pack a, basic_pack b) { return basic_pack(a.lanes - b.lanes); }
  friend basic_pack operator*(basic_pack a, basic_pack b) { return basic_pack(a.lanes * b.lanes); }
  friend basic_pack operator/(basic_pack a, basic_pack b) { return basic_pack(a.lanes / b.lanes); }
  basic_pack& operator+=(basic_pack x) { return *this = *this + x; }
  basic_pack& operator-=(basic_pack x) { return *this = *this - x; }
  basic_pack& operator*=(basic_pack x) { return *this = *this * x; }
  basic_pack& operator/=(basic_pack x) { return *this = *this / x; }

  friend mask operator<(basic_pack a, basic_pack b) { return {a.lanes < b.lanes}; }
  friend mask operator>(basic_pack a, basic_pack b) { return {a.lanes > b.lanes}; }
  friend mask operator<=(basic_pack a, basic_pack b) { return {a.lanes <= b.lanes}; }
  friend mask operator>=(basic_pack a, basic_pack b) { return {a.lanes >= b.lanes}; }

  friend basic_pack abs(basic_pack x) { return basic_pack(xsimd::abs(x.lanes)); }
  friend basic_pack floor(basic_pack x) { return basic_pack(xsimd::floor(x.lanes)); }
  friend basic_pack sqrt(basic_pack x) { return basic_pack(xsimd::sqrt(x.lanes)); }

  // Each of these is long, and one copy of it serves as well as many.
  [[gnu::noinline, gnu::const]] friend basic_pack exp(basic_pack x) { return basic_pack(xsimd::exp(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack log(basic_pack x) { return basic_pack(xsimd::log(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack sin(basic_pack x) { return basic_pack(xsimd::sin(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack cos(basic_pack x) { return basic_pack(xsimd::cos(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack tan(basic_pack x) { return basic_pack(xsimd::tan(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack tanh(basic_pack x) { return basic_pack(xsimd::tanh(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack erf(basic_pack x) { return basic_pack(xsimd::erf(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack erfc(basic_pack x) { return basic_pack(xsimd::erfc(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack atan(basic_pack x) { return basic_pack(xsimd::atan(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend basic_pack atan2(basic_pack y, basic_pack x) {
    return standard_at_ends(xsimd::atan2(y.lanes, x.lanes), x, y, [](Real a, Real b) { return std::atan2(b, a); });
  }
  [[gnu::noinline, gnu::const]] friend basic_pack pow(basic_pack x, basic_pack exponent) {
    return standard_at_ends(xsimd::pow(x.lanes, exponent.lanes), x, exponent,
                            [](Real a, Real b) { return std::pow(a, b); });
  }

  /// a b + c and c − a b, each in one instruction where there is one.
  friend basic_pack multiply_add(basic_pack a, basic_pack b, basic_pack c) {
    return basic_pack(xsimd::fma(a.lanes, b.lanes, c.lanes));
  }
  friend basic_pack multiply_subtract(basic_pack a, basic_pack b, basic_pack c) {
    return basic_pack(xsimd::fnma(a.lanes, b.lanes, c.lanes));
  }

  friend Real lane_sum(basic_pack x) {
#if XSIMD_VERSION_MAJOR < 9
    return xsimd::hadd(x.lanes);
#else
    return xsimd::reduce_add(x.lanes);
#endif
  }

  /// Lane k has the sum of the lanes of rows[k].
  static basic_pack lane_sums(const std::array<batch, size>& rows) { return basic_pack(xsimd::haddp(rows.data())); }

 private:
  /// `fast`, but standard(a, b) where a is 0 or either is not finite. xsimd's results differ there.
  static basic_pack standard_at_ends(const batch& fast, basic_pack a, basic_pack b, Real (*standard)(Real, Real)) {
    const mask ordinary = abs(a) > 0.0 && abs(a) < HUGE_VAL && abs(b) < HUGE_VAL;
    if (all(ordinary)) return basic_pack(fast);
    std::array<Real, size> first{};
    std::array<Real, size> second{};
    a.lanes.store_unaligned(first.data());
    b.lanes.store_unaligned(second.data());
    for (std::size_t lane = 0; lane < size; ++lane) {
      if (first[lane] == 0 || !std::isfinite(first[lane]) || !std::isfinite(second[lane]))
        first[lane] = standard(first[lane], second[lane]);
    }
    return basic_pack(xsimd::select(ordinary.lanes, fast, batch::load_unaligned(first.data())));
  }
};

using pack = basic_pack<double>;  ///< As many events as one vector instruction takes.
/// Twice as many events, in single precision.
using float_pack = basic_pack<float>;

template <class T>
concept any_pack = std::same_as<T, pack> || std::same_as<T, float_pack>;

template <class T>
concept builtin_number = std::is_arithmetic_v<T>;

namespace detail {
struct symbol;
}

/// A real number without derivatives.
template <class T>
concept plain_number = builtin_number<T> || any_pack<T> || std::same_as<T, detail::symbol>;

/// As for a mask.
constexpr bool all(bool condition) { return condition; }

namespace detail {

inline std::array<double, 1> lanes_of(double x) { return {x}; }
template <std::floating_point Real>
auto lanes_of(basic_pack<Real> x) {
  std::array<Real, basic_pack<Real>::size> lanes{};
  x.lanes.store_unaligned(lanes.data());
  return lanes;
}

template <plain_number T>
using lane_array = decltype(lanes_of(std::declval<T>()));

/// Those of a pack, or one for a double.
template <plain_number T>
inline constexpr std::size_t lane_count = std::tuple_size_v<lane_array<T>>;

/// Made in registers. Through memory, the load of a whole pack would wait for the stores of its lanes.
template <std::floating_point Real = double>
basic_pack<Real> pack_of(const std::invocable<std::size_t> auto& in_lane) {
  using batch = batch_of<Real>;
  using numbers [[gnu::vector_size(sizeof(batch))]] = Real;
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    const numbers all{static_cast<Real>(in_lane(Lane))...};
    return basic_pack<Real>(batch(static_cast<batch::register_type>(all)));
  }(std::make_index_sequence<batch::size>{});
}

template <plain_number T>
T from_lanes(const lane_array<T>& lanes) {
  if constexpr (builtin_number<T>) {
    return lanes[0];
  } else {
    return T(T::batch::load_unaligned(lanes.data()));
  }
}

}  // namespace detail

// With these, one unqualified call serves doubles, packs, duals and complex numbers.
using std::abs, std::sqrt, std::exp, std::log, std::sin, std::cos, std::tan, std::tanh, std::atan, std::atan2, std::pow,
    std::erf, std::erfc;

/// @{
/// `yes` where the condition holds, and `no` elsewhere. A formula uses it in place of `if`.
template <std::floating_point Real, class Pack = basic_pack<Real>>
Pack select(const pack_mask<Real>& condition, std::type_identity_t<Pack> yes, std::type_identity_t<Pack> no) {
  return Pack(xsimd::select(condition.lanes, yes.lanes, no.lanes));
}

template <plain_number A, plain_number B>
constexpr auto select(bool condition, A yes, B no) {
  using result = decltype(1.0 * yes * no);
  return condition ? result(yes) : result(no);
}
/// @}

}  // namespace amp
