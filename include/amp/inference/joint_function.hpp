// The sum of several likelihoods, as a function of the union of their floating parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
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
  joint_starts(const std::vector<joint_term>& terms, real_vector first, real_vector second, fit_options options)
      : terms_(&terms), first_(std::move(first)), second_(std::move(second)) {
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

  /// Each mode may add a handicap.
  void review(local_result& end) override {
    for (std::size_t m = 0; m < plans_.size() && end.status == outcome::converged; ++m) {
      local_result own{outcome::converged, (*terms_)[m].own(end.x)};
      plans_[m]->review(own);
      end.handicap += own.handicap;
    }
    if (end.handicap == HUGE_VAL) end.status = outcome::stalled;
  }

 private:
  const std::vector<joint_term>* terms_;
  real_vector first_;
  real_vector second_;
  std::vector<std::unique_ptr<start_plan>> plans_;
};

class joint_function final : public fit_function {
 public:
  joint_function(std::vector<parameter> floating, std::vector<joint_term> all)
      : terms(std::move(all)), floating_(std::move(floating)) {
    double weight = 0;
    double squared_weight = 0;
    for (const joint_term& term : terms) {
      weight += term.function->data_weight();
      squared_weight += term.function->data_weight() * term.function->unit();
    }
    unit_ = has_weighted_data() ? squared_weight / weight : 1;
  }

  std::vector<joint_term> terms;
  real_vector second_start;  ///< If it is empty, that is the first one again.

  [[nodiscard]] std::vector<parameter> parameters() const override { return floating_; }
  [[nodiscard]] double unit() const override { return unit_; }
  [[nodiscard]] std::size_t threads() const override { return terms[0].function->threads(); }

  [[nodiscard]] std::size_t data_events() const override {
    std::size_t events = 0;
    for (const joint_term& term : terms) events += term.function->data_events();
    return events;
  }

  [[nodiscard]] process_group processes() const override {
    const auto shares = [](const joint_term& term) { return !term.function->processes().is_alone(); };
    const auto found = std::ranges::find_if(terms, shares);
    return found == terms.end() ? process_group{} : found->function->processes();
  }

  [[nodiscard]] bool has_weighted_data() const override {
    return std::ranges::any_of(terms, [](const joint_term& term) { return term.function->has_weighted_data(); });
  }

  [[nodiscard]] std::vector<std::string> notes() const override {
    std::vector<std::string> all;
    for (const joint_term& term : terms) {
      for (const std::string& note : term.function->notes()) all.push_back(term.name + ": " + note);
    }
    return all;
  }

  [[nodiscard]] std::unique_ptr<fit_function> clone(std::size_t count) const override {
    auto other = std::make_unique<joint_function>(*this);
    for (joint_term& term : other->terms) term.function = term.function->clone(count);
    return other;
  }

  [[nodiscard]] std::unique_ptr<fit_function> subsample(std::size_t events, std::size_t offset) const override {
    auto other = std::make_unique<joint_function>(*this);
    bool saves = false;
    for (joint_term& term : other->terms) {
      std::unique_ptr<fit_function> smaller = term.function->subsample(events, offset);
      saves = saves || smaller;
      term.function = smaller ? std::move(smaller) : term.function->clone(1);
    }
    return saves ? std::move(other) : nullptr;
  }

  std::unique_ptr<start_plan> starts(const fit_options& options) override {
    return std::make_unique<joint_starts>(terms, start(), second_start.empty() ? start() : second_start, options);
  }

  evaluation evaluate(const real_vector& x, derivative_order order) override {
    return summed(x, order, 1, [&](fit_function& each, const real_vector& own) { return each.evaluate(own, order); });
  }

  evaluation uncorrected(const real_vector& x, derivative_order order) override {
    return summed(x, order, 1,
                  [&](fit_function& each, const real_vector& own) { return each.uncorrected(own, order); });
  }

  real_matrix gradient_covariance(const real_vector& x) override {
    const auto of_term = [](fit_function& each, const real_vector& own) {
      evaluation at = evaluation::zero(own.size(), derivative_order::hessian);
      if (!own.empty()) at.information = each.gradient_covariance(own);
      return at;
    };
    return summed(x, derivative_order::hessian, 2, of_term).information;
  }

  /// The modes' Monte Carlo samples are taken to be independent.
  real_matrix monte_carlo_covariance(const real_vector& x) override {
    real_matrix total(x.size(), x.size());
    for (joint_term& term : terms) {
      if (!term.indices.empty()) term.add_to(total, term.function->monte_carlo_covariance(term.own(x)));
    }
    return total;
  }

  std::vector<input_effect> input_effects(const real_vector& x) override {
    std::vector<input_effect> all;
    for (joint_term& term : terms) {
      for (const auto& [source, shift] : term.function->input_effects(term.own(x)))
        term.put(all.emplace_back(input_effect{source, real_vector(x.size())}).gradient_shift, shift);
    }
    return all;
  }

  std::string sparseness(const real_vector& x, const std::vector<std::string>& rough) override {
    for (joint_term& term : terms) {
      std::vector<std::string> own;
      for (std::size_t i = 0; const parameter& p : term.function->parameters()) {
        if (contains(rough, floating_[term.indices[i++]].name)) own.push_back(p.name);
      }
      if (const std::string cause = term.function->sparseness(term.own(x), own); !cause.empty())
        return "in " + term.name + ", " + cause;
    }
    return {};
  }

  bool settle(const real_vector& x, bool is_final) override {
    bool moved = false;
    for (joint_term& term : terms) moved |= term.function->settle(term.own(x), is_final);
    return moved;
  }

  bool confirm(const real_vector& x) override {
    bool holds = true;
    for (joint_term& term : terms) holds &= term.function->confirm(term.own(x));
    return holds;
  }

  [[nodiscard]] real_vector preferred_point(const real_vector& x) const override {
    return agreed(x, &fit_function::preferred_point);
  }
  [[nodiscard]] real_vector standard_form(const real_vector& x) const override {
    return agreed(x, &fit_function::standard_form);
  }

 private:
  /// Each term's constraints are taken out of it, and those of the whole are added once. They have the weight
  /// unit()^power.
  evaluation summed(const real_vector& x, derivative_order order, double power, const auto& of_term) {
    evaluation total = evaluation::zero(x.size(), order);
    for (joint_term& term : terms) {
      const real_vector values = term.own(x);
      evaluation at = of_term(*term.function, values);
      at.add_constraints(term.function->parameters(), values, -std::pow(term.function->unit(), power));
      total.value += at.value;
      for (std::size_t i = 0; i < at.gradient.size(); ++i) total.gradient[term.indices[i]] += at.gradient[i];
      for (std::size_t i = 0; i < at.scales.size(); ++i)
        total.scales[term.indices[i]] = std::min(total.scales[term.indices[i]], at.scales[i]);
      term.add_to(total.hessian, at.hessian);
      term.add_to(total.information, at.information);
    }
    total.add_constraints(floating_, x, std::pow(unit_, power));
    return total;
  }

  /// Modes that share only one half of a coupling may disagree on its form, and then all stay as they are.
  [[nodiscard]] real_vector agreed(const real_vector& x,
                                   real_vector (fit_function::*form)(const real_vector&) const) const {
    const auto of_term = [&](const joint_term& term) { return (*term.function.*form)(term.own(x)); };
    real_vector moved = x;
    for (const joint_term& term : terms) term.put(moved, of_term(term));
    return std::ranges::all_of(terms, [&](const joint_term& term) { return term.own(moved) == of_term(term); }) ? moved
                                                                                                                : x;
  }

  std::vector<parameter> floating_;
  double unit_ = 1;
};

}  // namespace amp::detail
