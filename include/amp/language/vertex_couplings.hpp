// The couplings of one vertex of the helicity formalism. Each is the same vertex, with one table of H(λa, λb).
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/language/declaration.hpp>

namespace amp::detail {

class vertex_couplings {
 public:
  /// Without `has_own_scale`, the first of the couplings that amp chooses is 1. `prefix` starts their names.
  static std::vector<decay_node> of(const decay_node& node, const std::string& prefix, bool has_own_scale) {
    vertex_couplings all(node, prefix, has_own_scale);
    std::visit([&](const auto& choice) { all.add(choice); }, node.conventions.couplings);
    if (all.found_.empty()) all.refuse("has no coupling that its symmetries allow");
    all.merge_constant_helicities();
    return std::move(all.found_);
  }

 private:
  struct named_table {
    std::string label;
    helicity_table table;
    int wave;
    double total_spin = unnamed;
  };

  vertex_couplings(const decay_node& node, std::string prefix, bool has_own_scale)
      : node_(node), rules_(node.rules), prefix_(std::move(prefix)), has_own_scale_(has_own_scale) {
    for_each_wave(rules_, [&](int wave, double total_spin) { allowed_.emplace_back(wave, total_spin); });
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw error_saying({node_.name, " -> ", node_.daughters[0].name, " ", node_.daughters[1].name, " ", fault});
  }

  [[noreturn]] void refuse_coupling(const std::string& which, const std::string& known) const {
    refuse("has no coupling with " + which + "; " + known);
  }

  [[nodiscard]] bool has_spins(double parent, double higher, double lower) const {
    return rules_.parent.spin == parent && std::max(rules_.first.spin, rules_.second.spin) == higher &&
           std::min(rules_.first.spin, rules_.second.spin) == lower;
  }

  /// Leptons have the couplings of QED, and a long-lived hyperon has only its asymmetry to measure.
  void add(std::monostate /*nothing named*/) {
    const auto is_lepton = [](const decay_node& each) { return each.particle.lepton_family != 0; };
    const bool is_open = rules_.wave == unnamed;
    if (is_open && has_spins(1, 0.5, 0.5) && rules_.parent.parity < 0 && !rules_.parent.weak &&
        std::ranges::all_of(node_.daughters, is_lepton) && node_.particle.mass > 0)
      return add(helicities{{0.5, -0.5, 1},
                            {0.5, 0.5, std::sqrt(2) * node_.daughters[0].particle.mass / node_.particle.mass}});
    if (is_open && has_spins(0.5, 0.5, 0) && rules_.parent.weak && node_.is_long_lived) {
      decay_asymmetry floating(param(0.5 * rules_.parent.baryon).floating());
      const auto shows_its_spin = [](const decay_node& each) {
        return each.particle.spin > 0 && each.particle.weak && !each.is_final();
      };
      if (std::ranges::any_of(node_.daughters, shows_its_spin)) floating.phi = param(0.0).floating();
      return add(floating);
    }
    add_waves(highest_wave);
  }

  void add(lowest_waves_option /*choice*/) { add_waves(allowed_.front().first + (rules_.conserves_parity() ? 0 : 1)); }

  void add(const waves& choice) {
    for (const auto& [wave, total_spin, value] : choice.listed) {
      const std::string text = "L = " + number_text(wave) + ", S = " + number_text(total_spin);
      if (!is_whole(wave) || !contains(allowed_, std::pair(static_cast<int>(wave), total_spin)) ||
          of_wave(static_cast<int>(wave), total_spin).table.empty()) {
        std::string known;
        for (const auto& [L, S] : allowed_) known += " (" + std::to_string(L) + ", " + spin_text(S) + ")";
        refuse_coupling(text, "its (L, S) are" + known);
      }
      take_listed(of_wave(static_cast<int>(wave), total_spin), value, choice.listed.size(), text);
    }
  }

  void add(const helicities& choice) {
    if (choice.listed.empty()) return take_all(all_helicities());
    for (const auto& [a, b, value] : choice.listed) {
      const std::string text = "the helicities " + number_text(a) + ", " + number_text(b);
      if (!contains(helicity_pairs(rules_), helicity_pair(a, b)) || of_helicities({a, b}).table.empty()) {
        std::string known;
        for (const named_table& each : all_helicities())
          known += " (" + spin_text(each.table.rbegin()->first.first) + ", " +
                   spin_text(each.table.rbegin()->first.second) + ")";
        refuse_coupling(text, "its independent ones are" + known);
      }
      take_listed(of_helicities({a, b}), value, choice.listed.size(), text);
    }
  }

  void add(const decay_asymmetry& choice) {
    if (!has_spins(0.5, 0.5, 0) || !rules_.parent.weak)
      refuse("has no decay_asymmetry, which is for a weak decay 1/2 -> 1/2 0");
    for (const helicity_pair& pair : helicity_pairs(rules_)) {
      const double sign = 2 * (pair.first + pair.second);
      take(of_helicities(pair), choice.phi && sign > 0 ? as_phase(*choice.phi, "phi") : coupling_product(1))
          .scales.push_back({as_alpha(choice.alpha), {1, sign, 2, 0}});
    }
  }

  void add(const baryon_pair& choice) {
    if (!has_spins(1, 0.5, 0.5) || !rules_.conserves_parity() || of_helicities({0.5, 0.5}).table.size() != 2)
      refuse("is no baryon_pair, which is a strong decay 1 -> 1/2 1/2");
    take(of_helicities({0.5, -0.5}), 1).scales.push_back({as_alpha(choice.alpha), {1, 1, 3, 1}});
    take(of_helicities({0.5, 0.5}), as_phase(choice.delta_phi, "delta_phi"))
        .scales.push_back({as_alpha(choice.alpha), {1, -1, 6, 2}});
  }

  [[nodiscard]] coupling_product as_phase(parameter p, const std::string& name) const {
    if (p.name.empty()) p.name = name;
    add_prefix(p, node_.name + ".");
    return coupling(param(1), p).named("_" + name);
  }

  [[nodiscard]] parameter as_alpha(parameter p) const {
    if (!(std::abs(p.value) <= 1)) refuse("has the asymmetry " + number_text(p.value) + ", which is not from -1 to 1");
    if (p.name.empty()) p.name = "alpha";
    add_prefix(p, node_.name + ".");
    return narrowed(p, -1, 1);
  }

  [[nodiscard]] named_table of_wave(int wave, double total_spin) const {
    const bool has_choice = rules_.first.spin > 0 && rules_.second.spin > 0;
    return {std::string{'_', wave_letters[wave]} + (has_choice ? spin_label(total_spin) : ""),
            table_of_wave(rules_, wave, total_spin), wave, total_spin};
  }

  /// Its barrier is that of the lowest wave.
  [[nodiscard]] named_table of_helicities(const helicity_pair& pair) const {
    return {"_" + projection_label(pair.first) + "_" + projection_label(pair.second), table_of_helicities(rules_, pair),
            allowed_.front().first};
  }

  [[nodiscard]] std::vector<named_table> all_helicities() const {
    return independent(mapped(helicity_pairs(rules_), [&](const helicity_pair& pair) { return of_helicities(pair); }));
  }

  void add_waves(int highest) {
    std::vector<named_table> all;
    for (const auto& [wave, total_spin] : allowed_) {
      if (wave <= highest) all.push_back(of_wave(wave, total_spin));
    }
    take_all(independent(all));
  }

  /// Without those that are combinations of earlier ones, as the higher waves of a photon are.
  static std::vector<named_table> independent(std::vector<named_table> all) {
    std::vector<helicity_table> units;
    std::erase_if(all, [&](const named_table& each) {
      helicity_table left = each.table;
      const auto along = [&](const helicity_table& x) {
        double sum = 0;
        for (const auto& [pair, value] : x) sum += value * left[pair];
        return sum;
      };
      for (const helicity_table& unit : units) {
        const double overlap = along(unit);
        for (const auto& [pair, value] : unit) left[pair] -= overlap * value;
      }
      const double length = std::sqrt(along(left));
      if (length < 1e-6) return true;
      for (auto& [pair, value] : left) value /= length;
      units.push_back(left);
      return false;
    });
    return all;
  }

  void take_all(const std::vector<named_table>& all) {
    for (const named_table& each : all) {
      const bool is_first = found_.empty();
      take(each, is_first && !has_own_scale_ ? coupling_product(1)
                                             : named(coupling(is_first ? 1 : 0.5, 0), each, all.size()));
    }
  }

  void take_listed(const named_table& each, const coupling_product& value, std::size_t count, const std::string& text) {
    for (const decay_node& known : found_) {
      const bool is_same = each.total_spin == unnamed ? known.table.contains(each.table.begin()->first)
                                                      : known.wave == each.wave && known.total_spin == each.total_spin;
      if (is_same)
        refuse("lists the coupling with " + text + " twice, or with an image of it that follows from a symmetry");
    }
    take(each, named(value, each, count));
  }

  /// Those with real constants are one table, since the cost follows the product of the tables along a chain.
  void merge_constant_helicities() {
    const auto is_constant = [&](const decay_node& each) {
      return each.total_spin == unnamed && each.scales.size() == node_.scales.size() && each.weight.couplings.empty() &&
             each.weight.constant.im == 0 && each.weight.constant.re != 0;
    };
    const auto first = std::ranges::find_if(found_, is_constant);
    if (first == found_.end()) return;
    helicity_table merged;
    for (const decay_node& each : found_) {
      for (const auto& [pair, value] : is_constant(each) ? each.table : helicity_table{})
        merged[pair] = value * each.weight.constant.re;
    }
    first->table = std::move(merged);
    first->weight = coupling_product(1);
    found_.erase(std::remove_if(first + 1, found_.end(), is_constant), found_.end());
  }

  /// The only coupling of a vertex needs no label.
  [[nodiscard]] coupling_product named(coupling_product value, const named_table& each, std::size_t count) const {
    for (coupling& c : value.couplings)
      c = c.named_by_default(prefix_ + (count > 1 || !has_own_scale_ ? each.label : ""));
    return value;
  }

  decay_node& take(const named_table& each, coupling_product value) {
    decay_node& added = found_.emplace_back(node_);
    added.table = each.table;
    added.wave = each.wave;
    added.total_spin = each.total_spin;
    added.weight *= std::move(value);
    return added;
  }

  const decay_node& node_;
  const vertex_request& rules_;
  std::string prefix_;
  bool has_own_scale_;
  std::vector<std::pair<int, double>> allowed_;
  std::vector<decay_node> found_;
};

}  // namespace amp::detail
