// Makes the steps of an expression: each once, and none that a constant can stand for.
#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <tuple>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/exchange/expression_program.hpp>

namespace amp::detail {

/// Each function gives the number of a step.
class expression_builder {
 public:
  using kind = expression_step::kind;

  std::size_t constant(const complex<double>& z) {
    if (!std::isfinite(z.re) || !std::isfinite(z.im)) throw input_error("a constant part is not a finite number");
    return added({.type = kind::constant, .value = z, .is_real = z.im == 0});
  }
  std::size_t variable() { return added({.type = kind::variable, .is_real = true}); }
  std::size_t parameter(std::size_t k) { return added({.type = kind::parameter, .a = k, .is_real = true}); }

  std::size_t applied(kind type, std::size_t a) { return applied(type, a, a); }
  std::size_t applied(kind type, std::size_t a, std::size_t b) {
    expression_step step{.type = type, .a = a, .b = b, .takes_real = is_real(a) && is_real(b)};
    const bool may_turn = type == kind::power || type == kind::sqrt || type == kind::log;
    step.is_real = type == kind::abs || type == kind::real || (step.takes_real && !may_turn);
    return is_constant(a) && is_constant(b) ? constant(step.of(steps_[a].value, steps_[b].value)) : added(step);
  }

  /// Small whole and half powers are products, which are exact for a negative base and at 0.
  std::size_t power(std::size_t base, std::size_t exponent) {
    const double n = steps_[exponent].value.re;
    if (!is_constant(exponent) || !is_real(exponent) || std::abs(n) > 1024 || 2 * n != std::round(2 * n))
      return applied(kind::power, base, exponent);
    const bool is_half = n != std::round(n);
    const std::size_t product = whole_power(is_half ? applied(kind::sqrt, base) : base,
                                            static_cast<unsigned>(std::abs(is_half ? 2 * n : n)));
    return n < 0 ? applied(kind::ratio, constant(1.0), product) : product;
  }

  [[nodiscard]] bool is_real(std::size_t k) const { return steps_[k].is_real; }

  /// Those that this one needs.
  [[nodiscard]] std::vector<expression_step> steps_to(std::size_t result) const {
    std::vector<bool> is_needed(result + 1);
    is_needed[result] = true;
    for (std::size_t k = result + 1; k-- > 0;) {
      if (is_needed[k] && steps_[k].has_operands()) is_needed[steps_[k].a] = is_needed[steps_[k].b] = true;
    }
    std::vector<expression_step> kept;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k <= result; ++k) {
      places.push_back(kept.size());
      if (!is_needed[k]) continue;
      expression_step& step = kept.emplace_back(steps_[k]);
      if (step.has_operands()) std::tie(step.a, step.b) = std::tuple(places[step.a], places[step.b]);
    }
    return kept;
  }

 private:
  [[nodiscard]] bool is_constant(std::size_t k) const { return steps_[k].type == kind::constant; }

  std::size_t whole_power(std::size_t base, unsigned n) {
    if (n <= 1) return n == 0 ? constant(1.0) : base;
    const std::size_t half = whole_power(base, n / 2);
    const std::size_t even = applied(kind::product, half, half);
    return n % 2 == 0 ? even : applied(kind::product, even, base);
  }

  std::size_t added(const expression_step& step) {
    const auto [known, is_new] =
        known_.try_emplace({step.type, step.a, step.b, step.value.re, step.value.im}, steps_.size());
    if (is_new) steps_.push_back(step);
    if (steps_.size() > limits::expression_steps)
      throw input_error("it has over " + std::to_string(limits::expression_steps) + " operations");
    return known->second;
  }

  std::vector<expression_step> steps_;
  std::map<std::tuple<kind, std::size_t, std::size_t, double, double>, std::size_t> known_;
};

}  // namespace amp::detail
