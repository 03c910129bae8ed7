// Keeps the mistag ω of each true flavour from 0 to 1 at every tagged event, where no parameter's bounds can. ω is
// linear in the parameters and in η, so the events with the least and the greatest η, or one of each category, stand
// for all.
//
// With s = 1/√N, about the least error that N events give, a wall begins 0.3 s inside the range. At a depth d it adds
// (d/0.3 s)³ to the NLL. A steeper one, or one whose curvature jumps, would stall the minimiser and the profiles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/columns/column_plan.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// What given values may exceed the range by, as those of a fit on its edge do once they are rounded.
inline constexpr double mistag_tolerance = 1e-3;

/// How far ω is below 0, as a negative number, or above 1.
inline double mistag_excess(double mistag) { return mistag - std::clamp(mistag, 0.0, 1.0); }

class mistag_range {
 public:
  /// The data have passed their checks, and outlive it.
  mistag_range(const decay_times& times, const loaded_events& data) : data_(&data) {
    const real_vector& tags = data.table["flavour"];
    std::vector<std::size_t> tagged;
    for (std::size_t e = 0; e < tags.size(); ++e) {
      if (tags[e] != 0) tagged.push_back(e);
      events_ += std::abs(data.weight(e));
    }
    if (tagged.empty()) return;
    if (const auto* calibration = std::get_if<calibrated_mistag>(&times.mistag)) {
      const real_vector& estimates = data.table["mistag"];
      const auto [least, greatest] = std::ranges::minmax(tagged, {}, [&](std::size_t e) { return estimates[e]; });
      for (const std::size_t e : {least, greatest}) {
        const double offset = estimates[e] - calibration->mean;
        add(e, {{calibration->p0, 1}, {calibration->p1, offset}},
            {{calibration->delta_p0, 1}, {calibration->delta_p1, offset}});
      }
      return;
    }
    const auto& [mistags, differences] = std::get<category_mistags>(times.mistag);
    const real_vector* categories = mistags.size() > 1 ? &data.table["category"] : nullptr;
    std::vector<bool> is_seen(mistags.size());
    for (const std::size_t e : tagged) {
      const std::size_t c = categories != nullptr ? static_cast<std::size_t>((*categories)[e]) : 0;
      if (!is_seen[c]) add(e, {{mistags[c], 1}}, {{differences[c], 1}});
      is_seen[c] = true;
    }
  }

  /// Throws if no values of the floating parameters bring every ω into its range.
  void require_reachable(const parameter_table& model) const {
    const values_by_name values = nearest_values(model);
    const auto size = [&](const extreme& each) { return std::abs(mistag_excess(each.at(values))); };
    const auto worst = std::ranges::max_element(extremes_, {}, size);
    if (worst == extremes_.end() || size(*worst) <= mistag_tolerance) return;
    std::vector<std::string> causes;
    for (const auto& [p, factor] : worst->terms) {
      if (values.at(p.name) != 0 && !model[p.name].is_floating) causes.push_back("'" + p.name + "'");
    }
    throw error_at_row(
        data_->name, data_->row(worst->event),
        fmt::format("the mistag of a true {:+} is {:.3g}, and must lie between 0 and 1; change {}", worst->flavour,
                    worst->at(values), causes.empty() ? "the bounds of its parameters" : joined(causes, " or ")));
  }

  /// Of those ω that the model's bounds do not keep in range already.
  [[nodiscard]] quantity penalty(const parameter_table& model) const {
    const auto wall = [depth = std::min(0.3 / std::sqrt(events_), 0.1)](auto mistag) {
      const double edge = std::clamp(value_of(mistag), depth, 1 - depth);
      const double side = edge < value_of(mistag) ? 1 : -1;
      return integer_power((mistag - edge) * (edge == value_of(mistag) ? 0 : side / depth), 3);
    };
    const auto product = [](const auto& term) { return term.second * quantity(term.first); };
    quantity sum = 0;
    for (const extreme& each : extremes_) {
      if (each.can_leave(model)) sum = sum + function_of(wall, sum_of(mapped(each.terms, product)));
    }
    return sum;
  }

 private:
  using linear_terms = std::vector<std::pair<parameter, double>>;
  using values_by_name = std::map<std::string, double>;

  /// The ω of one event and true flavour.
  struct extreme {
    std::size_t event;
    int flavour;
    linear_terms terms;

    [[nodiscard]] double at(const values_by_name& values) const {
      double sum = 0;
      for (const auto& [p, factor] : terms) sum += factor * values.at(p.name);
      return sum;
    }

    [[nodiscard]] bool can_leave(const parameter_table& model) const {
      double least = 0;
      double greatest = 0;
      for (const auto& [declared, factor] : terms) {
        const parameter& p = model[declared.name];
        const bool moves = p.is_floating && factor != 0;
        const double at_low = factor * (moves ? p.low : p.value);
        const double at_high = factor * (moves ? p.high : p.value);
        least += std::min(at_low, at_high);
        greatest += std::max(at_low, at_high);
      }
      return least < -mistag_tolerance || greatest > 1 + mistag_tolerance;
    }
  };

  void add(std::size_t event, const linear_terms& mean, const linear_terms& difference) {
    for (const int flavour : {1, -1}) {
      linear_terms terms = mean;
      for (const auto& [p, factor] : difference) terms.emplace_back(p, flavour * factor / 2);
      extremes_.push_back({event, flavour, std::move(terms)});
    }
  }

  /// With the floating ones where the squared excesses are least, by descent along one at a time.
  [[nodiscard]] values_by_name nearest_values(const parameter_table& model) const {
    constexpr int most_sweeps = 2000;
    values_by_name values;
    for (const extreme& each : extremes_) {
      for (const auto& [p, factor] : each.terms) values[p.name] = model[p.name].value;
    }
    bool has_moved = true;
    for (int sweep = 0; sweep < most_sweeps && std::exchange(has_moved, false); ++sweep) {
      for (auto& [name, value] : values) {
        const parameter& state = model[name];
        double slope = 0;
        double curvature = 0;
        for (const extreme& each : extremes_) {
          for (const auto& [p, factor] : each.terms) {
            if (p.name != name) continue;
            slope += factor * mistag_excess(each.at(values));
            curvature += factor * factor;
          }
        }
        if (!state.is_floating || std::abs(slope) < 1e-9) continue;
        const double next = std::clamp(value - slope / curvature, state.low, state.high);
        has_moved |= std::exchange(value, next) != next;
      }
    }
    return values;
  }

  const loaded_events* data_;
  std::vector<extreme> extremes_;
  double events_ = 0;
};

}  // namespace amp::detail
