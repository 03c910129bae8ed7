// Accept-reject that never needs to know the maximum weight.
//
// A trial of weight w with the uniform number u passes under a ceiling c exactly if w/u > c. Each event keeps that
// ratio. When a weight exceeds the ceiling, the ceiling rises and the events so far are thinned by their ratios, which
// leaves just what the higher ceiling would have accepted from the start.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/events/event_source.hpp>

namespace amp::detail {

struct candidate_events {
  std::vector<double> momenta;
  std::vector<double> ratios;
  double largest_weight = 0;
};

class unweighted_sample {
 public:
  unweighted_sample(std::size_t particles, std::size_t wanted, double ceiling)
      : particles_(particles), wanted_(wanted), ceiling_(ceiling) {
    kept_.momenta.reserve(4 * particles * (wanted + overshoot));
    kept_.ratios.reserve(wanted + overshoot);
  }

  [[nodiscard]] std::size_t size() const { return std::min(kept_.ratios.size(), wanted_); }
  [[nodiscard]] bool is_full() const { return kept_.ratios.size() >= wanted_; }

  /// Adds the events in the given order.
  void add(const candidate_events& batch, const std::vector<std::size_t>& order) {
    if (batch.largest_weight > ceiling_) raise_ceiling(1.02 * batch.largest_weight);
    for (const std::size_t e : order) {
      if (batch.ratios[e] <= ceiling_) continue;
      kept_.ratios.push_back(batch.ratios[e]);
      kept_.momenta.insert(kept_.momenta.end(), at(batch, e), at(batch, e + 1));
    }
  }

  event_table finish() && {
    kept_.momenta.resize(4 * particles_ * wanted_);
    return {.particles = particles_, .momenta = std::move(kept_.momenta)};
  }

 private:
  static constexpr std::size_t overshoot = 10'000;  // room for the last batch

  [[nodiscard]] const double* at(const candidate_events& events, std::size_t e) const {
    return events.momenta.data() + 4 * particles_ * e;
  }

  void raise_ceiling(double ceiling) {
    ceiling_ = ceiling;
    std::size_t count = 0;
    for (std::size_t e = 0; e < kept_.ratios.size(); ++e) {
      if (kept_.ratios[e] <= ceiling_) continue;
      if (count < e) std::copy(at(kept_, e), at(kept_, e + 1), &kept_.momenta[4 * particles_ * count]);
      kept_.ratios[count++] = kept_.ratios[e];
    }
    kept_.ratios.resize(count);
    kept_.momenta.resize(4 * particles_ * count);
  }

  std::size_t particles_;
  std::size_t wanted_;
  double ceiling_;
  candidate_events kept_;
};

}  // namespace amp::detail
