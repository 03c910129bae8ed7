// The modes of a joint likelihood, and where its starts lie.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/kinks.hpp>
#include <amp/inference/search.hpp>

namespace amp::detail {

/// The likelihood of one mode.
struct joint_term {
  std::string name;
  std::shared_ptr<fit_function> function;
  std::vector<std::size_t> indices;  ///< Of its floating parameters among all.

  [[nodiscard]] real_vector own(const real_vector& x) const { return entries_at(x, indices); }

  void put(real_vector& whole, const real_vector& values) const {
    for (std::size_t i = 0; i < values.size(); ++i) whole[indices[i]] = values[i];
  }

  void add_to(real_matrix& whole, const real_matrix& block) const {
    for (std::size_t j = 0; j < block.cols(); ++j) {
      for (std::size_t i = 0; i < block.rows(); ++i) whole(indices[i], indices[j]) += block(i, j);
    }
  }
};

/// A random start has to find the lowest minimum of every mode at once, which grows unlikely with their number. So
/// start 1 is given, from a fit of each mode alone, and half of the later ones move only one mode away from there.
class joint_starts final : public start_plan {
 public:
  joint_starts(fit_function& whole, const std::vector<joint_term>& terms, real_vector first, real_vector second,
               fit_options options)
      : whole_(&whole), terms_(&terms), first_(std::move(first)), second_(std::move(second)) {
    for (const joint_term& term : terms) {
      plans_.push_back(plan_for(*term.function, options));
      ++options.seed;
    }
  }

  real_vector point(std::size_t k) override {
    if (k <= 1) return k == 0 ? first_ : second_;
    real_vector x = second_;
    for (std::size_t m = 0; m < plans_.size(); ++m) {
      const bool moves = k % 2 == 1 || k / 2 % plans_.size() == m;
      if (moves && !(*terms_)[m].indices.empty()) (*terms_)[m].put(x, plans_[m]->point(k));
    }
    return x;
  }

  real_vector profile_point(std::size_t k) override {
    real_vector x = first_;
    for (std::size_t m = 0; m < plans_.size(); ++m) {
      if (!(*terms_)[m].indices.empty()) (*terms_)[m].put(x, plans_[m]->profile_point(k));
    }
    return x == first_ ? real_vector{} : x;
  }

  [[nodiscard]] std::size_t least_starts() const override {
    return std::ranges::max(mapped(plans_, [](const auto& plan) { return plan->least_starts(); }));
  }

  bool is_singular(const local_result& end) override {
    for (std::size_t m = 0; m < plans_.size(); ++m) {
      local_result own = of_mode(m, end);
      if (end.at.hessian.rows() > 0) own.at.hessian = submatrix(end.at.hessian, (*terms_)[m].indices);
      if (plans_[m]->is_singular(own)) return true;
    }
    return false;
  }

  /// Each mode may add a handicap.
  void review(local_result& end) override {
    if (end.status == outcome::stalled) accept_kink(end, *whole_);
    for (std::size_t m = 0; m < plans_.size() && end.status == outcome::converged; ++m) {
      local_result own = of_mode(m, end);
      plans_[m]->review(own);
      end.handicap += own.handicap;
    }
  }

  bool has_negative_density(const local_result& end, std::size_t i) override {
    for (std::size_t m = 0; m < plans_.size(); ++m) {
      const std::size_t own = index_in((*terms_)[m].indices, i);
      if (own < (*terms_)[m].indices.size() && plans_[m]->has_negative_density(of_mode(m, end), own)) return true;
    }
    return false;
  }

  std::string objection_to(const local_result& end, const fit_options& options) override {
    for (std::size_t m = 0; m < plans_.size(); ++m) {
      if (const std::string cause = plans_[m]->objection_to(of_mode(m, end), options); !cause.empty())
        return "in " + (*terms_)[m].name + ", " + cause;
    }
    return end.handicap == HUGE_VAL ? "the lowest minimum has a density that is negative, or yields that cancel" : "";
  }

 private:
  [[nodiscard]] local_result of_mode(std::size_t m, const local_result& end) const {
    return {.status = end.status, .x = (*terms_)[m].own(end.x), .handicap = end.handicap};
  }

  fit_function* whole_;
  const std::vector<joint_term>* terms_;
  real_vector first_;
  real_vector second_;
  std::vector<std::unique_ptr<start_plan>> plans_;
};

}  // namespace amp::detail
