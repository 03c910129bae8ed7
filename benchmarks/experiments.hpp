// Independent experiments: each draws all its samples afresh, and is fitted with default settings from the model's
// declared values, which are not the truth.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numbers>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amp.hpp>
#include <amp/core/parallel.hpp>

namespace experiments {

struct study {
  std::string name;
  amp::amplitude_model declared;
  amp::amplitude_model truth;
  std::function<std::vector<amp::sample>(std::uint64_t seed)> samples;
  std::map<std::string, double> asymmetries = {};  ///< The true ones, by term and as "total".
  bool has_fractions = true;                       ///< False if no floating parameter moves them.
};

struct outcome {
  std::string verdict;
  /// With an asymmetric interval the error is its side towards the truth, so a pull within ±1 means that it covers.
  std::map<std::string, double> pulls = {};
};

inline double pull_of(double offset, double error, double lower, double upper) {
  return offset / (lower + upper > 0 ? (offset > 0 ? lower : upper) : error);  // NOLINT(*-nested-conditional-operator)
}

inline outcome run_one(const study& of, const amp::fraction_table& true_fractions, std::uint64_t seed) {
  const amp::fit_result result = amp::fit(of.declared, of.samples(seed), {.threads = 1});
  outcome found{result.verdict};
  if (!result.converged) return found;
  for (const std::string& name : result.floating) {
    if (name.find(".tilt.") != std::string::npos) continue;  // they describe a shape that has no such true values
    const amp::parameter& truth = of.truth[name];
    double offset = result.value(name) - truth.value;
    if (truth.role == amp::parameter_role::phase) offset = std::remainder(offset, 2 * std::numbers::pi);
    const amp::interval sides = result.interval_of(name) != nullptr ? *result.interval_of(name) : amp::interval{};
    found.pulls[name] = pull_of(offset, result.total_error(name), sides.lower, sides.upper);
  }
  if (!of.has_fractions) return found;
  const amp::integration_options quickly{.precision = 3e-4, .threads = 1};
  for (const amp::fraction& f : amp::fractions(result, quickly).terms) {
    found.pulls["fraction of " + f.name] =
        pull_of(f.value - true_fractions[f.name].value, f.total_error, f.lower_error, f.upper_error);
  }
  if (of.asymmetries.empty()) return found;
  const amp::cp_table table = amp::cp_asymmetries(result, {.integration = quickly});
  for (const auto& [name, truth] : of.asymmetries) {
    const amp::measurement& asymmetry = name == "total" ? table.total : table[name];
    found.pulls["asymmetry of " + name] = (asymmetry.value - truth) / asymmetry.statistical();
  }
  return found;
}

struct pull_statistics {
  double mean = 0;
  double width = 0;
  double coverage = 0;
  double deviations;  ///< The standard errors by which the mean is off 0, or the width off 1, whichever is more.

  explicit pull_statistics(const std::vector<double>& pulls) {
    const auto count = static_cast<double>(pulls.size());
    for (const double pull : pulls) mean += pull / count;
    for (const double pull : pulls) width += (pull - mean) * (pull - mean) / (count - 1);
    for (const double pull : pulls) coverage += std::abs(pull) <= 1 ? 100 / count : 0;
    width = std::sqrt(width);
    deviations = std::max(std::abs(mean) * std::sqrt(count), std::abs(width - 1) * std::sqrt(2 * count));
  }
};

inline constexpr auto heading =
    "| study | experiments | failed | too sparse or wide | mean | width | coverage | worst quantity | its mean, width "
    "| "
    "standard "
    "errors off |\n|---|---|---|---|---|---|---|---|---|---|\n";

/// Prints a row of that table, and to the standard error each quantity and each failure. False if it misses the limits.
inline bool run(const study& of, std::size_t count, std::size_t threads) {
  const amp::fraction_table true_fractions = amp::fractions(of.truth);
  std::vector<outcome> outcomes(count);
  amp::detail::thread_team team(threads);
  amp::detail::for_each_index(
      team, count, [&](std::size_t /*worker*/, std::size_t k) { outcomes[k] = run_one(of, true_fractions, k + 1); });

  std::size_t failed = 0;
  std::size_t sparse = 0;
  std::vector<double> pooled;
  std::map<std::string, std::vector<double>> by_name;
  for (std::size_t k = 0; const auto& [verdict, pulls] : outcomes) {
    ++k;
    if (pulls.empty()) fmt::print(stderr, "  experiment {}: {}\n", k, verdict);
    const bool names_an_input =
        verdict.find("too sparse") != std::string::npos || verdict.find("too wide") != std::string::npos;
    if (pulls.empty()) ++(names_an_input ? sparse : failed);
    for (const auto& [name, pull] : pulls) by_name[name].push_back(pooled.emplace_back(pull));
  }
  if (pooled.empty()) return false;
  for (const auto& [name, pulls] : by_name) {
    const pull_statistics own(pulls);
    fmt::print(stderr, "  {:32} {:+.2f} {:.2f} {:.1f} %\n", name, own.mean, own.width, own.coverage);
  }
  const auto& [name, pulls] =
      *std::ranges::max_element(by_name, {}, [](const auto& each) { return pull_statistics(each.second).deviations; });
  const pull_statistics all(pooled);
  const pull_statistics worst(pulls);
  fmt::print("| {} | {} | {} | {} | {:+.2f} | {:.2f} | {:.1f} % | `{}` | {:+.2f}, {:.2f} | {:.1f} |\n", of.name, count,
             failed, sparse, all.mean, all.width, all.coverage, name, worst.mean, worst.width, worst.deviations);
  return std::abs(all.mean) < 0.15 && std::abs(all.width - 1) < 0.1 && worst.deviations < 3.5 && 100 * failed <= count;
}

/// Prints how often the candidates of a study, which the truth lacks, pass 2σ. False if that is too often.
inline bool run_absent(const study& of, std::size_t count, std::size_t threads) {
  std::vector<amp::significance_table> tables(count);
  amp::detail::thread_team team(threads);
  amp::detail::for_each_index(team, count, [&](std::size_t /*worker*/, std::size_t k) {
    const auto samples = amp::load(of.declared, of.samples(k + 1), 1);
    const amp::fit_result nominal = amp::fit(of.declared, samples, {.threads = 1});
    if (nominal.converged) tables[k] = amp::significance(nominal, samples, {.threads = 1});
  });
  bool holds = true;
  fmt::print("\n| absent term | fits | beyond 2σ by `total_significance` | by `significance` |\n|---|---|---|---|\n");
  for (const std::string& term : of.declared.term_names()) {
    if (of.declared.is_on(term)) continue;
    double fits = 0;
    double total = 0;
    double of_data = 0;
    for (const auto& table : tables) {
      if (table.terms.empty() || !table[term].converged) continue;
      ++fits;
      total += table[term].total > 2 ? 1 : 0;
      of_data += table[term].value > 2 ? 1 : 0;
    }
    fmt::print("| {} | {} | {:.1f} % | {:.1f} % |\n", term, fits, 100 * total / fits, 100 * of_data / fits);
    constexpr double expected = 0.0455;
    holds = holds && total < expected * fits + 3.5 * std::sqrt(expected * fits);
  }
  return holds;
}

}  // namespace experiments
