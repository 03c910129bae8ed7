// What a table's columns mean, and the events that its rows then are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/mass_constraint.hpp>
#include <amp/events/particle_charges.hpp>
#include <amp/events/row_cut.hpp>
#include <amp/events/track_sorter.hpp>
#include <amp/physics/dalitz_point.hpp>
#include <amp/physics/mass_checks.hpp>

namespace amp::detail {

/// Either momenta or two Dalitz variables.
struct momentum_layout {
  std::vector<momentum_group> particles = {};
  std::vector<dalitz_column> dalitz = {};
  double unit = 1;        ///< In GeV.
  std::string text = {};  ///< For the user, where the names do not say it.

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
      const auto found =
          momenta_at(raw.columns[dalitz[0].column][first + lane], raw.columns[dalitz[1].column][first + lane], process);
      for (std::size_t c = 0; c < 12; ++c)
        block.momenta[c / 4][c % 4].lanes[lane] = found ? (*found)[c / 4][c % 4] : NAN;
    }
  }

  /// From the values of the two Dalitz variables.
  [[nodiscard]] std::optional<std::array<four_vector<double>, 3>> momenta_at(double x, double y,
                                                                             const reaction& process) const {
    if (const auto& plot = dalitz[1].variable.plot) {
      constexpr double rounding = 1e-6;
      if (!(std::abs(x - 0.5) <= 0.5 + rounding && std::abs(y - 0.5) <= 0.5 + rounding)) return {};
      return dalitz_momenta(process, {plot->pair(), process.all() & ~only_particle(plot->particles[1])},
                            plot->squared_masses(x, y));
    }
    const auto s = [&](const dalitz_column& each, double value) {
      return unit * unit * value * (each.variable.squared ? 1 : std::abs(value));
    };
    return dalitz_momenta(process, {dalitz[0].variable.particles, dalitz[1].variable.particles},
                          {s(dalitz[0], x), s(dalitz[1], y)});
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
      q.E = group.energy ? unrounded_energy(q, mass) : sqrt(on_shell_energy2(q, mass));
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

/// A column that the events keep under its name.
struct named_index {
  std::string name;
  std::size_t column;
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
  std::optional<std::size_t> generator_density = {};
  std::optional<track_sorter> tracks = {};
  double own_weight = 1;
  int flag_sign = 0;                  ///< If `sign` is a flag: the flavour where it is positive.
  bool has_conjugate_labels = false;  ///< While no column tells the flavour.
  std::vector<condition> cuts = {};   ///< Those on invariants.
  std::vector<named_index> named = {};

  /// Those that make up an event.
  [[nodiscard]] column_list meaningful_columns() const {
    column_list all = momenta.columns();
    for (const auto& column : {weight, background, sign, generator_density}) {
      if (column) all.push_back(*column);
    }
    append(all, mapped(named, &named_index::column));
    if (tracks) std::ranges::copy(tracks->columns(), std::back_inserter(all));
    return all;
  }

  /// Those that `fill` needs.
  [[nodiscard]] column_list columns() const {
    column_list all = meaningful_columns();
    for (const auto& constant : constants) all.push_back(constant.column);
    for (const condition& each : cuts) all.insert(all.end(), each.columns().begin(), each.columns().end());
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

  /// The pair of a square plot that the columns or a cut are in, or nothing.
  [[nodiscard]] std::string square_pair() const {
    std::vector<invariant> used = mapped(momenta.dalitz, &dalitz_column::variable);
    for (const condition& each : cuts) append(used, each.invariants());
    std::string pair;
    for (const invariant& each : used) pair = each.plot ? each.plot->name() : pair;
    return pair;
  }

  [[nodiscard]] bool tells_flavours() const { return sign || (tracks && tracks->gives_flavour()); }

  void fill_other_columns(const raw_rows& raw, std::size_t first, event_block& block) const {
    if (weight) std::copy_n(&raw.columns[*weight][first], block.size, block.weight.lanes.begin());
    for (std::size_t i = 0; own_weight != 1 && i < packs_per_block; ++i)
      block.weight.store(i, own_weight * block.weight.load(i));
    if (background) std::copy_n(&raw.columns[*background][first], block.size, block.background.lanes.begin());
    for (const auto& [name, c] : named)
      std::copy_n(&raw.columns[c][first], block.size,
                  block.named.emplace_back(named_column{name}).values.lanes.begin());
  }

  void fill(raw_rows raw, event_chunk& chunk) const {
    check_constants(raw);
    chunk.resize(raw.size(), process.size());
    chunk.rows = raw.rows;
    chunk.source = file;
    chunk.commented_rows = raw.commented_rows;
    if (generator_density) chunk.generator_density = raw.columns[*generator_density];
    const row_mask is_bad = sort_tracks(raw, chunk);
    const exchange indices = tells_flavours() ? mirror_indices(process) : exchange{};
    for (std::size_t first = 0; event_block & block : chunk.blocks) {
      momenta.fill(raw, first, process, block);
      fill_other_columns(raw, first, block);
      for (std::size_t lane = 0; !momenta.dalitz.empty() && lane < block.size; ++lane) {
        if (std::isnan(block.momenta[0].E.lanes[lane]))
          chunk.faults[raw.rows[first + lane]] = point_fault(raw, first + lane);
      }
      for (std::size_t lane = 0; !is_bad.empty() && lane < block.size; ++lane) {
        if (!indices.empty() && chunk.is_conjugated[first + lane] != 0) mirror(indices, block, lane);
        for (std::size_t k = 0; is_bad[first + lane] != 0 && k < process.size(); ++k)
          block.momenta[k].E.lanes[lane] = NAN;
      }
      first += block.size;
    }
    apply_cuts(raw, chunk);
    if (!mass_constraint || !momenta.dalitz.empty()) return;
    for (event_block& block : chunk.blocks) constrain_mass(process, block);
  }

  /// What the cuts leave of phase space. One on the total mass leaves all of it.
  [[nodiscard]] cut_region region(const column_list& cut_columns) const {
    const auto is_a_variable = [&](std::size_t c) {
      return std::ranges::count(momenta.dalitz, c, &dalitz_column::column) != 0;
    };
    cut_region found{{}, std::ranges::any_of(cut_columns, is_a_variable)};
    for (const auto& [name, c] : named) {
      const auto reads_it = [c = c](const condition& each) { return contains(each.columns(), c); };
      if (contains(cut_columns, c) || std::ranges::any_of(cuts, reads_it)) found.columns.push_back(name);
    }
    std::vector<condition> own;
    for (const condition& each : cuts) {
      const auto of_all = std::ranges::count(each.invariants(), process.all(), &invariant::particles);
      if (of_all == std::ssize(each.invariants())) continue;
      each.columns().empty() && of_all == 0 ? own.push_back(each) : static_cast<void>(found.depends_on_columns = true);
    }
    if (own.empty()) return found;
    found.passes = [own, name = file](const event_block& block) {
      row_mask passes(block.size, 1);
      for (const condition& each : own) each.apply(raw_rows(block.size, 1, 0, {}), {&block, 1}, name, passes);
      column inside{};
      std::ranges::copy(passes, inside.lanes.begin());
      return inside;
    };
    return found;
  }

 private:
  void apply_cuts(const raw_rows& raw, event_chunk& chunk) const {
    if (cuts.empty()) return;
    row_mask passes(raw.size(), 1);
    for (const condition& each : cuts) each.apply(raw, chunk.blocks, file, passes);
    chunk.keep(passes);
  }

  void check_constants(const raw_rows& raw) const {
    for (const auto& [c, value, fault] : constants) {
      const std::size_t r =
          std::ranges::find_if(raw.columns[c], [same = value](double x) { return x != same; }) - raw.columns[c].begin();
      if (r < raw.size()) throw error_at_row(file, raw.rows[r], fault);
    }
  }

  /// A marker such as −999 has none.
  [[nodiscard]] double sign_in(double value) const {
    if (std::isnan(value) || std::fmod(std::abs(value) + 1, 100) == 0) return 0;
    return flag_sign == 0 ? value : flag_sign * (value > 0 ? 1 : -1);
  }

  /// Also finds which events are of the conjugate decay. Gives those whose charges do not fit, if the table has any.
  row_mask sort_tracks(raw_rows& raw, event_chunk& chunk) const {
    if (!tracks && !sign) return {};
    const std::vector<int> of_tracks = tracks ? tracks->sort(raw) : std::vector<int>(raw.size(), 1);
    row_mask is_bad(raw.size());
    chunk.is_conjugated.resize(tells_flavours() ? raw.size() : 0);
    for (std::size_t r = 0; r < raw.size(); ++r) {
      const double value = sign ? sign_in(raw.columns[*sign][r]) : of_tracks[r] * own_sign(process.parent);
      const bool is_conjugate = value * own_sign(process.parent) < 0;
      if (is_conjugate) chunk.is_conjugated[r] = 1;
      std::string fault;
      if (of_tracks[r] == 0) {
        fault = fmt::format(
            "no order of its tracks, whose charges or codes are {}, is {} or its conjugate{}",
            tracks.value().charges_text(raw, r), process.text(),
            momenta.lacks_an_energy() ? "; without energies or codes each track keeps the mass of its place" : "");
      } else if (sign && std::isnan(raw.columns[*sign][r])) {
        fault = "the charge or flavour is missing, or is text; it takes a number, such as +1 or -1";
      } else if (value == 0) {
        fault =
            fmt::format("the charge or flavour is {}, and needs a sign; --rename a column that means something else",
                        raw.columns[sign.value()][r]);
      } else if (tracks && tracks->gives_flavour() && is_conjugate != (of_tracks[r] < 0)) {
        fault = fmt::format(
            "the charge or flavour {} contradicts its tracks', which are {}; --rename a column that means something "
            "else",
            value, tracks->charges_text(raw, r));
      }
      if (fault.empty()) continue;
      is_bad[r] = 1;
      chunk.faults[raw.rows[r]] = std::move(fault);
    }
    return is_bad;
  }

  [[nodiscard]] std::string point_fault(const raw_rows& raw, std::size_t r) const {
    const auto shown = [&](const dalitz_column& each) {
      return fmt::format("{} = {}", each.variable.name(), raw.columns[each.column][r]);
    };
    return fmt::format("the point {}, {} lies outside the Dalitz plot of {}", shown(momenta.dalitz[0]),
                       shown(momenta.dalitz[1]), process.text());
  }
};

}  // namespace amp::detail
