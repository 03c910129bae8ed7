// A lineshape f under a Gaussian resolution σ of its mass m. With z a unit Gaussian, its three parts are
//
//   the mean f₀ = E f(m + σz),   the slope f₁ = E z f(m + σz),   and the rest √E|f − f₀ − z f₁|².
//
// The means are trapezoid sums. For a pole of width Γ and a step h their error is about exp(−π Γ/h). The nodes are the
// multiples of h, the same for all events, so the parts are smooth in m and σ even where f has a cusp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <typeinfo>
#include <utility>
#include <vector>

#include <amp/language/block_code.hpp>

namespace amp::detail {

enum class smeared_part : std::size_t { mean, slope, rest };

/// Its arguments are the lineshape's, and then σ. All parts of all of the lineshape's family are one family.
class smeared_kernel final : public factor_kernel {
 public:
  static constexpr std::size_t parts = 3;

  /// What the step must resolve.
  struct widths {
    std::vector<std::size_t> arguments;  ///< Those that are widths.
    double narrowest = HUGE_VAL;         ///< Of any other peak.
    double usual_step = 1;               ///< The step is this times a power of 2, so it seldom changes in a fit.

    /// At these arguments of the kernel.
    [[nodiscard]] double longest_step(const std::vector<double>& values) const {
      const double sigma = std::hypot(values.back(), least_sigma);
      double width = narrowest;
      for (const std::size_t k : arguments) width = std::fmin(width, std::abs(values[k]));
      return std::max(std::min(0.8 * sigma, width / 5), sigma / 2000);
    }
  };

  smeared_kernel(kernel_pointer lineshape, smeared_part part, widths to_resolve)
      : factor_kernel(&own_code()), lineshape_(std::move(lineshape)), part_(part), widths_(std::move(to_resolve)) {}

  [[nodiscard]] kernel_pointer with_masses(const reaction& /*process*/) const override { return nullptr; }
  [[nodiscard]] std::size_t cache_size() const override { return 0; }
  [[nodiscard]] kernel_family family() const override {
    const auto [identity, member] = lineshape_->family();
    return {identity != nullptr ? identity : lineshape_.get(), parts * member + static_cast<std::size_t>(part_)};
  }

 private:
  static constexpr double least_sigma = 1e-7;
  static constexpr double reach = 6.5;  // in σ

  template <class Parameter>
  class bound {
   public:
    bound(const smeared_kernel& kernel, const vertex_setting& setting, kernel_arguments arguments)
        : lineshape_(kernel.lineshape_.get()), setting_(setting), inputs_(arguments.inputs) {
      const double usual = kernel.widths_.usual_step;
      step_ = usual * std::exp2(std::floor(std::log2(kernel.widths_.longest_step(arguments.values) / usual)));
      Parameter sigma = arguments.values.back();
      if constexpr (is_dual<Parameter>) std::ranges::copy(arguments.seeds.back(), sigma.d.begin());
      arguments.values.pop_back();
      arguments.seeds.pop_back();
      inverse_sigma_ = 1.0 / sqrt(sigma * sigma + least_sigma * least_sigma);
      const double wanted = std::ceil(reach / (value_of(inverse_sigma_) * step_));
      steps_ = std::isfinite(wanted) ? static_cast<int>(wanted) : 0;
      at_true_mass_ = lineshape_->bind(setting, arguments);
    }

    void operator()(const column* columns, std::span<const kernel_outputs> wanted) const {
      const std::size_t packs = wanted[0].packs;
      std::vector<std::size_t> members;
      for (const kernel_outputs& each : wanted) find_or_add(members, each.member / parts);
      std::vector<member_sums> sums(members.size());
      std::vector<kernel_outputs> outputs;
      for (std::size_t k = 0; k < members.size(); ++k) outputs.push_back(sums[k].outputs(packs, members[k]));
      std::vector<column> moved(inputs_ + lineshape_->cache_size());
      std::copy_n(columns, inputs_, moved.begin());
      column masses{};
      for (std::size_t i = 0; i < packs; ++i) masses.store(i, sqrt(at_least(columns[0].load(i), 0.0)));
      const pack low = std::max(setting_.own.low, 1e-6);
      const pack high = setting_.own.high;
      column nearest{};
      std::ranges::transform(masses.lanes, nearest.lanes.begin(),
                             [&](double mass) { return std::round(mass / step_); });
      const number inverse_sigma = inverse_sigma_;
      const number density = inverse_sigma * (step_ / std::sqrt(2 * std::numbers::pi));
      std::array<node, packs_per_block> nodes{};
      for (int k = -steps_; k <= steps_; ++k) {
        for (std::size_t i = 0; i < packs; ++i) {
          const pack mass = (nearest.load(i) + static_cast<double>(k)) * step_;
          moved[0].store(i, square(min(max(mass, low), high)));
          const number z = inverse_sigma * (mass - masses.load(i));
          nodes[i].weight = density * exp(-0.5 * z * z);
          nodes[i].weighted_z = nodes[i].weight * z;
        }
        lineshape_->fill_cache(setting_, moved.data(), inputs_, packs);
        at_true_mass_(moved.data(), outputs);
        for (member_sums& own : sums) own.add(std::span(nodes).first(packs));
      }
      for (const kernel_outputs& each : wanted) sums[index_in(members, each.member / parts)].store(each);
    }

   private:
    using number = common_number<Parameter, pack>;

    struct node {
      number weight;
      number weighted_z;
    };

    /// Of one member of the lineshape's family. It starts as all zeros.
    struct member_sums {
      std::array<complex_column, 6> jet;
      std::array<complex<number>, packs_per_block> mean;
      std::array<complex<number>, packs_per_block> slope;
      std::array<number, packs_per_block> squared;

      kernel_outputs outputs(std::size_t packs, std::size_t member) {
        kernel_outputs own{.packs = packs, .member = member};
        for (std::size_t k = 0; k < jet.size(); ++k) own.columns[k] = &jet[k];
        return own;
      }

      [[nodiscard]] number load(column complex_column::* part, std::size_t i) const {
        if constexpr (is_dual<number>) {
          return number::generate((jet[0].*part).load(i), [&](std::size_t k) { return (jet[k + 1].*part).load(i); });
        } else {
          return (jet[0].*part).load(i);
        }
      }

      [[gnu::flatten]] void add(std::span<const node> nodes) {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
          const auto& [weight, weighted_z] = nodes[i];
          const complex<number> f(load(&complex_column::re, i), load(&complex_column::im, i));
          mean[i] = mean[i] + f * weight;
          slope[i] = slope[i] + f * weighted_z;
          squared[i] = squared[i] + norm(f) * weight;
        }
      }

      void store(const kernel_outputs& target) const {
        constexpr double excess = 1e-7;  // keeps the root away from its corner, and from the rounding of the difference
        const auto part = static_cast<smeared_part>(target.member % parts);
        for (std::size_t i = 0; i < target.packs; ++i) {
          complex<number> result = part == smeared_part::mean ? mean[i] : slope[i];
          if (part == smeared_part::rest)
            result = {sqrt((1 + excess) * squared[i] - norm(mean[i]) - norm(slope[i]) + 1e-100), number(0.0)};
          store_outputs(target, i, target.scale != nullptr ? result * target.scale->load(i) : result);
        }
      }
    };

    const factor_kernel* lineshape_;
    vertex_setting setting_;
    std::size_t inputs_;
    bound_kernel at_true_mass_;
    Parameter inverse_sigma_{};
    double step_ = 0;
    int steps_ = 0;  // to each side
  };

  static bound_kernel bound_to(const factor_kernel& kernel, const vertex_setting& setting,
                               const kernel_arguments& arguments) {
    const auto& own = static_cast<const smeared_kernel&>(kernel);
    if (arguments.order == derivative_order::gradient) return bound<dual<double, 1>>(own, setting, arguments);
    if (arguments.order == derivative_order::hessian) return bound<dual<double, 2>>(own, setting, arguments);
    return bound<double>(own, setting, arguments);
  }

  static const block_code& own_code() {
    static constexpr block_code code{
        &typeid(smeared_kernel), false,
        [](const factor_kernel&, const vertex_setting&, column*, std::size_t, std::size_t) {}, bound_to};
    return code;
  }

  kernel_pointer lineshape_;
  smeared_part part_;
  widths widths_;
};

}  // namespace amp::detail
