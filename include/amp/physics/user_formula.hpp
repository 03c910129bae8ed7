// A user's own lineshapes and factors: generic lambdas, which amp vectorises and differentiates.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include <amp/core/functions.hpp>
#include <amp/physics/decay_rate.hpp>
#include <amp/physics/expression.hpp>
#include <amp/physics/four_vector.hpp>
#include <amp/physics/running_width.hpp>

namespace amp {

/// The first argument of a user's lineshape: x.s, x.m, x.q, x.q2, x.s_a, x.s_b, x.L, x.radius, and the helpers below.
template <class Parameter, class Mass, real_number T = pack>
struct lineshape_point : basic_vertex_point<T>, vertex_pole<Parameter, Mass> {
  /// Γ(s) of a Breit-Wigner at this vertex, in GeV.
  [[nodiscard]] auto running_width(const real_number auto& m0, const real_number auto& width) const {
    const auto two_body = [&] {
      const auto running = detail::running_width_at(*this, m0, width);
      return running.strength * detail::threshold_factor(*this) / (running.damping(this->q2) * m0);
    };
    if constexpr (!builtin_number<Mass> || !std::same_as<T, pack>) {  // in a fit, only at a vertex of a cascade
      if (const detail::decay_rate* rate = this->setting.rate)
        return decltype(two_body())(width * exp(rate->in_events<Parameter>(this->m) - rate->on_pole<Parameter>(m0)));
    }
    return two_body();
  }
};

namespace detail {

/// Momenta as a kernel has them: four columns for each.
struct momentum_columns {
  cache_reader components;

  four_vector<pack> operator[](std::size_t k) const {
    return {components[4 * k], components[4 * k + 1], components[4 * k + 2], components[4 * k + 3]};
  }

  // For three_body_products.
  [[nodiscard]] pack dot(std::size_t i, std::size_t j) const { return amp::dot((*this)[i], (*this)[j]); }
  [[nodiscard]] pack inverse_s() const { return 1.0 / mass2((*this)[0] + (*this)[1]); }
  [[nodiscard]] pack inverse_total() const { return 1.0 / mass2((*this)[0] + (*this)[1] + (*this)[2]); }
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_particle(std::size_t k, std::size_t count) {
  throw input_error("a factor asks for p[" + std::to_string(k) + "], and its chain has " + std::to_string(count) +
                    " final particles, numbered from 0");
}

}  // namespace detail

/// The first argument of a user's factor: p[k] is the momentum of the chain's k-th final particle, as it is written.
template <class Momenta>
class basic_chain_momenta {
 public:
  using number = std::remove_cvref_t<decltype(std::declval<Momenta>()[0].E)>;

  basic_chain_momenta(Momenta all, std::size_t count) : all_(all), count_(count) {}

  [[nodiscard]] std::size_t size() const { return count_; }

  four_vector<number> operator[](std::size_t k) const {
    if (k >= count_) detail::refuse_particle(k, count_);
    return all_[k];
  }

  /// For a formula that knows its chain's size.
  [[nodiscard]] Momenta unchecked() const { return all_; }

 private:
  Momenta all_;
  std::size_t count_;
};

/// As a fit has them.
using chain_momenta = basic_chain_momenta<detail::momentum_columns>;

template <class T>
concept any_momenta = requires(const T& p) { p.unchecked(); };

namespace detail {

template <class Parameter, class Mass, class T>
lineshape_point<Parameter, Mass, T> user_argument(const basic_vertex_point<T>& x,
                                                  const vertex_pole<Parameter, Mass>& vertex) {
  return {x, vertex};
}
auto user_argument(const any_momenta auto& p, const vertex_setting& /*vertex*/) { return p; }

template <class Function, std::size_t Count>
struct user_formula : basic_formula {
  Function function;

  template <class Parameter>
  [[nodiscard]] auto bind(const auto& vertex, std::span<const Parameter> values) const {
    std::array<Parameter, Count> copies{};
    std::copy_n(values.begin(), Count, copies.begin());
    return [this, vertex, copies](const auto& x, any_cache auto /*cache*/) {
      return std::apply([&](const auto&... each) { return function(user_argument(x, vertex), each...); }, copies);
    };
  }
};

inline constexpr const char* users_lineshape = "user's lineshape";  ///< Its description.

template <class>
using any_derivative = dual<double, 1>;

template <class Domain, class Point, class Function, class... Parameters>
auto user_expression(const char* description, Function function, const Parameters&... parameters) {
  constexpr bool fits = std::invocable<const Function&, Point, any_derivative<Parameters>...>;
  static_assert(fits,
                "amp: the function has an error above, or does not take (auto x) and one more auto for each param");
  if constexpr (fits) {
    return expression<Domain, user_formula<Function, sizeof...(Parameters)>>{
        {{}, std::move(function)}, {parameters...}, description};
  } else {
    return as_expression<Domain>(1.0);
  }
}

}  // namespace detail

/// `lineshape([](auto x, auto m0, auto g) { return 1 / (m0 * m0 - x.s - 1_i * g); },
///            param("mass", 1), param("g", 0.1))`
///
/// The parameter called "mass" is the resonance's pole for the barrier factors.
template <std::copy_constructible Function, std::same_as<parameter>... Parameters>
auto lineshape(Function function, const Parameters&... parameters) {
  return detail::user_expression<detail::vertex_domain, lineshape_point<double, double>>(
      detail::users_lineshape, std::move(function), parameters...);
}

/// `factor([](auto p, auto slope) { return exp(-slope * mass2(p[0] + p[2])); }, param("slope", 0.5)) * chain`
template <std::copy_constructible Function, std::same_as<parameter>... Parameters>
auto factor(Function function, const Parameters&... parameters) {
  return detail::user_expression<detail::momenta_domain, chain_momenta>("user's factor", std::move(function),
                                                                        parameters...);
}

}  // namespace amp
