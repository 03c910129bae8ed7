// What a background's histogram in a square Dalitz plot is interpolated against.
//
// Towards the boundary its shape B may stay level, or grow as 1/J if its counts do not thin out. No polynomial follows
// that growth, which would pass for a narrow band. So B is J^(−α) times the interpolation, where α, from 0 to 1, is
// the power that leaves the logarithm of the bins' densities least curved.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/histogram_bins.hpp>

namespace amp::detail {

/// The value that this many are below, or a tenth of them.
inline double value_above(std::ptrdiff_t count, std::vector<double> values) {
  const auto last = values.begin() + std::min(count, std::ssize(values) / 10);
  std::ranges::nth_element(values, last);
  return *last;
}

/// J^(−power), as the mean over the images that keep the order. J is at least `least`.
inline event_function inverse_jacobian(const square_plot& plot, const particle_order& order, double power,
                                       double least) {
  return as_function([=](const event_block& block) {
    const std::vector<column> shares = order.shares(block);
    column sum{};
    for (std::size_t g = 0; g < shares.size(); ++g) {
      const column jacobians = plot.after(order.exchanges[g]).jacobian(block);
      for (std::size_t i = 0; i < packs_per_block; ++i)
        sum.store(i, sum.load(i) + shares[g].load(i) * exp(-power * log(max(jacobians.load(i), least))));
    }
    return sum;
  });
}

/// The slope of the second differences of ln density against those of ln ⟨1/J⟩. `divided` has each bin's Σ w/J.
inline double power_at_boundary(const histogram_bins& bins, const real_vector& divided) {
  constexpr double own_curvature = 0.1;  // of a shape, beside the counts' noise
  double products = 0;
  double squares = 0;
  const auto add = [&](const std::array<std::size_t, 3>& three) {
    double of_density = 0;
    double of_jacobian = 0;
    double variance = square(own_curvature);
    for (const std::size_t bin : three) {
      const double count = bins.map.values[bin];
      if (!(count > 0 && divided[bin] > 0 && bins.is_reached(bin))) return;
      const double factor = bin == three[1] ? -2 : 1;
      of_density += factor * std::log(bins.density(bin));
      of_jacobian += factor * std::log(divided[bin] / bins.weights[bin]);
      variance += square(factor) * ((bins.is_exact() ? 0 : bins.map.variances[bin] / square(count)) +
                                    bins.squared_weights[bin] / square(bins.weights[bin]));
    }
    products += of_density * of_jacobian / variance;
    squares += square(of_jacobian) / variance;
  };
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    for (std::size_t a = 0; a < bins.map.axes.size(); ++a) {
      const auto below = bins.find.neighbour(bin, a, -1);
      const auto above = bins.find.neighbour(bin, a, 1);
      if (below && above) add({*below, bin, *above});
    }
  }
  return products > 2 * std::sqrt(squares) ? std::min(products / squares, 1.0) : 0;
}

/// J^(−α). None for another kind of histogram, or if α is 0 within its error.
inline event_function square_reference(const binned_map& map, const bin_finder& find, const loaded_events& accepted,
                                       const reaction& process) {
  constexpr std::ptrdiff_t rim_events =
      100;  // whose J counts as the same, so that the accepted events show all values of B
  const invariant first = invariant::named(map.axes.front().variable, process);
  const invariant last = invariant::named(map.axes.back().variable, process);
  if (map.axes.size() != 2 || !first.plot || !last.plot || first.particles != last.particles) return {};
  thread_team alone(1);
  const auto values = [&](const event_function& function) {
    return values_of(function, "Jacobian", accepted, process, alone);
  };
  const double least = value_above(rim_events, values(inverse_jacobian(*first.plot, find.order(), -1, 0)));
  const std::vector<double> inverses = values(inverse_jacobian(*first.plot, find.order(), 1, least));
  const histogram_bins bins(map, find, accepted);
  real_vector divided(bins.size());
  bins.for_each_event([&](const binned_event& each) { divided[each.bin] += each.weight * inverses[each.index]; });
  const double power = power_at_boundary(bins, divided);
  return power > 0 ? inverse_jacobian(*first.plot, find.order(), power, least) : event_function();
}

}  // namespace amp::detail
