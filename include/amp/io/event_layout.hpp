// What a table's columns mean, and the events that its rows then are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/io/particle_charges.hpp>
#include <amp/io/row_source.hpp>
#include <amp/kinematics/dalitz_point.hpp>
#include <amp/kinematics/mass_constraint.hpp>

namespace amp::detail {

/// Either momenta or two Dalitz variables.
struct momentum_layout {
  std::vector<momentum_group> particles = {};
  std::vector<dalitz_column> dalitz = {};
  double unit = 1;                          ///< In GeV.
  std::string text = {};                    ///< For the user, where the names do not say it.
  static constexpr double fast_energy = 2;  ///< GeV

  [[nodiscard]] column_list columns() const {
    column_list all;
    for (const auto& group : particles) {
      if (group.energy) all.push_back(*group.energy);
      all.insert(all.end(), group.momentum.begin(), group.momentum.end());
    }
    for (const auto& each : dalitz) all.push_back(each.column);
    return all;
  }

  [[nodiscard]] bool lacks_an_energy() const {
    return !std::ranges::all_of(particles, [](const auto& group) { return group.energy.has_value(); });
  }

  /// From the rows from `first` on. A point outside the Dalitz plot gets NaN.
  void fill(const raw_rows& raw, std::size_t first, const reaction& process, event_block& block) const {
    for (std::size_t k = 0; k < particles.size(); ++k)
      fill_momentum(raw, first, block.size, particles[k], process.final_state[k].mass, block.momenta[k]);
    for (std::size_t lane = 0; !dalitz.empty() && lane < block.size; ++lane) {
      const auto s = [&](const dalitz_column& each) {
        const double value = raw.columns[each.column][first + lane];
        return unit * unit * value * (each.variable.squared ? 1 : std::abs(value));
      };
      const auto found = dalitz_momenta(process, {dalitz[0].variable.particles, dalitz[1].variable.particles},
                                        {s(dalitz[0]), s(dalitz[1])});
      for (std::size_t c = 0; c < 12; ++c)
        block.momenta[c / 4][c % 4].lanes[lane] = found ? (*found)[c / 4][c % 4] : NAN;
    }
  }

  void fill_momentum(const raw_rows& raw, std::size_t first, std::size_t count, const momentum_group& group,
                     double mass, four_vector<column>& p) const {
    for (std::size_t axis = 0; axis < 3; ++axis)
      std::copy_n(&raw.columns[group.momentum[axis]][first], count, p[axis + 1].lanes.begin());
    if (group.energy) std::copy_n(&raw.columns[*group.energy][first], count, p.E.lanes.begin());
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      four_vector<pack> q = load(p, i);
      if (group.is_polar) q = {q.E, q.px * cos(q.pz), q.px * sin(q.pz), q.px * 0.5 * (exp(q.py) - exp(-q.py))};
      q = unit * q;
      const pack on_shell = mass * mass + square(q.px) + square(q.py) + square(q.pz);
      // The rounding of a fast particle's energy would spoil every invariant mass; that of its momentum does not.
      const pack::mask is_rounded = q.E > fast_energy && abs(on_shell - q.E * q.E) < 2e-5 * on_shell;
      if (!group.energy) {
        q.E = sqrt(on_shell);
      } else if (!all(q.E <= fast_energy)) {
        q.E = select(is_rounded, sqrt(on_shell), q.E);
      }
      store(p, i, q);
    }
  }
};

/// The sign that the column `charge` or `flavour` has for the channel as it is written.
inline int own_sign(const particle_properties& parent) {
  if (parent.charge != 0) return parent.charge > 0 ? 1 : -1;
  return parent.name.find("bar") == std::string_view::npos ? 1 : -1;
}

/// One that could be a weight, and is ignored only as long as it keeps its value.
struct constant_column {
  std::size_t column;
  double value;
  std::string fault;  ///< The message if it does not.
};

struct event_layout {
  std::string file;
  reaction process;
  momentum_layout momenta;
  std::optional<std::size_t> weight = {};
  std::optional<std::size_t> background = {};
  std::optional<std::size_t> sign = {};  ///< The charge or the flavour.
  bool mass_constraint = false;
  std::vector<constant_column> constants = {};
  column_list charges = {};  ///< Of each particle, if the file has them.

  [[nodiscard]] column_list columns() const {
    column_list all = momenta.columns();
    for (const auto& column : {weight, background, sign}) {
      if (column) all.push_back(*column);
    }
    for (const auto& constant : constants) all.push_back(constant.column);
    all.insert(all.end(), charges.begin(), charges.end());
    return all;
  }

  void fill(const raw_rows& raw, event_chunk& chunk) const {
    for (const auto& [c, value, fault] : constants) {
      const std::size_t r =
          std::ranges::find_if(raw.columns[c], [same = value](double x) { return x != same; }) - raw.columns[c].begin();
      if (r < raw.size()) throw error_at_row(file, raw.rows[r], fault);
    }
    for (std::size_t r = 0; !charges.empty() && r < raw.size(); ++r) check_charges(raw, r);
    chunk.resize(raw.size(), process.size());
    chunk.rows = raw.rows;
    chunk.source = file;
    const exchange conjugate = sign ? conjugate_places(process).value_or(exchanges_of(process).front()) : exchange{};
    for (std::size_t first = 0; event_block & block : chunk.blocks) {
      momenta.fill(raw, first, process, block);
      if (weight) std::copy_n(&raw.columns[*weight][first], block.size, block.weight.lanes.begin());
      if (background) std::copy_n(&raw.columns[*background][first], block.size, block.background.lanes.begin());
      for (std::size_t lane = 0; !momenta.dalitz.empty() && lane < block.size; ++lane) {
        if (std::isnan(block.momenta[0].E.lanes[lane])) refuse_point(raw, first + lane);
      }
      for (std::size_t lane = 0; sign && lane < block.size; ++lane) {
        if (is_conjugate(raw, first + lane)) mirror(block, lane, conjugate);
      }
      if (mass_constraint && momenta.dalitz.empty()) constrain_mass(process, block);
      first += block.size;
    }
  }

 private:
  void check_charges(const raw_rows& raw, std::size_t r) const {
    std::vector<int> agreement(charges.size());
    for (std::size_t k = 0; k < charges.size(); ++k)
      agreement[k] = sign_of_charge(raw.columns[charges[k]][r]) * process.final_state[k].charge;
    if (const auto pair = exchanged_charges(agreement, process)) {
      throw error_at_row(file, raw.rows[r],
                         fmt::format("by their charges the particles {} and {} are in the wrong order for {}; if all "
                                     "events have that order, give it with --particles",
                                     pair->first + 1, pair->second + 1, process.text()));
    }
  }

  [[noreturn]] void refuse_point(const raw_rows& raw, std::size_t r) const {
    const auto shown = [&](const dalitz_column& each) {
      return fmt::format("{} = {}", each.variable.name(), raw.columns[each.column][r]);
    };
    throw error_at_row(file, raw.rows[r],
                       fmt::format("the point {}, {} lies outside the Dalitz plot of {}", shown(momenta.dalitz[0]),
                                   shown(momenta.dalitz[1]), process.text()));
  }

  [[nodiscard]] bool is_conjugate(const raw_rows& raw, std::size_t r) const {
    const double value = raw.columns[*sign][r];
    if (!(std::abs(value) > 0))
      throw error_at_row(
          file, raw.rows[r],
          fmt::format("the charge or flavour is {}, and needs a sign; --rename a column that means something else",
                      value));
    return value * own_sign(process.parent) < 0;
  }

  static void mirror(event_block& block, std::size_t lane, const exchange& places) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      for (std::size_t mu = 0; places[k] > k && mu < 4; ++mu)
        std::swap(block.momenta[k][mu].lanes[lane], block.momenta[places[k]][mu].lanes[lane]);
      for (std::size_t mu = 1; mu < 4; ++mu) block.momenta[k][mu].lanes[lane] *= -1;
    }
  }
};

}  // namespace amp::detail
