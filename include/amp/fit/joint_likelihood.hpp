// The sum of several likelihoods, as a function of the union of their floating parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/fit/joint_parameters.hpp>
#include <amp/fit/places.hpp>
#include <amp/likelihood/likelihood.hpp>

namespace amp::detail {

class joint_likelihood final : public fit_function {
 public:
  struct part {
    likelihood function;
    std::vector<std::size_t> places = {};  ///< Of its floating parameters among all.

    [[nodiscard]] real_vector own(const real_vector& x) const { return entries_at(x, places); }

    void add_to(real_matrix& whole, const real_matrix& block) const {
      for (std::size_t j = 0; j < block.cols(); ++j) {
        for (std::size_t i = 0; i < block.rows(); ++i) whole(places[i], places[j]) += block(i, j);
      }
    }
  };

  /// The modes have been through prepare_for_fit.
  joint_likelihood(const std::vector<decay_mode>& modes, std::size_t threads) : floating_(joint_parameters(modes)) {
    std::erase_if(floating_, [](const parameter& p) { return !p.is_floating; });
    double weight = 0;
    double squared_weight = 0;
    for (const decay_mode& mode : modes) {
      part& added = parts_.emplace_back(part{likelihood(mode.model, mode.samples, {.threads = threads})});
      for (const parameter& p : added.function.parameters())
        added.places.push_back(std::ranges::find(floating_, joint_name(mode, p.name), &parameter::name) -
                               floating_.begin());
      for (const sample_summary& group : added.function.samples()) {
        weight += group.weight;
        squared_weight += group.weight * added.function.unit();
      }
    }
    unit_ = squared_weight / weight;
  }

  [[nodiscard]] std::vector<part>& parts() { return parts_; }
  [[nodiscard]] std::vector<parameter> parameters() const override { return floating_; }
  [[nodiscard]] double unit() const override { return unit_; }
  [[nodiscard]] bool has_weighted_data() const override {
    return std::ranges::any_of(parts_, [](const part& each) { return each.function.has_weighted_data(); });
  }

  // Each part's constraints are taken out of it, and those of the whole are added once.
  evaluation evaluate(const real_vector& x, derivative_order order) override {
    evaluation total = evaluation::zero(x.size(), order);
    for (part& each : parts_) {
      const real_vector values = each.own(x);
      evaluation at = each.function.evaluate(values, order);
      at.add_constraints(each.function.parameters(), values, -each.function.unit());
      total.value += at.value;
      for (std::size_t i = 0; i < at.gradient.size(); ++i) total.gradient[each.places[i]] += at.gradient[i];
      for (std::size_t i = 0; i < at.scales.size(); ++i)
        total.scales[each.places[i]] = std::min(total.scales[each.places[i]], at.scales[i]);
      each.add_to(total.hessian, at.hessian);
      each.add_to(total.information, at.information);
    }
    total.add_constraints(floating_, x, unit_);
    return total;
  }

  real_matrix gradient_covariance(const real_vector& x) override {
    evaluation total = evaluation::zero(x.size(), derivative_order::hessian);
    for (part& each : parts_) {
      if (each.places.empty()) continue;
      evaluation at = evaluation::zero(each.places.size(), derivative_order::hessian);
      at.information = each.function.gradient_covariance(each.own(x));
      at.add_constraints(each.function.parameters(), each.own(x), -square(each.function.unit()));
      each.add_to(total.information, at.information);
    }
    total.add_constraints(floating_, x, square(unit_));
    return total.information;
  }

  /// The modes' Monte Carlo samples are taken to be independent.
  real_matrix monte_carlo_covariance(const real_vector& x) override {
    real_matrix total(x.size(), x.size());
    for (part& each : parts_) {
      if (!each.places.empty()) each.add_to(total, each.function.monte_carlo_covariance(each.own(x)));
    }
    return total;
  }

  std::string sparseness(const real_vector& x, const std::vector<std::string>& rough) override {
    for (part& each : parts_) {
      std::vector<std::string> own;
      for (std::size_t i = 0; const parameter& p : each.function.parameters()) {
        if (std::ranges::count(rough, floating_[each.places[i++]].name) != 0) own.push_back(p.name);
      }
      if (std::string cause = each.function.sparseness(each.own(x), own); !cause.empty()) return cause;
    }
    return {};
  }

  bool settle(const real_vector& x) override {
    bool moved = false;
    for (part& each : parts_) moved |= each.function.settle(each.own(x));
    return moved;
  }

  bool confirm(const real_vector& x) override {
    bool holds = true;
    for (part& each : parts_) holds &= each.function.confirm(each.own(x));
    return holds;
  }

  [[nodiscard]] joint_likelihood copy(std::size_t threads) const {
    joint_likelihood other(floating_, unit_);
    for (const part& each : parts_) other.parts_.push_back({each.function.copy(threads), each.places});
    return other;
  }
  [[nodiscard]] std::unique_ptr<fit_function> clone() const override {
    return std::make_unique<joint_likelihood>(copy(1));
  }

 private:
  joint_likelihood(std::vector<parameter> floating, double unit) : floating_(std::move(floating)), unit_(unit) {}

  std::vector<parameter> floating_;
  std::vector<part> parts_;
  double unit_ = 1;
};

}  // namespace amp::detail
