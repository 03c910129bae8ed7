// Finds the momenta among a file's column names.
//
// A particle is four columns whose names differ only in their component: K_E K_px K_py K_pz, E_Km px_Km …, EnP1 PxP1 ….
// The rest of the name is the particle's label. Case does not matter.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include <amp/core/error.hpp>
#include <amp/kinematics/reaction.hpp>

namespace amp::detail {

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
  return result;
}

struct momentum_group {
  std::string label;
  std::array<std::optional<std::size_t>, 4> columns;  ///< E, px, py, pz.

  [[nodiscard]] std::size_t first_column() const {
    return std::ranges::min(columns, {}, [](const auto& c) { return c.value_or(SIZE_MAX); }).value_or(SIZE_MAX);
  }
};

class column_names {
 public:
  explicit column_names(const std::vector<std::string_view>& names) : written_(names.begin(), names.end()) {
    for (const auto name : names) folded_.push_back(lower_case(name));
  }

  [[nodiscard]] std::size_t size() const { return written_.size(); }
  [[nodiscard]] const std::string& operator[](std::size_t column) const { return written_[column]; }

  /// Throws if two columns have this name, since either might be meant.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const auto found = std::ranges::find(folded_, name);
    if (found == folded_.end()) return {};
    if (std::count(found, folded_.end(), name) > 1) throw input_error("two columns are called '" + name + "'");
    return found - folded_.begin();
  }

  /// Every px that has a py or a pz, complete or not, in the order of appearance.
  [[nodiscard]] std::vector<momentum_group> momentum_groups() const {
    std::vector<momentum_group> groups;
    for (std::size_t column = 0; column < size(); ++column) {
      const std::string& name = folded_[column];
      for (std::size_t at = name.find("px"); at != std::string::npos; at = name.find("px", at + 1)) {
        const auto sibling = [&](const char* component) { return find(std::string(name).replace(at, 2, component)); };
        momentum_group group{label_of(written_[column], at),
                             {std::nullopt, sibling("px"), sibling("py"), sibling("pz")}};
        if (!group.columns[2] && !group.columns[3]) continue;
        for (const char* energy : {"e", "en", "energy", "pe", "p0"}) {
          if (!group.columns[0]) group.columns[0] = sibling(energy);
        }
        groups.push_back(group);
        break;
      }
    }
    std::ranges::sort(groups, {}, &momentum_group::first_column);
    return groups;
  }

  /// The group of each final particle: those with these labels or, without labels, all that there are.
  [[nodiscard]] std::vector<momentum_group> particles_of(const reaction& process,
                                                         const std::vector<std::string>& labels) const {
    const auto groups = momentum_groups();
    std::vector<std::string> known(groups.size());
    std::ranges::transform(groups, known.begin(), &momentum_group::label);
    std::vector<momentum_group> chosen = labels.empty() ? groups : std::vector<momentum_group>{};
    for (const auto& label : labels) {
      const auto found = std::ranges::find(known, lower_case(label), lower_case);
      if (found == known.end()) throw unknown_name("particle", label, known);
      if (std::ranges::count(chosen, *found, &momentum_group::label) != 0)
        throw input_error("the particle '" + label + "' is named twice");
      chosen.push_back(groups[found - known.begin()]);
    }
    if (chosen.size() != process.size()) {
      throw input_error(fmt::format(
          "the file has the momenta of {}, and {} needs {} of them; name them in that order with --particles",
          joined(known, ", "), process.text(), process.size()));
    }
    for (const auto& group : chosen) {
      constexpr std::array components{"E", "px", "py", "pz"};
      const auto* missing = std::ranges::find(group.columns, std::optional<std::size_t>{});
      if (missing != group.columns.end()) {
        throw input_error(fmt::format("the particle '{}' has no column for {}", group.label,
                                      components[missing - group.columns.begin()]));
      }
    }
    return chosen;
  }

 private:
  static std::string label_of(std::string name, std::size_t component) {
    name.erase(component, 2);
    name.erase(0, name.find_first_not_of("_.- "));
    name.erase(name.find_last_not_of("_.- ") + 1);
    return name;
  }

  std::vector<std::string> written_;
  std::vector<std::string> folded_;
};

}  // namespace amp::detail
