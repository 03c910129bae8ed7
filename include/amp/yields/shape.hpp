// A real density in one, two or three observables, normalised over their ranges.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <amp/yields/formula_shape.hpp>
#include <amp/yields/quantity.hpp>

namespace amp {
namespace detail {

/// The weight times the kernel. A shape is a sum of these.
struct shape_term {
  quantity weight;
  shape_pointer kernel;
  std::vector<quantity> arguments;
};

/// Observables that it does not name keep their ranges.
struct shape_window {
  shape_pointer kernel;
  observables sides;

  [[nodiscard]] const observable& along(const observable& axis) const {
    const auto named = std::ranges::find(sides, axis.name, &observable::name);
    return named == sides.end() ? axis : *named;
  }
};

}  // namespace detail

/// A Gaussian that smears a shape, and may shift it.
struct resolution {
  quantity shift;
  quantity width;
};

/// A normalised density, with its parameters.
class shape {
 public:
  AMP_INLINE shape(const detail::shape_pointer& kernel, const std::vector<quantity>& arguments,
                   std::string description);

  /// Its share inside a window. Observables that the window does not name keep their ranges.
  [[nodiscard]] AMP_INLINE quantity share_in(const observables& window) const;
  /// At one point, in the order of its observables, and at the declared values of its parameters.
  [[nodiscard]] AMP_INLINE double operator()(const real_vector& point) const;

  /// Normalised anew, if the two have an observable in common.
  [[nodiscard]] AMP_INLINE shape operator*(const shape& other) const;
  /// `share` times this shape, and the rest of the other.
  [[nodiscard]] AMP_INLINE shape mixed(const quantity& share, const shape& other) const;

  /// Smeared by a Gaussian along each of its observables, and normalised anew. What lies up to half a range beyond each
  /// end counts too.
  [[nodiscard]] AMP_INLINE shape convolved(const std::vector<resolution>& along) const;
  /// The same in one observable.
  [[nodiscard]] shape convolved(const quantity& shift, const quantity& width) const {
    return convolved(std::vector<resolution>{{shift, width}});
  }

  [[nodiscard]] const observables& axes() const { return terms_.front().kernel->axes(); }
  [[nodiscard]] const std::vector<detail::shape_term>& terms() const { return terms_; }
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  AMP_INLINE void normalise();

  std::vector<detail::shape_term> terms_;
  std::string description_;
};

namespace detail {

/// "gaussian(m; mean, 0.005)".
AMP_INLINE std::string shape_text(const std::string& kind, const observables& axes,
                                  const std::vector<quantity>& arguments);
AMP_INLINE std::string text_of(const quantity& q);
/// Throws unless the window lies within the ranges.
AMP_INLINE void check_window(const observables& window, const observables& axes);

template <class Function, std::size_t Arguments>
struct user_shape_formula {
  static constexpr shape_hazards hazards{.negative = true, .kinks = true};

  Function function;

  [[nodiscard]] auto density(auto arguments) const {
    return [this, arguments](auto... x) { return call_with<Arguments>(function, arguments, x...); };
  }
};

template <std::size_t Dimensions, class Function, class... Arguments>
shape user_shape(const observables& axes, const Function& function, const Arguments&... arguments) {
  using formula = user_shape_formula<Function, sizeof...(Arguments)>;
  return {std::make_shared<const formula_shape<formula, Dimensions>>(axes, formula{function}),
          {arguments...},
          shape_text("formula", axes, {arguments...})};
}

}  // namespace detail

/// The shapes of a yield fit.
namespace shapes {

/// Your own, in any normalisation: `formula(m, [](auto x, auto slope) { return 1 + slope * x; }, slope)`. As in a
/// lineshape, the lambda is generic, and has `select` in place of `if`.
shape formula(const observable& x, const auto& function, const std::convertible_to<quantity> auto&... arguments) {
  return detail::user_shape<1>(x, function, arguments...);
}

/// The same in two observables.
shape formula(const observable& x, const observable& y, const auto& function,
              const std::convertible_to<quantity> auto&... arguments) {
  return detail::user_shape<2>({x, y}, function, arguments...);
}

/// share × first + (1 − share) × second. For more than two, `second` is a sum itself.
inline shape sum(const quantity& share, const shape& first, const shape& second) { return first.mixed(share, second); }

}  // namespace shapes
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/shape.ipp>
#endif
