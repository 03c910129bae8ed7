// The data beside the fit in each fitted column, and the asymmetry of the tags against the time. The fit is drawn from
// simulated events, whose own noise is part of the pulls.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include <boost/histogram/axis/regular.hpp>

#include <amp/analysis/column_projection.hpp>
#include <amp/columns/column_events.hpp>

namespace amp::detail {

/// Weighted events with their columns.
struct plotted_events {
  data_table table = {};
  real_vector weights = {};
  real_vector signs = {};  ///< Of Im((q/p) conj(A) Ā), which is that of the oscillation.
};

class column_plotter {
 public:
  column_plotter(const column_plan& plan, const std::vector<sample>& samples, const amplitude_model& model,
                 thread_team& team)
      : plan_(plan), model_(model), fit_(plan.components.size()) {
    double events = 0;
    for (const sample& group : samples) events += static_cast<double>(group.data.loaded->size());
    const double simulated = std::clamp(30 * events, 3e5, 3e6);
    for (std::size_t place = 0; place < samples.size(); ++place) {
      const sample& group = samples[place];
      const loaded_events& data = *group.data.loaded;
      append_columns(data_.table.columns, mapped(plan.columns, [&](const std::string& name) {
                       return data_column{name, data.table[name]};
                     }));
      for (std::size_t e = 0; e < data.size(); ++e) data_.weights.push_back(data.weight(e));
      if (plan.times)
        add_signs(data_, flavour_amplitudes_at(data, group.conjugate ? model.conjugate() : model, team), group);
      const sample_simulator simulate(plan, samples, place, model, team);
      const double total = std::accumulate(simulate.yields.begin(), simulate.yields.end(), 0.0);
      random_stream random(0, random_purpose::toy, place);
      for (std::size_t k = 0; k < fit_.size(); ++k) {
        const double count =
            std::ceil(simulated * static_cast<double>(data.size()) / events * simulate.yields[k] / total);
        const auto drawn = simulate(k, static_cast<std::size_t>(count), random, 0);
        append_columns(fit_[k].table.columns, drawn.columns);
        fit_[k].weights.resize(fit_[k].table.size(), simulate.yields[k] / count);
        if (plan.times) add_signs(fit_[k], entries_at(simulate.amplitudes, drawn.rows), group);
      }
    }
  }

  [[nodiscard]] std::vector<column_projection> all() const {
    const auto bins =
        static_cast<unsigned>(std::clamp(3 * std::cbrt(static_cast<double>(data_.weights.size())), 20.0, 100.0));
    std::vector<column_projection> found;
    for (const observable& axis : plan_.axes) found.push_back(counts(axis, bins));
    if (!plan_.times) return found;
    const real_vector ranks = quantiles_of(data_.table["time"], 500);
    const std::string label = plan_.times->two_sided ? "Δt" : "Decay time";
    found.push_back(counts({"time", ranks.front(), ranks.back(), label, "ps"}, bins));
    const observable bulk{"time", ranks[10], ranks[489], label, "ps"};
    const mixing_rates rates(plan_.times->mixing);
    const double periods =
        std::abs(plan_.values_at(model_, model_.values())(rates.frequency).value) * bulk.width() / full_turn;
    for (const bool is_signed : {false, true})
      found.push_back(asymmetry(bulk, static_cast<unsigned>(std::clamp(6 * periods, bins / 4.0, 150.0)), is_signed));
    return found;
  }

 private:
  /// Σ w f and Σ w² f² in each bin.
  struct sums {
    real_vector values;
    real_vector variances;
  };

  void add_signs(plotted_events& to, const std::vector<flavour_amplitudes>& amplitudes, const sample& group) const {
    const std::complex<double> turn = std::polar(1.0, model_[plan_.times->mixing.phi.name].value);
    const bool is_mirrored = is_antiparticle(model_.process()) != group.conjugate;
    for (const auto& [own, other] : amplitudes)
      to.signs.push_back(
          std::copysign(1.0, (turn * (is_mirrored ? std::conj(other) * own : std::conj(own) * other)).imag()));
  }

  static sums binned(std::span<const plotted_events> lists, const observable& axis, unsigned bins,
                     const std::invocable<const plotted_events&, std::size_t> auto& factor) {
    const boost::histogram::axis::regular<> edges(bins, axis.low, axis.high);
    sums found{real_vector(bins), real_vector(bins)};
    for (const plotted_events& events : lists) {
      for (std::size_t e = 0; const double x : events.table[axis.name]) {
        const double weight = events.weights[e] * factor(events, e);
        ++e;
        if (const auto bin = static_cast<unsigned>(edges.index(x)); bin < bins) {
          found.values[bin] += weight;
          found.variances[bin] += weight * weight;
        }
      }
    }
    return found;
  }

  static column_projection framed(const observable& axis, unsigned bins) {
    column_projection made{
        {axis.name}, (axis.label.empty() ? axis.name : axis.label) + (axis.unit.empty() ? "" : " [" + axis.unit + "]")};
    for (unsigned k = 0; k <= bins; ++k)
      made.edges.push_back(std::lerp(axis.low, axis.high, static_cast<double>(k) / bins));
    return made;
  }

  [[nodiscard]] double weight_ratio() const {
    return inner(data_.weights, data_.weights) / std::accumulate(data_.weights.begin(), data_.weights.end(), 0.0);
  }

  /// For the pulls, bins are merged until the fit expects ten events.
  [[nodiscard]] column_projection counts(const observable& axis, unsigned bins) const {
    const auto plain = [](const plotted_events& /*events*/, std::size_t /*e*/) { return 1.0; };
    column_projection made = framed(axis, bins);
    made.count_label = fmt::format("Events / {:.3g}", axis.width() / bins);
    const sums data = binned({&data_, 1}, axis, bins, plain);
    const sums fit = binned(fit_, axis, bins, plain);
    std::tie(made.data, made.data_variance, made.fit) = std::tie(data.values, data.variances, fit.values);
    for (std::size_t k = 0; k < fit_.size(); ++k)
      made.components.push_back({plan_.components[k].name, binned({&fit_[k], 1}, axis, bins, plain).values});
    const double ratio = weight_ratio();
    std::array<double, 2> merged{};
    for (std::size_t bin = 0, first = 0; bin < bins; ++bin) {
      merged = {merged[0] + data.values[bin] - fit.values[bin],
                merged[1] + ratio * fit.values[bin] + fit.variances[bin]};
      if (merged[1] < 10 * ratio * ratio && bin + 1 < bins) continue;
      made.pulls.push_back(
          {{made.edges[std::exchange(first, bin + 1)], made.edges[bin + 1]}, {}, merged[0] / std::sqrt(merged[1])});
      merged = {};
    }
    return made;
  }

  [[nodiscard]] column_projection asymmetry(const observable& axis, unsigned bins, bool is_signed) const {
    const std::size_t flavour = index_in(plan_.columns, "flavour");
    const auto tag = [&](const plotted_events& events, std::size_t e) {
      return events.table.columns[flavour].values[e] * (is_signed ? events.signs[e] : 1);
    };
    const auto is_tagged = [&](const plotted_events& events, std::size_t e) { return std::abs(tag(events, e)); };
    const auto ratios = [&](std::span<const plotted_events> lists) {
      const sums all = binned(lists, axis, bins, is_tagged);
      sums found = binned(lists, axis, bins, tag);
      for (std::size_t bin = 0; bin < bins; ++bin) {
        const double inverse = all.values[bin] > 0 ? 1 / all.values[bin] : 0;
        found.values[bin] *= inverse;
        found.variances[bin] *= inverse * inverse;
      }
      return found;
    };
    column_projection made = framed(axis, bins);
    made.variable = is_signed ? "signed_asymmetry" : "asymmetry";
    made.count_label = is_signed ? "Asymmetry, signed by the point" : "Asymmetry of the tags";
    made.is_asymmetry = true;
    const sums data = ratios({&data_, 1});
    const sums fit = ratios(fit_);
    std::tie(made.data, made.data_variance, made.fit) = std::tie(data.values, data.variances, fit.values);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const double binomial = std::max(1 - square(fit.values[bin]), 0.0);
      made.data_variance[bin] *= binomial;
      made.pulls.push_back(
          {{made.edges[bin], made.edges[bin + 1]},
           {},
           (data.values[bin] - fit.values[bin]) / std::sqrt(binomial * (data.variances[bin] + fit.variances[bin]))});
    }
    return made;
  }

  const column_plan& plan_;
  const amplitude_model& model_;
  plotted_events data_;
  std::vector<plotted_events> fit_;  // by component
};

}  // namespace amp::detail
