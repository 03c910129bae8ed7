// Judges the columns beside the momenta. One that could change the events' meaning is taken, or refused by name.
// Weights are suspected by their names, and charges and PDG codes are known by their values in the first rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/column_meanings.hpp>
#include <amp/events/event_format.hpp>
#include <amp/events/event_layout.hpp>
#include <amp/events/unnamed_columns.hpp>

namespace amp::detail {

/// Whether the user has said which column is the weight, so that no other is in doubt.
inline bool names_the_weight(const event_format& format) {
  const auto is_weight = [](const std::string& name) { return lower_case(name) == "weight"; };
  return std::ranges::any_of(format.columns, is_weight) ||
         std::ranges::any_of(format.renamed, [&](const auto& entry) { return is_weight(entry.second); });
}

class other_columns {
 public:
  /// What it finds goes into `layout`. It takes the columns that are known by their names alone.
  other_columns(row_source& table, const column_names& names, const optional_columns& wanted, event_layout& layout)
      : table_(table), names_(names), layout_(layout), is_from_b_(wanted.is_from_b) {
    if (wanted.weight) layout.weight = names.find("weight") ? names.find("weight") : names.find("weights");
    if (wanted.background) layout.background = names.find("background");
    if (wanted.generator_density) layout.generator_density = names.find("genpdf");
    for (const std::string& name : wanted.named) add_named(name, wanted.may_lack_named);
    if (layout.process.mixes) return;
    for (const char* name : {"flavour", "flavor", "charge"}) {
      if (!layout.sign && (layout.process.parent.charge != 0 || name[0] == 'f')) layout.sign = names.find(name);
    }
    for (const char* name : {"charge", "b_charge", "bu_charge", "b_id", "bu_id"}) {
      if (is_from_b_ && !layout.sign && names.find(name))
        std::tie(layout.sign, layout.flag_sign) = std::pair(names.find(name), -1);
    }
    for (const auto& [name, if_positive] : {std::pair{"is_particle", 1}, {"is_antiparticle", -1}}) {
      if (const auto found = names.find(name)) std::tie(layout.sign, layout.flag_sign) = std::pair(found, if_positive);
    }
  }

  /// Finds the columns that tell these tracks' charges, if there are any. `first` holds their momenta.
  void find_tracks(const std::vector<momentum_group>& tracks, const raw_rows& first) {
    const auto& particles = layout_.process.final_state;
    if (layout_.tracks || tracks.size() != particles.size() ||
        std::ranges::count(particles, 0, &particle_properties::charge) + 2 > std::ssize(particles))
      return;
    double best = -1;
    for (const track_columns& family : families_of(tracks)) {
      const track_sorter sorter(tracks, family, layout_.process, unit_of(tracks, first));
      const column_list columns = sorter.columns();
      if (!holds_charges(columns)) continue;
      raw_rows trial = first;
      trial.shorten(surveyed_rows);
      for (const std::size_t c : columns) trial.columns[c] = values_in(c);
      const double share =
          1 - static_cast<double>(std::ranges::count(sorter.sort(trial), 0)) / static_cast<double>(trial.size());
      if (share < 0.5 && !name_words(names_[columns[0]]).have({"charge", "q", "id", "pdg"})) continue;
      of_tracks_.insert(columns.begin(), columns.end());
      if (share > best) layout_.tracks = sorter;
      best = std::max(best, share);
    }
  }

  void settle_weights(const event_format& format) {
    if (layout_.weight && names_the_weight(format)) return;
    for (const std::size_t c : unused(true)) {
      if (may_name_a_weight(names_[c]))
        ignore_while_constant(c, possible_weight_fault(names_[c]) + " (--mc-rename is for the Monte Carlo alone)");
    }
  }

  void settle_flavour() {
    const particle_properties& parent = layout_.process.parent;
    if (layout_.process.mixes) return;
    if (layout_.sign && layout_.flag_sign == 0 && is_a_flag(*layout_.sign))
      refuse(possible_flavour_fault(*layout_.sign));
    if (layout_.sign || (parent.charge == 0 && parent.antiparticle.empty())) return;
    const bool is_known = layout_.tracks && layout_.tracks->gives_flavour();
    if (is_known && parent.charge != 0) return;
    column_list candidates = unused(true);
    std::erase_if(candidates, [&](std::size_t c) { return of_tracks_.contains(c); });
    // The flavour as reconstructed comes before the true one.
    take_the_parents(candidates, false);
    if (!is_known && !layout_.sign) take_the_parents(candidates, true);
    // A parent's code that never changes may only say what was searched for.
    if (is_known || (layout_.sign && !is_constant(values_in(*layout_.sign)))) return;
    for (const std::size_t c : candidates) {
      const name_words words(names_[c]);
      if (c == layout_.sign || words.contain({"polar", "magnet", "helicity", "spin", "side"}) ||
          words.have({"mag", "pol", "hel"}))
        continue;
      if (may_tell_flavours(c)) refuse(possible_flavour_fault(c));
      if (!layout_.sign && holds_signs(c) && (words.contain({"charge", "flav"}) || words.have({"q", "tag"})) &&
          is_constant(values_in(c)))
        ignore_while_constant(c, possible_flavour_fault(c));
    }
  }

  /// A column of text is no fault.
  void ignore_while_constant(std::size_t c, const std::string& fault) {
    const std::vector<double>& values = values_in(c);
    if (std::isnan(values[0])) return;
    if (!is_constant(values)) refuse(fault);
    layout_.constants.push_back({c, values[0], fault});
  }

  /// Those that the layout takes no meaning from, and the user has not set aside.
  [[nodiscard]] column_list unused(bool with_cut_columns = false) const {
    std::vector<bool> is_used(names_.size());
    for (const std::size_t c : layout_.meaningful_columns()) is_used[c] = true;
    for (const std::size_t c : with_cut_columns ? column_list{} : table_.cut_columns) is_used[c] = true;
    column_list rest;
    for (std::size_t c = 0; c < names_.size(); ++c) {
      if (!is_used[c] && names_[c] != "_") rest.push_back(c);
    }
    return rest;
  }

 private:
  static constexpr std::size_t surveyed_rows = 256;

  void add_named(const std::string& name, bool may_lack) {
    auto found = names_.find(lower_case(name));
    if (!found && name == "flavour") found = names_.find("flavor");
    if (found) layout_.named.push_back({name, *found});
    if (!found && !may_lack)
      throw input_error(fmt::format("there is no column '{0}'; take another for it with --rename NAME={0}", name));
  }

  /// In the first rows. All unused columns are read together, when the first is needed.
  const std::vector<double>& values_in(std::size_t c) {
    if (!survey_ || survey_->columns[c].empty()) {
      column_list wanted = unused(true);
      if (std::ranges::count(wanted, c) == 0) wanted.push_back(c);
      raw_rows found = table_.first_rows(wanted, surveyed_rows);
      if (!survey_) survey_ = found;
      for (const std::size_t k : wanted) {
        if (survey_->columns[k].empty()) survey_->columns[k] = std::move(found.columns[k]);
      }
    }
    return survey_->columns[c];
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw error_at_row(layout_.file, survey_.value().rows.front(), cause);
  }

  /// GeV or MeV, by the tracks' total mass. Only tracks with energies need it.
  [[nodiscard]] double unit_of(const std::vector<momentum_group>& tracks, const raw_rows& first) const {
    std::size_t heavy = 0;
    for (std::size_t r = 0; r < first.size(); ++r) {
      four_vector<double> sum{};
      for (const momentum_group& each : tracks) {
        for (std::size_t mu = 0; each.energy && mu < 4; ++mu)
          sum[mu] += first.columns[mu == 0 ? *each.energy : each.momentum[mu - 1]][r];
      }
      heavy += mass2(sum) > square(30 * layout_.process.parent.mass) ? 1 : 0;
    }
    return 2 * heavy > first.size() ? 1e-3 : 1;
  }

  /// What tells the tracks' labels apart, in lower case: "1" of "H1", and "k" of "K_TRUE".
  static std::vector<std::string> keys_of(const std::vector<momentum_group>& tracks) {
    std::vector<std::string> keys;
    for (const momentum_group& each : tracks) keys.push_back(lower_case(each.label));
    for (int side = 0; side < 2; ++side) {
      while (std::ranges::all_of(
          keys, [&](const std::string& key) { return key.size() > 1 && key.back() == keys[0].back(); }))
        std::ranges::for_each(keys, [](std::string& key) { key.pop_back(); });
      for (std::string& key : keys) std::ranges::reverse(key);
    }
    return keys;
  }

  /// Sets of columns that differ as the tracks' own do: by their labels, or without names by their positions.
  [[nodiscard]] std::vector<track_columns> families_of(const std::vector<momentum_group>& tracks) const {
    std::map<std::string, track_columns> by_pattern;
    const std::vector<std::string> keys = keys_of(tracks);
    std::vector<bool> is_momentum(names_.size());
    for (const std::size_t c : momentum_layout{tracks}.columns()) is_momentum[c] = true;
    for (const std::size_t c : unused(true)) {
      const std::string& name = names_.folded(c);
      for (std::size_t k = 0; k < tracks.size() && !is_momentum[c]; ++k) {
        const auto add = [&](const std::string& pattern) {
          by_pattern.try_emplace(pattern, tracks.size()).first->second[k] = c;
        };
        const auto offset = static_cast<std::ptrdiff_t>(c - tracks[k].first_column());
        if (name.empty() && std::abs(offset) < 7) add(std::to_string(offset));
        for (std::size_t at = name.find(keys[k]); !keys[k].empty() && at != std::string::npos;
             at = name.find(keys[k], at + 1))
          add(std::string(name).replace(at, keys[k].size(), "\n"));
      }
    }
    const auto& particles = layout_.process.final_state;
    const auto neutral = std::ranges::count(particles, 0, &particle_properties::charge);
    std::vector<track_columns> whole;
    for (const auto& [pattern, family] : by_pattern) {
      if (std::ranges::count(family, std::optional<std::size_t>{}) <= neutral) whole.push_back(family);
    }
    return whole;
  }

  /// Most values are charges or codes, and not all are the 0 and 1 of a flag.
  bool holds_charges(const column_list& columns) {
    bool are_flags = true;
    for (const std::size_t c : columns) {
      const std::vector<double>& values = values_in(c);
      if (2 * std::ranges::count_if(values, [](double x) { return charge_in(x).has_value(); }) <= std::ssize(values))
        return false;
      are_flags = are_flags && std::ranges::all_of(values, [](double x) { return x == 0 || x == 1; });
    }
    return !are_flags;
  }

  void take_the_parents(const column_list& candidates, bool of_the_truth) {
    for (const std::size_t c : candidates) {
      if (is_of_the_truth(c) != of_the_truth || !holds_signs(c) || !is_the_parents(c)) continue;
      if (layout_.sign && !of_the_truth && values_in(c) != values_in(*layout_.sign)) refuse(possible_flavour_fault(c));
      if (!layout_.sign) layout_.sign = c;
    }
  }

  bool is_a_flag(std::size_t c) {
    const std::vector<double>& values = values_in(c);
    return !is_constant(values) && std::ranges::all_of(values, [](double x) { return x == 0 || x == 1; });
  }

  /// The most frequent of the sizes other than 0.
  double usual_size(std::size_t c) {
    std::map<double, std::size_t> counts{{0, 0}};
    for (const double x : values_in(c)) counts[std::abs(x) > 0 ? std::abs(x) : 0] += std::abs(x) > 0 ? 1 : 0;
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  }

  /// ±1 or one particle's code, but for some 0 and a few others.
  bool holds_signs(std::size_t c) {
    const std::vector<double>& values = values_in(c);
    const double size = usual_size(c);
    const auto signs = std::ranges::count(values, size, [](double x) { return std::abs(x); });
    return (size == 1 || particle_with_code(size) != nullptr) && 2 * signs > std::ssize(values) &&
           10 * (signs + std::ranges::count(values, 0)) >= 9 * std::ssize(values);
  }

  /// By both signs. Where nothing else could tell a decay from its conjugate, also by a name with two values or text.
  bool may_tell_flavours(std::size_t c) {
    const std::vector<double>& values = values_in(c);
    if (holds_signs(c) && std::ranges::count(values, usual_size(c)) > 0 &&
        std::ranges::count(values, -usual_size(c)) > 0)
      return true;
    const name_words words(names_[c]);
    const bool is_plain = words.contain({"flav"}) || words.are({"qr"});
    if (is_constant(values) || !(is_plain || (conjugate_indices(layout_.process) &&
                                              may_name_a_flavour(names_[c], layout_.process.parent.name))))
      return false;
    std::set<double> distinct;
    std::ranges::copy_if(values, std::inserter(distinct, distinct.end()), [](double x) { return !std::isnan(x); });
    return is_plain || distinct.size() <= 3;
  }

  [[nodiscard]] bool is_of_the_truth(std::size_t c) const {
    const name_words words(names_[c]);
    return words.contain({"true", "truth", "mother"}) || words.have({"mc", "gen"});
  }

  /// By its code, or by a name such as B_charge or D0_flavour.
  bool is_the_parents(std::size_t c) {
    const particle_properties& parent = layout_.process.parent;
    const name_words words(names_[c]);
    if (words.contain({"tag", "bar", "anti", "other", "recoil", "opposite", "partner"})) return false;
    if (const coded_particle* coded = particle_with_code(usual_size(c))) return coded->is(parent);
    const name_words own(parent.name);
    const auto says_whose = [&](const std::string& word) {
      return word == own.all().front() || word == own.all().front().substr(0, 1) ||
             name_words(word).have({"parent", "cand", "event", "evt", "bu", "charge", "q", "flavour", "flavor"});
    };
    return std::ranges::all_of(words.all(), says_whose) &&
           words.have(parent.charge != 0 ? name_words::list{"charge", "q", "flavour", "flavor"}
                                         : name_words::list{"flavour", "flavor"});
  }

  [[nodiscard]] std::string possible_flavour_fault(std::size_t c) const {
    if (is_from_b_)
      return fmt::format(
          "the column '{0}' could tell the B's charge; take it with --rename {0}=charge if it is positive for a B+, "
          "with --rename {0}=flavour if it is positive for a B-, or leave it out with --rename {0}=_",
          names_[c]);
    return fmt::format(
        "the column '{0}' could be the charge or the flavour of {1}; take it with --rename {0}=flavour if it is "
        "positive for a "
        "particle and negative for an antiparticle, with --rename {0}=is_particle or is_antiparticle if it is positive "
        "or true for just that, or leave it out with --rename {0}=_",
        names_[c], layout_.process.parent.name);
  }

  row_source& table_;
  const column_names& names_;
  event_layout& layout_;
  bool is_from_b_;
  std::optional<raw_rows> survey_;
  std::set<std::size_t> of_tracks_;  // the columns of any family that holds their charges
};

}  // namespace amp::detail
