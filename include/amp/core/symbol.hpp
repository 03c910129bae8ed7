// A number that is not known yet. Arithmetic on symbols writes OpenCL C, so a formula that is generic in its number
// also gives a device's code. Equal expressions are written once, and constants are folded.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/args.h>
#include <fmt/format.h>

#include <amp/core/column.hpp>
#include <amp/core/functions.hpp>

namespace amp::detail {

/// Statements in order. Number n makes the variable vn, or has an effect. Number 0 stands for the constant 1.
class statement_list {
 public:
  std::size_t variable(const std::string& expression, std::vector<std::size_t> used) {
    const auto [entry, is_new] = known_.try_emplace(expression, statements_.size());
    if (is_new)
      statements_.push_back({fmt::format("const double v{} = {};", entry->second, expression), std::move(used)});
    return entry->second;
  }

  void effect(std::string code, std::size_t used) { statements_.push_back({std::move(code), {used}, true}); }

  /// The effects, each just after what it needs, so that few variables live at a time. The rest is left out.
  [[nodiscard]] std::string text() const {
    std::vector<bool> is_needed(statements_.size());
    std::vector<std::string> after(statements_.size());
    for (std::size_t n = statements_.size(); n-- > 1;) {
      const auto& [code, used, is_effect] = statements_[n];
      if (!is_effect && !is_needed[n]) continue;
      for (const std::size_t other : used) is_needed[other] = true;
      after[is_effect ? used[0] : n].insert(0, "    " + code + '\n');
    }
    return fmt::format("{}", fmt::join(after, ""));
  }

 private:
  struct statement {
    std::string code;
    std::vector<std::size_t> used;
    bool is_effect = false;
  };

  std::vector<statement> statements_ = std::vector<statement>(1);
  std::map<std::string, std::size_t> known_;
};

/// A constant times a variable. A comparison gives 1 or 0.
struct symbol {
  double factor = 0;
  std::size_t variable = 0;
  statement_list* owner = nullptr;

  symbol() = default;
  symbol(double constant) : factor(constant) {}
  symbol(statement_list& list, const std::string& expression, std::vector<std::size_t> used = {})
      : factor(1), variable(list.variable(expression, std::move(used))), owner(&list) {}

  [[nodiscard]] bool is_constant() const { return variable == 0; }
  [[nodiscard]] bool is_zero() const { return factor == 0; }
  [[nodiscard]] symbol scaled(double by) const {
    symbol result = factor * by == 0 ? symbol() : *this;
    result.factor = factor * by;
    return result;
  }

  [[nodiscard]] std::string text() const {
    if (is_constant()) return fmt::format("({:a})", factor);
    return factor == 1 ? fmt::format("v{}", variable) : fmt::format("({:a} * v{})", factor, variable);
  }

  /// `pattern` has a {} for each argument. One of those is no constant.
  static symbol written(std::string_view pattern, std::initializer_list<symbol> arguments) {
    fmt::dynamic_format_arg_store<fmt::format_context> texts;
    std::vector<std::size_t> used;
    for (const symbol& each : arguments) {
      texts.push_back(each.text());
      used.push_back(each.variable);
    }
    return {*std::ranges::max(arguments, {}, &symbol::variable).owner, fmt::vformat(pattern, texts), used};
  }

  friend symbol operator-(const symbol& x) { return x.scaled(-1); }
  friend symbol operator+(symbol a, symbol b) {
    if (a.is_zero() || b.is_zero()) return a.is_zero() ? b : a;
    if (a.variable == b.variable) return a.unit().scaled(a.factor + b.factor);
    if (a.variable > b.variable) std::swap(a, b);
    return written("{} + {}", {a, b});
  }
  friend symbol operator-(const symbol& a, const symbol& b) { return a + -b; }
  friend symbol operator*(symbol a, symbol b) {
    if (a.variable > b.variable) std::swap(a, b);
    if (a.is_constant()) return b.scaled(a.factor);
    return written("{} * {}", {a.unit(), b.unit()}).scaled(a.factor * b.factor);
  }
  friend symbol operator/(const symbol& a, const symbol& b) {
    return b.is_constant() ? a.scaled(1 / b.factor) : written("{} / {}", {a, b});
  }
  symbol& operator+=(const symbol& x) { return *this = *this + x; }

  friend symbol operator<(const symbol& a, const symbol& b) {
    return a.is_constant() && b.is_constant() ? symbol(a.factor < b.factor ? 1 : 0)
                                              : written("{} < {} ? 1.0 : 0.0", {a, b});
  }
  friend symbol operator>(const symbol& a, const symbol& b) { return b < a; }
  friend symbol select(const symbol& condition, const symbol& yes, const symbol& no) {
    if (condition.is_constant()) return condition.is_zero() ? no : yes;
    return written("{} != 0 ? {} : {}", {condition, yes, no});
  }

  friend symbol sqrt(const symbol& x) { return x.is_constant() ? std::sqrt(x.factor) : written("sqrt({})", {x}); }
  friend symbol exp(const symbol& x) { return x.is_constant() ? std::exp(x.factor) : written("exp({})", {x}); }
  friend symbol log(const symbol& x) { return x.is_constant() ? std::log(x.factor) : written("log({})", {x}); }
  friend symbol sin(const symbol& x) { return x.is_constant() ? std::sin(x.factor) : written("sin({})", {x}); }
  friend symbol cos(const symbol& x) { return x.is_constant() ? std::cos(x.factor) : written("cos({})", {x}); }

 private:
  [[nodiscard]] symbol unit() const {
    symbol result = *this;
    result.factor = 1;
    return result;
  }
};

inline complex<symbol> multiply_add(const complex<symbol>& a, const complex<symbol>& b, const complex<symbol>& c) {
  return {c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re};
}

}  // namespace amp::detail
