// An expression of a serialised model, as it is being written. It has plain numbers, and σ for the squared mass.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <amp/core/complex.hpp>

namespace amp::detail {

/// Arithmetic on it writes the operations out, with the brackets that they need. Numbers are combined at once.
class formula_text {
 public:
  formula_text(double x) : formula_text(std::complex<double>(x)) {}
  formula_text(const complex<double>& z) : formula_text(std::complex(z.re, z.im)) {}
  formula_text(std::complex<double> z) : number_(z), text_(fmt::format("{}", z.real() + 0.0)) {
    binding_ = z.real() < 0 ? binding::sum : binding::atom;
    if (z.imag() == 0) return;
    const std::string size = std::abs(z.imag()) == 1 ? "i" : fmt::format("{}*i", std::abs(z.imag()));
    binding_ = z.real() != 0 || z.imag() < 0 ? binding::sum : binding::product;
    text_ = z.real() != 0 ? text_ + (z.imag() < 0 ? " - " : " + ") + size : (z.imag() < 0 ? "-" : "") + size;
  }

  static formula_text s() { return {"σ", binding::atom}; }
  static formula_text verbatim(std::string text) { return {std::move(text), binding::sum}; }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string as_atom() const { return within(binding::atom); }
  /// If it is one.
  [[nodiscard]] const std::optional<std::complex<double>>& number() const { return number_; }

  friend formula_text operator+(const formula_text& a, const formula_text& b) {
    if (a.number_ && b.number_) return *a.number_ + *b.number_;
    if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
    return {a.text_ + " + " + b.within(binding::product), binding::sum};
  }
  friend formula_text operator-(const formula_text& a, const formula_text& b) {
    if (a.number_ && b.number_) return *a.number_ - *b.number_;
    if (b.is(0)) return a;
    return {(a.is(0) ? "-" : a.text_ + " - ") + b.within(binding::product), binding::sum};
  }
  friend formula_text operator*(const formula_text& a, const formula_text& b) {
    if (a.number_ && b.number_) return *a.number_ * *b.number_;
    if (a.is(0) || b.is(0)) return 0.0;
    if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
    return {a.within(binding::product) + "*" + b.within(binding::product), binding::product};
  }
  friend formula_text operator/(const formula_text& a, const formula_text& b) {
    if (a.number_ && b.number_) return *a.number_ / *b.number_;
    if (a.is(0) || b.is(1)) return a;
    return {a.within(binding::product) + "/" + b.within(binding::power), binding::product};
  }

  [[nodiscard]] formula_text to_the(int n) const {
    if (n <= 1) return n == 0 ? 1.0 : *this;
    if (number_) return *this * to_the(n - 1);
    return {fmt::format("{}^{}", as_atom(), n), binding::power};
  }

  friend formula_text sqrt(const formula_text& x) { return x.number_ ? std::sqrt(*x.number_) : x.inside("sqrt"); }
  friend formula_text exp(const formula_text& x) { return x.number_ ? std::exp(*x.number_) : x.inside("exp"); }
  friend formula_text log(const formula_text& x) { return x.inside("log"); }
  /// Of a real number.
  friend formula_text abs(const formula_text& x) { return sqrt(x.to_the(2)); }
  /// +i √|x| where x is negative. Julia takes no root of a negative real number.
  friend formula_text complex_sqrt(const formula_text& x) { return verbatim(x.text_ + " + 0*i").inside("sqrt"); }
  /// 1 where x > 0, and otherwise 0.
  friend formula_text step(const formula_text& x) { return x.inside("sign") * (x.inside("sign") + 1) / 2; }

 private:
  enum class binding { sum, product, power, atom };

  formula_text(std::string text, binding of) : text_(std::move(text)), binding_(of) {}

  [[nodiscard]] bool is(double x) const { return number_ == x; }
  [[nodiscard]] std::string within(binding needed) const { return binding_ < needed ? "(" + text_ + ")" : text_; }
  [[nodiscard]] formula_text inside(const std::string& function) const {
    return {function + "(" + text_ + ")", binding::atom};
  }

  std::optional<std::complex<double>> number_;
  std::string text_;
  binding binding_ = binding::atom;
};

}  // namespace amp::detail
