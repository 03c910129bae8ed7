// What AmpGen's expressions come to: scale × (a product of parameters) + offset. That is all that a model's ties can
// say, so any other function of a floating parameter is refused. Expressions are parsed, and nothing in them is run.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <map>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_options.hpp>

namespace amp::detail::ampgen {

/// A parameter p, or e^{i rate p}, or p + i q.
struct value_factor {
  enum class kind { plain, turn, pair };

  kind is;
  std::string p;
  std::string q = {};
  double rate = 1;
};

struct value {
  using number = std::complex<double>;

  number offset = 0;
  number scale = 0;
  std::vector<value_factor> factors = {};
  bool is_opaque = false;  ///< It is no such thing.

  static value opaque() { return {.is_opaque = true}; }

  [[nodiscard]] bool is_constant() const { return factors.empty() && !is_opaque; }
  [[nodiscard]] bool is_product() const { return !factors.empty() && offset == 0.0; }
  [[nodiscard]] bool is_linear() const { return factors.size() == 1 && factors[0].is == value_factor::kind::plain; }

  friend value operator*(value a, const value& b) {
    if (b.is_constant()) return {a.offset * b.offset, a.scale * b.offset, a.factors, a.is_opaque};
    if (a.is_constant()) return b * a;
    if (!a.is_product() || !b.is_product() || a.factors.size() + b.factors.size() > most::nesting) return opaque();
    append(a.factors, b.factors);
    return {0, a.scale * b.scale, a.factors};
  }

  friend value operator+(const value& a, const value& b) {
    if (b.is_constant()) return {a.offset + b.offset, a.scale, a.factors, a.is_opaque};
    if (a.is_constant() || (b.is_linear() && a.scale == number(0, 1) * b.scale && a.scale != 0.0)) return b + a;
    if (!a.is_linear() || !b.is_linear() || b.scale != number(0, 1) * a.scale) return opaque();
    return {a.offset + b.offset, a.scale, {{value_factor::kind::pair, a.factors[0].p, b.factors[0].p}}};
  }

  [[nodiscard]] value exponential() const {
    if (is_constant()) return {std::exp(offset)};
    if (!is_linear() || scale.real() != 0) return opaque();
    return {0, std::exp(offset), {{value_factor::kind::turn, factors[0].p, {}, scale.imag()}}};
  }

  [[nodiscard]] value real_part() const {
    const bool is_real = std::ranges::all_of(factors, [](const auto& f) { return f.is == value_factor::kind::plain; });
    return is_real ? value{offset.real(), scale.real(), factors, is_opaque} : opaque();
  }
};

class evaluator {
 public:
  /// With `keeps_fixed`, a fixed parameter is a factor too, and otherwise its number.
  evaluator(const options& given, bool keeps_fixed) : options_(&given), keeps_fixed_(keeps_fixed) {}

  /// Of a parameter that exists.
  value parameter(const std::string& name) { return whole(name).real_part(); }

  /// Of an expression with this name, or of NAME_Re and NAME_Im.
  value coupling(const std::string& name) {
    if (options_->find(name + "_Re") == nullptr) return whole(name);
    const value first = parameter(name + "_Re");
    const value second = value{{0, 1}} * parameter(name + "_Im");
    return options_->is_polar ? first * (value{options_->angle_unit} * second).exponential() : first + second;
  }

 private:
  /// The words of an expression that are still to be read.
  struct reading {
    const option_parameter* owner;
    std::span<const std::string> words;

    bool takes(std::string_view word) {
      if (words.empty() || words[0] != word) return false;
      words = words.subspan(1);
      return true;
    }
    [[nodiscard]] input_error error(const std::string& message) const { return owner->source->error(message); }
  };

  value whole(const std::string& name) {
    if (const auto found = known_.find(name); found != known_.end()) return found->second;
    const option_parameter& p = *options_->find(name);
    if (p.is_blind)
      throw p.source->error("the flag Blind has no counterpart; free it, and blind the model's parameter");
    if (p.expression.empty())
      return p.floats || keeps_fixed_ ? value{0, 1, {{value_factor::kind::plain, name}}} : value{p.value};
    reading text{&p, p.expression};
    if (text.words.size() > most::expression_words) throw text.error("this expression has more than 200 words");
    const value result = operation(text, 0);
    if (!text.words.empty()) throw text.error("'" + text.words[0] + "' is none of the operators + - * / ^");
    if (!std::isfinite(std::abs(result.offset) + std::abs(result.scale)))
      throw text.error("this expression is not a finite number");
    return known_[name] = result;
  }

  /// Each operator binds more tightly than the one before it, and from the left.
  value operation(reading& text, std::size_t level) {
    constexpr std::string_view operators = "+-*/^";
    if (level == operators.size()) return nested(text);
    value left = operation(text, level + 1);
    while (text.takes(operators.substr(level, 1))) left = applied(operators[level], left, operation(text, level + 1));
    return left;
  }

  static value applied(char sign, const value& a, const value& b) {
    if (sign == '+' || sign == '-') return a + value{sign == '+' ? 1.0 : -1.0} * b;
    if (sign == '*') return a * b;
    if (!b.is_constant()) return value::opaque();
    if (sign == '/') return a * value{1.0 / b.offset};
    return a.is_constant() ? value{std::pow(a.offset, b.offset)} : value::opaque();
  }

  value nested(reading& text) {
    if (++depth_ > most::nesting) throw text.error("expressions are nested more than 32 deep");
    value result = operand(text);
    --depth_;
    return result;
  }

  value operand(reading& text) {
    using number = value::number;
    static const std::map<std::string, number (*)(number)> functions{
        {"sin", [](number z) { return std::sin(z); }},         {"cos", [](number z) { return std::cos(z); }},
        {"tan", [](number z) { return std::tan(z); }},         {"asin", [](number z) { return std::asin(z); }},
        {"acos", [](number z) { return std::acos(z); }},       {"atan", [](number z) { return std::atan(z); }},
        {"sqrt", [](number z) { return std::sqrt(z); }},       {"log", [](number z) { return std::log(z); }},
        {"abs", [](number z) { return number(std::abs(z)); }}, {"real", [](number z) { return number(z.real()); }},
        {"imag", [](number z) { return number(z.imag()); }}};
    if (text.words.empty()) throw text.error("this expression ends early");
    const std::string& word = text.words[0];
    text.takes(word);
    if (word == "(") {
      value inner = operation(text, 0);
      if (!text.takes(")")) throw text.error("a ( is not closed, or what it holds is not joined by + - * / ^");
      return inner;
    }
    if (word == "exp") return nested(text).exponential();
    if (const auto function = functions.find(word); function != functions.end()) {
      const value argument = nested(text);
      return argument.is_constant() ? value{function->second(argument.offset)} : value::opaque();
    }
    return named(word, text);
  }

  value named(const std::string& word, const reading& text) {
    if (const auto literal = parse_number(word)) return {*literal};
    if (word == "PI" || word == "pi" || word == "M_PI") return {std::numbers::pi};
    if (word == "e") return {std::numbers::e};
    if (word == "i" || word == "I") return {{0, 1}};
    const auto is_known = [&](const std::string& name) {
      const option_parameter* found = options_->find(name);
      return found != nullptr && found->order < text.owner->order;
    };
    if (is_known(word)) return parameter(word);
    if (is_known(word + "_Re") && is_known(word + "_Im")) return coupling(word);
    throw text.error("'" + word + "' is no number, no parameter or earlier expression, and no function that has a " +
                     "counterpart; the words of an expression stand between spaces");
  }

  const options* options_;
  bool keeps_fixed_;
  std::size_t depth_ = 0;
  std::map<std::string, value> known_;
};

}  // namespace amp::detail::ampgen
