// The rate of a correlated pair of neutral mesons, integrated over both decay times. A, Ā, B, B̄ and C are as in
// language/tag.hpp, x = (m₁ − m₂)/Γ and y = (Γ₁ − Γ₂)/2Γ with state 1 CP-even, and q/p = 1. With
//
//   Ψ = A B̄ + C Ā B,   Φ = A B + C Ā B̄,   e₁,₂(t) = exp[−(1 ± (y + ix)) Γt/2],
//
// the amplitude is u (Ψ + Φ)/2 + v (Ψ − Φ)/2. For C even u = e₁(t) e₁(t′) and v = e₂(t) e₂(t′), and for C odd
// u = e₂(t) e₁(t′) and v = e₁(t) e₂(t′). The integral of its square is α |Ψ|² + β |Φ|² + 2 Re(ζ conj(Ψ) Φ).
#pragma once

namespace amp::detail {

/// ∫|B|², ∫|B̄|², and the real and imaginary parts of ∫B conj(B̄), over a bin or all of phase space.
template <class Number>
struct flavour_moments {
  Number share;
  Number mirror_share;
  Number cosine;
  Number sine;
};

/// The rate beside a tag is own |A|² + other |Ā|² + 2 Re((re + i im) conj(A) Ā).
template <class Number>
struct flavour_form {
  Number own;
  Number other;
  Number re;
  Number im;

  [[nodiscard]] Number rate(const flavour_moments<Number>& a) const {
    return own * a.share + other * a.mirror_share + 2.0 * (re * a.cosine + im * a.sine);
  }
};

/// Without mixing. `parity` is C.
template <class Number>
flavour_form<Number> form_beside(const flavour_moments<Number>& b, double parity) {
  return {b.mirror_share, b.share, parity * b.cosine, parity * b.sine};
}

/// α, β and ζ. They take any number that has the four operations.
template <class Number>
class pair_rates {
 public:
  Number alpha;
  Number beta;
  Number zeta_re;
  Number zeta_im;

  pair_rates(const Number& x, const Number& y, double parity)
      : pair_rates(parity > 0 ? of_even(x, y) : of_odd(x, y), parity) {}

  [[nodiscard]] flavour_form<Number> beside(const flavour_moments<Number>& b) const {
    const Number even_part = 2.0 * zeta_re * b.cosine;
    const Number odd_part = 2.0 * zeta_im * b.sine;
    return {alpha * b.mirror_share + beta * b.share + even_part - odd_part,
            alpha * b.share + beta * b.mirror_share + even_part + odd_part,
            parity_ * ((alpha + beta) * b.cosine + zeta_re * (b.mirror_share + b.share)),
            parity_ * ((alpha - beta) * b.sine + zeta_im * (b.mirror_share - b.share))};
  }

 private:
  /// Of |u|², |v|² and u conj(v).
  struct integrals {
    Number first;
    Number second;
    Number re;
    Number im;
  };

  static integrals of_even(const Number& x, const Number& y) {
    const Number size = 1.0 / ((1.0 + x * x) * (1.0 + x * x));
    return {1.0 / ((1.0 + y) * (1.0 + y)), 1.0 / ((1.0 - y) * (1.0 - y)), (1.0 - x * x) * size, -2.0 * x * size};
  }

  static integrals of_odd(const Number& x, const Number& y) {
    const Number both = 1.0 / (1.0 - y * y);
    return {both, both, 1.0 / (1.0 + x * x), Number(0.0)};
  }

  pair_rates(const integrals& of, double parity)
      : alpha(0.25 * (of.first + of.second) + 0.5 * of.re),
        beta(0.25 * (of.first + of.second) - 0.5 * of.re),
        zeta_re(0.25 * (of.first - of.second)),
        zeta_im(0.5 * of.im),
        parity_(parity) {}

  double parity_;
};

}  // namespace amp::detail
