// Evaluates some of a model's factors on a block of events, with their derivatives.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/model/jets.hpp>
#include <amp/model/structure.hpp>
#include <amp/physics/event_block.hpp>

namespace amp::detail {

inline dependencies dependencies_of(const model_factor& factor, const floating_set& floating) {
  dependencies set;
  factor.for_each_parameter([&](std::size_t p) { add_dependency(set, floating.index_of(p)); });
  return set;
}

/// For each factor, any kept column that multiplies its jet.
using scale_columns = std::span<const std::optional<std::size_t>>;

/// Gives the jets of some factors of a set more cheaply than their kernels do, from a block's kept columns.
class factor_stand_in {
 public:
  factor_stand_in() = default;
  factor_stand_in(const factor_stand_in&) = delete;
  factor_stand_in& operator=(const factor_stand_in&) = delete;
  virtual ~factor_stand_in() = default;

  [[nodiscard]] virtual bool serves(std::size_t factor) const = 0;
  [[nodiscard]] virtual bool covers(const column* kept) const = 0;
  virtual void run(const column* kept, complex_column* jets, scale_columns scales) const = 0;
};

/// The factors at some parameter values. Several threads may share it.
class bound_factors {
 public:
  derivative_order order = derivative_order::value;
  std::shared_ptr<const factor_stand_in> stand_in;

  /// Null unless it covers a block with these kept columns.
  [[nodiscard]] const factor_stand_in* stand_in_for(const column* kept) const {
    return stand_in && kept != nullptr && stand_in->covers(kept) ? stand_in.get() : nullptr;
  }

  /// Fills `jets` from kinematic columns, and from the kept ones if those are given.
  void run(const column* kinematics, complex_column* jets, const column* kept = nullptr,
           scale_columns scales = {}) const {
    const factor_stand_in* other = stand_in_for(kept);
    if (other != nullptr) other->run(kept, jets, scales);
    for (const auto& pass : passes_) {
      if (other == nullptr || !other->serves(pass.targets[0].jets[0]))
        pass.run(kinematics + pass.offset, jets, kept, scales);
    }
  }

 private:
  friend class factor_set;
  static constexpr std::size_t most_members = 16;  // of a family, in one pass

  struct kernel_pass {
    struct target {
      std::size_t member;
      std::array<std::size_t, 6> jets;  // the first is the factor's own index
    };

    bound_kernel kernel;
    std::size_t offset;
    std::vector<target> targets;
    std::shared_ptr<const decay_rate> rate;  // which the kernel points to

    void run(const column* columns, complex_column* jets, const column* kept = nullptr,
             scale_columns scales = {}) const {
      const auto outputs_of = [&](const target& each) {
        kernel_outputs outputs{.member = each.member};
        for (std::size_t k = 0; k < each.jets.size(); ++k) outputs.columns[k] = jets + each.jets[k];
        if (!scales.empty() && scales[each.jets[0]]) outputs.scale = kept + scales[each.jets[0]].value_or(0);
        return outputs;
      };
      if (targets.size() == 1) return kernel(columns, std::array{outputs_of(targets[0])});
      std::array<kernel_outputs, most_members> outputs;
      std::ranges::transform(targets, outputs.begin(), outputs_of);
      kernel(columns, std::span(outputs).first(targets.size()));
    }
  };
  std::vector<kernel_pass> passes_;
};

class factor_set {
 public:
  factor_set() = default;
  factor_set(std::vector<model_factor> factors, floating_set floating)
      : factors_(std::move(factors)), floating_(std::move(floating)) {
    layout_ = jet_layout(mapped(factors_, [&](const model_factor& each) { return dependencies_of(each, floating_); }));
    for (std::size_t f = 0; f < factors_.size(); ++f) add_to_family(f);
    for (std::size_t k = 0; k < families_.size(); ++k) {
      const model_factor& factor = leader(k);
      offsets_.push_back(offsets_.back() + factor.inputs() + factor.kernel->cache_size());
      const auto same = [&](const auto& group) { return leader(group[0]).has_inputs_of(factor); };
      const auto known = std::ranges::find_if(by_inputs_, same);
      (known != by_inputs_.end() ? *known : by_inputs_.emplace_back()).push_back(k);
      for (const mass_input& mass : factor.masses) {
        if (mass.particles != 0) find_or_add(masses_, mass.particles);
      }
      for (const std::size_t particle : factor.momenta) find_or_add(particles_, particle);
    }
  }

  [[nodiscard]] const std::vector<model_factor>& factors() const { return factors_; }
  [[nodiscard]] const floating_set& floating() const { return floating_; }
  [[nodiscard]] const jet_layout& layout() const { return layout_; }
  /// The columns that `run` needs for its results; the last takes what nobody asked for.
  [[nodiscard]] std::size_t jet_columns() const { return layout_.entries.size() + 1; }
  /// The columns of the kernels' inputs and caches.
  [[nodiscard]] std::size_t kinematic_columns() const { return offsets_.back(); }
  /// The invariant masses that they read.
  [[nodiscard]] const std::vector<particle_set>& masses() const { return masses_; }
  /// What is kept of an event: the squares of those masses, and then any momenta.
  [[nodiscard]] std::size_t kept_columns() const { return masses_.size() + 4 * particles_.size(); }

  /// Whether a step of the floating parameters needs a width to be integrated anew.
  [[nodiscard]] bool integrates() const {
    return std::ranges::any_of(factors_,
                               [&](const model_factor& each) { return each.width && integrates(*each.width); });
  }

  void keep(const event_block& block, column* kept) const {
    for (const particle_set particles : masses_) fill_mass(block, particles, *kept++);
    for (const std::size_t particle : particles_) {
      for (std::size_t mu = 0; mu < 4; ++mu) *kept++ = block.momenta[particle][mu];
    }
  }

  /// Fills the kinematic columns from the kept ones, but for the factors that `other` serves.
  void prepare(const column* kept, column* kinematics, const factor_stand_in* other = nullptr) const {
    for (std::size_t k = 0; k < families_.size(); ++k) {
      if (other != nullptr && other->serves(families_[k][0])) continue;
      fill_inputs(
          leader(k), [&](particle_set particles, column& s) { s = kept[index_in(masses_, particles)]; },
          [&](std::size_t particle, std::size_t mu) -> const column& {
            return kept[masses_.size() + 4 * index_in(particles_, particle) + mu];
          },
          kinematics + offsets_[k]);
      fill_cache(leader(k), kinematics + offsets_[k]);
    }
  }

  /// The values alone, for events that are seen once. All factors use the same `scratch`, which stays in the cache.
  void evaluate_once(const event_block& block, const bound_factors& values, column* scratch,
                     complex_column* jets) const {
    for (const auto& group : by_inputs_) {
      fill_inputs(
          leader(group[0]), [&](particle_set particles, column& s) { fill_mass(block, particles, s); },
          [&](std::size_t particle, std::size_t mu) -> const column& { return block.momenta[particle][mu]; }, scratch);
      for (const std::size_t k : group) {
        fill_cache(leader(k), scratch);
        values.passes_[k].run(scratch, jets);
      }
    }
  }

  /// A kernel differentiates along two directions at a time. A gradient takes its parameters in pairs, and a Hessian
  /// takes every pair.
  [[nodiscard]] bound_factors bind(std::span<const double> values, derivative_order order,
                                   const held_widths& held = {}) const {
    bound_factors bound;
    bound.order = order;
    std::map<const implied_width*, rate_jet> rates;
    for (std::size_t k = 0; k < families_.size(); ++k) {
      const dependencies& by = layout_.jets[families_[k][0]].parameters;
      const implied_width* width = leader(k).width.get();
      if (width != nullptr && !rates.contains(width)) rates[width] = rate_of(*width, values, order, held);
      const auto add_pass = [&](derivative_order wanted, int a, int b) {
        const auto rate = width != nullptr ? std::make_shared<const decay_rate>(rates[width].along(a, b)) : nullptr;
        bound.passes_.push_back(pass(k, values, wanted, a, b, rate));
      };
      if (order == derivative_order::value || by.empty()) {
        add_pass(derivative_order::value, -1, -1);
      } else if (order == derivative_order::gradient || by.size() == 1) {
        for (std::size_t i = 0; i < by.size(); i += 2) add_pass(order, by[i], i + 1 < by.size() ? by[i + 1] : -1);
      } else {
        for (std::size_t i = 0; i < by.size(); ++i) {
          for (std::size_t j = i + 1; j < by.size(); ++j) add_pass(order, by[i], by[j]);
        }
      }
    }
    return bound;
  }

 private:
  [[nodiscard]] const model_factor& leader(std::size_t family) const { return factors_[families_[family][0]]; }

  [[nodiscard]] rate_jet rate_of(const implied_width& width, std::span<const double> values, derivative_order order,
                                 const held_widths& held) const {
    if (held.values.empty() || !integrates(width)) return width.at(values, floating_, order);
    const auto step = [&](std::size_t p) { return values[p] - held.values[p]; };
    return width.at(held.values, floating_, held.order).after(mapped(floating_.parameters(), step));
  }

  [[nodiscard]] bool integrates(const implied_width& width) const {
    return std::ranges::any_of(width.shape_parameters(), [&](std::size_t p) { return floating_.index_of(p) >= 0; });
  }

  void add_to_family(std::size_t f) {
    const void* identity = factors_[f].kernel->family().identity;
    for (std::size_t k = 0; identity != nullptr && k < families_.size(); ++k) {
      model_factor other = leader(k);
      const bool is_kin = std::exchange(other.kernel, factors_[f].kernel)->family().identity == identity;
      if (is_kin && other == factors_[f] && families_[k].size() < bound_factors::most_members)
        return families_[k].push_back(f);
    }
    families_.push_back({f});
  }

  static void fill_mass(const event_block& block, particle_set particles, column& s) {
    for (std::size_t i = 0; i < packs_per_block; ++i) s.store(i, mass2(block.total(particles, i)));
  }

  static void fill_inputs(const model_factor& factor, const std::invocable<particle_set, column&> auto& fill_mass,
                          const std::invocable<std::size_t, std::size_t> auto& component, column* next) {
    for (const auto& [particles, constant] : factor.masses) {
      particles == 0 ? next->lanes.fill(constant) : fill_mass(particles, *next);
      ++next;
    }
    for (std::size_t k = 0; k < 4 * factor.momenta.size(); ++k, ++next) {
      const pack sign = factor.mirrored && k % 4 != 0 ? -1.0 : 1.0;
      const column& source = component(factor.momenta[k / 4], k % 4);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < packs_per_block; ++i) next->store(i, sign * source.load(i));
    }
  }

  static void fill_cache(const model_factor& factor, column* columns) {
    factor.kernel->fill_cache(factor.setting, columns, factor.inputs());
  }

  [[nodiscard]] bound_factors::kernel_pass pass(std::size_t family, std::span<const double> values,
                                                derivative_order order, int a, int b,
                                                const std::shared_ptr<const decay_rate>& rate) const {
    const model_factor& factor = leader(family);
    kernel_arguments arguments{order, factor.inputs(), {}, {}};
    for (const auto& argument : factor.arguments) {
      const int index = floating_.index_of(argument.parameter);
      arguments.values.push_back(argument.value(values));
      arguments.seeds.push_back({index >= 0 && index == a ? 1.0 : 0.0, index >= 0 && index == b ? 1.0 : 0.0});
    }
    const auto target_of = [&](std::size_t f) {
      const auto index = [&](bool wanted, derivative by) {
        return wanted ? layout_.jets[f].indices.at(by) : layout_.entries.size();
      };
      const bool twice = order == derivative_order::hessian;
      return bound_factors::kernel_pass::target{factors_[f].kernel->family().member,
                                                {f, index(a >= 0, {a}), index(b >= 0, {b}), index(twice, {a, a}),
                                                 index(twice && b >= 0, {a, b}), index(twice && b >= 0, {b, b})}};
    };
    vertex_setting setting = factor.setting;
    setting.rate = rate.get();
    return {factor.kernel->bind(setting, arguments), offsets_[family], mapped(families_[family], target_of), rate};
  }

  std::vector<model_factor> factors_;
  floating_set floating_;
  std::vector<std::vector<std::size_t>> families_;  // the factors; most are alone
  std::vector<std::size_t> offsets_{0};             // by family
  jet_layout layout_;
  std::vector<std::vector<std::size_t>> by_inputs_;  // the families, grouped
  std::vector<particle_set> masses_;
  std::vector<std::size_t> particles_;  // whose momenta are read
};

}  // namespace amp::detail
