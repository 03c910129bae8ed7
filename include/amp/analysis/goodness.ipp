#pragma once

#include <algorithm>
#include <cmath>

#include <amp/analysis/column_projection.hpp>
#include <amp/analysis/energy_test.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/scored_events.hpp>
#include <amp/events/invariant.hpp>

namespace amp {
namespace detail {

/// An event's position in phase space: the masses of all pairs and, beyond three bodies, the one thing that they leave
/// open, the handedness. A polarised parent adds two directions in its rest frame. Of the orders of identical
/// particles, the one with the smallest coordinates is taken.
class phase_space_coordinates {
 public:
  explicit phase_space_coordinates(const amplitude_model& model)
      : exchanges_(exchanges_of(model.process())),
        pairs_(invariant::of_pairs(model.process(), true)),
        has_handedness_(model.process().size() > 3),
        is_oriented_(!density_of(model.structure(), model.values()).is_unpolarised()),
        dimensions_(3 * model.process().size() - (is_oriented_ ? 4 : 7) - model.process().long_lived.size()) {}

  [[nodiscard]] std::size_t size() const { return pairs_.size() + (has_handedness_ ? 1 : 0) + (is_oriented_ ? 6 : 0); }
  /// Of the space that they span.
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }

  const real_vector& operator()(const event_table& events, std::size_t e, bool mirrored) {
    for (const auto& indices : exchanges_) {
      trial_.clear();
      for (const auto& pair : pairs_) trial_.push_back(static_cast<float>(pair.after(indices)(events, e)));
      const auto p = [&](std::size_t k) { return events.momentum(e, indices[k]); };
      if (has_handedness_) trial_.push_back((mirrored ? -1 : 1) * epsilon(p(0), p(1), p(2), p(3)));
      if (is_oriented_) add_directions(mapped(indices, [&](std::size_t k) { return events.momentum(e, k); }), mirrored);
      if (&indices == exchanges_.data() || trial_ < least_) least_.swap(trial_);
    }
    return least_;
  }

 private:
  void add_directions(const std::vector<four_vector<double>>& momenta, bool mirrored) {
    const auto p = at_rest(momenta.data(), momenta.size());
    for (const four_vector<double>& own : {p[0], p[momenta.size() - 1]}) {
      for (std::size_t mu = 1; mu < 4; ++mu) trial_.push_back((mirrored ? -1 : 1) * own[mu] / momentum_length(own));
    }
  }

  std::vector<exchange> exchanges_;
  std::vector<invariant> pairs_;
  bool has_handedness_;
  bool is_oriented_;
  std::size_t dimensions_;
  real_vector trial_;
  real_vector least_;
};

/// Scales each coordinate of the clouds to a spread of 1 under the model.
inline void standardise(const point_cloud& model, std::initializer_list<point_cloud*> clouds) {
  const double total = model.total();
  for (std::size_t d = 0; d < model.dimensions; ++d) {
    double mean = 0;
    double variance = 0;
    for (std::size_t e = 0; e < model.size(); ++e) mean += model.weights[e] * model[e][d] / total;
    for (std::size_t e = 0; e < model.size(); ++e) variance += model.weights[e] * square(model[e][d] - mean) / total;
    for (auto* cloud : clouds) {
      for (std::size_t k = d; k < cloud->coordinates.size(); k += cloud->dimensions)
        cloud->coordinates[k] = static_cast<float>((cloud->coordinates[k] - mean) / std::sqrt(variance));
    }
  }
}

/// `weight` is that of an event by its position.
inline void add_events(scored_cloud& cloud, const loaded_events& events, const scored_events& some, bool mirrored,
                       phase_space_coordinates& coordinates, const std::function<double(std::size_t)>& weight) {
  for (std::size_t e = 0; e < events.size(); ++e) cloud.all.add(coordinates(events.table, e, mirrored), weight(e));
  const double stands_for = static_cast<double>(events.size()) / static_cast<double>(some.indices.size());
  for (std::size_t k = 0; k < some.indices.size(); ++k) {
    real_vector point = coordinates(events.table, some.indices[k], mirrored);
    point.insert(point.end(), some.scores[k].begin(), some.scores[k].end());
    cloud.scored.dimensions = point.size();
    cloud.scored.add(point, stands_for * weight(some.indices[k]));
  }
}

/// tr(I⁻¹ I_bins), where I is the covariance of the scores, and I_bins that of their means in the bins.
inline double parameters_seen_by(const adaptive_bins& binned, const point_cloud& scored, std::size_t coordinates) {
  const std::size_t count = scored.dimensions - coordinates;
  real_matrix information(count, count);
  real_matrix sums(count, binned.bins().size());
  real_vector weights(sums.cols());
  const auto scores_of = [&](std::size_t e) {
    return real_vector(scored[e].begin() + static_cast<std::ptrdiff_t>(coordinates), scored[e].end());
  };
  const auto add_square = [&](real_matrix& to, real_span v, double weight) {
    for (std::size_t j = 0; j < count; ++j) add_scaled(to.col(j), weight * v[j], v);
  };
  for (std::size_t e = 0; e < scored.size(); ++e) {
    const std::size_t bin = binned.index_of(scored[e]);
    add_square(information, scores_of(e), scored.weights[e]);
    add_scaled(sums.col(bin), scored.weights[e], scores_of(e));
    weights[bin] += scored.weights[e];
  }
  real_matrix in_bins(count, count);
  for (std::size_t bin = 0; bin < weights.size(); ++bin)
    add_square(in_bins, sums.col(bin), weights[bin] > 0 ? 1 / weights[bin] : 0);
  // An event's product with itself is only the noise of these few events.
  for (std::size_t e = 0; e < scored.size(); ++e) {
    if (const double weight = weights[binned.index_of(scored[e])]; weight > 0)
      add_square(in_bins, scores_of(e), -square(scored.weights[e]) / weight);
  }
  return std::clamp(inner(scaled_eigensystem(information).pseudo_inverse().entries(), in_bins.entries()), 0.0,
                    static_cast<double>(count));
}

}  // namespace detail

AMP_INLINE goodness goodness_of_fit(const fit_result& result, const std::vector<sample>& samples, std::size_t threads) {
  using namespace detail;
  phase_space_coordinates coordinates(result.model);
  scored_cloud data{{coordinates.size()}, {}};
  scored_cloud model = data;
  thread_team team(threads);
  const auto loaded = projected_samples(result.model, samples, team);
  double mc_events = 0;
  double data_events = 0;
  for (const sample& group : loaded) {
    mc_events += static_cast<double>(group.mc.loaded->size());
    data_events += static_cast<double>(group.data.loaded->size());
  }
  const auto some_of = [](const loaded_events& events, double of_all) {
    return scored_events(events, static_cast<std::size_t>(40'000 * static_cast<double>(events.size()) / of_all) + 1);
  };
  for (std::size_t k = 0; k < loaded.size(); ++k) {
    const prediction group(result.model, loaded[k], k, team);
    scored_events some_mc = some_of(*group.mc, mc_events);
    scored_events some_data = some_of(*group.data, data_events);
    add_scores(some_mc, some_data, result, loaded[k], k, team);
    add_events(model, *group.mc, some_mc, group.conjugate, coordinates,
               [&](std::size_t e) { return group.expected(e); });
    add_events(data, *group.data, some_data, group.conjugate, coordinates,
               [&](std::size_t e) { return group.data->weight(e); });
  }
  model.all.is_even =
      std::ranges::all_of(loaded, [&](const sample& group) { return is_evenly_simulated(group, result.model); });
  standardise(model.all, {&data.all, &data.scored, &model.scored, &model.all});

  goodness found;
  const adaptive_bins binned(data.all, model.all);
  for (const auto& bin : binned.bins()) found.chi2 += square(bin.pull);
  found.bins = binned.bins().size();
  found.degrees_of_freedom =
      static_cast<double>(found.bins - 1) - parameters_seen_by(binned, model.scored, coordinates.size());
  found.chi2_p_value = chi2_probability(found.chi2, found.degrees_of_freedom);
  const energy_test unbinned(data, model, coordinates.dimensions());
  found.energy = unbinned.statistic;
  found.energy_p_value = unbinned.p_value;
  for (const column_projection& each : project_columns(result.model, samples, threads)) {
    column_goodness& own = found.columns.emplace_back(column_goodness{each.variable});
    for (const auto& bin : each.pulls) {
      if (!std::isfinite(bin.pull)) continue;
      own.chi2 += square(bin.pull);
      ++own.bins;
    }
    own.p_value = chi2_probability(own.chi2, static_cast<double>(own.bins) - (each.is_asymmetry ? 0 : 1));
  }
  return found;
}

}  // namespace amp
