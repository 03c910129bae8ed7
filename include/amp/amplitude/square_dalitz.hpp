#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include <amp/amplitude/event_function.hpp>
#include <amp/core/thread_team.hpp>
#include <amp/events/event_source.hpp>
#include <amp/physics/square_plot.hpp>

namespace amp {

struct square_dalitz;

namespace detail {

/// Only the type below names it, so a program without that compiles none of its code.
AMP_INLINE event_function estimate_in_square(const square_dalitz& density, const reaction& process,
                                             const loaded_events& mc, thread_team& team);

}  // namespace detail

/// A function of m′ and θ′, as `square_dalitz([](double m, double theta) { return 1 + m * theta; })`. As an efficiency
/// it is the efficiency. As a background it is the density that is observed in the square plot, in any normalisation,
/// and amp takes out the Jacobian and the efficiency.
struct square_dalitz {
  std::function<double(double, double)> function;
  std::string pair;  ///< The particles of the plot, from 1.
  /// Of a background: how identical particles are ordered, as in a binned_map. A fit takes it from its data.
  std::string order = {};
  event_function selection = {};                                            ///< Set by amp: the sample's vetoes.
  decltype(&detail::estimate_in_square) code = detail::estimate_in_square;  ///< Leave it as it is.

  explicit square_dalitz(std::function<double(double, double)> of_point, std::string particles = "12")
      : function(std::move(of_point)), pair(std::move(particles)) {}

  /// Its plain values.
  operator event_function() const {
    const auto bind = [of_point = function, name = pair](const reaction& process) -> event_function::bound {
      return [of_point, plot = detail::square_plot::named(name, process)](const detail::event_block& block) {
        detail::column values = plot.coordinate(false, block);
        const detail::column angles = plot.coordinate(true, block);
        for (std::size_t lane = 0; lane < block.size; ++lane)
          values.lanes[lane] = of_point(values.lanes[lane], angles.lanes[lane]);
        return values;
      };
    };
    return event_function::of_blocks(bind, 0, pair);
  }

  /// @{
  /// As a background, the result would no longer be an observed density. For an efficiency, convert it to an
  /// event_function first.
  friend void operator*(const square_dalitz&, const event_function&) = delete;
  friend void operator*(const event_function&, const square_dalitz&) = delete;
  friend void operator+(const square_dalitz&, const event_function&) = delete;
  friend void operator+(const event_function&, const square_dalitz&) = delete;
  /// @}
};

}  // namespace amp
