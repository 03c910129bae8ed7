#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include <amp/inference/hypotheses.hpp>
#include <amp/inference/likelihood_ratio.hpp>
#include <amp/inference/refits.hpp>
#include <amp/inference/toys.hpp>

namespace amp {
namespace detail {

AMP_INLINE void assume(problem& model, const std::vector<std::string>& names, std::size_t k) {
  if (std::set(names.begin(), names.end()).size() < std::max<std::size_t>(names.size(), 2))
    throw input_error("a comparison needs two or more different terms or groups");
  for (const std::string& name : names) model.switch_term(name, false);
  model.switch_term(names[k], true);
}

class hypothesis_toys {
 public:
  /// It fits the data under each hypothesis.
  hypothesis_toys(const solution& nominal, const std::vector<std::string>& names, const fit_options& options)
      : names_(names), options_(options), team_(options.threads) {
    const auto states = [](const problem& model) { return mapped(model.terms(), &term_state::is_on); };
    for (std::size_t k = 0; k < names.size(); ++k) {
      const std::unique_ptr<problem> model = nominal.fitted->clone();
      assume(*model, names, k);
      const bool is_known = states(*model) == states(*nominal.fitted);
      fits_.push_back(is_known ? nominal : fit(*model, thorough(one_of_many(options, team_, 1))));
    }
    require_converged(fits_.front());
  }

  hypothesis_comparison run(std::size_t count) {
    hypothesis_comparison result{names_.front(), count};
    std::vector<std::unique_ptr<problem>> truths;
    for (const solution& each : fits_) {
      truths.push_back(each.fitted->clone());
      for (const std::string& note : truths.back()->prepare_toys({.fit = one_of_many(options_, team_, 1)}).notes)
        find_or_add(result.notes, note);
    }
    task_list list = refit_list("hypotheses", count * fits_.size(), fits_.front(), options_);
    append(list.identity, mapped(fits_, &solution::nll));
    const auto records = run_tasks(team_, list, options_.monitor, [&](std::size_t task) {
      random_stream random(options_.seed, random_purpose::hypothesis_toy, task);
      return nlls_of(*drawn_toy(*truths[task % fits_.size()], random), task % fits_.size());
    });
    for (std::size_t k = 1; k < fits_.size(); ++k) {
      result.alternatives.push_back(summary_of(k, records));
      if (!fits_[k].converged)
        result.notes.push_back("the fit with " + names_[k] + " did not converge: " + fits_[k].verdict);
      const alternative_hypothesis& added = result.alternatives.back();
      if (const std::size_t failed = 2 * count - added.if_true.values.size() - added.if_nominal.values.size();
          failed > 0)
        result.notes.push_back(fmt::format("{} of the {} toys for {} are left out, since a fit did not converge",
                                           failed, 2 * count, names_[k]));
    }
    return result;
  }

 private:
  /// The fit to the data, and so many random starts that one finds the minimum in 19 of 20 toys, to judge by the data.
  [[nodiscard]] std::size_t starts_of_a_toy() const {
    double share = 0.9;
    for (const solution& each : fits_) {
      if (!each.minima.empty())
        share = std::min(share, static_cast<double>(each.minima[0].count) / static_cast<double>(each.starts));
    }
    return 1 + static_cast<std::size_t>(std::min(std::ceil(std::log(0.05) / std::log1p(-share)), 19.0));
  }

  /// Under each hypothesis; NaN where it is not needed, or did not converge.
  [[nodiscard]] task_record nlls_of(const problem& toy, std::size_t truth) const {
    task_record nlls(fits_.size(), NAN);
    for (std::size_t k = 0; k < fits_.size(); ++k) {
      if (truth != 0 && k != 0 && k != truth) continue;
      const std::unique_ptr<problem> model = toy.clone();
      assume(*model, names_, k);
      for (parameter p : k != truth ? fits_[k].fitted->parameters() : std::vector<parameter>{}) {
        p.constraint = toy[p.name].constraint;
        model->replace(p);
      }
      fit_options own = one_of_many(options_, team_, team_.size());
      if (own.starts == 0) own.starts = starts_of_a_toy();
      if (const solution best = fit(*model, own); best.converged) nlls[k] = best.nll;
    }
    return nlls;
  }

  [[nodiscard]] alternative_hypothesis summary_of(std::size_t k, const std::vector<task_record>& records) const {
    const auto distribution = [&](std::size_t truth) {
      toy_distribution found;
      for (std::size_t task = truth; task < records.size(); task += fits_.size()) {
        if (const double delta = records[task].at(k) - records[task][0]; std::isfinite(delta))
          found.values.push_back(delta);
      }
      std::tie(found.mean, found.spread) = mean_and_spread(found.values);
      return found;
    };
    alternative_hypothesis entry{names_[k], fits_[k].nll - fits_[0].nll, fits_[k].converged, distribution(0),
                                 distribution(k)};
    const real_vector& own = entry.if_true.values;
    entry.converged =
        entry.converged && 2 * fits_.size() * std::min(own.size(), entry.if_nominal.values.size()) > records.size();
    entry.exceeding =
        static_cast<std::size_t>(std::ranges::count_if(own, [&](double delta) { return delta >= entry.delta_nll; }));
    entry.p_value = static_cast<double>(entry.exceeding + 1) / static_cast<double>(own.size() + 1);
    entry.significance = (entry.delta_nll - entry.if_true.mean) / entry.if_true.spread;
    entry.nominal_deviation = (entry.delta_nll - entry.if_nominal.mean) / entry.if_nominal.spread;
    return entry;
  }

  std::vector<std::string> names_;
  fit_options options_;
  thread_team team_;
  std::vector<solution> fits_;
};

}  // namespace detail

AMP_INLINE bool hypothesis_comparison::converged() const {
  return std::ranges::all_of(alternatives, &alternative_hypothesis::converged);
}

AMP_INLINE const alternative_hypothesis& hypothesis_comparison::operator[](const std::string& name) const {
  return detail::entry_named(name, "hypothesis", {&alternatives});
}

AMP_INLINE hypothesis_comparison compare(const solution& nominal, const std::vector<std::string>& names,
                                         std::size_t toys, const fit_options& options) {
  if (toys < 10) throw input_error("a comparison needs at least 10 toys");
  return detail::hypothesis_toys(detail::for_refits(nominal, options), names, options).run(toys);
}

}  // namespace amp
