#pragma once

#include <cstddef>
#include <functional>

#include <amp/amplitude/likelihood.hpp>

namespace support {

/// Adds (w ∂g/∂w)² of each event to the variances of the gradient g at x, by finite differences.
inline void add_weight_effects(amp::real_vector& variances, const amp::real_vector& x, const amp::event_table& events,
                               const std::function<amp::likelihood(const amp::event_table&)>& function_on) {
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto gradient_at = [&](double factor) {
      amp::event_table changed = events;
      changed.weights[e] *= factor;
      return function_on(changed).evaluate(x, amp::derivative_order::gradient).gradient;
    };
    const amp::real_vector up = gradient_at(1.001);
    const amp::real_vector down = gradient_at(0.999);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double slope = (up[i] - down[i]) / 0.002;
      variances[i] += slope * slope;
    }
  }
}

}  // namespace support
