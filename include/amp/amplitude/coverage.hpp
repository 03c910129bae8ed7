// Data where the Monte Carlo has no events are not normalised, and pull the fit without limit. That happens when the
// two have different vetoes or cuts. Both are counted in the masses of all pairs and, for three bodies, on the Dalitz
// plot.
//
// An empty region is a fault if the Monte Carlo stops there abruptly, or if it holds more data than chance can explain.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/functions.hpp>
#include <amp/core/process_group.hpp>
#include <amp/events/event_checks.hpp>
#include <amp/events/invariant.hpp>

namespace amp::detail {

class occupancy {
 public:
  explicit occupancy(const reaction& process)
      : process_(process),
        pairs_(invariant::of_pairs(process, false)),
        cells_(process.size() == 3 && process.long_lived.empty() && exchanges_of(process).size() == 1 ? side * side
                                                                                                      : 0) {
    bins_.resize(pairs_.size() * bins_per_mass);
  }

  /// Several threads may call it. Events of weight 0 do not count.
  void add(const event_chunk& chunk) {
    std::vector<std::array<std::uint8_t, block_size>> indices(chunk.blocks.size() * pairs_.size());
    for (std::size_t k = 0; k < indices.size(); ++k)
      indices[k] = indices_of(pairs_[k % pairs_.size()], chunk.blocks[k / pairs_.size()]);
    const std::scoped_lock lock(mutex_);
    for (std::size_t e = 0; e < chunk.size(); ++e) {
      const std::size_t lane = e % block_size;
      if (chunk.blocks[e / block_size].weight.lanes[lane] == 0) continue;
      const auto* own = &indices[e / block_size * pairs_.size()];
      for (std::size_t v = 0; v < pairs_.size(); ++v) bins_[v * bins_per_mass + own[v][lane]] += {1, chunk.rows[e]};
      if (!cells_.empty()) cells_[own[0][lane] / coarser * side + own[1][lane] / coarser] += {1, chunk.rows[e]};
      ++events_;
    }
  }

  /// Adds the events that the other processes have read.
  void add_over(const process_group& processes) {
    bins_ = processes.added(bins_);
    cells_ = processes.added(cells_);
    events_ = processes.sum(events_);
  }

  /// Called on the data. Throws for the first region that `mc` does not cover.
  void require_within(const occupancy& mc, const std::string& data_name, const std::string& mc_name) const {
    // A narrow peak in the data can be this much denser than flat Monte Carlo events are.
    constexpr double densest_peak = 20;
    const double enough =
        std::log(1e7) / std::log1p(static_cast<double>(mc.events_) / static_cast<double>(events_) / densest_peak);
    const auto refuse = [&](const count& outside, const std::string& where) {
      throw error_at_row(
          data_name, outside.first_row,
          fmt::format("the Monte Carlo does not cover this event{}: {} has no events {}; give both the same cuts, for "
                      "example with --veto",
                      outside.events > 1 ? fmt::format(" and {} more", outside.events - 1) : "", mc_name, where));
    };
    for (const invariant& variable : pairs_) {
      for (const std::size_t bins : {coarse_bins, bins_per_mass}) {
        const auto data = pooled(variable, bins);
        const auto accepted = mc.pooled(variable, bins);
        for (const auto& [first, last] : gaps_in(accepted)) {
          const count outside = sum_of(data, first, last);
          const bool is_cut = is_abrupt(accepted, first, last) && !is_spill(data, first, last);
          if (outside.events == 0 || (static_cast<double>(outside.events) < enough && !is_cut)) continue;
          const auto edge = [&](std::size_t bin) {
            return std::lerp(variable.low(process_), variable.high(process_),
                             static_cast<double>(bin) / static_cast<double>(bins));
          };
          refuse(outside, fmt::format("with {} from {:.3f} to {:.3f} GeV", variable.name(), edge(first), edge(last)));
        }
      }
    }
    count outside;
    bool in_a_hole = false;
    for (std::size_t c = 0; c < cells_.size(); ++c) {
      if (cells_[c].events == 0 || mc.cells_[c].events > 0) continue;
      outside += cells_[c];
      in_a_hole = in_a_hole || mc.is_enclosed(c);
    }
    if (in_a_hole || static_cast<double>(outside.events) >= enough) refuse(outside, "in that part of the Dalitz plot");
  }

 private:
  static constexpr std::size_t bins_per_mass = 256;
  static constexpr std::size_t coarse_bins = 64;  // for samples that leave many of the fine ones empty
  static constexpr std::size_t side = 16;
  static constexpr std::size_t coarser = bins_per_mass / side;

  struct count {
    std::size_t events = 0;
    std::size_t first_row = SIZE_MAX;

    count& operator+=(const count& other) { return *this = *this + other; }
    count operator+(const count& other) const { return {events + other.events, std::min(first_row, other.first_row)}; }
  };

  [[nodiscard]] std::array<std::uint8_t, block_size> indices_of(const invariant& variable,
                                                                const event_block& block) const {
    column x = variable(block);
    const double low = variable.low(process_);
    const double scale = bins_per_mass / (variable.high(process_) - low);
    for (std::size_t i = 0; i < packs_per_block; ++i)
      x.store(i, min(max((x.load(i) - low) * scale, 0.0), bins_per_mass - 1.0));
    std::array<std::uint8_t, block_size> indices{};
    for (std::size_t lane = 0; lane < block_size; ++lane) indices[lane] = static_cast<std::uint8_t>(x.lanes[lane]);
    return indices;
  }

  /// Over the combinations of identical particles.
  [[nodiscard]] std::vector<count> pooled(const invariant& variable, std::size_t bins) const {
    std::vector<count> all(bins);
    for (const invariant& each : variable.equivalents(process_)) {
      const std::size_t v = std::ranges::find(pairs_, each) - pairs_.begin();
      for (std::size_t bin = 0; bin < bins_per_mass; ++bin)
        all[bin * bins / bins_per_mass] += bins_[v * bins_per_mass + bin];
    }
    return all;
  }

  /// The runs of empty bins. Many of them mean few events or the points of a grid, and then none is given.
  static std::vector<std::pair<std::size_t, std::size_t>> gaps_in(const std::vector<count>& bins) {
    constexpr std::size_t most_cuts = 6;
    std::vector<std::pair<std::size_t, std::size_t>> gaps;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (bins[bin].events > 0) continue;
      if (gaps.empty() || gaps.back().second != bin) gaps.emplace_back(bin, bin);
      ++gaps.back().second;
    }
    if (gaps.size() > most_cuts) gaps.clear();
    return gaps;
  }

  static count sum_of(const std::vector<count>& bins, std::size_t first, std::size_t last) {
    return std::accumulate(bins.data() + first, bins.data() + std::min(last, bins.size()), count{});
  }

  /// The events in `width` bins below a gap, and in as many above.
  static std::pair<std::size_t, std::size_t> beside(const std::vector<count>& bins, std::size_t first, std::size_t last,
                                                    std::size_t width) {
    return {sum_of(bins, first - std::min(first, width), first).events, sum_of(bins, last, last + width).events};
  }

  /// Phase space itself thins out towards its ends, but never this fast.
  static bool is_abrupt(const std::vector<count>& bins, std::size_t first, std::size_t last) {
    const std::size_t width = bins.size() / 32;
    const auto [below, above] = beside(bins, first, last, width);
    if (first > 0 && last < bins.size()) return std::min(below, above) * (last - first) >= 45 * width;
    return 2 * (last - first) >= 3 * width && std::max(below, above) >= 200;
  }

  /// The data have the gap too, and the resolution or the mass constraint has moved a few events into it.
  static bool is_spill(const std::vector<count>& data, std::size_t first, std::size_t last) {
    const auto [below, above] = beside(data, first, last, std::min(last - first, data.size() / 16));
    return 20 * sum_of(data, first, last).events <= below + above;
  }

  /// Whether a cell has well-filled ones on all four sides, within three steps.
  [[nodiscard]] bool is_enclosed(std::size_t cell) const {
    const auto is_filled_towards = [&](const std::array<int, 2>& direction) {
      for (int step = 1; step <= 3; ++step) {
        const std::size_t row = cell / side + static_cast<std::size_t>(step * direction[0]);
        const std::size_t across = cell % side + static_cast<std::size_t>(step * direction[1]);
        if (row < side && across < side && cells_[row * side + across].events >= 100) return true;
      }
      return false;
    };
    return std::ranges::all_of(std::array<std::array<int, 2>, 4>{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}},
                               is_filled_towards);
  }

  reaction process_;
  std::vector<invariant> pairs_;
  std::vector<count> bins_;
  std::vector<count> cells_;
  std::size_t events_ = 0;
  std::mutex mutex_;
};

}  // namespace amp::detail
