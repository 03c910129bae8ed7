// Lineshapes from natural cubic splines in s, in GeV², on evenly spaced knots. Outside its range, on either side, such
// a spline has the value of its last knot. They are AmpGen's GSpline and MIPWA:
//
//   spline_width       1 / (m0² + δ(s) − δ(m0²) − s − i m0 Γ0 w(s)/w(m0²))
//   even_spline_wave   the spline through complex values, each of which is a coupling
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/cubic_spline.hpp>
#include <amp/physics/lineshape_sum.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {

/// Values at evenly spaced s.
template <class Value>
struct even_knots {
  double low;   ///< The s of the first, in GeV².
  double high;  ///< That of the last.
  std::vector<Value> values;
};

namespace detail {

class even_spline {
 public:
  explicit even_spline(const even_knots<double>& knots)
      : inside_(positions(knots), knots.values), low_(knots.low), high_(knots.high), outside_(knots.values.back()) {}

  template <real_number T>
  T operator()(const T& s) const {
    return select(s > low_ && s < high_, inside_(s), outside_);
  }

  [[nodiscard]] const cubic_spline& inside() const { return inside_; }
  [[nodiscard]] double outside() const { return outside_; }

 private:
  static std::vector<double> positions(const even_knots<double>& knots) {
    std::vector<double> s(knots.values.size());
    for (std::size_t k = 0; k < s.size(); ++k) s[k] = knots.low + (knots.high - knots.low) * k / (s.size() - 1.0);
    return s;
  }

  cubic_spline inside_;
  double low_;
  double high_;
  double outside_;
};

struct spline_width_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  even_spline width;
  std::optional<even_spline> shift;

  static std::size_t cache_size() { return 2; }

  void fill_cache(const any_vertex_point auto& x, any_cache auto cache) const {
    cache.set(0, width(x.s));
    cache.set(1, shift ? x.s - (*shift)(x.s) : x.s);
  }

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto values) const {
    const auto s0 = square(values[0]);
    return [pole = shift ? s0 - (*shift)(s0) : s0, strength = -values[0] * values[1] / width(s0)](
               const any_vertex_point auto& /*x*/, any_cache auto cache) {
      return 1.0 / complex(pole - cache[1], strength * cache[0]);
    };
  }
};

/// The spline that is 1 at one knot and 0 at the others.
struct even_knot_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool has_parameters = false;
  even_spline spline;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto /*values*/) const {
    return [this](const any_vertex_point auto& x, any_cache auto /*cache*/) { return spline(x.s); };
  }
};

}  // namespace detail

/// Parameters: mass, width. The table w has any scale, and δ is in GeV².
inline lineshape_expression<detail::spline_width_formula> spline_width(
    const even_knots<double>& w, const std::optional<even_knots<double>>& delta = {}) {
  return {{{}, detail::even_spline(w), std::optional<detail::even_spline>(delta)},
          {detail::positive("mass"), detail::positive("width")},
          "Breit-Wigner with a spline as its width"};
}

/// The couplings are called RESONANCE_knot0 and so on, unless they have names. Fix the coupling of the term.
inline lineshape_sum<detail::even_knot_formula> even_spline_wave(const even_knots<coupling>& knots) {
  if (knots.values.empty()) throw input_error("a spline wave needs knots");
  std::vector<weighted_lineshape<detail::even_knot_formula>> basis;
  for (std::size_t k = 0; k < knots.values.size(); ++k) {
    even_knots<double> unit{knots.low, knots.high, std::vector<double>(knots.values.size())};
    unit.values[k] = 1;
    basis.push_back({knots.values[k].named_by_default("_knot" + std::to_string(k)),
                     {{{}, detail::even_spline(unit)}, {}, "spline knot " + std::to_string(k)}});
  }
  return detail::sum_of_list(std::move(basis));
}

}  // namespace amp
