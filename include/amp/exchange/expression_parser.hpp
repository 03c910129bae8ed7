// Parses the expressions of serialised models, which are written as in Julia:
//
//   sum      product {("+" | "−") product}
//   product  signed {("*" | "/") signed}
//   signed   ("+" | "−") signed | number [power] | power      a number binds what follows it at once: 1/2s is 1/(2s)
//   power    atom [("^" | "**") signed]
//   atom     number | name | name "(" sum ")" | "(" sum ")"
//
// muparser, which reads the cuts, has no complex numbers and no derivatives.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/exchange/expression_builder.hpp>

namespace amp::detail {

class expression_parser {
 public:
  /// The parameters are numbered as in `names`. `variable` is a further name for s.
  static expression_program parse(const std::string& text, const std::vector<std::string>& names,
                                  const std::string& variable = {}) {
    limits::require(text.size(), limits::expression_bytes, "bytes in it");
    expression_builder steps;
    expression_parser parser(text, steps, names, variable);
    const std::size_t result = parser.whole();
    expression_program program{text, std::move(parser.mentions_)};
    steps.finish(result, program);
    return program;
  }

 private:
  using kind = expression_step::kind;

  expression_parser(std::string_view text, expression_builder& steps, const std::vector<std::string>& names,
                    std::string_view variable)
      : text_(text), steps_(steps), names_(names), declared_variable_(variable) {}

  [[noreturn]] void refuse(const std::string& fault) const {
    const auto is_first_byte = [](unsigned char c) { return (c & 0xc0U) != 0x80; };
    throw input_error(
        fmt::format("{} at character {}", fault, std::ranges::count_if(text_.substr(0, at_), is_first_byte) + 1));
  }

  void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool take(std::string_view symbol) {
    skip_blanks();
    const bool found = text_.substr(at_).starts_with(symbol);
    at_ += found ? symbol.size() : 0;
    return found;
  }
  bool take_minus() { return take("-") || take("−"); }

  [[nodiscard]] unsigned char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  [[nodiscard]] bool is_at_number() const { return std::isdigit(next()) != 0 || next() == '.'; }
  [[nodiscard]] bool is_at_letter() const {
    return std::isalpha(next()) != 0 || next() == '_' || (next() >= 0x80 && !text_.substr(at_).starts_with("−"));
  }

  std::size_t whole() {
    const std::size_t result = sum();
    if (at_ < text_.size()) refuse(next() == ')' ? "there is a ')' too many" : "one of + - * / ^ is expected");
    return result;
  }

  std::size_t sum() {
    for (std::size_t left = product();;) {
      const bool adds = take("+");
      if (!adds && !take_minus()) return left;
      left = steps_.applied(adds ? kind::sum : kind::difference, left, product());
    }
  }

  std::size_t product() {
    for (std::size_t left = signed_power();;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return left;
      left = steps_.applied(multiplies ? kind::product : kind::ratio, left, signed_power());
    }
  }

  /// Every recursion passes here.
  std::size_t signed_power() {
    if (++depth_ > limits::nesting) refuse(fmt::format("it is nested over {} deep", limits::nesting));
    std::size_t result = 0;
    if (take("+")) {
      result = signed_power();
    } else if (take_minus()) {
      const std::size_t minus_one = steps_.constant(-1.0);
      result = steps_.applied(kind::product, minus_one, signed_power());
    } else if (is_at_number()) {
      result = number();
      result = is_at_letter() || next() == '(' ? steps_.applied(kind::product, result, raised(atom())) : raised(result);
    } else {
      result = raised(atom());
    }
    --depth_;
    return result;
  }

  std::size_t raised(std::size_t base) { return take("^") || take("**") ? steps_.power(base, signed_power()) : base; }

  std::size_t number() {
    double value = 0;
    const auto [end, fault] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (fault != std::errc{}) refuse("a number is malformed or out of range");
    at_ = end - text_.data();
    return steps_.constant(value);
  }

  /// After its opening.
  std::size_t bracket() {
    const std::size_t inside = sum();
    if (!take(")")) refuse("')' is expected");
    return inside;
  }

  std::size_t atom() {
    if (take("(")) return bracket();
    if (!is_at_letter()) refuse("a number, a name or '(' is expected");
    const std::size_t start = at_;
    while (is_at_letter() || std::isdigit(next()) != 0) ++at_;
    const std::string name(text_.substr(start, at_ - start));
    return take("(") ? called(name) : named(name, start);
  }

  /// "σ", "σ1", "s", "m_12_sq" and the like.
  [[nodiscard]] bool is_variable(std::string name) const {
    if (name == declared_variable_) return true;
    if (!name.starts_with("σ") && !name.starts_with("sigma") && !name.starts_with('m'))
      return name == "s" || name == "x";
    std::erase_if(name, [](unsigned char c) { return std::isdigit(c) != 0 || c == '_'; });
    return name == "σ" || name == "sigma" || name == "msq";
  }

  std::size_t named(const std::string& name, std::size_t start) {
    if (argument_ && name == "x") return *argument_;
    if (const std::size_t k = index_in(names_, name); k < names_.size()) {
      mentions_.push_back({start, name.size(), k});
      return steps_.parameter(k);
    }
    if (name == "i" || name == "im") return steps_.constant({0.0, 1.0});
    if (name == "pi" || name == "π") return steps_.constant(std::numbers::pi);
    const std::size_t end = std::exchange(at_, start);
    if (!is_variable(name))
      refuse(fmt::format("'{:.40}' is neither a parameter nor the squared mass (σ, s or m_12_sq)", name));
    if (!variable_.empty() && variable_ != name)
      refuse(fmt::format("a lineshape has one squared mass, but {:.40} is followed by {:.40}", variable_, name));
    at_ = end;
    variable_ = name;
    mentions_.push_back({start, name.size(), {}});
    return steps_.variable();
  }

  std::size_t called(const std::string& name) {
    static constexpr std::array<std::pair<std::string_view, kind>, 6> basic{{{"sqrt", kind::sqrt},
                                                                             {"exp", kind::exp},
                                                                             {"log", kind::log},
                                                                             {"abs", kind::abs},
                                                                             {"sign", kind::sign},
                                                                             {"real", kind::real}}};
    struct definition {
      std::string_view name;
      std::string_view text;
      bool keeps_real = true;
    };
    static constexpr std::array<definition, 14> defined{{{"imag", "real(-i*x)"},
                                                         {"conj", "2*real(x) - x"},
                                                         {"abs2", "real(x)^2 + imag(x)^2"},
                                                         {"angle", "imag(log(x))"},
                                                         {"log10", "log(x)/log(10)", false},
                                                         {"sinh", "(exp(x) - exp(-x))/2"},
                                                         {"cosh", "(exp(x) + exp(-x))/2"},
                                                         {"tanh", "1 - 2/(exp(2*x) + 1)"},
                                                         {"sin", "-i*sinh(i*x)"},
                                                         {"cos", "cosh(i*x)"},
                                                         {"tan", "sin(x)/cos(x)"},
                                                         {"atan", "(log(1 + i*x) - log(1 - i*x))/(2*i)"},
                                                         {"asin", "-i*log(i*x + sqrt(1 - x^2))", false},
                                                         {"acos", "pi/2 - asin(x)", false}}};
    for (const auto& [known, type] : basic) {
      if (name == known) return steps_.applied(type, bracket());
    }
    const auto* const found = std::ranges::find(defined, name, &definition::name);
    if (found == defined.end()) refuse(fmt::format("'{:.40}' is no function that amp knows,", name));
    const std::vector<std::string> none;
    expression_parser inner(found->text, steps_, none, {});
    inner.argument_ = bracket();
    const std::size_t result = inner.whole();
    return found->keeps_real && steps_.is_real(*inner.argument_) ? steps_.applied(kind::real, result) : result;
  }

  std::string_view text_;
  expression_builder& steps_;
  const std::vector<std::string>& names_;
  std::string_view declared_variable_;
  std::string variable_;                 // as it was first named
  std::optional<std::size_t> argument_;  // of a function that is defined by others
  std::vector<expression_program::mention> mentions_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace amp::detail
