// A pack holds one double for each of several events, as many as the target's vector registers do.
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

/// Mixes freely with built-in numbers. A comparison gives a mask, to be used with `select`.
struct pack {
#ifdef __AVX512DQ__
  using batch = xsimd::batch<double, xsimd::avx512dq>;  // xsimd 8's default, avx512bw, does not compile unoptimised
#else
  using batch = xsimd::batch<double>;
#endif
  static constexpr std::size_t size = batch::size;

  /// The result of a comparison, for each lane.
  struct mask {
    batch::batch_bool_type lanes;

    friend mask operator&(mask a, mask b) { return {a.lanes & b.lanes}; }
    friend mask operator!(mask m) { return {~m.lanes}; }
    friend mask operator&&(mask a, mask b) { return a & b; }
    friend mask operator&&(mask a, bool b) { return b ? a : a & !a; }
    friend mask operator&&(bool a, mask b) { return b && a; }
    friend mask operator||(mask a, mask b) { return {a.lanes | b.lanes}; }
    friend mask operator||(mask a, bool b) { return !(!a && !b); }
    friend mask operator||(bool a, mask b) { return b || a; }
    friend bool all(mask m) { return xsimd::all(m.lanes); }
  };

  batch lanes;

  pack() = default;
  pack(double value) : lanes(value) {}
  explicit pack(const batch& values) : lanes(values) {}

  friend pack operator-(pack x) { return pack(-x.lanes); }
  friend pack operator+(pack a, pack b) { return pack(a.lanes + b.lanes); }
  friend pack operator-(pack a, pack b) { return pack(a.lanes - b.lanes); }
  friend pack operator*(pack a, pack b) { return pack(a.lanes * b.lanes); }
  friend pack operator/(pack a, pack b) { return pack(a.lanes / b.lanes); }
  pack& operator+=(pack x) { return *this = *this + x; }
  pack& operator-=(pack x) { return *this = *this - x; }
  pack& operator*=(pack x) { return *this = *this * x; }
  pack& operator/=(pack x) { return *this = *this / x; }

  friend mask operator<(pack a, pack b) { return {a.lanes < b.lanes}; }
  friend mask operator>(pack a, pack b) { return {a.lanes > b.lanes}; }
  friend mask operator<=(pack a, pack b) { return {a.lanes <= b.lanes}; }
  friend mask operator>=(pack a, pack b) { return {a.lanes >= b.lanes}; }

  friend pack abs(pack x) { return pack(xsimd::abs(x.lanes)); }
  friend pack floor(pack x) { return pack(xsimd::floor(x.lanes)); }
  friend pack sqrt(pack x) { return pack(xsimd::sqrt(x.lanes)); }

  // Each of these is long, and one copy of it serves as well as many.
  [[gnu::noinline, gnu::const]] friend pack exp(pack x) { return pack(xsimd::exp(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack log(pack x) { return pack(xsimd::log(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack sin(pack x) { return pack(xsimd::sin(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack cos(pack x) { return pack(xsimd::cos(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack tan(pack x) { return pack(xsimd::tan(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack tanh(pack x) { return pack(xsimd::tanh(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack erf(pack x) { return pack(xsimd::erf(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack erfc(pack x) { return pack(xsimd::erfc(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack atan(pack x) { return pack(xsimd::atan(x.lanes)); }
  [[gnu::noinline, gnu::const]] friend pack atan2(pack y, pack x) {
    return standard_at_ends(xsimd::atan2(y.lanes, x.lanes), x, y, [](double a, double b) { return std::atan2(b, a); });
  }
  [[gnu::noinline, gnu::const]] friend pack pow(pack x, pack exponent) {
    return standard_at_ends(xsimd::pow(x.lanes, exponent.lanes), x, exponent,
                            [](double a, double b) { return std::pow(a, b); });
  }

  /// a b + c and c − a b, each in one instruction where there is one.
  friend pack multiply_add(pack a, pack b, pack c) { return pack(xsimd::fma(a.lanes, b.lanes, c.lanes)); }
  friend pack multiply_subtract(pack a, pack b, pack c) { return pack(xsimd::fnma(a.lanes, b.lanes, c.lanes)); }

  friend double lane_sum(pack x) {
#if XSIMD_VERSION_MAJOR < 9
    return xsimd::hadd(x.lanes);
#else
    return xsimd::reduce_add(x.lanes);
#endif
  }

  /// Lane k has the sum of the lanes of rows[k].
  static pack lane_sums(const std::array<batch, size>& rows) { return pack(xsimd::haddp(rows.data())); }

 private:
  /// `fast`, but standard(a, b) where a is 0 or either is not finite. xsimd's results differ there.
  static pack standard_at_ends(const batch& fast, pack a, pack b, double (*standard)(double, double)) {
    const mask ordinary = abs(a) > 0.0 && abs(a) < HUGE_VAL && abs(b) < HUGE_VAL;
    if (all(ordinary)) return pack(fast);
    std::array<double, size> first{};
    std::array<double, size> second{};
    a.lanes.store_unaligned(first.data());
    b.lanes.store_unaligned(second.data());
    for (std::size_t lane = 0; lane < size; ++lane) {
      if (first[lane] == 0 || !std::isfinite(first[lane]) || !std::isfinite(second[lane]))
        first[lane] = standard(first[lane], second[lane]);
    }
    return pack(xsimd::select(ordinary.lanes, fast, batch::load_unaligned(first.data())));
  }
};

template <class T>
concept builtin_number = std::is_arithmetic_v<T>;

/// A real number without derivatives.
template <class T>
concept plain_number = builtin_number<T> || std::same_as<T, pack>;

/// As for a mask.
constexpr bool all(bool condition) { return condition; }

namespace detail {

/// Those of a pack, or one for a double.
template <plain_number T>
inline constexpr std::size_t lane_count = builtin_number<T> ? 1 : pack::size;

inline std::array<double, 1> lanes_of(double x) { return {x}; }
inline std::array<double, pack::size> lanes_of(pack x) {
  std::array<double, pack::size> lanes{};
  x.lanes.store_unaligned(lanes.data());
  return lanes;
}

/// Made in registers. Through memory, the load of a whole pack would wait for the stores of its lanes.
pack pack_of(const std::invocable<std::size_t> auto& in_lane) {
  using doubles [[gnu::vector_size(sizeof(pack))]] = double;
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return pack(pack::batch(static_cast<pack::batch::register_type>(doubles{in_lane(Lane)...})));
  }(std::make_index_sequence<pack::size>{});
}

template <plain_number T>
T from_lanes(const std::array<double, lane_count<T>>& lanes) {
  if constexpr (builtin_number<T>) {
    return lanes[0];
  } else {
    return pack(pack::batch::load_unaligned(lanes.data()));
  }
}

}  // namespace detail

// With these, one unqualified call serves doubles, packs, duals and complex numbers.
using std::abs, std::sqrt, std::exp, std::log, std::sin, std::cos, std::tan, std::tanh, std::atan, std::atan2, std::pow,
    std::erf, std::erfc;

/// @{
/// `yes` where the condition holds, and `no` elsewhere. A formula uses it in place of `if`.
inline pack select(const pack::mask& condition, pack yes, pack no) {
  return pack(xsimd::select(condition.lanes, yes.lanes, no.lanes));
}

template <plain_number A, plain_number B>
constexpr auto select(bool condition, A yes, B no) {
  using result = decltype(1.0 * yes * no);
  return condition ? result(yes) : result(no);
}
/// @}

}  // namespace amp
