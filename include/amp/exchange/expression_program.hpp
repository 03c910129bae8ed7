// An expression in s and some parameters, as a list of steps on complex numbers. Roots, logarithms and powers take the
// principal branch, and the upper side of the negative axis.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/language/precompiled.hpp>

namespace amp::detail {

struct expression_step {
  enum class kind { constant, variable, parameter, sum, difference, product, ratio, power, sqrt, exp, log, abs, sign, real };

  kind type;
  std::size_t a = 0;  ///< The earlier steps that it takes, or the number of a parameter. A function has both alike.
  std::size_t b = 0;
  complex<double> value = 0.0;  ///< Of a constant.
  bool is_real = false;         ///< Whatever s is. An overflow then leaves no 0 · ∞ in the imaginary part.
  bool takes_real = false;

  [[nodiscard]] bool has_operands() const { return type >= kind::sum; }

  template <real_number T>
  [[nodiscard, gnu::noinline]] complex<T> of(const complex<T>& x, const complex<T>& y) const {
    const auto upper = [&] { return complex<T>(x.re, x.im + 0.0); };
    switch (type) {
      case kind::sum:
        return x + y;
      case kind::difference:
        return x - y;
      case kind::product:
        return takes_real ? complex<T>(x.re * y.re) : x * y;
      case kind::ratio:
        return takes_real ? complex<T>(x.re / y.re) : x / y;
      case kind::power:
        return pow(upper(), y);
      case kind::sqrt:
        return takes_real ? complex_sqrt(x.re) : sqrt(x);
      case kind::exp:
        return takes_real ? complex<T>(exp(x.re)) : exp(x);
      case kind::log:
        return log(upper());
      case kind::abs:
        return takes_real ? abs(x.re) : abs(x);
      case kind::sign:
        if (takes_real) return select(x.re > 0.0, 1.0, select(x.re < 0.0, -1.0, 0.0));
        return x / at_least(abs(x), 1e-100);
      default:
        return x.re;
    }
  }
};

struct expression_program {
  /// Where the text names s, or a parameter.
  struct mention {
    std::size_t start;
    std::size_t length;
    std::optional<std::size_t> parameter;
  };

  std::string text;
  std::vector<mention> mentions = {};
  std::vector<expression_step> steps = {};  ///< The last gives the result.

  template <real_number Parameter, real_number Number, class T = common_number<Parameter, Number>>
  [[nodiscard, gnu::noinline]] complex<T> at(const Number& s, std::span<const Parameter> values) const {
    using enum expression_step::kind;
    thread_local std::vector<complex<T>> room;
    if (room.size() < steps.size()) room.resize(steps.size());
    complex<T>* const results = room.data();
    complex<T>* next = results;
    for (const expression_step& step : steps) {
      if (step.has_operands()) {
        *next++ = step.of(results[step.a], results[step.b]);
      } else if (step.type == constant) {
        *next++ = step.value;
      } else {
        *next++ = step.type == variable ? T(s) : T(values[step.a]);
      }
    }
    return next[-1];
  }
};

struct parsed_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool needs_double = true;
  std::shared_ptr<const expression_program> program;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto values) const {
    return [own = program.get(), values](const any_vertex_point auto& x, any_cache auto /*cache*/) {
      return own->at(x.s, values);
    };
  }
};

#ifdef AMP_COMPILED
extern AMP_KERNEL_INSTANCE(pair_frame, parsed_formula)
#endif

}  // namespace amp::detail
