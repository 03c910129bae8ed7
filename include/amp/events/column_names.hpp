// Finds the momenta among a table's column names.
//
// A particle is three or four columns whose names differ only in their component: K_E K_px K_py K_pz, E_Km px_Km …,
// EnP1 PxP1 …, p1x p1y p1z, K_pt K_eta K_phi. The rest of the name is the particle's label. Case and units do not
// matter.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/core/fields.hpp>

namespace amp::detail {

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
  return result;
}

/// Without a unit at its end, as in "K_px [GeV/c]" or "E_MeV". The masses settle the unit.
inline std::string_view without_unit(std::string_view name) {
  const std::string folded = lower_case(name);
  for (const char* unit : {"gev", "mev"}) {
    const std::size_t at = folded.rfind(unit);
    if (at == std::string::npos || at == 0 ||
        folded.find_first_not_of("/c^24*)]} \xC2\xB2\xE2\x81\xB4", at + 3) != std::string::npos)
      continue;
    const std::size_t last = folded.find_last_not_of("([{_/ ", at - 1);
    if (last != std::string::npos && last + 1 < at) return name.substr(0, last + 1);
  }
  return name;
}

/// The name without a unit such as "[%]" or "(%)" at its end.
inline std::string_view without_per_cent(std::string_view name) {
  const std::size_t sign = name.rfind('%');
  if (sign == std::string_view::npos || name.find_first_not_of("%)] ", sign) != std::string_view::npos) return name;
  const std::size_t last = name.find_last_not_of("%([/_ ", sign);
  return last == std::string_view::npos ? name : name.substr(0, last + 1);
}

struct momentum_group {
  std::string label;
  std::optional<std::size_t> energy;
  std::array<std::size_t, 3> momentum;
  bool is_polar = false;  ///< pT, η and φ.

  [[nodiscard]] std::size_t first_column() const {
    return std::min(std::ranges::min(momentum), energy.value_or(SIZE_MAX));
  }
};

class column_names {
 public:
  explicit column_names(const std::vector<std::string>& names) {
    for (const auto& name : names) {
      written_.emplace_back(without_unit(trimmed(name)).substr(0, longest_name));
      folded_.push_back(lower_case(written_.back()));
      indices_.emplace(folded_.back(), folded_.size() - 1);
    }
  }

  [[nodiscard]] std::size_t size() const { return written_.size(); }
  [[nodiscard]] const std::string& operator[](std::size_t column) const { return written_[column]; }
  [[nodiscard]] const std::string& folded(std::size_t column) const { return folded_[column]; }

  /// By its name in lower case. Throws if two columns have it, since either might be meant.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const auto [first, last] = indices_.equal_range(name);
    if (first == last) return {};
    if (std::next(first) != last) throw input_error("two columns are called '" + name + "'");
    return first->second;
  }

  /// In their order of appearance. The less telling spellings, which vertices have too, count only while there are
  /// fewer than `wanted` groups.
  [[nodiscard]] std::vector<momentum_group> momentum_groups(std::size_t wanted) const {
    std::vector<momentum_group> groups;
    std::vector<bool> taken(size());
    for (const auto& spelling : spellings) {
      if (groups.size() >= wanted) break;
      for (std::size_t column = 0; column < size(); ++column) {
        const auto group = taken[column] ? std::nullopt : group_at(column, spelling);
        if (!group) continue;
        groups.push_back(*group);
        taken[column] = true;
      }
    }
    std::ranges::sort(groups, {}, &momentum_group::first_column);
    return groups;
  }

 private:
  static constexpr std::size_t longest_name = 200;
  using components = std::array<std::string_view, 3>;
  static constexpr std::array<components, 4> spellings{
      {{"px", "py", "pz"}, {"p_x", "p_y", "p_z"}, {"pt", "eta", "phi"}, {"x", "y", "z"}}};

  [[nodiscard]] std::optional<momentum_group> group_at(std::size_t column, const components& spelling) const {
    const std::string& name = folded_[column];
    const std::size_t length = spelling[0].size();
    for (std::size_t at = name.find(spelling[0]); at != std::string::npos; at = name.find(spelling[0], at + 1)) {
      const auto sibling = [&](std::string_view component) {
        return find(std::string(name).replace(at, length, component));
      };
      const auto second = sibling(spelling[1]);
      const auto third = sibling(spelling[2]);
      momentum_group group{label_of(written_[column], at, length), {}, {}, spelling[0] == "pt"};
      if (spelling[0] == "px" && second.has_value() != third.has_value()) {
        throw input_error(fmt::format("the particle '{}' has no column for {}", group.label, second ? "pz" : "py"));
      }
      if (!second || !third) continue;
      group.momentum = {sibling(spelling[0]).value(), *second, *third};
      for (const char* energy : {"e", "en", "energy", "ene", "pe", "p_e", "p0", "p_0", "t"}) {
        if (!group.energy) group.energy = sibling(energy);
      }
      // p1x, p1y and p1z go with E1.
      if (!group.energy && name.starts_with('p') && !group.label.empty())
        group.energy = find("e" + lower_case(group.label).substr(1));
      return group;
    }
    return {};
  }

  /// A minus sign stays, unless it only joins the label to the component.
  static std::string label_of(const std::string& name, std::size_t component, std::size_t length) {
    std::string_view before = std::string_view(name).substr(0, component);
    std::string_view after = std::string_view(name).substr(component + length);
    if (before.ends_with('-')) before.remove_suffix(1);
    if (after.starts_with('-') || (after.starts_with('_') && before.ends_with('_'))) after.remove_prefix(1);
    std::string label = std::string(before).append(after);
    constexpr auto padding = "_. ()[]";
    label.erase(0, label.find_first_not_of(padding));
    label.erase(label.find_last_not_of(padding) + 1);
    return label;
  }

  std::vector<std::string> written_;
  std::vector<std::string> folded_;
  std::multimap<std::string, std::size_t> indices_;
};

}  // namespace amp::detail
