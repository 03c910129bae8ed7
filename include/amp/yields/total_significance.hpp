// What the significance of a yield must allow for: the noise of the templates under it, and where its peak was sought.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/look_elsewhere.hpp>
#include <amp/yields/sparse_templates.hpp>
#include <amp/yields/yield_fit.hpp>

namespace amp::detail {

/// The templates that remain when a yield is 0, as the sideband of a counting experiment.
///
/// A template that has fluctuated down under a peak makes a signal, and understates its own error too. The likelihood
/// ratio of a count and its sideband (Li and Ma, Astrophys. J. 272 (1983) 317) takes the background from both together.
class template_sideband {
 public:
  template_sideband(const yield_fit& best, const std::string& name) {
    yield_model without = best.model();
    without.set(name, 0);
    for (const fitted_part& each : without.parts()) {
      const auto* part = std::get_if<spectrum>(&each);
      if (part != nullptr && add_samples(*part, without, best.likelihood.unit()))
        add_excess(*part, best.model(), without);
    }
    const measurement yield = best[name];
    for (const auto& [identity, cells] : cells_) {
      for (std::size_t j = 0; j < cells; ++j) {
        const auto shift = yield.shifts.find(source_of_cell(identity, j));
        variance_ratio_ += shift != yield.shifts.end() ? square(shift->second / best.error(name)) : 0;
      }
    }
  }

  /// Li and Ma's ΔNLL, over that with an exact background which is divided by the total variance over the data's.
  [[nodiscard]] double pooling_factor() const {
    const double background = background_ / excess_;  // for a count of 1
    if (!(variance_ratio_ > 1e-6 && variance_ratio_ < HUGE_VAL && background > 0 && background < 1 - 1e-6)) return 1;
    const auto rise = [](double seen, double mean) { return mean - seen - seen * std::log1p((mean - seen) / seen); };
    const double scale = variance_ratio_ / background;
    const double sideband = background / scale;
    const double pooled = (1 + sideband) / (1 + scale);
    const double exact = rise(1, std::max(background, 1e-12));
    return std::min((rise(1, scale * pooled) + rise(sideband, pooled)) * (1 + variance_ratio_) / exact, 1.0);
  }

  /// Li and Ma's χ² for each event, where the sideband is empty.
  [[nodiscard]] double chi2_of_lone_event() const {
    return data_per_event_ > 0 ? 2 * std::log1p(1 / data_per_event_) : HUGE_VAL;
  }

 private:
  /// False if no template of the spectrum remains.
  bool add_samples(const spectrum& part, const yield_model& without, double unit) {
    bool has_any = false;
    for (const component& each : part.parts()) {
      const double events = without.value_of(each.yield) / unit;
      if (events == 0) continue;
      for (const placed_sample& sample : samples_in(spectrum("", each), without)) {
        cells_[sample.cells->identity] = sample.cells->list.size();
        data_per_event_ = std::max(data_per_event_, events / effective_events_of(*sample.cells));
        has_any = true;
      }
    }
    return has_any;
  }

  /// Each position counts by what it tells of the yield.
  void add_excess(const spectrum& part, const yield_model& with, const yield_model& without) {
    const regular_cells grid = noise_grid(part, samples_in(part, with));
    const real_vector all = spectrum_noise(part, with, grid, derivative_order::value).events();
    const real_vector rest = spectrum_noise(part, without, grid, derivative_order::value).events();
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (!(all[k] > 0)) continue;
      const double information = square(all[k] - rest[k]) / all[k];
      excess_ += information;
      background_ += information * rest[k] / all[k];
    }
  }

  std::map<std::uint64_t, std::size_t> cells_;  // their number, by a sample's identity
  double variance_ratio_ = 0;                   // of the yield: from these samples, over that from the data
  double data_per_event_ = 0;                   // the most that one event of a sample stands for
  double excess_ = 0;
  double background_ = 0;
};

/// The mean and the standard deviation of a shape along an axis, as shares of its range.
inline std::pair<double, double> moments_along(const sampled_shape& form, const regular_cells& cells, std::size_t a) {
  double sum = 0;
  double first = 0;
  double second = 0;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const double x = (cells.position(a, k, 0.5) - cells.axes[a].low) / cells.axes[a].width();
    sum += form.shares[k];
    first += form.shares[k] * x;
    second += form.shares[k] * x * x;
  }
  return {first / sum, std::sqrt(std::abs(second / sum - square(first / sum)))};
}

/// If floating parameter i moves the shape more than it deforms it: the change that takes it through the whole range.
inline std::optional<double> range_as_position(const yield_fit& best, const moving_shape& peak, std::size_t i) {
  const parameter& p = best.model()[best.floating[i]];
  const double step = (p.high - p.value > p.value - p.low ? 0.01 : -0.01) * best.error(p.name);
  real_vector x = best.likelihood.start();
  const sampled_shape here = peak.sampled_at(best.model(), x);
  const regular_cells cells = fine_cells(peak.of->form.axes());
  if (!here.is_resolved()) return cells.axes[0].width();
  x[i] += step;
  const sampled_shape there = peak.sampled_at(best.model(), x);
  for (std::size_t a = 0; a < cells.axes.size(); ++a) {
    const auto [mean, width] = moments_along(here, cells, a);
    const double move = std::abs(moments_along(there, cells, a).first - mean);
    if (move > 0.5 * width * here.distance_to(there)) return std::abs(step) / move;
  }
  return {};
}

/// The parameters of shapes among the floating ones at `positions`.
inline std::vector<searched_parameter> searched_among(const yield_fit& best, const std::vector<std::size_t>& indices) {
  std::vector<searched_parameter> searched;
  const std::vector<moving_shape> shapes = moving_shapes(best.model());
  for (const std::size_t i : indices) {
    const auto peak = std::ranges::find_if(
        shapes, [&](const moving_shape& each) { return each.has(i) && each.sampled_at(best.model(), {}).is_peak(); });
    if (peak != shapes.end()) searched.push_back({best.floating[i], range_as_position(best, *peak, i)});
  }
  return searched;
}

}  // namespace amp::detail
