// Puts each row's tracks into the channel's order, by their charges or PDG codes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/functions.hpp>
#include <amp/core/limits.hpp>
#include <amp/events/column_names.hpp>
#include <amp/events/invariant.hpp>
#include <amp/events/particle_codes.hpp>
#include <amp/events/row_source.hpp>

namespace amp::detail {

/// For each track the column of its charge or code. One without any is neutral.
using track_columns = std::vector<std::optional<std::size_t>>;

class track_sorter {
 public:
  track_sorter(std::vector<momentum_group> tracks, track_columns identities, const reaction& process, double unit)
      : tracks_(std::move(tracks)),
        identities_(std::move(identities)),
        particles_(process.final_state),
        is_own_conjugate_(conjugate_indices(process).has_value()),
        unit_(unit) {}

  [[nodiscard]] column_list columns() const {
    column_list all;
    for (const auto& c : identities_) {
      if (c) all.push_back(*c);
    }
    return all;
  }

  /// Whether the tracks tell a decay from its conjugate.
  [[nodiscard]] bool gives_flavour() const { return !is_own_conjugate_; }

  /// Moves the momenta. For each row it gives +1, −1 if the positions hold the channel's antiparticles, or 0 if no
  /// order has the channel's charges.
  std::vector<int> sort(raw_rows& raw) const {
    std::map<std::vector<double>, std::vector<order>> known;
    std::vector<int> signs(raw.size());
    std::vector<double> codes(tracks_.size());
    for (std::size_t r = 0; r < raw.size(); ++r) {
      for (std::size_t j = 0; j < codes.size(); ++j) codes[j] = identities_[j] ? raw.columns[*identities_[j]][r] : 0;
      if (!std::ranges::all_of(codes, [](double code) { return charge_in(code).has_value(); })) continue;
      const auto [position, is_new] = known.try_emplace(codes);
      if (is_new) position->second = orders_for(codes);
      if (const order* best = likeliest(position->second, raw, r)) {
        move(best->tracks, raw, r);
        signs[r] = best->sign;
      }
    }
    return signs;
  }

  [[nodiscard]] std::string charges_text(const raw_rows& raw, std::size_t r) const {
    std::vector<std::string> all;
    for (const std::size_t c : columns()) all.push_back(fmt::format("{}", raw.columns[c][r]));
    return joined(all, ", ");
  }

 private:
  struct order {
    exchange tracks;  ///< For each particle of the channel.
    int sign;
    bool keeps_species;  ///< Each track stays at a position of its mass.
  };

  /// The codes choose the species too, unless no order would then be left, as for a track that was taken for another.
  [[nodiscard]] std::vector<order> orders_for(const std::vector<double>& codes) const {
    std::vector<order> all;
    for (const bool by_species : {true, false}) {
      for (const int sign : {1, -1}) {
        exchange chosen;
        if (sign > 0 || !is_own_conjugate_) extend(chosen, codes, sign, by_species, all);
      }
      if (!all.empty()) break;
    }
    const auto kept = std::ranges::find(all, true, &order::keeps_species);
    if (kept != all.end()) std::iter_swap(all.begin(), kept);
    return all;
  }

  void extend(exchange& chosen, const std::vector<double>& codes, int sign, bool by_species,
              std::vector<order>& all) const {
    const std::size_t k = chosen.size();
    if (k == particles_.size()) {
      const auto mass_at = [&](std::size_t j) { return particles_[j].mass; };
      return all.push_back(
          {chosen, sign, std::ranges::equal(chosen, particles_, {}, mass_at, &particle_properties::mass)});
    }
    std::size_t first = 0;  // particles that nothing tells apart keep their order
    for (std::size_t before = 0; before < k; ++before) {
      if (particles_[before].mass == particles_[k].mass && particles_[before].charge == particles_[k].charge)
        first = chosen[before] + 1;
    }
    for (std::size_t j = first; j < codes.size(); ++j) {
      const coded_particle* species = by_species ? particle_with_code(codes[j]) : nullptr;
      const bool has_the_form =
          tracks_[j].is_polar == tracks_[k].is_polar && tracks_[j].energy.has_value() == tracks_[k].energy.has_value();
      if (std::ranges::count(chosen, j) != 0 || !has_the_form || charge_in(codes[j]) != sign * particles_[k].charge ||
          (species != nullptr && !species->is(particles_[k])))
        continue;
      chosen.push_back(j);
      extend(chosen, codes, sign, by_species, all);
      chosen.pop_back();
    }
  }

  /// Where several orders have the charges, that in which the tracks' masses are nearest to the particles'. Without
  /// energies the tracks must keep their species.
  [[nodiscard]] const order* likeliest(const std::vector<order>& orders, const raw_rows& raw, std::size_t r) const {
    if (orders.size() < 2) return orders.empty() ? nullptr : orders.data();
    if (std::ranges::any_of(tracks_, [](const momentum_group& each) { return !each.energy || each.is_polar; }))
      return orders[0].keeps_species ? orders.data() : nullptr;
    const auto misfit = [&](const order& each) {
      double sum = 0;
      for (std::size_t k = 0; k < particles_.size(); ++k) {
        const momentum_group& track = tracks_[each.tracks[k]];
        double mass2 = square(raw.columns[track.energy.value()][r]);
        for (const std::size_t c : track.momentum) mass2 -= square(raw.columns[c][r]);
        sum += std::abs(mass2 * unit_ * unit_ - square(particles_[k].mass));
      }
      // Where rounding hides the masses of fast tracks, no order is much better than another.
      return each.keeps_species ? sum / 3 : sum;
    };
    return &*std::ranges::min_element(orders, {}, misfit);
  }

  void move(const exchange& from, raw_rows& raw, std::size_t r) const {
    if (std::ranges::is_sorted(from)) return;
    const auto cell = [&](std::size_t j, std::size_t mu) -> double& {
      return raw.columns[mu < 3 ? tracks_[j].momentum[mu] : tracks_[j].energy.value()][r];
    };
    std::array<four_vector<double>, limits::final_particles> moved{};
    for (const bool is_back : {false, true}) {
      for (std::size_t k = 0; k < from.size(); ++k) {
        for (std::size_t mu = 0; mu < (tracks_[k].energy ? 4U : 3U); ++mu)
          is_back ? cell(k, mu) = moved[k][mu] : moved[k][mu] = cell(from[k], mu);
      }
    }
  }

  std::vector<momentum_group> tracks_;
  track_columns identities_;
  std::vector<particle_properties> particles_;
  bool is_own_conjugate_;
  double unit_;  // of the momenta, in GeV
};

}  // namespace amp::detail
