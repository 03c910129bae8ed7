// Which fractions a model has, and their values from the integrals of its basis.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/amplitude/spin_gauge.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/polarisation.hpp>
#include <amp/analysis/term_shares.hpp>

namespace amp::detail {

/// Each may be null.
struct covariances {
  const real_matrix* statistical = nullptr;
  const real_matrix* monte_carlo = nullptr;

  static covariances of(const fit_summary& fit) {
    return {&fit.covariance, fit.monte_carlo_covariance.rows() > 0 ? &fit.monte_carlo_covariance : nullptr};
  }
};

class fraction_layout {
 public:
  /// With `differentiate`, by the model's floating parameters.
  fraction_layout(const amplitude_model& model, bool differentiate)
      : polarised_(model, !differentiate || measures_decay_asymmetries(model)),
        expansion_(polarised_.model, differentiate ? model.floating_parameters() : std::vector<std::size_t>{}) {
    std::vector<std::size_t> all;
    std::vector<std::size_t> signal;
    for (const std::size_t t : model.active_terms()) {
      if (!model.structure().terms[t].is_background) signal.push_back(all.size());
      all.push_back(all.size());
    }
    if (signal.empty()) throw input_error("every term that is on is a background");
    signal_ = coherent_pairs(signal);
    const auto name = [&](std::size_t t) { return model.structure().terms[expansion_.terms[t]].name; };
    for (const std::size_t t : all) {
      if (std::ranges::count(signal, t) == 0) {
        entries_.push_back({&fraction_table::backgrounds, name(t), {{t, t}}, coherent_pairs(all)});
        continue;
      }
      total_.part.emplace_back(t, t);
      entries_.push_back({&fraction_table::terms, name(t), {{t, t}}});
      for (const std::size_t u : signal) {
        if (u > t) entries_.push_back({&fraction_table::interference, name(t) + "," + name(u), {{t, u}, {u, t}}});
      }
    }
    for (const auto& group : model.active_groups()) add_group(group);
    for (const auto& [term, twin] : polarised_.forward) {
      const std::size_t t = index_in(expansion_.terms, term);
      entries_.push_back(
          {&fraction_table::decay_asymmetries, name(t), coherent_pairs({index_in(expansion_.terms, twin)}), {{t, t}}});
    }
  }

  [[nodiscard]] const model_expansion& expansion() const { return expansion_; }

  /// `replicas` are independent estimates of the integrals. The integration's error needs two or more.
  [[nodiscard]] fraction_table table(const std::vector<double>& values, const std::vector<complex_matrix>& replicas,
                                     covariances of = {}) const {
    const auto coefficients = expansion_.coefficients.evaluate(values, derivative_order::gradient);
    std::vector<term_shares> parts;
    complex_matrix total;
    for (const auto& replica : replicas) {
      if (replicas.size() > 1) parts.emplace_back(expansion_, coefficients, replica);
      total += replica;
    }
    const term_shares sum(expansion_, coefficients, total);
    if (!(sum.value(signal_) > 0 && sum.value(signal_) < HUGE_VAL)) {
      throw input_error("the model is zero everywhere, or not finite somewhere in phase space");
    }
    fraction_table result;
    result.total = estimate(total_, sum, parts, of);
    for (const entry& each : entries_) {
      fraction& added = (result.*each.list).emplace_back(estimate(each, sum, parts, of));
      if (each.list == &fraction_table::interference)
        added.total_error = std::max(added.total_error, added.integration_error);
      if (each.list != &fraction_table::interference && of.statistical != nullptr)
        each.is_asymmetry() ? add_sine_interval(added) : add_interval(added);
    }
    result.mean_intensity = {.name = "mean intensity", .value = sum.value(signal_), .slopes = sum.gradient(signal_)};
    return result;
  }

  /// One entry, with its gradient. Without a name it is ∫|M|², in the unit of the integrals.
  [[nodiscard]] evaluation value_of(const std::string& name, const std::vector<double>& values,
                                    const complex_matrix& integrals) const {
    const auto has_the_name = [&](const entry& each) {
      return name == each.name + (each.list == &fraction_table::longitudinal ? ".longitudinal" : "") +
                         (each.is_asymmetry() ? ".decay_asymmetry" : "");
    };
    const auto coefficients = expansion_.coefficients.evaluate(values, derivative_order::gradient);
    const term_shares sum(expansion_, coefficients, integrals);
    if (name.empty()) return {sum.value(signal_), sum.gradient(signal_)};
    return ratio_in(sum, *std::ranges::find_if(entries_, has_the_name));
  }

 private:
  struct entry {
    std::vector<fraction> fraction_table::* list;
    std::string name;
    term_pairs part;
    term_pairs whole = {};  ///< Empty for the whole signal.

    /// It is then twice the part's share, less 1.
    [[nodiscard]] bool is_asymmetry() const { return list == &fraction_table::decay_asymmetries; }
  };

  void add_group(const term_group& group) {
    std::vector<std::size_t> indices = expansion_.terms;
    std::vector<std::size_t> members;
    std::vector<std::size_t> twins;
    for (const std::size_t t : group.terms) {
      members.push_back(find_or_add(indices, t));
      if (polarised_.longitudinal.contains(t)) twins.push_back(find_or_add(indices, polarised_.longitudinal.at(t)));
    }
    entries_.push_back({&fraction_table::groups, group.name, coherent_pairs(members)});
    if (twins.size() == members.size())
      entries_.push_back({&fraction_table::longitudinal, group.name, coherent_pairs(twins), coherent_pairs(members)});
  }

  [[nodiscard]] evaluation ratio_in(const term_shares& sum, const entry& wanted) const {
    const term_pairs& whole = wanted.whole.empty() ? signal_ : wanted.whole;
    const double denominator = sum.value(whole);
    evaluation result{sum.value(wanted.part) / denominator, sum.gradient(wanted.part)};
    add_scaled(result.gradient, -result.value, sum.gradient(whole));
    for (double& slope : result.gradient) slope /= wanted.is_asymmetry() ? denominator / 2 : denominator;
    if (wanted.is_asymmetry()) result.value = 2 * result.value - 1;
    return result;
  }

  [[nodiscard]] fraction estimate(const entry& wanted, const term_shares& sum, const std::vector<term_shares>& replicas,
                                  covariances of) const {
    const term_pairs& whole = wanted.whole.empty() ? signal_ : wanted.whole;
    const auto ratio = [&](const term_shares& s) {
      const double share = s.value(wanted.part) / s.value(whole);
      return wanted.is_asymmetry() ? 2 * share - 1 : share;
    };
    fraction result{wanted.name, ratio(sum)};
    const auto count = static_cast<double>(replicas.size());
    for (const auto& replica : replicas) result.error += square(ratio(replica) - result.value) / (count * (count - 1));
    result.total_error = result.error = result.integration_error = std::sqrt(result.error);
    if (of.statistical == nullptr) return result;
    result.slopes = ratio_in(sum, wanted).gradient;
    const auto propagated = [&](const real_matrix& covariance) {
      return std::sqrt(std::abs(inner(result.slopes, times(covariance, result.slopes))));
    };
    result.error = propagated(*of.statistical);
    if (of.monte_carlo != nullptr) result.monte_carlo_error = propagated(*of.monte_carlo);
    result.total_error = std::hypot(result.error, result.monte_carlo_error);
    return result;
  }

  /// (√F ∓ σ/2√F)², where that differs from F ∓ σ by over 4 % of σ.
  static void add_interval(fraction& f) {
    if (!(f.value > 0 && f.total_error > 0.16 * f.value)) return;
    const double root = std::sqrt(f.value);
    const double error = f.total_error / (2 * root);
    f.lower_error = f.value - square(std::max(root - error, 0.0));
    f.upper_error = square(root + error) - f.value;
  }

  /// Of an asymmetry it is the arcsine that is Gaussian: twice the angle between two amplitudes.
  static void add_sine_interval(fraction& f) {
    const auto [lower, upper] = sine_interval(f.value, f.total_error);
    if (std::max(std::abs(lower / f.total_error - 1), std::abs(upper / f.total_error - 1)) > 0.04)
      std::tie(f.lower_error, f.upper_error) = std::pair(lower, upper);
  }

  polarised_model polarised_;
  model_expansion expansion_;
  term_pairs signal_;
  entry total_{nullptr, "total", {}};
  std::vector<entry> entries_;
};

}  // namespace amp::detail
