// The layouts that columns without telling names may have.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/events/layout_trials.hpp>

namespace amp::detail {

inline bool is_constant(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end();
}

inline bool is_whole(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double x) { return x == std::floor(x); });
}

/// Whole numbers that rise from row to row, as the events' own numbers do.
inline bool is_index(const std::vector<double>& values) {
  return is_whole(values) && std::ranges::adjacent_find(values, std::greater_equal{}) == values.end() &&
         (values.size() > 1 || values[0] <= 1);
}

class unnamed_layouts {
 public:
  /// `free` are the columns that may hold momenta.
  unnamed_layouts(const raw_rows& raw, const column_list& free, std::size_t particles)
      : raw_(raw), free_(free), particles_(particles) {}

  /// A particle's components stand side by side, perhaps with its identity between them; or each component of all the
  /// particles does. Energies are first or last.
  void try_with_energies(layout_trials& trials, double unit) const {
    for (const bool first : {true, false}) {
      for (std::size_t stride = 4; stride <= 7; ++stride)
        add(trials, unit, {stride, 1, first ? 0U : 3U, first ? 1U : 0U},
            first ? "E px py pz of each particle" : "px py pz E of each particle");
      add(trials, unit, {1, particles_, first ? 0U : 3U, first ? 1U : 0U},
          first ? "every E, then every px, py and pz" : "every px, then every py, pz and E");
    }
  }

  void try_without_energies(layout_trials& trials, double unit) const {
    for (std::size_t stride = 3; stride <= 6; ++stride)
      add(trials, unit, {stride, 1, {}, 0}, "px py pz of each particle");
    add(trials, unit, {1, particles_, {}, 0}, "every px, then every py and pz");
  }

  /// The first two columns that are no index, as each two of the masses or of their squares.
  void try_dalitz(layout_trials& trials, double unit, const reaction& process) const {
    column_list two = free_;
    std::erase_if(two, [&](std::size_t c) { return is_index(raw_.columns[c]); });
    if (!process.is_dalitz_plot() || process.mass_range || two.size() < 2 || two.size() > 5) return;
    for (const bool squared : {true, false}) {
      for (const invariant& x : invariant::all_of(process, squared)) {
        for (const invariant& y : invariant::all_of(process, squared)) {
          if (x != y) trials.add({{}, {{x, two[0]}, {y, two[1]}}, unit, x.name() + "," + y.name()});
        }
      }
    }
  }

 private:
  struct pattern {
    std::size_t particle_stride;
    std::size_t component_stride;
    std::optional<std::size_t> energy;
    std::size_t px;
  };

  void add(layout_trials& trials, double unit, const pattern& form, const char* text) const {
    const std::size_t length =
        (particles_ - 1) * form.particle_stride + (form.energy ? 3 : 2) * form.component_stride + 1;
    for (std::size_t start = 0; start + length <= free_.size(); ++start) {
      std::vector<momentum_group> groups;
      for (std::size_t k = 0; k < particles_; ++k) {
        const auto at = [&](std::size_t component) {
          return free_[start + k * form.particle_stride + component * form.component_stride];
        };
        groups.push_back({std::to_string(k + 1),
                          form.energy ? std::optional(at(*form.energy)) : std::nullopt,
                          {at(form.px), at(form.px + 1), at(form.px + 2)}});
      }
      // Anything else between the momenta could be an energy, which shows that the particles are other ones.
      const auto skipped = [&](std::size_t k) { return raw_.columns[free_[start + 3 + k]]; };
      bool plausible = true;
      for (std::size_t k = 0; !form.energy && 3 + k < form.particle_stride; ++k)
        plausible = plausible && (is_constant(skipped(k)) || is_whole(skipped(k)));
      if (plausible)
        trials.add_choices(
            groups, unit,
            start == 0 && free_[0] == 0 ? text : fmt::format("{} from column {} on", text, free_[start] + 1));
    }
  }

  const raw_rows& raw_;
  const column_list& free_;
  std::size_t particles_;
};

}  // namespace amp::detail
