#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include <amp/core/linear_algebra.hpp>
#include <amp/inference/refits.hpp>
#include <amp/inference/systematics.hpp>

namespace amp {
namespace detail {

/// The independent shifts that one source gives a row: that of its refits which is largest in size, with its sign. Of
/// draws, each one's departure from their mean, in the scale in which their squares sum to the variance.
inline real_vector shifts_from(const systematics_table& table, std::size_t group, std::size_t source, std::size_t row) {
  double largest = 0;
  real_vector draws;
  for (const refit_outcome& each : table.refits) {
    const bool counts = each.converged && each.group == group && each.source == source;
    if (counts && std::abs(each.shifts.at(row)) > std::abs(largest)) largest = each.shifts[row];
    if (counts && each.is_draw && !std::isnan(each.shifts[row])) draws.push_back(each.shifts[row]);
  }
  if (draws.size() < 2) return {largest};
  const auto count = static_cast<double>(draws.size());
  const double mean = std::accumulate(draws.begin(), draws.end(), 0.0) / count;
  for (double& shift : draws) shift = (shift - mean) / std::sqrt(count - 1);
  return draws;
}

class systematics_study {
 public:
  systematics_study(const solution& nominal, const fit_options& options)
      : nominal_(for_refits(nominal, options)), options_(options), team_(options.threads) {
    for (const std::string& name : nominal.floating)
      table_.parameters.push_back(
          {name, nominal.value(name), nominal.total_error(name), {}, 0, nominal.parameter_named(name).role});
    std::pair largest{0.0, HUGE_VAL};  // fraction, and its error; it is the hardest to integrate
    for (const derived_value& each :
         nominal.fitted->quantities_with_errors({.seed = options.seed, .threads = options.threads})) {
      (each.is_square() ? table_.fractions : table_.derived).push_back({each.name, each.value, each.error});
      const double of_data = std::sqrt(inner(each.gradient, times(nominal.covariance, each.gradient)));
      if (each.kind == quantity_kind::fraction && of_data > 0) largest = std::max(largest, {each.value, of_data});
    }
    integration_ = {.precision = std::clamp(0.01 * largest.second, 2e-5, 1e-3), .seed = options.seed};
    unvaried_ = nominal.fitted->quantities(integration_);
  }

  systematics_table run(const std::vector<systematic_group>& groups) && {
    std::vector<const problem_change*> changes;
    for (const systematic_group& group : groups) {
      if (group.name.empty()) throw input_error("a group of variations needs a name");
      for (const systematic_source& source : group.sources) {
        for (const problem_change& each : source.changes) static_cast<void>(changed(*changes.emplace_back(&each)));
      }
    }
    const fit_options each_fit = one_of_many(options_, team_, changes.size());
    std::vector<task_record> records;
    const auto run_refits = [&] {
      records = run_tasks(team_, refit_list("variations", changes.size(), nominal_, options_), options_.monitor,
                          [&](std::size_t k) { return refit(*changes[k], each_fit); });
    };
    run_independent({run_refits, [&] { run_toys(groups); }});
    for (auto record = records.begin(); const systematic_group& group : groups) {
      for (std::size_t s = 0; s < group.sources.size(); ++s) {
        for (const problem_change& each : group.sources[s].changes) {
          add_outcome(each.name, s, *record++);
          table_.refits.back().is_draw = group.sources[s].are_draws;
        }
        if (group.sources[s].toys > 0) add_toy_bias(group.sources[s].toys, s);
      }
      table_.groups.push_back(group.name);
    }
    add_errors(groups);
    add_notes();
    return std::move(table_);
  }

 private:
  /// Null if the change does not apply.
  [[nodiscard]] std::unique_ptr<problem> changed(const problem_change& change) const {
    try {
      std::unique_ptr<problem> varied = nominal_.fitted->clone();
      if (!change.apply(*varied)) return nullptr;
      varied->prepare();
      return varied;
    } catch (const input_error& error) {
      throw input_error("the variation '" + change.name + "': " + error.what());
    }
  }

  /// As numbers, for a checkpoint: none if it does not apply, and otherwise whether it converged, its NLL and its
  /// shifts.
  [[nodiscard]] task_record refit(const problem_change& change, const fit_options& options) const {
    const auto varied = changed(change);
    if (!varied) return {};
    const solution result = fit(*varied, options);
    task_record record{result.converged ? 1.0 : 0.0, result.nll};
    if (!result.converged) return record;
    for (const systematic_row& row : table_.parameters) {
      const bool is_known =
          contains(result.floating, row.name) || (row.role == parameter_role::yield && varied->has_parameter(row.name));
      const double shift = is_known ? result.value(row.name) - row.value : NAN;
      record.push_back(row.role == parameter_role::phase ? std::remainder(shift, full_turn) : shift);
    }
    const std::vector<derived_value> after = result.fitted->quantities(integration_);
    for (const auto* list : {&table_.fractions, &table_.derived}) {
      for (const systematic_row& row : *list)
        record.push_back(value_in(after, row.name) - value_in(unvaried_, row.name));
    }
    return record;
  }

  static double value_in(const std::vector<derived_value>& values, const std::string& name) {
    return contains(values, name, &derived_value::name) ? entry_named(name, "quantity", {&values}).value : NAN;
  }

  void add_outcome(const std::string& name, std::size_t source, const task_record& record) {
    refit_outcome& added = table_.refits.emplace_back(refit_outcome{name, table_.groups.size(), !record.empty()});
    added.source = source;
    if (record.empty()) return;
    added.converged = record[0] != 0;
    added.nll = record.at(1);
    added.shifts.assign(record.begin() + 2, record.end());
    if (!added.converged || added.shifts.size() == table_.rows().size()) return;
    // Format 1 allows records without the groups of terms and the CP asymmetries, which come last.
    table_.derived.clear();
    table_.fractions.resize(added.shifts.size() - table_.parameters.size());
  }

  /// One study of each size that a variation asks for.
  void run_toys(const std::vector<systematic_group>& groups) {
    fit_options options = options_;
    options.starts = 0;
    std::vector<std::function<void()>> studies;
    for (const auto& group : groups) {
      for (const auto& source : group.sources) {
        if (source.toys == 0 || nominal_.floating.empty()) continue;
        studies.emplace_back([&, count = source.toys] {
          if (!toys_.contains(count)) toys_.emplace(count, toys(*nominal_.fitted, count, {.fit = options}));
        });
      }
    }
    run_independent(studies);
  }

  void add_toy_bias(std::size_t count, std::size_t source) {
    if (nominal_.floating.empty()) return add_outcome("the bias of toys", source, {});
    const pull_study& study = table_.toys.emplace(toys_.at(count));
    std::map<std::string, double> biases;
    for (const auto* list : {&study.parameters, &study.fractions, &study.groups, &study.derived}) {
      for (const pull_summary& entry : *list) biases.emplace(entry.name, entry.bias);
    }
    task_record record{study.mostly_converged() ? 1.0 : 0.0, NAN};
    for (const systematic_row& row : table_.rows()) record.push_back(biases[row.name]);
    add_outcome(fmt::format("the bias of {} toys", count), source, record);
    append(table_.notes, study.notes);
  }

  void add_errors(const std::vector<systematic_group>& groups) {
    std::size_t r = 0;
    for (auto* list : {&table_.parameters, &table_.fractions, &table_.derived}) {
      for (systematic_row& row : *list) {
        row.groups.resize(groups.size());
        for (std::size_t g = 0; g < groups.size(); ++g) {
          for (std::size_t s = 0; s < groups[g].sources.size(); ++s)
            row.groups[g] = std::hypot(row.groups[g], length(shifts_from(table_, g, s, r)));
        }
        row.total = length(row.groups);
        ++r;
      }
    }
  }

  void add_notes() {
    const std::vector<systematic_row> rows = table_.rows();
    std::vector<std::string> skipped;
    for (const refit_outcome& outcome : table_.refits) {
      if (!outcome.applies) skipped.push_back(outcome.name);
      if (outcome.applies && !outcome.converged)
        table_.notes.push_back("the refit '" + outcome.name + "' did not converge, and is missing from the errors");
      for (std::size_t r = 0; outcome.converged && r < rows.size(); ++r) {
        const bool matters = rows[r].role == parameter_role::yield || r >= rows.size() - table_.derived.size();
        if (matters && std::isnan(outcome.shifts[r]))
          table_.notes.push_back(
              fmt::format("the refit '{}' has no '{}', and adds no error to it", outcome.name, rows[r].name));
      }
    }
    if (!skipped.empty()) table_.notes.push_back("these variations do not apply to this fit: " + joined(skipped, "; "));
  }

  solution nominal_;
  const fit_options& options_;
  thread_team team_;
  derived_options integration_;
  std::vector<derived_value> unvaried_;  // on the points of the refits, so that most of the integration's error cancels
  std::map<std::size_t, pull_study> toys_;
  systematics_table table_;
};

AMP_INLINE problem_change within_mode(const std::string& mode, const problem_change& change) {
  const auto apply = [mode, change](problem& whole) {
    std::vector<std::string> modes;
    const bool applies = whole.change_modes(
        [&](problem& each, const std::string& name) { return modes.emplace_back(name) == mode && change.apply(each); });
    if (!contains(modes, mode)) throw unknown_name("mode", mode, modes);
    return applies;
  };
  return {change.name + " in " + mode, apply};
}

}  // namespace detail

AMP_INLINE std::vector<systematic_row> systematics_table::rows() const {
  std::vector<systematic_row> all;
  for (const auto* list : {&parameters, &fractions, &derived}) detail::append(all, *list);
  return all;
}

AMP_INLINE const systematic_row& systematics_table::operator[](const std::string& name) const {
  return detail::entry_named(name, "floating parameter or term", {&parameters, &fractions, &derived});
}

AMP_INLINE bool systematics_table::converged() const {
  return std::ranges::all_of(refits, [](const refit_outcome& r) { return r.converged || !r.applies; });
}

AMP_INLINE void systematics_table::add_to(std::vector<named_measurement>& values) const {
  const std::vector<systematic_row> all = rows();
  for (auto& [name, value] : values) {
    const std::size_t row = detail::index_in(all, name, &systematic_row::name);
    if (row >= all.size()) continue;
    for (const refit_outcome& each : refits) {
      constexpr std::size_t most_sources = 1000;
      for (std::size_t index = each.source;
           const double shift : detail::shifts_from(*this, each.group, each.source, row)) {
        if (shift != 0) value.shifts[{groups[each.group], index}] = shift;
        index += most_sources;
      }
    }
  }
}

AMP_INLINE systematics_table systematics(const solution& nominal, const std::vector<systematic_group>& groups,
                                         const fit_options& options) {
  return detail::systematics_study(nominal, options).run(groups);
}

}  // namespace amp
