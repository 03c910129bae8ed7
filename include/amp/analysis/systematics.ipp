#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <fmt/format.h>

#include <amp/analysis/refits.hpp>
#include <amp/analysis/systematics.hpp>

namespace amp {
namespace detail {

class systematics_study {
 public:
  systematics_study(const fit_result& nominal, const std::vector<sample>& samples, const fit_options& options)
      : nominal_(nominal),
        options_(options),
        team_(options.threads),
        loaded_(load(nominal.model, samples, options.threads)),
        with_columns_(load_with_columns(nominal.model, loaded_, options.threads)) {
    for (const auto& name : nominal.floating)
      table_.parameters.push_back({name, nominal.value(name), nominal.total_error(name)});
    double smallest = HUGE_VAL;
    for (const fraction& f : fractions(nominal, {.seed = options.seed, .threads = options.threads}).terms) {
      table_.fractions.push_back({f.name, f.value, f.total_error});
      if (f.error > 0) smallest = std::min(smallest, f.error);
    }
    integration_ = {.precision = std::clamp(0.005 * smallest, 2e-5, 1e-3), .seed = options.seed, .threads = 1};
    unvaried_ = fractions(nominal.model, integration_);
  }

  systematics_table run(const std::vector<variation_group>& groups) && {
    std::vector<const alternative*> refits;
    for (const auto& group : groups) {
      for (const auto& source : group.variations) {
        for (const auto& each : source.alternatives) refits.push_back(&each);
      }
    }
    for (const auto* each : refits) varied_model(*each);
    const fit_options each_fit = one_of_many(options_, team_, refits.size());
    std::vector<task_record> records;
    const auto run_refits = [&] {
      records = run_tasks(team_, refit_list("variations", refits.size(), nominal_, options_), options_.monitor,
                          [&](std::size_t k) { return refit(*refits[k], each_fit); });
    };
    run_independent({run_refits, [&] { run_toys(groups); }});
    auto record = records.begin();
    for (const auto& group : groups) {
      for (auto* row : rows()) row->groups.push_back(0);
      for (const auto& source : group.variations) {
        const std::size_t first = table_.refits.size();
        for (const auto& each : source.alternatives) table_.refits.push_back(outcome_of(each.name, *record++));
        if (source.toys > 0) table_.refits.push_back(toy_bias(source.toys));
        add_largest(std::span(table_.refits).subspan(first));
      }
      table_.groups.push_back(group.name);
    }
    add_notes();
    return std::move(table_);
  }

 private:
  std::vector<systematic_row*> rows() {
    std::vector<systematic_row*> all;
    for (auto* list : {&table_.parameters, &table_.fractions}) {
      for (auto& row : *list) all.push_back(&row);
    }
    return all;
  }

  /// None if the alternative does not change it.
  std::optional<amplitude_model> varied_model(const alternative& change) const {  // NOLINT(modernize-use-nodiscard)
    try {
      amplitude_model model = nominal_.model;
      if (!change.change_model || !change.change_model(model)) return {};
      prepare_for_fit(model);
      return model;
    } catch (const input_error& error) {
      throw input_error("the variation '" + change.name + "': " + error.what());
    }
  }

  /// Nothing if it does not apply. Otherwise whether it converged, its NLL and its shifts.
  [[nodiscard]] task_record refit(const alternative& change, const fit_options& options) const {
    const auto model = varied_model(change);
    bool applies = model.has_value();
    std::vector<sample> samples = with_columns_;
    for (std::size_t k = 0; change.change_sample && k < samples.size(); ++k) {
      sample changed = loaded_[k];
      if (!change.change_sample(changed, k, nominal_.model.process())) continue;
      samples[k] = changed;
      applies = true;
    }
    if (!applies) return {};
    const fit_result result = fit(model.value_or(nominal_.model), samples, options);
    task_record record{result.converged ? 1.0 : 0.0, result.nll};
    if (!result.converged) return record;
    for (const auto& row : table_.parameters) {
      const double shift =
          std::ranges::count(result.floating, row.name) != 0 ? result.value(row.name) - row.value : NAN;
      record.push_back(
          nominal_.model[row.name].role == parameter_role::phase ? std::remainder(shift, 2 * std::numbers::pi) : shift);
    }
    const auto terms = fractions(result.model, integration_).terms;
    for (const fraction& before : unvaried_.terms) {
      const auto after = std::ranges::find(terms, before.name, &fraction::name);
      record.push_back(after != terms.end() ? after->value - before.value : NAN);
    }
    return record;
  }

  [[nodiscard]] refit_outcome outcome_of(const std::string& name, const task_record& record) const {
    if (record.empty()) return {name, table_.groups.size(), false};
    return {name, table_.groups.size(), true, record[0] != 0, record.at(1), {record.begin() + 2, record.end()}};
  }

  /// One study of each size that a variation asks for.
  void run_toys(const std::vector<variation_group>& groups) {
    fit_options options = options_;
    options.starts = 0;
    std::vector<std::function<void()>> studies;
    for (const auto& group : groups) {
      for (const auto& source : group.variations) {
        if (source.toys == 0 || nominal_.floating.empty()) continue;
        studies.emplace_back([&, count = source.toys] {
          if (!toys_.contains(count))
            toys_.emplace(count, toys(nominal_.model, with_columns_, count, {.fit = options}));
        });
      }
    }
    run_independent(studies);
  }

  refit_outcome toy_bias(std::size_t count) {
    if (nominal_.floating.empty()) return {"the bias of toys", table_.groups.size(), false};
    table_.toys = toys_.at(count);
    refit_outcome outcome{fmt::format("the bias of {} toys", count), table_.groups.size(), true,
                          table_.toys->mostly_converged(), NAN};
    for (const auto* list : {&table_.toys->parameters, &table_.toys->fractions}) {
      for (const auto& entry : *list) outcome.shifts.push_back(entry.bias);
    }
    outcome.shifts.resize(rows().size());  // a single term has no pull of its fraction
    table_.notes.insert(table_.notes.end(), table_.toys->notes.begin(), table_.toys->notes.end());
    return outcome;
  }

  void add_largest(std::span<const refit_outcome> outcomes) {
    for (std::size_t r = 0; auto* row : rows()) {
      double largest = 0;
      for (const auto& outcome : outcomes) {
        if (outcome.converged) largest = std::fmax(largest, std::abs(outcome.shifts.at(r)));
      }
      row->groups.back() = std::hypot(row->groups.back(), largest);
      row->total = std::hypot(row->total, largest);
      ++r;
    }
  }

  void add_notes() {
    std::vector<std::string> skipped;
    for (const auto& outcome : table_.refits) {
      if (!outcome.applies) skipped.push_back(outcome.name);
      if (outcome.applies && !outcome.converged)
        table_.notes.push_back("the refit '" + outcome.name + "' did not converge, and is missing from the errors");
    }
    if (!skipped.empty()) table_.notes.push_back("these variations do not apply to this fit: " + joined(skipped, "; "));
  }

  const fit_result& nominal_;
  const fit_options& options_;
  thread_team team_;
  std::vector<sample> loaded_;
  std::vector<sample> with_columns_;
  integration_options integration_;
  fraction_table unvaried_;  // on the points of the refits, so that most of the integration's error cancels
  std::map<std::size_t, toy_study> toys_;
  systematics_table table_;
};

}  // namespace detail

AMP_INLINE const systematic_row& systematics_table::operator[](const std::string& name) const {
  return detail::entry_named(name, "floating parameter or term", {&parameters, &fractions});
}

AMP_INLINE bool systematics_table::converged() const {
  return std::ranges::all_of(refits, [](const refit_outcome& r) { return r.converged || !r.applies; });
}

AMP_INLINE systematics_table systematics(const fit_result& nominal, const std::vector<sample>& samples,
                                         const std::vector<variation_group>& groups, const fit_options& options) {
  detail::require_converged(nominal);
  return detail::systematics_study(nominal, samples, options).run(groups);
}

}  // namespace amp
