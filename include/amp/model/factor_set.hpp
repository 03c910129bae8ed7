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

/// The factors at some parameter values. Several threads may share it.
class bound_factors {
 public:
  derivative_order order = derivative_order::value;

  /// Fills `jets` from the block's kinematic columns, and fetches those of the `next` block. Where `scales` names a
  /// kinematic column for a factor, its jet is multiplied by that.
  void run(const column* kinematics, complex_column* jets, const column* next = nullptr,
           std::span<const std::optional<std::size_t>> scales = {}) const {
    for (const auto& pass : passes_) {
      const auto scale = scales.empty() ? std::nullopt : scales[pass.outputs[0]];
      pass.run(kinematics + pass.offset, next != nullptr ? next + pass.offset : nullptr, jets,
               scale ? kinematics + *scale : nullptr);
    }
  }

 private:
  friend class factor_set;
  struct kernel_pass {
    bound_kernel kernel;
    std::size_t offset;
    std::array<std::size_t, 6> outputs;
    std::shared_ptr<const decay_rate> rate;  // which the kernel points to

    void run(const column* columns, const column* next, complex_column* jets, const column* scale = nullptr) const {
      kernel_outputs targets{.scale = scale};
      for (std::size_t k = 0; k < outputs.size(); ++k) targets.columns[k] = jets + outputs[k];
      kernel(columns, next, targets);
    }
  };
  std::vector<kernel_pass> passes_;
};

class factor_set {
 public:
  factor_set() = default;
  factor_set(std::vector<model_factor> factors, floating_set floating)
      : factors_(std::move(factors)), floating_(std::move(floating)) {
    std::vector<dependencies> all;
    for (const auto& factor : factors_) {
      all.push_back(dependencies_of(factor, floating_));
      offsets_.push_back(offsets_.back() + factor.inputs() + factor.kernel->cache_size());
    }
    layout_ = jet_layout(all);
    for (std::size_t f = 0; f < factors_.size(); ++f) {
      const auto same = [&](const auto& group) { return factors_[group[0]].has_inputs_of(factors_[f]); };
      const auto known = std::ranges::find_if(by_inputs_, same);
      (known != by_inputs_.end() ? *known : by_inputs_.emplace_back()).push_back(f);
    }
  }

  [[nodiscard]] const std::vector<model_factor>& factors() const { return factors_; }
  [[nodiscard]] const jet_layout& layout() const { return layout_; }
  /// The columns that `run` needs for its results; the last takes what nobody asked for.
  [[nodiscard]] std::size_t jet_columns() const { return layout_.entries.size() + 1; }
  /// The columns of inputs and caches, and where those of factor f begin.
  [[nodiscard]] std::size_t kinematic_columns() const { return offsets_.back(); }
  [[nodiscard]] std::size_t offset(std::size_t f) const { return offsets_[f]; }

  /// Fills the kinematic columns from events.
  void prepare(const event_block& block, column* kinematics) const {
    for (std::size_t f = 0; f < factors_.size(); ++f) {
      fill_inputs(factors_[f], block, kinematics + offsets_[f]);
      fill_cache(factors_[f], kinematics + offsets_[f]);
    }
  }

  /// Fills them from invariant masses alone: fill_mass(particles, s) gives the squared mass of some particles.
  void prepare_from_masses(const std::invocable<particle_set, column&> auto& fill_mass, column* kinematics) const {
    for (std::size_t f = 0; f < factors_.size(); ++f) {
      fill_masses(factors_[f], fill_mass, kinematics + offsets_[f]);
      fill_cache(factors_[f], kinematics + offsets_[f]);
    }
  }

  /// The values alone, for events that are seen once. All factors use the same `scratch`, which stays in the cache.
  void evaluate_once(const event_block& block, const bound_factors& values, column* scratch,
                     complex_column* jets) const {
    for (const auto& group : by_inputs_) {
      fill_inputs(factors_[group[0]], block, scratch);
      for (const std::size_t f : group) {
        fill_cache(factors_[f], scratch);
        values.passes_[f].run(scratch, nullptr, jets);
      }
    }
  }

  /// A kernel differentiates along two directions at a time. A gradient takes its parameters in pairs, and a Hessian
  /// takes every pair.
  [[nodiscard]] bound_factors bind(std::span<const double> values, derivative_order order) const {
    bound_factors bound;
    bound.order = order;
    std::map<const implied_width*, rate_jet> rates;
    for (std::size_t f = 0; f < factors_.size(); ++f) {
      const dependencies& by = layout_.jets[f].parameters;
      const implied_width* width = factors_[f].width.get();
      if (width != nullptr && !rates.contains(width)) rates.emplace(width, width->at(values, floating_, order));
      const auto add_pass = [&](derivative_order wanted, int a, int b) {
        const auto rate = width != nullptr ? std::make_shared<const decay_rate>(rates[width].along(a, b)) : nullptr;
        bound.passes_.push_back(pass(f, values, wanted, a, b, rate));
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
  static void fill_inputs(const model_factor& factor, const event_block& block, column* columns) {
    column* next = columns + factor.masses.size();
    for (const std::size_t particle : factor.momenta) {
      const auto& p = block.momenta[particle];
      for (const column* component : {&p.E, &p.px, &p.py, &p.pz}) {
        const pack sign = factor.mirrored && component != &p.E ? -1.0 : 1.0;
        column& target = *next++;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < packs_per_block; ++i) target.store(i, sign * component->load(i));
      }
    }
    const auto fill_mass = [&](particle_set particles, column& s) {
      for (std::size_t i = 0; i < packs_per_block; ++i) s.store(i, mass2(block.total(particles, i)));
    };
    fill_masses(factor, fill_mass, columns);
  }

  static void fill_masses(const model_factor& factor, const auto& fill_mass, column* columns) {
    for (column* next = columns; const auto& [particles, constant] : factor.masses) {
      particles == 0 ? next->lanes.fill(constant) : fill_mass(particles, *next);
      ++next;
    }
  }

  static void fill_cache(const model_factor& factor, column* columns) {
    factor.kernel->fill_cache(factor.setting, columns, factor.inputs());
  }

  [[nodiscard]] bound_factors::kernel_pass pass(std::size_t f, std::span<const double> values, derivative_order order,
                                                int a, int b, const std::shared_ptr<const decay_rate>& rate) const {
    const model_factor& factor = factors_[f];
    kernel_arguments arguments{order, factor.inputs(), {}, {}};
    for (const auto& argument : factor.arguments) {
      const int index = floating_.index_of(argument.parameter);
      arguments.values.push_back(argument.value(values));
      arguments.seeds.push_back({index >= 0 && index == a ? 1.0 : 0.0, index >= 0 && index == b ? 1.0 : 0.0});
    }
    const auto index = [&](bool wanted, derivative by) {
      return wanted ? layout_.jets[f].indices.at(by) : layout_.entries.size();
    };
    vertex_setting setting = factor.setting;
    setting.rate = rate.get();
    return {factor.kernel->bind(setting, arguments),
            offsets_[f],
            {f, index(a >= 0, {a}), index(b >= 0, {b}), index(a >= 0, {a, a}), index(b >= 0, {a, b}),
             index(b >= 0, {b, b})},
            rate};
  }

  std::vector<model_factor> factors_;
  floating_set floating_;
  std::vector<std::size_t> offsets_{0};
  jet_layout layout_;
  std::vector<std::vector<std::size_t>> by_inputs_;  // the factors, grouped
};

}  // namespace amp::detail
