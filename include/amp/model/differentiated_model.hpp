// A bound model with its derivatives by the floating parameters: as a gradient, or carried by Ceres' Jets.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <amp/model/bound_gradient.hpp>
#include <amp/model/event_arguments.hpp>

namespace amp {
namespace detail {

inline void require_one_sum(const evaluation_plan& plan) {
  if (plan.sums > 1) [[unlikely]]
    throw error_saying(
        {"this model has parts that do not interfere, and so no one amplitude; take its intensity(p), or its sums(p, "
         "…)"});
}

}  // namespace detail

/// What `amplitude.with_gradient()` gives. A gradient has one entry for each of `amplitude.floating()`. Calls allocate
/// nothing, and several threads may make them at once.
template <class Kinds, std::size_t Size>
class differentiated_model {
 public:
  explicit differentiated_model(std::shared_ptr<const detail::bound_evaluator<Kinds, Size>> values)
      : own_(std::make_shared<const detail::bound_gradient<Kinds, Size>>(std::move(values))) {}

  /// The length of a gradient.
  [[nodiscard]] std::size_t size() const { return own_->values->state.floating.size(); }

  /// Gives M, and fills in its gradient.
  template <any_event Event, class T = detail::working_number<detail::component_of<Event>>>
  auto operator()(const Event& p, std::span<detail::complex_result<std::type_identity_t<T>>> gradient) const {
    detail::require_one_sum(*own_->values->plan);
    return detail::as_result(evaluated<T>(p, gradient, [&](const detail::event_values<T>& event) {
      complex<T> result = 0.0;
      own_->values->for_each_sum(event, [&](std::size_t /*k*/, const complex<T>& sum) { result = sum; });
      const complex<T> weight = 1.0;
      own_->differentiate(event, &weight,
                          [&](std::size_t i, const complex<T>& part) { gradient[i] += detail::as_result(part); });
      return result;
    }));
  }

  /// Gives |M|², summed over the incoherent parts, and fills in its gradient.
  template <any_event Event, class T = detail::working_number<detail::component_of<Event>>>
  T intensity(const Event& p, std::span<std::type_identity_t<T>> gradient) const {  // NOLINT(modernize-use-nodiscard)
    return evaluated<T>(p, gradient,
                        [&](const detail::event_values<T>& event) { return own_->intensity(event, gradient); });
  }

 private:
  template <plain_number T, any_event Event, class Entry>
  [[nodiscard]] auto evaluated(const Event& p, std::span<Entry> gradient, const auto& use) const {
    static_assert(!jet_number<detail::component_of<Event>>,
                  "amp: the momenta or the parameters may be Jets, and not both");
    detail::require_size(gradient.size(), size(), "places in a gradient");
    std::ranges::fill(gradient, 0.0);
    return own_->values->template evaluated<T>(detail::momenta_of<Size>(p, own_->values->size()), use);
  }

  std::shared_ptr<const detail::bound_gradient<Kinds, Size>> own_;
};

/// What `amplitude.at(x)` gives for Jets x. The chain rule is applied once an event, so its cost hardly grows with the
/// Jets' size.
template <jet_number Jet, class Kinds, std::size_t Size>
class jet_model {
 public:
  jet_model(differentiated_model<Kinds, Size> at_values, std::vector<Jet> x)
      : slopes_(std::move(at_values)), x_(std::move(x)) {}

  /// M.
  std::complex<Jet> operator()(const any_event auto& p) const {
    const std::span gradient(AMP_ON_THE_STACK(std::complex<double>, x_.size()), x_.size());
    const std::complex<double> z = slopes_(p, gradient);
    return {chained(z.real(), [&](std::size_t i) { return gradient[i].real(); }),
            chained(z.imag(), [&](std::size_t i) { return gradient[i].imag(); })};
  }

  /// |M|², summed over the incoherent parts.
  [[nodiscard]] Jet intensity(const any_event auto& p) const {
    const std::span gradient(AMP_ON_THE_STACK(double, x_.size()), x_.size());
    const double value = slopes_.intensity(p, gradient);
    return chained(value, [&](std::size_t i) { return gradient[i]; });
  }

 private:
  [[nodiscard]] Jet chained(double value, const std::invocable<std::size_t> auto& slope) const {
    Jet result(value);
    for (std::size_t i = 0; i < x_.size(); ++i) result.v += slope(i) * x_[i].v;
    return result;
  }

  differentiated_model<Kinds, Size> slopes_;
  std::vector<Jet> x_;
};

}  // namespace amp
