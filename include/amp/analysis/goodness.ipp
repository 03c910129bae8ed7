#pragma once

#include <algorithm>
#include <cmath>

#include <amp/analysis/energy_test.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/prediction.hpp>
#include <amp/kinematics/invariant.hpp>

namespace amp {
namespace detail {

/// An event's place in phase space: the masses of all pairs and, beyond three bodies, the one thing that they leave
/// open, the handedness. Of the orders of identical particles, the one with the smallest coordinates is taken.
class phase_space_coordinates {
 public:
  explicit phase_space_coordinates(const reaction& process)
      : exchanges_(exchanges_of(process)),
        pairs_(invariant::all_of(process, true)),
        has_handedness_(process.size() > 3) {
    pairs_.resize(process.size() * (process.size() - 1) / 2);
  }

  [[nodiscard]] std::size_t size() const { return pairs_.size() + (has_handedness_ ? 1 : 0); }

  const real_vector& operator()(const event_table& events, std::size_t e, bool mirrored) {
    for (const auto& places : exchanges_) {
      trial_.clear();
      for (const auto& pair : pairs_) trial_.push_back(static_cast<float>(pair.after(places)(events, e)));
      const auto p = [&](std::size_t k) { return events.momentum(e, places[k]); };
      if (has_handedness_) trial_.push_back((mirrored ? -1 : 1) * epsilon(p(0), p(1), p(2), p(3)));
      if (&places == exchanges_.data() || trial_ < least_) least_.swap(trial_);
    }
    return least_;
  }

 private:
  std::vector<exchange> exchanges_;
  std::vector<invariant> pairs_;
  bool has_handedness_;
  real_vector trial_;
  real_vector least_;
};

/// Scales each coordinate of both to a spread of 1 under the model.
inline void standardise(point_cloud& data, point_cloud& model) {
  const double total = model.total();
  for (std::size_t d = 0; d < model.dimensions; ++d) {
    double mean = 0;
    double variance = 0;
    for (std::size_t e = 0; e < model.size(); ++e) mean += model.weights[e] * model[e][d] / total;
    for (std::size_t e = 0; e < model.size(); ++e) variance += model.weights[e] * square(model[e][d] - mean) / total;
    for (auto* cloud : {&data, &model}) {
      for (std::size_t k = d; k < cloud->coordinates.size(); k += model.dimensions)
        cloud->coordinates[k] = static_cast<float>((cloud->coordinates[k] - mean) / std::sqrt(variance));
    }
  }
}

}  // namespace detail

AMP_INLINE goodness goodness_of_fit(const fit_result& result, const std::vector<sample>& samples, std::size_t threads) {
  using namespace detail;
  const reaction& process = result.model.process();
  phase_space_coordinates coordinates(process);
  point_cloud data{coordinates.size()};
  point_cloud model = data;
  thread_team team(threads);
  for (const prediction& group : predictions(result.model, samples, team)) {
    for (std::size_t e = 0; e < group.mc->size(); ++e)
      model.add(coordinates(group.mc->table, e, group.conjugate), group.expected(e));
    for (std::size_t e = 0; e < group.data->size(); ++e)
      data.add(coordinates(group.data->table, e, group.conjugate), group.data->weight(e));
  }
  standardise(data, model);

  goodness found;
  const adaptive_bins binned(data, model);
  for (const auto& bin : binned.bins()) found.chi2 += square(bin.pull);
  found.bins = binned.bins().size();
  found.degrees_of_freedom = std::ssize(binned.bins()) - 1 - std::ssize(result.floating);
  found.chi2_p_value = chi2_probability(found.chi2, static_cast<double>(found.degrees_of_freedom));
  const energy_test unbinned(data, model, 3 * process.size() - 7, 1);
  found.energy = unbinned.statistic;
  found.energy_p_value = unbinned.p_value;
  return found;
}

}  // namespace amp
