// Turns the results of studies into those that a blind problem shows.
//
// Each quantity has a linear map, which takes its true value to the blinded one. A parameter's has the slope 1. The
// error of a derived quantity would give its value away, as σ/τ² does for a rate, so its slope is the ratio of its
// errors at the two points. Pulls, and errors in units of the statistical one, stay as they are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/report/results.hpp>

namespace amp::detail {

/// Of a copy that outputs show. None if its blinded values are unphysical, and without those that have no value there.
inline std::vector<derived_value> shown_quantities(const problem& shown, const derived_options& options,
                                                   bool with_errors) {
  const bool is_blind = std::ranges::any_of(shown.parameters(), is_moved);
  try {
    std::vector<derived_value> all = with_errors ? shown.quantities_with_errors(options) : shown.quantities(options);
    std::erase_if(all, [&](const derived_value& each) { return is_blind && !std::isfinite(each.value); });
    return all;
  } catch (const std::runtime_error&) {
    if (!is_blind) throw;
    return {};
  }
}

/// From a quantity's true values to the shown ones. As it is made, it gives NaN.
struct blind_map {
  double truth = NAN;
  double shown = NAN;
  double slope = NAN;

  [[nodiscard]] double operator()(double x) const { return shown + slope * (x - truth); }
  [[nodiscard]] double inverse(double y) const { return truth + (y - shown) / slope; }
  [[nodiscard]] bool exists() const { return std::isfinite(shown + slope) && slope > 0; }
};

class veil {
 public:
  /// It hides nothing.
  veil() = default;
  /// Without the problem it withholds every derived quantity.
  explicit veil(std::vector<parameter> truth) : states_(std::move(truth)) {}
  explicit veil(const problem& truth, const derived_options& options = {.threads = 0})
      : states_(truth.parameters()), truth_(truth.clone()), options_(options) {
    options_.with_minor = true;
  }

  [[nodiscard]] study_results operator()(study_results all) {
    if (all.fit && !has_secrets(states_)) states_ = all.fit->parameters;
    if (!has_secrets(states_)) return all;
    if (all.toys) spreads_ = mapped(all.toys->parameters, &pull_summary::spread);
    if (all.fit) all.fit = shown_fit(*all.fit);
    move(all.intervals);
    if (all.scan) move(*all.scan, all.intervals);
    if (all.significance) withhold(*all.significance);
    std::erase_if(all.search, [&](const search_step& step) { return hides_significance(step.term); });
    std::erase_if(all.limits, [&](const upper_limit_result& each) { return map_of(each.name).has_value(); });
    if (all.systematics) move(*all.systematics);
    if (all.toys) move(*all.toys);
    if (all.hypotheses) withhold_notes(all.hypotheses->notes, hidden_names(states_));
    return all;
  }

  /// None for a quantity that follows no blind parameter.
  [[nodiscard]] std::optional<blind_map> map_of(const std::string& name) {
    if (!has_secrets(states_)) return {};
    if (const std::size_t k = index_in(states_, name, &parameter::name); k < states_.size()) {
      if (!is_secret(states_[k])) return {};
      return blind_map{states_[k].value, shown_states({states_[k]})[0].value, 1};
    }
    if (!derived_) derived_ = derived_maps();
    const auto found = derived_->find(name);
    return found != derived_->end() ? found->second : blind_map{};
  }

  /// That of a term or a group gives away a blind magnitude that comes and goes with it.
  [[nodiscard]] bool hides_significance(const std::string& name) {
    if (!has_secrets(states_)) return false;
    if (!truth_ || !contains(truth_->terms(), name, &term_state::name)) return map_of(name).has_value();
    const std::unique_ptr<problem> switched = truth_->clone();
    const auto blind_magnitudes = [&](bool on) {
      switched->switch_term(name, on);
      return std::ranges::count_if(switched->used_parameters(),
                                   [](const parameter& p) { return p.blind && p.role == parameter_role::magnitude; });
    };
    return blind_magnitudes(true) != blind_magnitudes(false);
  }

 private:
  using maps = std::map<std::string, std::optional<blind_map>>;

  /// Without a fit, the toys' spreads stand in for the parameters' errors.
  [[nodiscard]] double error_of(const derived_value& each) const {
    if (!std::isnan(each.error) && truth_->last_fit() != nullptr) return each.error;
    if (spreads_.size() != each.gradient.size()) return NAN;
    real_vector shifts = each.gradient;
    for (std::size_t i = 0; i < shifts.size(); ++i) shifts[i] *= spreads_[i];
    return length(shifts);
  }

  [[nodiscard]] maps derived_maps() const {
    maps all;
    if (!truth_) return all;
    const std::vector<derived_value> moved = shown_quantities(*shown_copy(*truth_), options_, true);
    for (const derived_value& each : truth_->quantities_with_errors(options_)) {
      const std::size_t k = index_in(moved, each.name, &derived_value::name);
      if (k == moved.size()) continue;
      std::optional<blind_map>& map = all[each.name];
      if (moved[k].value != each.value) map = {each.value, moved[k].value, error_of(moved[k]) / error_of(each)};
    }
    return all;
  }

  void move(std::vector<interval>& intervals) {
    for (interval& found : intervals) {
      const auto map = map_of(found.parameter);
      if (!map) continue;
      found.value = (*map)(found.value);
      for (double* error : {&found.lower, &found.upper, &found.derived_error}) *error *= map->slope;
      hide_limits(found);
    }
    std::erase_if(intervals, [](const interval& found) { return std::isnan(found.value); });
  }

  /// Whether a scan stops where its quantity does. The shown end would then be that limit plus the offset.
  [[nodiscard]] bool ends_on_limit(const interval& found, const real_vector& points) const {
    const std::size_t k = index_in(states_, found.parameter, &parameter::name);
    const real_vector limits =
        k < states_.size() ? real_vector{states_[k].low, states_[k].high, 0, -1, 1} : real_vector{0, -1, 1};
    return std::ranges::any_of(limits, [&](double limit) {
      return std::min(std::abs(points.front() - limit), std::abs(points.back() - limit)) <
             1e-9 * (points.back() - points.front());
    });
  }

  /// A scan whose points are withheld leaves its intervals in `others`.
  void move(profile_scan& scanned, std::vector<interval>& others) {
    bool is_withheld = false;
    for (std::size_t a = 0; a < scanned.values.size(); ++a) {
      const auto map = map_of(scanned.intervals[a].parameter);
      if (!map) continue;
      is_withheld = is_withheld || !map->exists() || ends_on_limit(scanned.intervals[a], scanned.values[a]);
      scanned.values[a] = mapped(scanned.values[a], *map);
    }
    move(scanned.intervals);
    if (!is_withheld) return;
    append(others, scanned.intervals);
    scanned = {.notes = {"the points of the scan are withheld, since they would give a blind value away"}};
  }

  static void note_withheld(std::vector<std::string>& notes, const char* what, const std::vector<std::string>& names) {
    withhold_notes(notes, names);
    if (!names.empty()) notes.push_back(std::string(what) + " withheld while the fit is blind: " + joined(names, ", "));
  }

  void withhold(significance_table& table) {
    std::vector<std::string> names = mapped(table.terms, &term_significance::name);
    std::erase_if(names, [&](const std::string& name) { return !hides_significance(name); });
    std::erase_if(table.terms, [&](const term_significance& entry) { return contains(names, entry.name); });
    note_withheld(table.notes, "these significances are", names);
  }

  void move(systematics_table& table) {
    std::size_t index = 0;
    for (auto* rows : {&table.parameters, &table.fractions, &table.derived}) {
      for (systematic_row& row : *rows) move(row, table.refits, index++);
    }
    if (table.toys) move(*table.toys);
  }

  void move(systematic_row& row, std::vector<refit_outcome>& refits, std::size_t index) {
    const auto map = map_of(row.name);
    if (!map) return;
    row.value = (*map)(row.value);
    row.statistical *= map->slope;
    row.total *= map->slope;
    for (double& error : row.groups) error *= map->slope;
    for (refit_outcome& refit : refits) {
      if (index < refit.shifts.size()) refit.shifts[index] *= map->slope;
    }
  }

  /// False if it must be withheld.
  bool move(pull_summary& entry) {
    const auto map = map_of(entry.name);
    if (!map) return true;
    entry.truth = (*map)(entry.truth);
    entry.values = mapped(entry.values, *map);
    entry.bias *= map->slope;
    entry.spread *= map->slope;
    for (double& error : entry.errors) error *= map->slope;
    return map->exists();
  }

  void move(pull_study& study) {
    std::vector<std::string> lost;
    for (auto* list : {&study.parameters, &study.fractions, &study.groups, &study.derived}) {
      for (pull_summary& entry : *list) {
        if (!move(entry)) lost.push_back(entry.name);
      }
      std::erase_if(*list, [&](const pull_summary& entry) { return contains(lost, entry.name); });
    }
    withhold_notes(study.notes, hidden_names(states_));
    note_withheld(study.notes, "these pulls are", lost);
    const std::vector<std::string> yields = truth_ ? truth_->yields() : hidden_names(states_);
    for (const std::string& name : hidden_names(states_)) {
      if (contains(yields, name)) study.events = 0;  // the sum of the true yields
    }
  }

  std::vector<parameter> states_;
  std::shared_ptr<const problem> truth_;
  derived_options options_;
  real_vector spreads_;
  std::optional<maps> derived_;
};

}  // namespace amp::detail
