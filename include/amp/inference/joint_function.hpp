// The sum of several likelihoods, as a function of the union of their floating parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/inference/joint_starts.hpp>

namespace amp::detail {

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

  [[nodiscard]] bool is_screened() const override {
    return std::ranges::all_of(terms, [](const joint_term& term) { return term.function->is_screened(); });
  }

  [[nodiscard]] bool is_dear() const override {
    return std::ranges::any_of(terms, [](const joint_term& term) { return term.function->is_dear(); });
  }

  bool thin(bool is_on) override {
    return std::ranges::count_if(terms, [&](joint_term& term) { return term.function->thin(is_on); }) > 0;
  }

  void centre_on(const real_vector& x) override {
    for (joint_term& term : terms) term.function->centre_on(term.own(x));
  }

  void tolerate(double error) override {
    for (joint_term& term : terms) term.function->tolerate(error / static_cast<double>(terms.size()));
  }

  std::unique_ptr<start_plan> starts(const fit_options& options) override {
    return std::make_unique<joint_starts>(*this, terms, start(), second_start.empty() ? start() : second_start,
                                          options);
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

  real_matrix correction_slope(const real_vector& x) override {
    real_matrix total;
    for (joint_term& term : terms) {
      const real_matrix own = term.function->correction_slope(term.own(x));
      if (own.rows() > 0) term.add_to(total += real_matrix(x.size(), x.size()), own);
    }
    return total;
  }

  /// Nothing is known of a parameter that a mode without traits has too, but that it may have kinks.
  [[nodiscard]] std::vector<parameter_traits> traits(const real_vector& x) const override {
    std::vector<parameter_traits> all(x.size(), {.is_known = true});
    bool has_any = false;
    for (const joint_term& term : terms) {
      std::vector<parameter_traits> own = term.function->traits(term.own(x));
      has_any = has_any || !own.empty();
      own.resize(term.indices.size());
      for (std::size_t k = 0; k < own.size(); ++k) {
        parameter_traits& whole = all[term.indices[k]];
        const bool is_known = whole.is_known && own[k].is_known;
        whole = {is_known, is_known ? whole.events + own[k].events : 0, whole.may_have_kinks || own[k].may_have_kinks,
                 whole.moves_steps || own[k].moves_steps};
      }
    }
    return has_any ? all : std::vector<parameter_traits>{};
  }

  [[nodiscard]] bool is_on_a_wall(const real_vector& x) const override {
    return std::ranges::any_of(terms, [&](const joint_term& term) { return term.function->is_on_a_wall(term.own(x)); });
  }

  evaluation without_walls(const real_vector& x) override {
    return summed(x, derivative_order::hessian, 1,
                  [](fit_function& each, const real_vector& own) { return each.without_walls(own); });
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

  [[nodiscard]] bool is_on_device() const override {
    return std::ranges::any_of(terms, [](const joint_term& term) { return term.function->is_on_device(); });
  }

  bool settles() override {
    return std::ranges::any_of(terms, [](joint_term& term) { return term.function->settles(); });
  }

  bool confirm(const real_vector& x) override {
    bool holds = true;
    for (joint_term& term : terms) holds &= term.function->confirm(term.own(x));
    return holds;
  }

  [[nodiscard]] real_vector preferred_point(const real_vector& x) const override {
    return agreed(x, &fit_function::preferred_point);
  }
  [[nodiscard]] real_vector conventional_side(const real_vector& x) const override {
    return agreed(x, &fit_function::conventional_side);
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
