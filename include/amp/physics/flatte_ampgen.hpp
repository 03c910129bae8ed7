// Flatté's propagator in AmpGen's parameters: 1 / (m0² − s − i m0 Γ(s)), with Γ = g (ρ_1 + ratio ρ_2). In GeV, with
// the ρ of flatte.hpp.
#pragma once

#include <cstddef>
#include <utility>

#include <amp/physics/flatte.hpp>
#include <amp/physics/normalised.hpp>

namespace amp {

/// The channels of `flatte_ampgen`, and its variants.
struct flatte_form {
  channel_density first;
  channel_density second;
  bool cuts_second = false;    ///< ρ_2 is 0 below its threshold.
  bool is_normalised = false;  ///< It has the √k of `normalised`, with the complex Γ(s) for Γ0.
};

namespace detail {

struct flatte_ampgen_formula : flatte_formula {
  bool cuts_second;
  bool is_normalised;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto values) const {
    return
        [this, m0 = values[0], g = values[1], ratio = values[2]](const any_vertex_point auto& x, any_cache auto cache) {
          const auto width =
              g * (complex(cache[0], cache[1]) + ratio * complex(cache[2], (cuts_second ? 0 : 1.0) * cache[3]));
          const auto propagator = 1.0 / complex(square(m0) - x.s + m0 * width.im, -m0 * width.re);
          return is_normalised ? root_of_k(m0, width) * propagator : propagator;
        };
  }
};

}  // namespace detail

/// Parameters: mass, g, ratio. The last two are by default AmpGen's for the f0(980).
inline lineshape_expression<detail::flatte_ampgen_formula> flatte_ampgen(flatte_form form) {
  return {{{{}, {std::move(form.first), std::move(form.second)}}, form.cuts_second, form.is_normalised},
          {detail::positive("mass"), detail::positive("g", 0.165), detail::positive("ratio", 4.21)},
          "Flatte of AmpGen"};
}

}  // namespace amp
