#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include <boost/math/quadrature/gauss.hpp>
#include <fmt/format.h>

#include <amp/language/kinds.hpp>
#include <amp/yields/leptonic_rates.hpp>

namespace amp {
namespace detail {

/// A form factor's shape at a block of q², with the derivatives that its arguments carry.
template <class Number>
std::vector<Number> shape_values(const factor_kernel& kernel, std::span<const Number> arguments, const column& q2) {
  kernel_arguments bound{derivative_order::value, 1, {0}, {{0, 0}}};  // the radius
  for (const Number& each : arguments) {
    bound.values.push_back(value_of(each));
    bound.seeds.emplace_back();
    if constexpr (is_dual<Number>) bound.seeds.back() = {each.d[0], each.d[1]};
  }
  if constexpr (is_dual<Number>)
    bound.order = Number::size == 2 ? derivative_order::gradient : derivative_order::hessian;
  std::vector<column> inputs(1 + kernel.cache_size(), q2);
  kernel.fill_cache({}, inputs.data(), 1);
  std::array<complex_column, 6> jet{};
  kernel_outputs outputs;
  std::ranges::transform(jet, outputs.columns.begin(), [](complex_column& each) { return &each; });
  kernel.bind({}, bound)(inputs.data(), {&outputs, 1});
  std::vector<Number> values(jet[0].re.lanes.begin(), jet[0].re.lanes.end());
  if constexpr (is_dual<Number>) {
    for (std::size_t k = 0; k < Number::size * block_size; ++k)
      values[k % block_size].d[k / block_size] = jet[1 + k / block_size].re.lanes[k % block_size];
  }
  return values;
}

/// Σ weight × a(q²) × b(q²).
inline quantity weighted_product(const declared_factor& a, const declared_factor& b, const column& q2,
                                 const column& weights) {
  std::vector<quantity> arguments(a.parameters.begin(), a.parameters.end());
  arguments.insert(arguments.end(), b.parameters.begin(), b.parameters.end());
  const auto sum = [first = a.kernel, second = b.kernel, split = a.parameters.size(), q2,
                    weights]<class Number>(std::span<const Number> all) {
    const auto left = shape_values(*first, all.first(split), q2);
    const auto right = shape_values(*second, all.subspan(split), q2);
    Number total = 0.0;
    for (std::size_t k = 0; k < block_size; ++k) total = total + weights.lanes[k] * left[k] * right[k];
    return total;
  };
  return function_of_all(sum, arguments);
}

}  // namespace detail

AMP_INLINE measurement leptonic_width(const particle_value& meson, const particle_value& lepton,
                                      const measurement& f_times_V) {
  if (lepton.lepton_family == 0 || lepton.charge == 0 || meson.spin > 1 || !(lepton.mass < meson.mass))
    throw input_error(fmt::format("{} has no leptonic decay to {}", meson.name, lepton.name));
  if (std::abs(f_times_V.value) > 5) throw input_error(fmt::format("f |V| is {}; amp needs GeV", f_times_V.value));
  const double mu2 = square(lepton.mass / meson.mass);
  const double spin_factor = meson.spin == 0 ? mu2 / 8 : (1 + mu2 / 2) / 12;
  return square(fermi_constant) * std::pow(meson.mass, 3) * square(1 - mu2) * spin_factor / std::numbers::pi *
         f_times_V * f_times_V;
}

AMP_INLINE measurement decay_constant_times_V(const particle_value& meson, const particle_value& lepton,
                                              const measurement& branching_fraction, const measurement& lifetime,
                                              const measurement& radiative_factor) {
  if (!(branching_fraction.value > 0 && branching_fraction.value < 1 && lifetime.value > 1e-8))
    throw input_error("f |V| needs a branching fraction between 0 and 1, and a lifetime in femtoseconds");
  return sqrt(branching_fraction * hbar /
              (lifetime.as_systematic("lifetime") * radiative_factor.as_systematic("radiation") *
               leptonic_width(meson, lepton, 1)));
}

AMP_INLINE semileptonic_rates::semileptonic_rates(const particle_value& parent, const particle_value& hadron,
                                                  const particle_value& lepton, quantity f_times_V,
                                                  const form_factors::scalar& factors)
    : parent_mass_(parent.mass),
      hadron_mass_(hadron.mass),
      lepton_mass_(lepton.mass),
      f_times_V_(std::move(f_times_V)),
      factors_(factors.parts({std::string(hadron.name), parent.mass, hadron.mass})) {
  if (lepton.lepton_family == 0 || lepton.charge == 0 || hadron.spin != 0 ||
      parent.charge != hadron.charge + lepton.charge || !(parent.mass > hadron.mass + lepton.mass))
    throw input_error(fmt::format("{} has no decay to {} {} and a neutrino with these form factors", parent.name,
                                  hadron.name, lepton.name));
  for (const auto& each : factors_) detail::attach_block_code(detail::q2_kinds{}, each.shape.kernel);
  if (!factors_[0].shape.kernel->is_real() || !factors_[1].shape.kernel->is_real())
    throw input_error("a form factor of a rate must be real");
}

// The rule runs in t = √(q²max − q²), in which the hadron's momentum has no root at its end.
AMP_INLINE quantity semileptonic_rates::integral(integrand kind, const q2_range& range) const {
  using rule = boost::math::quadrature::gauss<double, detail::block_size>;
  const double m2 = square(lepton_mass_);
  const double top = square(parent_mass_ - hadron_mass_);
  if (!(std::max(range.low, m2) < std::min(range.high, top)))
    throw input_error(
        fmt::format("the range {}:{} of q² is empty, or outside {:.4g}:{:.4g} GeV²", range.low, range.high, m2, top));
  const double t_low = std::sqrt(top - std::min(range.high, top));
  const double t_high = std::sqrt(top - std::max(range.low, m2));
  const double splitting = square(parent_mass_) - square(hadron_mass_);
  detail::column points{};
  detail::column weights{};
  for (std::size_t k = 0; k < detail::block_size; ++k) {
    const double t = std::lerp(t_low, t_high, 0.5 + (k % 2 == 0 ? 0.5 : -0.5) * rule::abscissa()[k / 2]);
    const double q2 = points.lanes[k] = top - t * t;
    const double X = t * std::sqrt(square(parent_mass_ + hadron_mass_) - q2) / 2;  // m_D p
    const std::array by_kind{(1 + m2 / (2 * q2)) * X * X, 3 * m2 / (8 * q2) * square(splitting),
                             -3 * m2 / (4 * q2) * X * splitting};
    weights.lanes[k] = rule::weights()[k / 2] * (t_high - t_low) * t * square(1 - m2 / q2) * X *
                       by_kind[static_cast<std::size_t>(kind)];
  }
  return detail::weighted_product(factors_[kind == integrand::scalar_part ? 1 : 0].shape,
                                  factors_[kind == integrand::vector_part ? 0 : 1].shape, points, weights);
}

AMP_INLINE quantity semileptonic_rates::width(const q2_range& range) const {
  const double constant = square(fermi_constant) / (24 * std::pow(std::numbers::pi * parent_mass_, 3));
  return constant * f_times_V_ * f_times_V_ *
         (integral(integrand::vector_part, range) + integral(integrand::scalar_part, range));
}

AMP_INLINE quantity semileptonic_rates::forward_backward_asymmetry(const q2_range& range) const {
  return integral(integrand::asymmetry, range) /
         (integral(integrand::vector_part, range) + integral(integrand::scalar_part, range));
}

AMP_INLINE std::vector<named_quantity> semileptonic_rates::partial_rates(const std::string& name,
                                                                         const real_vector& edges) const {
  constexpr double per_nanosecond = 1e6 / hbar;
  std::vector<named_quantity> rates;
  for (std::size_t k = 1; k < edges.size(); ++k)
    rates.push_back({name + std::to_string(k), per_nanosecond * width({edges[k - 1], edges[k]})});
  return rates;
}

}  // namespace amp
