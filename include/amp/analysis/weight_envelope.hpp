// A ceiling over the trials' weights that is constant in cells of each map's unit cube, and is learnt from the events.
//
// The trials are a Poisson process under the ceiling, in the cube and a height; those below their weight are the
// events. A ceiling is never assumed. When a weight exceeds it, the layer above is filled in with just the trials that
// it would have had from the start. So a cell keeps the exposure that it has had under each of its ceilings.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>

namespace amp::detail {

/// The masses and the first angles. Later coordinates matter least: see phase_space_map::fill.
inline constexpr std::size_t divided_coordinates = 8;
using cube_point = std::array<double, divided_coordinates>;

struct cube_cell {
  std::size_t map;
  double volume;  ///< Times the map's share.
  cube_point low = {};
  cube_point width = {1, 1, 1, 1, 1, 1, 1, 1};
};

/// Trials in one cell, with their heights between two limits.
struct trial_layer {
  std::size_t index;  ///< Of the cell in its envelope.
  cube_cell cell;
  double floor;
  double ceiling;
  double exposure = 1;

  /// Their expected number.
  [[nodiscard]] double trials() const { return exposure * cell.volume * (ceiling - floor); }
};

/// Where a trial became an event.
struct envelope_hit {
  std::size_t cell;
  double weight;
  std::array<float, divided_coordinates> within;  ///< From 0 to 1 across the cell.
};

class weight_envelope {
 public:
  /// One cell for each map. Only the first `coordinates` are divided, in cells that have had `evidence` events.
  weight_envelope(std::span<const double> shares, double ceiling, std::size_t coordinates, std::size_t evidence)
      : coordinates_(std::min(coordinates, divided_coordinates)), evidence_(evidence) {
    for (const double share : shares) cells_.push_back({{cells_.size(), share}, ceiling});
  }

  /// All under the ceilings, at an exposure of 1, in the order of their maps.
  [[nodiscard]] std::vector<trial_layer> layers() const {
    std::vector<trial_layer> all;
    for (const cell& each : cells_) all.push_back({all.size(), each.place, 0, each.ceiling});
    return all;
  }

  /// Those layers have had their trials.
  void expose(double exposure) {
    for (cell& each : cells_) {
      if (each.history.empty() || each.history.back().ceiling != each.ceiling)
        each.history.push_back({each.ceiling, 0});
      each.history.back().exposure += exposure;
    }
    exposure_ += exposure;
  }

  void note(const envelope_hit& hit) {
    cell& own = cells_[hit.cell];
    ++own.events;
    ++events_;
    own.heaviest = std::max(own.heaviest, hit.weight);
    for (std::size_t d = 0; d < coordinates_; ++d) {
      double& largest = own.in_slices[d][std::min(static_cast<std::size_t>(hit.within[d] * slices), slices - 1)];
      largest = std::max(largest, hit.weight);
    }
  }

  /// Raises each ceiling that a weight has exceeded, now or earlier, and gives the layers that must be filled in.
  ///
  /// A weight far above its ceiling is of a thin feature, such as a spike. That may run through many cells that have
  /// not met it, so all rise to it.
  std::vector<trial_layer> raise() {
    for (const cell& each : cells_) {
      if (each.heaviest > surprise * each.ceiling) least_ = std::max(least_, 1.02 * each.heaviest);
    }
    std::vector<trial_layer> missing;
    for (std::size_t c = 0; c < cells_.size(); ++c) {
      cell& own = cells_[c];
      const auto raised = [&](double ceiling) {
        return std::max(own.heaviest > ceiling ? margin * own.heaviest : ceiling, least_);
      };
      own.ceiling = raised(own.ceiling);
      for (auto& [ceiling, exposure] : own.history) {
        if (const double before = std::exchange(ceiling, raised(ceiling)); ceiling > before)
          missing.push_back({c, own.place, before, ceiling, exposure});
      }
    }
    return missing;
  }

  /// Cuts in two each cell that has had enough events, where that lowers its ceiling most.
  void refine() {
    std::vector<cell> refined;
    for (const cell& each : cells_) append(refined, each.events < evidence_ ? std::vector{each} : parts_of(each));
    cells_ = std::move(refined);
  }

 private:
  static constexpr std::size_t slices = 8;
  static constexpr double margin = 1.15;
  static constexpr double surprise = 2;

  struct epoch {
    double ceiling;
    double exposure;
  };

  struct cell {
    cube_cell place;
    double ceiling;
    std::vector<epoch> history = {};
    std::size_t events = 0;
    double heaviest = 0;
    std::array<std::array<double, slices>, divided_coordinates> in_slices = {};  ///< The heaviest in each.
  };

  [[nodiscard]] std::vector<cell> parts_of(const cell& whole) const {
    // No part is left with so few trials that it would not show what it has missed.
    const double least = std::max({least_, 0.5 * static_cast<double>(events_) / exposure_, whole.ceiling / 3});
    const auto part = [&](std::size_t d, std::size_t first, std::size_t last) {
      const double heaviest = std::ranges::max(std::span(whole.in_slices[d]).subspan(first, last - first));
      cell piece{whole.place, std::min(std::max(margin * heaviest, least), whole.ceiling)};
      const double share = static_cast<double>(last - first) / slices;
      piece.place.volume *= share;
      piece.place.low[d] += piece.place.width[d] * static_cast<double>(first) / slices;
      piece.place.width[d] *= share;
      return piece;
    };
    const double widest = std::ranges::max(std::span(whole.place.width).first(coordinates_));
    std::vector<cell> best;
    double fewest = HUGE_VAL;
    for (std::size_t d = 0; d < coordinates_; ++d) {
      for (std::size_t cut = 1; cut < slices; ++cut) {
        const std::array two{part(d, 0, cut), part(d, cut, slices)};
        // Where no cut gains much, one through the middle of a long side prepares the next.
        const double awkwardness =
            0.3 * std::abs(static_cast<double>(cut) / slices - 0.5) - 0.1 * whole.place.width[d] / widest;
        const double trials =
            (1 + awkwardness) * (two[0].place.volume * two[0].ceiling + two[1].place.volume * two[1].ceiling);
        if (trials < fewest) std::tie(fewest, best) = std::pair(trials, std::vector(two.begin(), two.end()));
      }
    }
    for (cell& each : best) each.history = whole.history;
    return best;
  }

  std::size_t coordinates_;
  std::size_t evidence_;
  std::vector<cell> cells_;
  double least_ = 0;  // of any ceiling
  double exposure_ = 0;
  std::size_t events_ = 0;
};

}  // namespace amp::detail
