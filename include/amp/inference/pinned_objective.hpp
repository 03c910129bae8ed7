#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/inference/minimiser.hpp>
#include <amp/inference/pinned_quantity.hpp>

namespace amp::detail {

/// A function of those of an objective's parameters that are at the indices `free`. The others keep their values in x.
class pinned_objective final : public objective {
 public:
  pinned_objective(objective& whole, real_vector x, std::vector<std::size_t> free)
      : whole_(&whole), x_(std::move(x)), free_(std::move(free)) {}

  std::vector<quantity_pin> pins;  ///< Of derived quantities. Their penalties are added.

  evaluation evaluate(const real_vector& y, derivative_order order) override {
    evaluation all = whole_->evaluate(expanded(y), order);
    for (const quantity_pin& pin : pins) pin.add_to(all, expanded(y));
    return {all.value,           reduced(all.gradient),         reduced(all.hessian), reduced(all.information),
            reduced(all.scales), reduced(all.log_norm_gradient)};
  }
  bool confirm(const real_vector& y) override { return whole_->confirm(expanded(y)); }
  void tolerate(double error) override { whole_->tolerate(error); }
  bool thin(bool is_on) override { return whole_->thin(is_on); }
  [[nodiscard]] double unit() const override { return whole_->unit(); }
  [[nodiscard]] bool condenses() const override { return whole_->condenses(); }

  [[nodiscard]] std::unique_ptr<objective> estimate_at(const real_vector& y) const override {
    auto rough = std::make_unique<pinned_objective>(*this);
    rough->owned_ = whole_->estimate_at(expanded(y));
    rough->whole_ = rough->owned_.get();
    return rough->owned_ ? std::move(rough) : nullptr;
  }

  [[nodiscard]] real_vector expanded(const real_vector& y) const {
    real_vector x = x_;
    for (std::size_t k = 0; k < free_.size(); ++k) x[free_[k]] = y[k];
    return x;
  }

  template <class T>
  [[nodiscard]] std::vector<T> reduced(const std::vector<T>& all) const {
    return all.empty() ? all : entries_at(all, free_);
  }

 private:
  [[nodiscard]] real_matrix reduced(const real_matrix& all) const {
    return all.rows() == 0 ? all : submatrix(all, free_);
  }

  objective* whole_;
  std::shared_ptr<objective> owned_;  // by an estimate
  real_vector x_;
  std::vector<std::size_t> free_;
};

/// From x, with the parameters at `pinned` fixed. The result is by all parameters, and has no derivatives.
inline local_result minimum_with_pinned(fit_function& whole, const real_vector& x,
                                        const std::vector<std::size_t>& pinned) {
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::ranges::count(pinned, i) == 0) free.push_back(i);
  }
  pinned_objective function(whole, x, free);
  local_result end = minimiser(function, function.reduced(whole.parameters())).from(function.reduced(x));
  return {end.status,
          function.expanded(end.x),
          {end.at.value},
          end.edm,
          end.evaluations,
          entries_at(free, end.on_bound),
          entries_at(free, end.flat)};
}

}  // namespace amp::detail
