// The model that events follow whose masses are measured with a resolution.
//
// Each lineshape of such a mass is f₀ + z f₁ + a rest (smeared_kernel.hpp), and the three are uncorrelated. So the mean
// of |M|² over z is an incoherent sum: of M with the f₀, of the components of that mass with the f₁, and of each
// lineshape's components with its rest. Every factor stays a function of one mass, so the table of moments serves.
//
// Spin factors, barriers and the lineshapes of other masses are taken as constant within σ. The rests of different
// lineshapes are taken not to interfere; that of a broad state is of the order (σ/Γ)².
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/model/amplitude_model.hpp>
#include <amp/model/angular_functions.hpp>
#include <amp/model/hidden_peaks.hpp>
#include <amp/model/smeared_kernel.hpp>

namespace amp::detail {

class mass_smearing {
 public:
  /// The same model if it has no resolution.
  static amplitude_model of(const amplitude_model& model) {
    if (model.structure().resolutions.empty()) return model;
    mass_smearing state(model);
    for (const model_component& component : std::exchange(state.result_.components, {})) state.add(component);
    return model.extended_to(std::move(state.result_));
  }

 private:
  /// What tells the incoherent parts apart: the masses that have a slope, and the factors that have a rest.
  using sum_key = std::vector<std::pair<smeared_part, std::size_t>>;
  using product = std::vector<std::size_t>;

  explicit mass_smearing(const amplitude_model& model) : model_(model), result_(model.structure()) {
    std::vector<kernel_pointer> lineshapes;
    for (const model_component& component : result_.components) {
      helicities_ = std::max(helicities_, component.helicity + 1);
      component.tree.for_each([&](const decay_node& node) {
        if (node.shape) find_or_add(lineshapes, node.shape->kernel);
      });
    }
    for (std::size_t r = 0; r < result_.resolutions.size(); ++r) {
      const parameter& sigma = model.parameters()[result_.resolutions[r]];
      const std::vector<particle_set>& masses = result_.declaration.resolutions[r].masses;
      const double range = model.process().widest_limit(masses[0]) - model.process().threshold(masses[0]);
      if (!(sigma.value < range / 5))
        throw input_error(fmt::format("'{}' is {}, which is no small part of its mass's range; it is in GeV",
                                      sigma.name, sigma.value));
      for (std::size_t f = 0; (sigma.is_floating || sigma.value > 0) && f < model.structure().factors.size(); ++f) {
        const model_factor& factor = model.structure().factors[f];
        if (contains(lineshapes, factor.kernel) && contains(masses, factor.masses[0].particles))
          add_parts(f, result_.resolutions[r]);
      }
    }
  }

  /// A lineshape without a parameter called width is scanned for peaks.
  [[nodiscard]] smeared_kernel::widths widths_of(const model_factor& factor) const {
    smeared_kernel::widths found;
    for (std::size_t k = 0; k < factor.arguments.size(); ++k) {
      const auto& index = factor.arguments[k].parameter;
      if (index && model_.parameters()[*index].name.ends_with("width")) found.arguments.push_back(k);
    }
    if (!found.arguments.empty() || factor.masses.size() > 1) return found;
    for (const mass_peak& peak :
         hidden_peaks::of(factor, model_.values(), factor.setting.own.low, factor.setting.own.high))
      found.narrowest = std::min(found.narrowest, peak.width);
    return found;
  }

  void add_parts(std::size_t f, std::size_t sigma) {
    const model_factor& plain = model_.structure().factors[f];
    std::vector<factor_argument> arguments = plain.arguments;
    arguments.push_back({.parameter = sigma});
    smeared_kernel::widths widths = widths_of(plain);
    const std::vector<double> values = model_.values();
    const auto value = [&](const factor_argument& each) { return each.value(values); };
    widths.usual_step = 0.7 * widths.longest_step(mapped(arguments, value));
    for (std::size_t part = 0; part < smeared_kernel::parts; ++part) {
      parts_[f][part] = result_.factors.size();
      model_factor& smeared = result_.factors.emplace_back(plain);
      smeared.kernel = owned(new smeared_kernel(plain.kernel, static_cast<smeared_part>(part), widths));
      smeared.arguments = arguments;
    }
  }

  /// With every choice of a part for each of its smeared lineshapes. The first has all the means.
  [[nodiscard]] std::vector<std::pair<sum_key, product>> multiplied_out(const product& factors) const {
    std::vector<std::pair<sum_key, product>> all{{{}, factors}};
    for (std::size_t k = 0; k < factors.size(); ++k) {
      const auto parts = parts_.find(factors[k]);
      if (parts == parts_.end()) continue;
      const std::size_t mass = result_.factors[factors[k]].masses[0].particles;
      for (const auto& known : std::exchange(all, {})) {
        for (const smeared_part part : {smeared_part::mean, smeared_part::slope, smeared_part::rest}) {
          auto& [key, own] = all.emplace_back(known);
          own[k] = parts->second[static_cast<std::size_t>(part)];
          if (part != smeared_part::mean) key.emplace_back(part, part == smeared_part::slope ? mass : factors[k]);
          std::ranges::sort(key);
        }
      }
    }
    return all;
  }

  /// One component for each incoherent part, with the orderings that have a share in it.
  void add(const model_component& plain) {
    std::map<std::size_t, model_component> by_sum;
    for (std::size_t nth = 0; nth < plain.orderings.size(); ++nth) {
      for (const auto& [key, factors] : multiplied_out(plain.event_factors[nth])) {
        const auto [place, is_new] = by_sum.try_emplace(find_or_add(sums_, key), plain);
        model_component& own = place->second;
        if (is_new) {
          own.orderings.clear();
          own.event_factors.clear();
          own.helicity += helicities_ * place->first;
          // The signs of identical fermions refer to a component's first ordering.
          if (result_.by_helicities())
            own.weight.constant *= exchange_sign(result_.process(), plain.orderings[0], plain.orderings[nth]);
        }
        own.orderings.push_back(plain.orderings[nth]);
        own.event_factors.push_back(factors);
      }
    }
    for (auto& [sum, component] : by_sum) result_.components.push_back(std::move(component));
  }

  const amplitude_model& model_;
  model_structure result_;
  std::size_t helicities_ = 1;
  std::map<std::size_t, std::array<std::size_t, smeared_kernel::parts>> parts_;  // by the lineshape's factor
  std::vector<sum_key> sums_{sum_key{}};
};

}  // namespace amp::detail
