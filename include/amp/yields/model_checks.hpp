// Gathers the parameters of a yield fit, and refuses a declaration that makes no sense.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include <fmt/format.h>

#include <amp/core/parameter_table.hpp>
#include <amp/yields/parts.hpp>

namespace amp::detail {

struct quantity_leaves {
  std::vector<parameter> parameters;
  std::set<error_source> sources;
  std::vector<const quantity_node*> windows;  ///< The integrals of kernels.
  std::unordered_set<const quantity_node*> seen;

  void add(const quantity& q) {
    const quantity_node& node = q.node();
    if (!seen.insert(&node).second) return;
    for (const quantity& each : node.arguments) add(each);
    for (const auto& [source, shift] : node.constant.shifts) sources.insert(source);
    if (node.window) windows.push_back(&node);
    if (node.variable) add_parameter(*node.variable);
  }

  /// The bounds of all its uses hold.
  void add_parameter(const parameter& p) {
    if (p.name.empty())
      throw input_error(
          fmt::format("a floating parameter needs a name, as in param(\"sigma\", {}).floating()", p.value));
    const auto known = std::ranges::find(parameters, p.name, &parameter::name);
    if (known == parameters.end()) return parameters.push_back(p);
    if (known->value != p.value || known->is_floating != p.is_floating || known->constraint != p.constraint)
      throw input_error("the parameter '" + p.name + "' is declared twice, in different ways");
    *known = known->bounded(std::max(known->low, p.low), std::min(known->high, p.high));
    if (p.role == parameter_role::yield) known->role = p.role;
  }
};

inline void require_distinct(std::vector<std::string> names, const std::string& what) {
  std::ranges::sort(names);
  if (!names.empty() && names[0].empty()) throw input_error("one of the " + what + " has no name");
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
    throw input_error("two " + what + " are called '" + *twice + "'");
}

template <class Entry>
std::vector<std::string> names_in(const std::vector<Entry>& entries) {
  std::vector<std::string> names(entries.size());
  std::ranges::transform(entries, names.begin(), &Entry::name);
  return names;
}

inline void check_part(const spectrum& part) {
  const observables& axes = part.axes();
  const std::string whose = " of '" + part.name() + "'";
  require_distinct(names_in(part.parts()), "components" + whose);
  require_distinct(names_in<observable>(axes), "observables, with different ranges," + whose);
  if (axes.size() > most_observables) throw input_error("a spectrum has at most three observables");
  for (const observable& axis : axes) {
    if (!(axis.low < axis.high && std::isfinite(axis.width())))
      throw input_error(fmt::format("the range {}:{} of '{}' is empty or infinite", axis.low, axis.high, axis.name));
  }
  const auto is_same = [](const observable& a, const observable& b) {
    return a.name == b.name && a.low == b.low && a.high == b.high;
  };
  for (const component& each : part.parts()) {
    for (const shape_term& term : each.form.terms()) {
      if (std::ranges::is_permutation(term.kernel->axes(), axes, is_same)) continue;
      throw input_error("the shapes of '" + each.name + "' and '" + part.parts()[0].name + "'" + whose +
                        " need the same observables and ranges; shapes::chebyshev(x) is flat in x");
    }
  }
  double cells = 1;
  for (const std::size_t count : part.bins()) cells *= static_cast<double>(count);
  if (!part.bins().empty() && (part.bins().size() != axes.size() || cells < 1 || cells > 1e7))
    throw input_error("'" + part.name() + "' needs a number of bins for each observable, and at most 1e7 in all");
  for (const observable& range : part.bins().empty() ? observables{} : part.vetoes()) {
    const std::size_t a = std::ranges::find(axes, range.name, &observable::name) - axes.begin();
    const double width = axes[a].width() / static_cast<double>(part.bins()[a]);
    for (const double edge : {std::max(range.low, axes[a].low), std::min(range.high, axes[a].high)}) {
      if (std::abs(std::remainder(edge - axes[a].low, width)) > 1e-6 * width)
        throw input_error(
            fmt::format("the veto of '{}' must end on edges of its bins, and {} is none", part.name(), edge));
    }
  }
}

inline void check_part(const counts& part) {
  require_distinct(names_in(part.expected), "counts of '" + part.name + "'");
  const bool has_good_background =
      part.background.empty() ||
      (part.background.size() == part.expected.size() && part.sideband > 0 && std::ranges::min(part.background) >= 0);
  if (part.expected.empty() || !(part.sideband >= 0 && part.sideband < HUGE_VAL) || !has_good_background)
    throw input_error("'" + part.name +
                      "' needs some counts, and with a background a positive sideband and a size for each");
}

inline void check_part(const gaussian_values& part) {
  require_distinct(names_in(part.expected), "values of '" + part.name + "'");
  if (part.expected.empty()) throw input_error("'" + part.name + "' has no values");
  if (part.covariance.rows() > 0) measured(real_vector(part.expected.size()), part.covariance);
}

}  // namespace amp::detail
