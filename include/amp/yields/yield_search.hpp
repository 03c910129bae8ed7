// The starts of a yield fit.
//
// Unlike an amplitude fit it does not hunt for the lowest minimum: a peak whose width floats can always shrink onto a
// few events. It wants the minimum near the model's own values, and looks further only where that fails.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <amp/core/random.hpp>
#include <amp/core/statistics.hpp>
#include <amp/fit/minimiser.hpp>
#include <amp/fit/start_results.hpp>
#include <amp/yields/yield_projections.hpp>

namespace amp::detail {

/// A projection with a smaller p-value is reason to look further, and to say so.
inline constexpr double bad_p_value = 1e-4;

/// More could shift the NLL by as much as one standard deviation does.
inline constexpr double most_negative_events = 0.5;

inline bool describes_badly(const yield_projection& view) {
  return chi2_probability(view.chi2, static_cast<double>(view.pulls.size())) < bad_p_value;
}

inline yield_model moved_to(yield_model model, const real_vector& x) {
  for (std::size_t i = 0; const std::size_t p : model.floating_parameters()) {
    if (std::isfinite(x[i])) model.set(model.parameters()[p].name, x[i]);
    ++i;
  }
  return model;
}

/// Puts values inside their bounds, and scales a spectrum's free yields where they are far from its number of events.
inline yield_model with_sensible_start(const yield_likelihood& function) {
  yield_model model = function.model();
  for (const parameter& p : function.parameters()) model.set(p.name, std::clamp(p.value, p.low, p.high));
  for (std::size_t k = 0; k < model.parts().size(); ++k) {
    if (!std::holds_alternative<spectrum>(model.parts()[k])) continue;
    std::vector<parameter> free;
    double room = function.summaries()[k].weight;
    double taken = 0;
    for (const auto& [name, yield] : expected_of(model.parts()[k])) {
      const auto& p = yield.node().variable;
      const bool is_free = p && model[p->name].is_floating && !model[p->name].constraint;
      if (is_free) taken += free.emplace_back(model[p->name]).value;
      if (!is_free) room -= model.value_of(yield);
    }
    if (!(room > 0) || (taken > room / 2 && taken < 2 * room)) continue;
    for (const parameter& p : free)
      model.set(p.name, std::clamp(taken > 0 ? p.value * room / taken : room / static_cast<double>(free.size()), p.low,
                                   p.high));
  }
  return model;
}

class yield_search {
 public:
  yield_search(const yield_likelihood& function, const fit_options& options, bool judges_goodness)
      : function_(function.with(with_sensible_start(function), options.threads)),
        options_(options),
        judges_goodness_(judges_goodness),
        found_{function.unit()} {}

  /// The function whose model has the bounds that held in the end.
  yield_likelihood& function() { return function_; }
  [[nodiscard]] const start_results& results() const { return found_; }
  [[nodiscard]] const std::vector<std::string>& held_yields() const { return held_; }

  const local_result& run() {
    constexpr std::size_t most_starts = 21;
    hold_yields_without_events();
    for (run_start(); hold_negative_yields();) run_start();
    const bool can_vary = !function_.parameters().empty();
    while (can_vary && found_.ends.size() < (options_.starts > 0 ? options_.starts : most_starts) &&
           (options_.starts > 0 || !is_satisfied()))
      run_start();
    return chosen();
  }

 private:
  [[nodiscard]] yield_likelihood at(const local_result& end) const {
    return function_.with(moved_to(function_.model(), end.x));
  }

  /// The lowest minimum with a proper density, or else the first end.
  [[nodiscard]] const local_result& chosen() const {
    for (const minimum_group& group : found_.minima()) {
      if (found_.ends.size() == 1 || negative_events(at(*group.first)) < most_negative_events) return *group.first;
    }
    return found_.ends.front();
  }

  bool is_satisfied() {
    const local_result& end = chosen();
    if (end.status != outcome::converged) return false;
    if (judged_ != end.at.value)
      is_good_ = !judges_goodness_ || std::ranges::none_of(project(at(end), false), describes_badly);
    judged_ = end.at.value;
    // A bad fit that three starts agree on is the model's fault.
    return is_good_ || std::ranges::count_if(found_.ends, [&](const local_result& r) {
                         return found_.same(r.at.value, end.at.value);
                       }) >= 3;
  }

  void run_start() {
    const real_vector x = found_.ends.empty() ? function_.start() : random_start(found_.ends.size());
    auto likeness = x.empty() ? std::nullopt : function_.thinned();
    minimiser solver(function_, function_.parameters());
    found_.evaluations += found_.ends.emplace_back(likeness ? solver.from(x, *likeness) : solver.from(x)).evaluations;
  }

  real_vector random_start(std::size_t k) {
    real_vector x = function_.start();
    if (scales_.empty()) scales_ = function_.evaluate(x, derivative_order::hessian).scales;
    random_stream random(options_.seed, random_purpose::start, k);
    for (std::size_t i = 0; const parameter& p : function_.parameters()) {
      const double u = random.uniform(-1, 1);
      const double step = std::isfinite(scales_[i]) ? scales_[i] : std::max(std::abs(p.value), 0.1);
      const bool is_a_size = p.value > 0 && (p.role == parameter_role::yield || p.low == 0);
      x[i] = is_a_size ? p.value * std::exp(1.5 * u) : p.value + u * step;
      if (!(x[i] > p.low && x[i] < p.high))
        x[i] = std::isfinite(p.high - p.low) ? std::lerp(p.low, p.high, (u + 1) / 2) : p.value;
      ++i;
    }
    return x;
  }

  /// Where no event lies under a peak, the likelihood gains without end from a negative yield. True if it held any.
  bool hold_negative_yields() {
    const local_result& end = found_.ends.back();
    const yield_likelihood there = at(end);
    const yield_model& model = function_.model();
    std::vector<std::string> negative = model.yield_parameters();
    std::erase_if(negative,
                  [&](const std::string& name) { return there.model()[name].value >= 0 || model[name].high <= 0; });
    if (negative.empty() || (end.status == outcome::converged && negative_events(there) < 1e-3)) return false;
    hold(negative);
    found_.ends.clear();
    return true;
  }

  /// Where no event bears on a yield at all, the NLL falls along a straight line, which no minimiser can follow back.
  void hold_yields_without_events() {
    std::vector<std::string> names = function_.model().yield_parameters();
    std::erase_if(names, [&](const std::string& name) {
      return function_.model()[name].low >= 0 || function_.model()[name].high <= 0;
    });
    const std::vector<parameter> floating = function_.parameters();
    const auto keep_straight = [&](yield_likelihood& function) {
      if (names.empty()) return;
      const evaluation at = function.evaluate(function.start(), derivative_order::hessian);
      std::erase_if(names, [&](const std::string& name) {
        const std::size_t i = std::ranges::find(floating, name, &parameter::name) - floating.begin();
        return !(at.gradient[i] > 0 && std::abs(at.hessian(i, i)) < 1e-20 * square(at.gradient[i]));
      });
    };
    if (auto likeness = function_.thinned()) keep_straight(*likeness);
    keep_straight(function_);
    if (!names.empty()) hold(names);
  }

  void hold(const std::vector<std::string>& yields) {
    yield_model model = function_.model();
    for (const std::string& name : yields)
      model.set(name, std::abs(model[name].value)).release(name, 0, model[name].high);
    held_.insert(held_.end(), yields.begin(), yields.end());
    function_ = function_.with(model, options_.threads);
  }

  yield_likelihood function_;
  fit_options options_;
  bool judges_goodness_;
  start_results found_;
  std::vector<std::string> held_;
  real_vector scales_;
  double judged_ = NAN;  // the NLL of the minimum that is_good_ is about
  bool is_good_ = false;
};

}  // namespace amp::detail
