// An expression in s and some parameters, as a list of steps on complex numbers. Roots, logarithms and powers take the
// principal branch, and the upper side of the negative axis.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/language/precompiled.hpp>

namespace amp::detail {

/// The values of one step at up to N events, or packs. While they are all real, the imaginary parts are not kept. That
/// saves most of the work, and an overflow leaves no 0 · ∞ in them.
template <real_number T, std::size_t N>
struct step_values {
  std::array<T, N> re;
  std::array<T, N> im;
  bool is_real;

  complex<T> operator[](std::size_t i) const { return {re[i], is_real ? T(0.0) : im[i]}; }

  /// The first `count`, to of(i).
  template <std::invocable<std::size_t> Function>
  void fill(std::size_t count, const Function& of) {
    is_real = real_number<decltype(of(0))>;
    for (std::size_t i = 0; i < count; ++i) {
      const complex<T> z = of(i);
      re[i] = z.re;
      if constexpr (!real_number<decltype(of(0))>) im[i] = z.im;
    }
  }
};

struct expression_step {
  enum class kind {
    constant,
    variable,
    parameter,
    sum,
    difference,
    product,
    ratio,
    power,
    sqrt,
    exp,
    log,
    abs,
    sign,
    real
  };

  kind type;
  std::size_t a = 0;  ///< Where its operands are, or the number of a parameter. A function has both alike.
  std::size_t b = 0;
  complex<double> value = 0.0;  ///< Of a constant.
  std::size_t place = 0;        ///< Of its result, which is not that of an operand.

  [[nodiscard]] bool has_operands() const { return type >= kind::sum; }

  template <class Values>
  [[gnu::noinline, gnu::flatten]] void apply(const Values& x, const Values& y, std::size_t count,
                                             Values& result) const {
    const auto of_both = [&](const auto& operation) {
      if (x.is_real && y.is_real) return result.fill(count, [&](std::size_t i) { return operation(x.re[i], y.re[i]); });
      if (y.is_real) return result.fill(count, [&](std::size_t i) { return operation(x[i], y.re[i]); });
      if (x.is_real) return result.fill(count, [&](std::size_t i) { return operation(x.re[i], y[i]); });
      result.fill(count, [&](std::size_t i) { return operation(x[i], y[i]); });
    };
    const auto of_one = [&](bool stays_real, const auto& function) {
      if (stays_real) return result.fill(count, [&](std::size_t i) { return function(x.re[i]); });
      result.fill(count, [&](std::size_t i) { return function(upper(x[i])); });
    };
    const auto is_positive = [&] {
      return x.is_real &&
             std::ranges::all_of(std::span(x.re).first(count), [](const auto& each) { return all(each >= 0.0); });
    };
    switch (type) {
      case kind::sum:
        return of_both(std::plus{});
      case kind::difference:
        return of_both(std::minus{});
      case kind::product:
        return of_both(std::multiplies{});
      case kind::ratio:
        return of_both(std::divides{});
      case kind::power:
        return result.fill(count, [&](std::size_t i) { return pow(upper(x[i]), y[i]); });
      case kind::sqrt:
        if (x.is_real && !is_positive())
          return result.fill(count, [&](std::size_t i) { return complex_sqrt(x.re[i]); });
        return of_one(x.is_real, [](const auto& z) { return sqrt(z); });
      case kind::exp:
        return of_one(x.is_real, [](const auto& z) { return exp(z); });
      case kind::log:
        return of_one(is_positive(), [](const auto& z) { return log(z); });
      case kind::abs:
        return of_one(x.is_real, [](const auto& z) { return abs(z); });
      case kind::sign:
        return of_one(x.is_real, [](const auto& z) { return sign_of(z); });
      default:
        return result.fill(count, [&](std::size_t i) { return x.re[i]; });
    }
  }

 private:
  /// −0 would choose the lower side of a cut.
  template <real_number T>
  static complex<T> upper(const complex<T>& z) {
    return {z.re, z.im + 0.0};
  }
  static auto sign_of(const real_number auto& x) { return select(x > 0.0, 1.0, select(x < 0.0, -1.0, 0.0)); }
  template <real_number T>
  static complex<T> sign_of(const complex<T>& z) {
    return z / at_least(abs(z), 1e-100);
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
  std::size_t places = 0;

  /// At s(i) for each i below `count`. The result is valid until this thread evaluates another.
  template <real_number T, std::size_t N, real_number Parameter>
  [[nodiscard, gnu::noinline]] const step_values<T, N>& at(const std::invocable<std::size_t> auto& s, std::size_t count,
                                                           std::span<const Parameter> values) const {
    thread_local std::vector<step_values<T, N>> room;
    if (room.size() < places) room.resize(places);
    step_values<T, N>* const results = room.data();
    for (const expression_step& step : steps) {
      step_values<T, N>& own = results[step.place];
      if (step.has_operands()) {
        step.apply(results[step.a], results[step.b], count, own);
      } else if (step.type == expression_step::kind::variable) {
        own.fill(count, s);
      } else if (step.type == expression_step::kind::parameter) {
        own.fill(count, [&](std::size_t) { return values[step.a]; });
      } else if (step.value.im == 0) {
        own.fill(count, [x = step.value.re](std::size_t) { return x; });
      } else {
        own.fill(count, [z = step.value](std::size_t) { return z; });
      }
    }
    return results[steps.back().place];
  }
};

struct parsed_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool needs_double = true;
  std::shared_ptr<const expression_program> program;

  template <real_number Parameter>
  struct bound {
    const expression_program* program;
    std::span<const Parameter> values;

    template <real_number T>
    auto operator()(const basic_vertex_point<T>& x, any_cache auto /*cache*/) const {
      return program->at<common_number<Parameter, T>, 1>([&](std::size_t) { return x.s; }, 1, values)[0];
    }
    [[nodiscard]] const auto& of_block(const column& s, std::size_t packs) const {
      return program->at<common_number<Parameter, pack>, packs_per_block>([&](std::size_t i) { return s.load(i); },
                                                                          packs, values);
    }
  };

  template <real_number Parameter>
  [[nodiscard]] bound<Parameter> bind(const auto& /*vertex*/, std::span<const Parameter> values) const {
    return {program.get(), values};
  }
};

#ifdef AMP_COMPILED
extern AMP_KERNEL_INSTANCE(pair_frame, parsed_formula)
#endif

}  // namespace amp::detail
