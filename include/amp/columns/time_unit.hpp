// Tells times that are too short for their lifetime by a factor of a few, as cτ in mm is beside a lifetime in ps.
//
// Backgrounds and a resolution may change the bulk of the times, but take nothing from the signal's tail. Of n decays
// about one is expected beyond the latest. Over √n are expected there if the times are less than half as long.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <amp/columns/column_plan.hpp>
#include <amp/core/cubic_spline.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// Of the accepted decays, the share whose |t| is above `latest`.
inline double share_beyond(double latest, double lifetime, const decay_times& times, const parameter_table& model) {
  constexpr int steps = 4000;
  std::optional<cubic_spline> acceptance;
  if (!times.acceptance.knots.empty())
    acceptance.emplace(times.acceptance.knots,
                       mapped(times.acceptance.values, [&](const parameter& p) { return model[p.name].value; }));
  const double low = std::max(times.range->first, times.two_sided ? -30 * lifetime : 0);
  const double high = std::min(times.range->second, std::max(low, 0.0) + 30 * lifetime);
  double all = 0;
  double beyond = 0;
  for (int k = 0; k < steps && low < high; ++k) {
    const double t = std::lerp(low, high, (k + 0.5) / steps);
    const double density = std::exp(-std::abs(t) / lifetime) * (acceptance ? std::max((*acceptance)(t), 0.0) : 1);
    all += density;
    if (std::abs(t) - (high - low) / steps > latest) beyond += density;
  }
  return all > 0 ? beyond / all : 0;
}

/// Whether the latest |t| of these many events comes far too early.
inline bool ends_too_early(double latest, double events, const column_plan& plan, const amplitude_model& model) {
  const parameter& lifetime = model[plan.times->mixing.lifetime.name];
  // A free lifetime may start too long. It is trusted up to that of a neutral D or B in ps.
  const double known = model.process().parent.mass < 3 ? 0.41 : 1.52;
  const double trusted =
      lifetime.is_floating && !lifetime.constraint ? std::min(lifetime.value, known) : lifetime.value;
  if (plan.is_extended()) events = std::min(events, model[plan.components[0].yield->name].value);
  const double least = plan.components.size() > 1 ? 200 : 20;  // a yield may start too high as well
  return events * share_beyond(latest, trusted, *plan.times, model) > std::max(least, std::sqrt(events));
}

}  // namespace amp::detail
