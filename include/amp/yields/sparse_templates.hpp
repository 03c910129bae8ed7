// A template's noise is estimated from its own events, and to first order. That fails where it has only a few events
// in a bin. It fails altogether where a background has none, since the data there can then only be counted as a peak.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/yields/moving_shapes.hpp>
#include <amp/yields/template_noise.hpp>
#include <amp/yields/yield_likelihood.hpp>

namespace amp::detail {

/// Of one spectrum with templates, at the model's parameters. The model outlives it.
class template_census {
 public:
  template_census(const spectrum& part, const yield_model& model)
      : part_(&part), grid_(noise_grid(part, samples_in(part, model))), total_(grid_.size()), cover_(total_) {
    for (const component& each : part.parts()) {
      const spectrum alone("", each);
      const spectrum_noise noise(alone, model, grid_, derivative_order::value);
      add_scaled(total_, 1, noise.events());
      entry found{each.name, noise.events(), noise.variances(), model.value_of(each.yield)};
      if (!(found.yield > 0)) continue;
      found.sharpness = sampled_shape{found.events}.sharpness() / square(found.yield);
      for (const placed_sample& sample : samples_in(alone, model)) {
        if (found.sample == nullptr || effective_events_of(*sample.cells) < effective_events_of(*found.sample))
          found.sample = sample.cells;
      }
      entries_.push_back(found);
    }
    std::ranges::sort(entries_, {}, &entry::sharpness);
    for (const entry& each : entries_) add_scaled(cover_, is_broad(each) ? 1 : 0, each.events);
  }

  /// Why a template is too sparse for these data, in which one event has the weight `unit`.
  [[nodiscard]] std::optional<std::string> objection(const data_table& data, double unit) const {
    for (const entry& each : entries_) {
      if (each.sample == nullptr) continue;
      // Fewer events a bin will do where each stands for few events of the data. The steps of a background can pass
      // for a peak, while those of a peak only blur its yield.
      const double data_per_event = each.yield / unit / effective_events_of(*each.sample);
      const double least = std::min(is_broad(each) ? 16 * std::sqrt(data_per_event) : 4 * data_per_event, 20.0);
      if (events_a_bin(each) < least)
        return verdict(each, fmt::format("{:.1f} effective events a bin", events_a_bin(each)), "");
      // Beyond its last event a peak's template is empty, and some of the data's events there pass for background.
      const double others = (std::reduce(total_.begin(), total_.end()) - each.yield) / unit;
      const double most = std::max(0.25 * std::sqrt(std::max(others, 0.0)), 2.0);
      if (!is_broad(each) && data_per_event > most)
        return verdict(each,
                       fmt::format("one event for {:.1f} of the data's, too few to know its tails", data_per_event), "",
                       2 * data_per_event / most);
    }
    const auto broadest = std::ranges::find_if(entries_, [](const entry& each) { return each.sample != nullptr; });
    if (broadest == entries_.end() || !is_broad(*broadest)) return {};
    const double strays = stray_events(data, unit);
    if (strays == 0) return {};
    return verdict(*broadest, fmt::format("no event at the place of {:.0f} of the data's", strays),
                   ", or a range without that place");
  }

 private:
  /// A component of positive yield.
  struct entry {
    std::string name;
    real_vector events;  ///< In each cell of the grid.
    real_vector variances;
    double yield;
    double sharpness = 0;
    const sample_cells* sample = nullptr;  ///< Its smallest.
  };

  /// The others are peaks, whose templates may well be empty in their tails.
  [[nodiscard]] bool is_broad(const entry& each) const { return each.sharpness <= 2 * entries_[0].sharpness; }

  /// 1/⟨ρ (μ_t/μ)²⟩ over the component: the events of a mean bin or kernel, and more where others hide its noise.
  /// A background's μ leaves out the peaks, or just those fits would pass which find a false one.
  [[nodiscard]] double events_a_bin(const entry& each) const {
    const real_vector& all = is_broad(each) ? cover_ : total_;
    double sum = 0;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (each.events[k] > 0) sum += each.events[k] * each.variances[k] / square(std::max(all[k], each.events[k]));
    }
    return each.yield / sum;
  }

  /// The cells where no broad component has events, and no peak explains any. Within a gap a peak must stand above
  /// the mean background for that. Beyond the background's ends it need only be within reach.
  [[nodiscard]] std::vector<bool> holes(double unit) const {
    const auto cells = static_cast<double>(cover_.size());
    const double mean = std::reduce(cover_.begin(), cover_.end()) / cells;
    const auto is_covered = [&](std::size_t k) { return cover_[k] > 1e-5 * mean; };
    std::vector<bool> found(cover_.size());
    for (std::size_t row = 0; row < cover_.size(); row += grid_.counts[0]) {
      std::size_t first = row;
      std::size_t last = row + grid_.counts[0] - 1;
      while (first < last && !is_covered(first)) ++first;
      while (first < last && !is_covered(last)) --last;
      for (std::size_t k = row; k < row + grid_.counts[0]; ++k)
        found[k] = !is_covered(k) && total_[k] < (first < k && k < last ? mean : 0.1 * unit / cells);
    }
    return found;
  }

  [[nodiscard]] double stray_events(const data_table& data, double unit) const {
    const std::vector<bool> is_hole = holes(unit);
    if (std::ranges::count(is_hole, true) == 0) return 0;
    const spectrum_rows rows(*part_, data);
    double strays = 0;
    for (std::size_t r = 0; r < data.size(); ++r) {
      if (!rows.is_inside(r) || rows.weight(r) == 0) continue;
      std::size_t cell = 0;
      for (std::size_t a = grid_.axes.size(); a-- > 0;)
        cell = cell * grid_.counts[a] + grid_.bin_along(a, rows.x(a, r));
      strays += is_hole[cell] ? rows.count(r) : 0;
    }
    return strays;
  }

  /// With a `shortfall`, the template lacks events by that factor, whatever its bins.
  [[nodiscard]] std::string verdict(const entry& each, const std::string& what_it_has, const std::string& other,
                                    double shortfall = 0) const {
    constexpr double enough_a_bin = 25;
    const double factor = shortfall > 0 ? shortfall : std::max(enough_a_bin / events_a_bin(each), 3.0);
    const double events = effective_events_of(*each.sample);
    const auto bins = static_cast<double>(
        std::reduce(each.sample->bins.begin(), each.sample->bins.end(), std::size_t{1}, std::multiplies<>()));
    const std::string coarser =
        each.sample->bins.empty() ? ", or more smoothing"
                                  : fmt::format(", or {:.0f} bins in place of {:.0f}", std::ceil(bins / factor), bins);
    return fmt::format(
        "the template of '{}' in '{}' is too sparse: it has {}. It would take about {:.0f} effective events in place "
        "of {:.0f}{}{}",
        each.name, part_->name(), what_it_has, 100 * std::ceil(factor * events / 100), events,
        shortfall > 0 ? "" : coarser, other);
  }

  const spectrum* part_;
  regular_cells grid_;
  real_vector total_;
  real_vector cover_;           // the events of the broad components
  std::vector<entry> entries_;  // the broadest first
};

/// Why a template is too sparse for a fit that ends at x.
inline std::optional<std::string> sparse_template_at(const yield_likelihood& function, const real_vector& x) {
  const yield_model model = moved_to(function.model(), x);
  for (std::size_t k = 0; k < model.parts().size(); ++k) {
    const auto* part = std::get_if<spectrum>(&model.parts()[k]);
    if (part == nullptr || samples_in(*part, model).empty()) continue;
    if (auto found = template_census(*part, model).objection(function.tables()[k], function.unit())) return found;
  }
  return {};
}

}  // namespace amp::detail
