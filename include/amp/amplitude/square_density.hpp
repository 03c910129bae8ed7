// A background's shape from its observed density f in a square Dalitz plot: B = f/(J ε).
//
// J ε vanishes on the boundary, where the mean of B over the accepted events would have no finite variance. So the rim
// in which the hundred events of least J ε lie is like one bin of a histogram. There B follows f alone, in the scale
// that gives the rim its true share of the background.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <numeric>
#include <vector>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/histogram_shape.hpp>
#include <amp/amplitude/particle_order.hpp>
#include <amp/amplitude/square_mixture.hpp>
#include <amp/amplitude/square_reference.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

/// Quasi-random events that are even in the square plot, and weighted to flat phase space.
inline loaded_events even_events_in(const square_plot& plot, const reaction& process) {
  constexpr std::size_t count = std::size_t{1} << 17U;
  loaded_events events{"the square Dalitz plot", {process.size()}};
  event_chunk one{{event_block{}}, {}};
  quasi_random_events(square_mixture(plot, process), random_stream(0, random_purpose::integration, 0))
      .for_each_block(0, count, [&](const event_block& block) {
        one.blocks[0] = block;
        one.blocks[0].weight = plot.jacobian(block);
        events.append(one, {.weight = true});
      });
  return events;
}

class square_density {
 public:
  square_density(const square_dalitz& given, const reaction& process, const loaded_events& accepted, thread_team& team)
      : density_(given.function),
        plot_(square_plot::named(given.pair, process)),
        order_(particle_order::named(given.order, process)) {
    loaded_events even = even_events_in(plot_, process);
    if (given.selection && given.selection.columns().empty())
      even = where_positive(even, values_of(given.selection, "selection", even, process, team));
    if (accepted.region.passes)
      even = where_positive(even, values_of(as_function(accepted.region.passes), "cut", even, process, team));
    efficiency_ = accepted.efficiency ? accepted.efficiency : estimated_efficiency(accepted, even, process);
    const auto values = [&](const event_function::bound& function, const loaded_events& events) {
      return values_of(as_function(function), "background", events, process, team);
    };
    even = reweighted(even, values(efficiency_, even));
    find_rim(values([this](const event_block& block) { return acceptance_at(block); }, accepted));
    const auto mean = [&](const event_function::bound& function, const loaded_events& events) {
      const std::vector<double> all = values(function, events);
      std::array<double, 2> sums{};
      for (std::size_t e = 0; e < all.size(); ++e)
        sums = {sums[0] + events.weight(e), sums[1] + events.weight(e) * all[e]};
      return sums[1] / sums[0];
    };
    // All images have the same integral, and the even events cover the rim of the first.
    const auto exact = [this](double acceptance) { return acceptance < rim_ ? 1 / acceptance : 0; };
    const double true_share = static_cast<double>(order_.exchanges.size()) *
                              mean([&](const event_block& block) { return sum_over_images(block, 1, exact); }, even);
    const auto level = [this](double acceptance) { return acceptance < rim_ ? 1.0 : 0.0; };
    const double found = mean(
        [&](const event_block& block) { return sum_over_images(block, order_.exchanges.size(), level); }, accepted);
    in_rim_ = found > 0 && true_share > 0 ? true_share / found : 1 / rim_;
  }

  column operator()(const event_block& block) const {
    return sum_over_images(block, order_.exchanges.size(),
                           [this](double acceptance) { return acceptance < rim_ ? in_rim_ : 1 / acceptance; });
  }

 private:
  /// The area of each bin that the `even` events cover in the data's order. A bin has about a thousand accepted events.
  [[nodiscard]] binned_map areas_of(const loaded_events& even, std::size_t accepted_events) const {
    const auto side =
        2 * static_cast<std::size_t>(std::clamp(std::sqrt(static_cast<double>(accepted_events) / 4000), 2.0, 16.0));
    std::vector<double> edges;
    for (std::size_t k = 0; k <= side; ++k) edges.push_back(static_cast<double>(k) / static_cast<double>(side));
    binned_map areas{.axes = {{"mprime" + plot_.name(), edges}, {"thetaprime" + plot_.name(), edges}},
                     .values = std::vector<double>(side * side),
                     .order = order_.rules.empty() ? "none" : order_.name()};
    const auto index_of = [&](double x) { return std::min(static_cast<std::size_t>(x / edges[1]), side - 1); };
    thread_team alone(1);
    even.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t /*first*/) {
      const column shares = order_.shares(block).front();
      const column masses = plot_.coordinate(false, block);
      const column angles = plot_.coordinate(true, block);
      for (std::size_t lane = 0; lane < block.size; ++lane)
        areas.values[side * index_of(masses.lanes[lane]) + index_of(angles.lanes[lane])] += shares.lanes[lane];
    });
    return areas;
  }

  /// A histogram that is flat in the square plot has the shape 1/(J ε).
  [[nodiscard]] event_function::bound estimated_efficiency(const loaded_events& accepted, const loaded_events& even,
                                                           const reaction& process) const {
    const binned_map areas = areas_of(even, accepted.size());
    return [shape = histogram_shape(areas, process, accepted).exact().bind(process),
            inverse = inverse_jacobian(plot_, order_, 1, 0).bind(process)](const event_block& block) {
      column values = inverse(block);
      const column flat = shape(block);
      for (std::size_t i = 0; i < packs_per_block; ++i)
        values.store(i, select(flat.load(i) > 0.0, values.load(i) / flat.load(i), 0.0));
      return values;
    };
  }

  /// J ε.
  [[nodiscard]] column acceptance_at(const event_block& block) const {
    column values = plot_.jacobian(block);
    const column efficiencies = efficiency_(block);
    for (std::size_t i = 0; i < packs_per_block; ++i) values.store(i, values.load(i) * efficiencies.load(i));
    return values;
  }

  void find_rim(std::vector<double> acceptances) {
    constexpr std::ptrdiff_t rim_events = 100;
    rim_ = std::max(value_above(rim_events, std::move(acceptances)), 1e-100);
  }

  /// Σ share f factor(J ε), over the first `images` of each event.
  [[nodiscard]] column sum_over_images(const event_block& block, std::size_t images,
                                       const std::function<double(double)>& factor) const {
    const std::vector<column> shares = order_.shares(block);
    const column efficiencies = efficiency_(block);
    column sum{};
    for (std::size_t g = 0; g < images; ++g) {
      const square_plot plot = plot_.after(order_.exchanges[g]);
      const column masses = plot.coordinate(false, block);
      const column angles = plot.coordinate(true, block);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        const double m = masses.lanes[lane];
        const double theta = angles.lanes[lane];
        if (shares[g].lanes[lane] > 0)
          sum.lanes[lane] +=
              shares[g].lanes[lane] * density_(m, theta) * factor(plot.jacobian(m, theta) * efficiencies.lanes[lane]);
      }
    }
    return sum;
  }

  std::function<double(double, double)> density_;
  square_plot plot_;
  particle_order order_;
  event_function::bound efficiency_;
  double rim_ = 0;     ///< The J ε at which it begins.
  double in_rim_ = 0;  ///< B/f.
};

}  // namespace amp::detail
