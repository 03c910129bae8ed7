// A background's shape from a histogram: each count over its bin's share of the accepted Monte Carlo, interpolated.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/bin_interpolation.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/histogram_noise.hpp>
#include <amp/amplitude/interpolated_noise.hpp>
#include <amp/amplitude/map_order.hpp>
#include <amp/amplitude/map_symmetries.hpp>
#include <amp/amplitude/square_reference.hpp>

namespace amp::detail {

class histogram_shape {
 public:
  histogram_shape(const binned_map& map, const reaction& process, const loaded_events& accepted)
      : histogram_shape(map, finder_for(map, map_content::counts, process, &accepted), process, accepted) {}

  /// With the counts taken as exact.
  [[nodiscard]] event_function exact() const { return reference_ * (steps(0) + interpolation_.departure(true)); }

  /// The map is from `counts_or_shape`. `sensitivity` is the data's background events over the root of
  /// all their events. The bias from the counts' noise, in standard deviations, is below that over the mean count.
  [[nodiscard]] background_estimate with_noise(double sensitivity) const {
    const std::vector<narrow_band> bands = narrow_bands();
    if (bins_.is_exact() && bands.empty()) return {exact()};
    noise_builder builder(bins_);
    builder.add(bands, whole_plot_);
    histogram_noise noise = std::move(builder).finished();
    event_function shape = exact();
    const double filled_an_event = static_cast<double>(noise.counts.size()) / bins_.events;
    noise.second_order = square(sensitivity) * filled_an_event / (bins_.events + square(sensitivity));
    const bool is_corrected = sensitivity * filled_an_event > 0.1;
    const std::vector<axis_images> images = averaged_images(bins_, process_);
    add_spills(noise, bins_, interpolation_, !is_corrected, [&](std::size_t bin) {
      const auto image = [&](const axis_images& each) { return bins_.find.image_of(bin, each); };
      return images.empty() ? std::vector{bin} : mapped(images, image);
    });
    if (is_corrected) {
      // The fit's own shape has steps, so that a count can be left out of it. The correction makes up for them. A
      // quarter of a count in a typical bin keeps it positive.
      shape = reference_ * steps(0.25 * filled_an_event);
      noise.of_counts = reference_ * (steps(0) + interpolation_.departure(false));
      noise.left_out = shape + -1 * reference_ * own_part();
    }
    thread_team alone(1);
    noise.representatives.table.background = values_of(shape, "background", noise.representatives, process_, alone);
    return {shape, {}, std::make_shared<const histogram_noise>(std::move(noise))};
  }

 private:
  histogram_shape(const binned_map& map, const bin_finder& find, const reaction& process, const loaded_events& accepted)
      : process_(process),
        reference_(square_reference(map, find, accepted, process)),
        with_reference_(reference_ ? weighted_by(reference_, accepted, process) : loaded_events{}),
        bins_(map, find, reference_ ? with_reference_ : accepted),
        whole_plot_(unfolded(bins_, process)),
        interpolation_(whole_plot_) {}

  static loaded_events weighted_by(const event_function& factor, const loaded_events& events, const reaction& process) {
    thread_team alone(1);
    return reweighted(events, values_of(factor, "Jacobian", events, process, alone));
  }

  /// Those that `unfolded` averages over, or none.
  static std::vector<axis_images> averaged_images(const histogram_bins& bins, const reaction& process) {
    std::vector<axis_images> symmetries = symmetries_of_axes(bins.map, process);
    if (symmetries.size() == 1 || symmetries.size() < exchanges_of(process).size()) symmetries.clear();
    return symmetries;
  }

  /// Where every exchange of identical particles turns bins into bins, each gets the mean of its images' counts. A
  /// bin then has the same neighbours, in whatever order the histogram was filled.
  static histogram_bins unfolded(const histogram_bins& bins, const reaction& process) {
    const std::vector<axis_images> symmetries = averaged_images(bins, process);
    if (symmetries.empty()) return bins;
    const particle_order unordered{exchanges_of(process)};
    binned_map whole = bins.map;
    const auto copies = static_cast<double>(symmetries.size());
    for (real_vector binned_map::* const entries : {&binned_map::values, &binned_map::variances}) {
      for (std::size_t bin = 0; double& entry : whole.*entries) {
        entry = 0;
        for (const axis_images& images : symmetries)
          entry += (bins.map.*entries)[bins.find.image_of(bin, images)] / copies;
        entry /= entries == &binned_map::variances ? copies : 1;
        ++bin;
      }
    }
    return {whole, bin_finder(whole, process, unordered), bins.accepted};
  }

  [[nodiscard]] std::vector<narrow_band> narrow_bands() const {
    const std::vector<axis_images> symmetries = symmetries_of_axes(bins_.map, process_);
    std::vector<narrow_band> bands;
    for (std::size_t a = 0; a < bins_.map.axes.size(); ++a) {
      std::vector<std::size_t> same{a};
      bool is_reversed = false;
      for (const axis_images& images : whole_plot_.find.is_folded() ? std::vector<axis_images>{} : symmetries) {
        find_or_add(same, images[a].axis);
        is_reversed = is_reversed || images[a].is_reversed;
      }
      if (std::ranges::min(same) != a) continue;
      const std::size_t last = bins_.map.axes[a].edges.size() - 2;
      for (narrow_band band : narrow_bands_along(a, whole_plot_, static_cast<double>(same.size()))) {
        // A band in θ′ and its mirror image are one.
        if (is_reversed && 2 * band.row < last) band.excess *= 2;
        if (!is_reversed || 2 * band.row <= last) bands.push_back(band);
      }
    }
    return bands;
  }

  /// The mean of each bin, and a constant.
  [[nodiscard]] event_function steps(double added) const {
    real_vector values(bins_.size());
    // A sliver of a bin on the boundary may hold a data event and no Monte Carlo event.
    for (std::size_t bin = 0; bin < values.size(); ++bin)
      values[bin] = bins_.is_reached(bin) ? bins_.density(bin) + added : 1;
    return event_function::of_blocks(
        [shape = bins_.find.mean_of(values)](const reaction& /*process*/) { return shape; });
  }

  /// What one count adds to the steps at its own event.
  [[nodiscard]] event_function own_part() const {
    real_vector values(bins_.size());
    for (std::size_t bin = 0; bin < values.size(); ++bin) {
      const double count = bins_.map.values[bin];
      if (count > 0 && bins_.is_reached(bin))
        values[bin] = std::min(count, bins_.map.variances[bin] / count) / bins_.flat_count(bin);
    }
    auto part = [find = bins_.find, values](const event_block& block) {
      column found{};
      find(block,
           [&](std::size_t lane, std::size_t bin, double share) { found.lanes[lane] += share * share * values[bin]; });
      return found;
    };
    return event_function::of_blocks([part](const reaction& /*process*/) -> event_function::bound { return part; });
  }

  const reaction& process_;
  event_function reference_;      ///< A factor of the shape, or none: see square_reference.hpp.
  loaded_events with_reference_;  ///< The accepted events, weighted by it.
  histogram_bins bins_;
  histogram_bins whole_plot_;
  bin_interpolation interpolation_;
};

}  // namespace amp::detail
