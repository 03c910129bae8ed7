// The global significance of a signal whose mass or width floats: how often toys without it gain as much from one.
//
// Each toy is searched over the whole range of those parameters, from about three starts for each position that the fit
// to the data tells apart.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <boost/math/special_functions/erf.hpp>

#include <amp/inference/likelihood_ratio.hpp>
#include <amp/inference/significance.hpp>
#include <amp/inference/toys.hpp>

namespace amp::detail {

class background_toys {
 public:
  /// `options` are those of one of many refits. `entry` outlives this object.
  background_toys(const solution& nominal, const term_significance& entry, const fit_options& options)
      : entry_(&entry), options_(options), is_term_(entry.starts > 0), with_signal_(nominal) {
    if (!entry.in_model) with_signal_ = fit(*switched(*nominal.fitted, entry.name, true), options);
    const solution without = entry.in_model ? fit(*without_signal(*nominal.fitted), options) : nominal;
    require_converged(without);
    observed_ =
        is_term_ ? (without.nll - with_signal_.nll) / with_signal_.nll_scale(with_signal_.floating) : entry.delta_nll;
    const std::vector<searched_parameter> searched = with_signal_.fitted->searched(entry.searched);
    for (const searched_parameter& each : searched) {
      const parameter& p = with_signal_.parameter_named(each.name);
      if (is_term_ && !std::isfinite(p.high - p.low))
        throw input_error("a global significance needs the range that was searched; give '" + p.name + "' two bounds");
    }
    const double positions = with_signal_.converged ? std::exp(log_trials(with_signal_, searched)) : HUGE_VAL;
    starts_ = static_cast<std::size_t>(std::clamp(3 * positions, 8.0, 200.0));
    truth_ = without.fitted->clone();
    truth_->prepare_toys({.fit = options});
  }

  global_significance run(std::size_t count, thread_team& team, const fit_options& options) const {
    task_list list = refit_list("background toys", count, with_signal_, options);
    list.identity.push_back(observed_);
    global_significance result;
    for (const task_record& gain : run_tasks(team, list, options.monitor, [&](std::size_t k) { return toy(k); })) {
      result.toys += gain.size();
      result.exceeding += !gain.empty() && gain[0] >= observed_ ? 1 : 0;
    }
    result.p_value = static_cast<double>(result.exceeding + 1) / static_cast<double>(result.toys + 1);
    result.value = std::numbers::sqrt2 * boost::math::erfc_inv(result.p_value);
    return result;
  }

 private:
  [[nodiscard]] std::unique_ptr<problem> without_signal(const problem& model) const {
    if (is_term_) return switched(model, entry_->name, false);
    std::unique_ptr<problem> other = model.clone();
    if (!model.has_parameter(entry_->name))
      throw input_error("toys cannot be made without '" + entry_->name + "', which is derived");
    other->fix(entry_->name, 0);
    for (const std::string& name : entry_->searched) other->fix(name);
    return other;
  }

  /// What the toy gains from a signal, or nothing if a fit failed.
  [[nodiscard]] task_record toy(std::size_t k) const {
    random_stream random(options_.seed, random_purpose::background_toy, k);
    const std::unique_ptr<problem> data = drawn_toy(*truth_, random);
    fit_options options = options_;
    options.threads = 1;
    if (!is_term_) {
      data->replace(with_signal_.parameter_named(entry_->name));
      for (const std::string& name : entry_->searched) data->replace(with_signal_.parameter_named(name));
      options.least_starts = fit_options().least_starts;
      const solution best = fit(*data, options);
      if (!best.converged) return {};
      const likelihood_ratio ratio = ratio_by_profile(best, entry_->name, options);
      return {ratio.of_data > 0 ? ratio.delta_nll : 0};
    }
    const solution without = fit_from_truth(*data, options);
    if (!without.converged) return {};
    return {(without.nll - lowest_with_signal(*without.fitted, random)) / without.nll_scale(without.floating)};
  }

  /// The first searched parameter goes through its range in equal steps, and any others are drawn.
  [[nodiscard]] double lowest_with_signal(const problem& background, random_stream& random) const {
    const std::unique_ptr<problem> model = switched(background, entry_->name, true);
    const std::vector<parameter> before = background.floating_parameters();
    for (const parameter& p : with_signal_.fitted->floating_parameters()) {
      if (!contains(before, p.name, &parameter::name)) model->replace(p);
    }
    model->prepare();
    const auto function = model->function({.threads = 1, .device = options_.device});
    const std::vector<parameter> floating = function->parameters();
    double lowest = HUGE_VAL;
    for (std::size_t s = 0; s < starts_; ++s) {
      const real_vector x = mapped(floating, [&](const parameter& p) {
        const std::size_t searched = index_in(entry_->searched, p.name);
        const double share = searched == 0 ? (s + random.uniform()) / starts_ : random.uniform();
        if (searched < entry_->searched.size()) return std::lerp(p.low, p.high, share);
        if (contains(before, p.name, &parameter::name)) return p.value;
        if (scales_a_term(p.role)) return std::clamp(0.1 * p.value, p.low, p.high);
        return p.role == parameter_role::phase && !std::isfinite(p.high - p.low) ? full_turn * share : p.value;
      });
      lowest = std::fmin(lowest, minimiser(*function, floating).from(x).at.value);
    }
    return lowest;
  }

  const term_significance* entry_;
  fit_options options_;
  bool is_term_;
  solution with_signal_;
  double observed_ = 0;
  std::size_t starts_ = 0;
  std::unique_ptr<problem> truth_;
};

}  // namespace amp::detail
