// The spin factors of a spinless parent → R c, R → a b, from the products of the three momenta. With P = R + c:
//
//   covariant   t_L(R, c)·t_L(a, b) of covariant.hpp, multiplied out.
//   Zemach's    t_L(u)·t_L(a, b) with both tensors in the rest frame of R, where u = −2c (Phys. Rev. 133, B1201).
//
// For L = 1 Zemach's is s_bc − s_ac + (M² − m_c²)(m_a² − m_b²)/s, and the covariant one (M² + s − m_c²)/2M² times that.
#pragma once

#include <amp/physics/four_vector.hpp>

namespace amp::detail {

/// t is the part of a − b that is transverse to R.
template <real_number T>
class three_body_products {
 public:
  /// a, b and c are the momenta 0, 1 and 2. p.dot(i, j) is the product of two, p.inverse_s() is 1/R², and
  /// p.inverse_total() is 1/P².
  explicit three_body_products(const auto& p)
      : s_(p.dot(0, 0) + p.dot(1, 1) + 2.0 * p.dot(0, 1)),
        inverse_s_(p.inverse_s()),
        inverse_M2_(p.inverse_total()),
        cc_(p.dot(2, 2)),
        Rc_(p.dot(0, 2) + p.dot(1, 2)) {
    const T difference = p.dot(0, 0) - p.dot(1, 1);
    tc_ = p.dot(0, 2) - p.dot(1, 2) - difference * Rc_ * inverse_s_;
    tt_ = s_ - 4.0 * p.dot(0, 1) - difference * difference * inverse_s_;
  }

  [[nodiscard]] T zemach(int wave) const {
    const T along = -2.0 * tc_;
    if (wave < 2) return wave == 0 ? T(1.0) : along;
    const T lengths2 = 4.0 * (cc_ - Rc_ * Rc_ * inverse_s_) * tt_;
    return wave == 2 ? along * along - lengths2 / 3.0 : along * (along * along - 0.6 * lengths2);
  }

  /// Of the angle between a and the flight of R, in the rest frame of R. It is 0 where either is at rest.
  [[nodiscard]] T helicity_cosine() const {
    const T lengths2 = (cc_ - Rc_ * Rc_ * inverse_s_) * tt_;
    return select(lengths2 > 0.0, tc_ / sqrt(at_least(lengths2, tc_ * tc_)), 0.0);
  }

  /// r is the part of R − c that is transverse to P, and g_R and g_P are the metrics transverse to R and to P.
  [[nodiscard]] T covariant(int wave) const {
    const T PR = s_ + Rc_;
    const T rt = -2.0 * PR * tc_ * inverse_M2_;
    if (wave < 2) return wave == 0 ? T(1.0) : rt;
    const T rR = 2.0 * (s_ * cc_ - Rc_ * Rc_) * inverse_M2_;
    const T rr = 2.0 * rR;
    const T traces =
        rr * (tt_ - tc_ * tc_ * inverse_M2_) + tt_ * (rr - rR * rR * inverse_s_);  // r² t g_P t + t² r g_R r
    const T metrics = 2.0 + PR * PR * inverse_M2_ * inverse_s_;                    // g_R·g_P
    if (wave == 2) return rt * rt - (1.0 / 3) * traces + (1.0 / 9) * rr * tt_ * metrics;
    const T crossed = rt + tc_ * PR * rR * inverse_M2_ * inverse_s_;  // t g_P g_R r
    return rt * (rt * rt - 0.6 * traces) + 0.12 * rr * tt_ * (metrics * rt + 2.0 * crossed);
  }

 private:
  T s_;
  T inverse_s_;
  T inverse_M2_;
  T cc_;
  T Rc_;
  T tc_;
  T tt_;
};

}  // namespace amp::detail
