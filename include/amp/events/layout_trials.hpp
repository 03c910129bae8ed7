// Tries layouts on a table's first rows, and judges them by the masses.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <amp/events/event_layout.hpp>

namespace amp::detail {

struct tried_layout {
  momentum_layout layout;
  double share = 0;   ///< Of the rows that have all their masses.
  double offset = 0;  ///< The median distance of the total mass from the parent's, as a share of it.
  bool in_order = true;

  /// Without energies only the total mass tells the particles apart, and a wrong choice may just blur it.
  [[nodiscard]] bool beats(const tried_layout& other) const {
    if (std::abs(share - other.share) > 0.05) return share > other.share;
    return (layout.lacks_an_energy() || !layout.dalitz.empty()) && other.offset > 1e-4 && offset < other.offset / 3;
  }
};

class layout_trials {
 public:
  layout_trials(const raw_rows& raw, const reaction& process, double tolerance)
      : raw_(raw), process_(process), tolerance_(tolerance) {
    block_.momenta.resize(process.size());
    block_.size = std::min(raw.size(), block_size);
  }

  /// Those that most rows fit, in the order tried.
  std::vector<tried_layout> fitting;

  void add(const momentum_layout& layout, bool in_order = true) {
    layout.fill(raw_, 0, process_, block_);
    column passed{};
    column offsets{};
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack::mask good = has_masses(process_, block_, i, tolerance_);
      passed.store(i, select(good, 1.0, 0.0));
      offsets.store(i,
                    select(good, abs(sqrt(mass2(block_.total(process_.all(), i))) / process_.parent.mass - 1.0), 1.0));
    }
    const std::span used = std::span(offsets.lanes).first(block_.size);
    std::ranges::nth_element(used, used.begin() + std::ssize(used) / 2);
    const double share = mean_of(passed);
    if (share >= 0.5) fitting.push_back({layout, share, process_.mass_range ? 0 : used[used.size() / 2], in_order});
  }

  /// Each way to take the final particles from these groups, in their order or not.
  void add_choices(const std::vector<momentum_group>& groups, double unit, const std::string& text = {}) {
    candidates_.assign(process_.size(), {});
    const momentum_layout scale{.unit = unit};
    for (std::size_t g = 0; g < groups.size(); ++g) {
      for (std::size_t k = 0; k < process_.size(); ++k) {
        const double mass = process_.final_state[k].mass;
        scale.fill_momentum(raw_, 0, block_.size, groups[g], mass, block_.momenta[0]);
        column passed{};
        for (std::size_t i = 0; i < packs_per_block; ++i)
          passed.store(
              i, select(has_mass(load(block_.momenta[0], i), mass) && block_.momenta[0].E.load(i) > 0.0, 1.0, 0.0));
        if (mean_of(passed) >= 0.5) candidates_[k].push_back(g);
      }
    }
    steps_left_ = most_steps;
    std::vector<std::size_t> chosen;
    choose(chosen, groups, {.unit = unit, .text = text});
  }

  /// Whether there were too many ways to try them all.
  [[nodiscard]] bool gave_up() const { return steps_left_ == 0; }

 private:
  static constexpr std::size_t most_steps = 120'000;  // more than the orders of eight particles

  [[nodiscard]] double mean_of(const column& values) const {
    return std::accumulate(values.lanes.data(), values.lanes.data() + block_.size, 0.0) /
           static_cast<double>(block_.size);
  }

  void choose(std::vector<std::size_t>& chosen, const std::vector<momentum_group>& groups,
              const momentum_layout& pattern) {
    if (chosen.size() == process_.size()) {
      momentum_layout layout = pattern;
      for (const std::size_t g : chosen) layout.particles.push_back(groups[g]);
      return add(layout, std::ranges::is_sorted(chosen));
    }
    for (const std::size_t g : candidates_[chosen.size()]) {
      if (steps_left_ == 0 || std::ranges::count(chosen, g) != 0 || only_reorders_equals(chosen, g)) continue;
      --steps_left_;
      chosen.push_back(g);
      choose(chosen, groups, pattern);
      chosen.pop_back();
    }
  }

  /// Particles of one mass are taken in their order of appearance, since no mass could prefer another.
  [[nodiscard]] bool only_reorders_equals(const std::vector<std::size_t>& chosen, std::size_t next) const {
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      if (chosen[k] > next && process_.final_state[k].mass == process_.final_state[chosen.size()].mass) return true;
    }
    return false;
  }

  const raw_rows& raw_;
  const reaction& process_;
  double tolerance_;
  event_block block_;
  std::vector<std::vector<std::size_t>> candidates_;  // the groups that have the mass of each final particle
  std::size_t steps_left_ = most_steps;
};

}  // namespace amp::detail
