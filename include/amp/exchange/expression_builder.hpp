// Makes the steps of an expression: each once, and none that a constant can stand for.
#pragma once

#include <algorithm>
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
    return added({.type = kind::constant, .value = z}, z.im == 0);
  }
  std::size_t variable() { return added({.type = kind::variable}, true); }
  std::size_t parameter(std::size_t k) { return added({.type = kind::parameter, .a = k}, true); }

  std::size_t applied(kind type, std::size_t a) { return applied(type, a, a); }
  std::size_t applied(kind type, std::size_t a, std::size_t b) {
    const expression_step step{.type = type, .a = a, .b = b};
    const bool may_turn = type == kind::power || type == kind::sqrt || type == kind::log;
    if (!is_constant(a) || !is_constant(b))
      return added(step, type == kind::abs || type == kind::real || (is_real(a) && is_real(b) && !may_turn));
    const auto value_at = [&](std::size_t k) {
      return step_values<double, 1>{{steps_[k].value.re}, {steps_[k].value.im}, is_real(k)};
    };
    step_values<double, 1> result{};
    step.apply(value_at(a), value_at(b), 1, result);
    return constant(result[0]);
  }

  /// Small whole and half powers are products, which are exact for a negative base and at 0.
  std::size_t power(std::size_t base, std::size_t exponent) {
    const double n = steps_[exponent].value.re;
    if (!is_constant(exponent) || !is_real(exponent) || std::abs(n) > 1024 || 2 * n != std::round(2 * n))
      return applied(kind::power, base, exponent);
    const bool is_half = n != std::round(n);
    const std::size_t product =
        whole_power(is_half ? applied(kind::sqrt, base) : base, static_cast<unsigned>(std::abs(is_half ? 2 * n : n)));
    return n < 0 ? applied(kind::ratio, constant(1.0), product) : product;
  }

  /// Whatever s is.
  [[nodiscard]] bool is_real(std::size_t k) const { return is_real_[k]; }

  /// Gives a program the steps that this one needs. A place is used again after the last step that reads it.
  void finish(std::size_t result, expression_program& program) const {
    std::vector<std::size_t> last_use(result + 1);
    last_use[result] = result + 1;
    for (std::size_t k = result + 1; k-- > 0;) {
      if (last_use[k] == 0 || !steps_[k].has_operands()) continue;
      for (const std::size_t operand : {steps_[k].a, steps_[k].b}) last_use[operand] = std::max(last_use[operand], k);
    }
    std::vector<std::size_t> places(result + 1);
    std::vector<std::size_t> vacant;
    for (std::size_t k = 0; k <= result; ++k) {
      if (last_use[k] == 0) continue;
      if (vacant.empty()) vacant.push_back(program.places++);
      expression_step& step = program.steps.emplace_back(steps_[k]);
      step.place = places[k] = vacant.back();
      vacant.pop_back();
      if (!step.has_operands()) continue;
      if (last_use[step.a] == k) vacant.push_back(places[step.a]);
      if (last_use[step.b] == k && step.b != step.a) vacant.push_back(places[step.b]);
      std::tie(step.a, step.b) = std::tuple(places[step.a], places[step.b]);
    }
  }

 private:
  [[nodiscard]] bool is_constant(std::size_t k) const { return steps_[k].type == kind::constant; }

  std::size_t whole_power(std::size_t base, unsigned n) {
    if (n <= 1) return n == 0 ? constant(1.0) : base;
    const std::size_t half = whole_power(base, n / 2);
    const std::size_t even = applied(kind::product, half, half);
    return n % 2 == 0 ? even : applied(kind::product, even, base);
  }

  std::size_t added(const expression_step& step, bool stays_real) {
    const auto [known, is_new] =
        known_.try_emplace({step.type, step.a, step.b, step.value.re, step.value.im}, steps_.size());
    if (!is_new) return known->second;
    steps_.push_back(step);
    is_real_.push_back(stays_real);
    if (steps_.size() > limits::expression_steps)
      throw input_error("it has over " + std::to_string(limits::expression_steps) + " operations");
    return known->second;
  }

  std::vector<expression_step> steps_;  // whose operands are numbers of steps
  std::vector<bool> is_real_;
  std::map<std::tuple<kind, std::size_t, std::size_t, double, double>, std::size_t> known_;
};

}  // namespace amp::detail
