#pragma once

#include <amp/analysis/amplitude_problem.hpp>
#include <amp/analysis/amplitude_results.hpp>
#include <amp/analysis/amplitude_tables.hpp>
#include <amp/analysis/argand_plots.hpp>
#include <amp/analysis/asymmetries_section.hpp>
#include <amp/analysis/blind_amplitudes.hpp>
#include <amp/analysis/columns_section.hpp>
#include <amp/analysis/event_census.hpp>
#include <amp/analysis/model_json.hpp>
#include <amp/analysis/phases_section.hpp>
#include <amp/analysis/projections_section.hpp>
#include <amp/report/fit_sections.hpp>
#include <amp/report/veil.hpp>

namespace amp {
namespace detail {

inline section samples_section(const fit_result& fit) {
  section result{.tables = {samples_table(fit)}};
  for (std::size_t k = 0; hides_counts(fit.model) && k < fit.samples.size(); ++k) {
    std::vector<std::string>& row = result.tables[0].rows[k];
    row[1] = "withheld";
    if (result.tables[0].heading[2] == "sum of weights") row[2] = row[1];
  }
  append(result.tables, floating_tables(fit));
  result.write = [&fit](json& out) {
    for (const sample_summary& each : fit.samples) {
      json entry{{"data", each.data},
                 {"mc", each.mc},
                 {"events", each.events},
                 {"weight", each.weight},
                 {"mc_events", each.mc_events},
                 {"purity", each.purity.is_floating ? fit.value(each.purity.name) : each.purity.value},
                 {"conjugate", each.conjugate}};
      if (hides_counts(fit.model)) entry["events"] = entry["weight"] = nullptr;
      if (!each.tag.empty())
        entry.update(json{{"tag", each.tag}, {"pair_state", each.pair_state == c_parity::odd ? "odd" : "even"}});
      out["samples"].push_back(entry);
    }
  };
  return result;
}

inline section fractions_section(const fraction_table& found) {
  section result{.tables = fraction_tables(found), .notes = found.notes};
  result.tables.push_back(interference_table(found));
  result.write = [found](json& out) {
    out["fractions"] = fractions_json(found.terms, found);
    out["interference"] = fractions_json(found.interference, found);
    out["groups"] = fractions_json(found.groups, found);
    out["longitudinal"] = fractions_json(found.longitudinal, found);
    out["backgrounds"] = fractions_json(found.backgrounds, found);
    if (!found.decay_asymmetries.empty()) out["decay_asymmetries"] = fractions_json(found.decay_asymmetries, found);
  };
  return result;
}

inline section efficiencies_section(const std::vector<named_measurement>& all) {
  const measurement_section rows{"efficiencies", "Efficiencies", all, true};
  const auto write = [&all](json& out) {
    for (const auto& [name, value] : all) out["efficiencies"][name] = measurement_json(value);
  };
  return {"", write, {values_table(rows), sources_table(rows)}};
}

inline section goodness_section(const goodness& found) {
  const auto write = [&found](json& out) {
    out["goodness"] = {{"chi2", found.chi2},
                       {"bins", found.bins},
                       {"degrees_of_freedom", found.degrees_of_freedom},
                       {"chi2_p_value", found.chi2_p_value},
                       {"energy", found.energy},
                       {"energy_p_value", found.energy_p_value}};
    for (const auto& [variable, chi2, bins, p_value] : found.columns)
      out["goodness"]["columns"][variable] = {{"chi2", chi2}, {"bins", bins}, {"p_value", p_value}};
  };
  return {"", write, {goodness_table(found)}};
}

inline section benchmark_section(const benchmark_result& times) {
  table rows{"times",
             fmt::format("{} data events, {} floating parameters, {} thread{}, {} doubles a vector", times.data_events,
                         times.floating_parameters, times.threads, times.threads == 1 ? "" : "s", pack::size),
             {"", "", ""}};
  rows.rows = {{"set-up", fixed_point(times.setup_seconds, 3), "s"},
               {"value", fixed_point(times.value_ns_per_event, 2), "ns an event"},
               {"with the gradient", fixed_point(times.gradient_ns_per_event, 2), "ns an event"},
               {"with the Hessian", fixed_point(times.hessian_ns_per_event, 2), "ns an event"}};
  table terms{"term_times", "Each term alone, in ns an event on one thread", {"term", "once", "at each step"}};
  for (const term_cost& each : times.terms)
    terms.rows.push_back({each.name, fixed_point(each.once_ns_per_event, 2), fixed_point(each.step_ns_per_event, 2)});
  const auto write = [&times](json& out) {
    const json all{{"setup_seconds", times.setup_seconds},
                   {"value_ns_per_event", times.value_ns_per_event},
                   {"gradient_ns_per_event", times.gradient_ns_per_event},
                   {"hessian_ns_per_event", times.hessian_ns_per_event}};
    out.update(all);
    out["bench"] = all;
    out["bench"]["normalisations"] = times.normalisations;
    for (const term_cost& each : times.terms)
      out["bench"]["terms"][each.name] = {{"once_ns_per_event", each.once_ns_per_event},
                                          {"step_ns_per_event", each.step_ns_per_event}};
  };
  table methods{"normalisations", "Normalisation", {"sample", "by"}};
  for (const std::string& each : times.normalisations)
    methods.rows.push_back({std::to_string(methods.rows.size() + 1), each});
  return {"", write, {rows, methods, terms}};
}

inline section model_section(const amplitude_model& model) {
  section result{.title = "Model", .listing = [&model] { return describe(model); }};
  result.write = [&model](json& out) {
    out["channel"] = model.process().text();
    for (const auto& term : model.term_names()) out["terms"][term]["on"] = model.is_on(term);
    out["model"] = model_json(model);
  };
  result.histograms = [&model](json& out) {
    if (out.size() > 1) out["channel"] = reaction_label(model.process());
  };
  return result;
}

/// So that a fraction has one interval in all tables.
inline std::optional<fraction_table> with_profiles(std::optional<fraction_table> table,
                                                   const std::vector<interval>& intervals) {
  if (!table) return table;
  for (auto* list : {&table->terms, &table->groups}) {
    for (fraction& f : *list) {
      const auto found = std::ranges::find(intervals, f.name, &interval::parameter);
      if (found != intervals.end()) std::tie(f.lower_error, f.upper_error) = std::tie(found->lower, found->upper);
    }
  }
  return table;
}

AMP_INLINE document amplitude_document(const amplitude_model& model, const result_parts& parts,
                                       const study_results& studies) {
  std::vector<section> all;
  const auto add = [&](const auto& part, const auto& section_of) {
    if (part) all.push_back(section_of(*part));
  };
  add(parts.fit, samples_section);
  const std::optional<fraction_table> quoted = with_profiles(parts.fractions, studies.intervals);
  if (parts.fit && quoted) all.push_back({.tables = {terms_table(model, *parts.fit, *quoted, studies)}});
  add(quoted, fractions_section);
  if (parts.fit && parts.fractions && contains(parts.fit->samples, true, &sample_summary::conjugate))
    all.back().tables[0].title += " of " + model.process().text();
  add(parts.cp_asymmetries, asymmetries_section);
  all.push_back(efficiencies_section(parts.efficiencies));
  add(parts.phases, phases_section);
  add(parts.goodness_of_fit, goodness_section);
  add(parts.benchmark, benchmark_section);
  if (parts.projections) all.push_back(projections_section(*parts.projections, model));
  if (!parts.columns.empty()) all.push_back(columns_section(parts.columns));
  if (parts.fit) {
    all.push_back(
        {.title = "Errors", .tables = {errors_table(*parts.fit, parts.fractions.value_or(fraction_table{}))}});
    if (parts.fit->converged) all.back().figures = [&parts] { return argand_figures(*parts.fit); };
  }
  all.push_back(model_section(model));
  return {reaction_label(model.process()), all};
}

AMP_INLINE void withhold_plots(result_parts& parts, const amplitude_model& model) {
  if (hidden_names(model.parameters()).empty()) return;
  const bool are_allowed = allows_summed_plots(model);
  std::erase_if(parts.columns, [&](const column_projection& each) { return each.is_asymmetry || !are_allowed; });
  if (!are_allowed) parts.projections.reset();
  if (!parts.projections) return;
  for (auto* list : {&parts.projections->masses, &parts.projections->moments}) {
    for (mass_projection& each : *list) each.components.clear();
  }
}

AMP_INLINE std::optional<fraction_table> shown_fractions(const fit_result& shown, const integration_options& options) {
  const bool is_blind = !hidden_names(shown.parameters).empty();
  try {
    if (is_blind) shown.model.check_masses();
    return fractions(shown, options);
  } catch (const std::runtime_error&) {
    if (!is_blind) throw;
    return {};
  }
}

/// Of parts that were made at the true values. The fractions are made anew, and what else follows the model goes.
inline result_parts shown_parts(result_parts parts, const amplitude_model& model) {
  if (!has_secrets(model.parameters())) return parts;
  withhold_plots(parts, model);
  if (parts.fit) parts.fit = shown_fit(*parts.fit);
  if (parts.fractions) parts.fractions = parts.fit ? shown_fractions(*parts.fit, {}) : fractions(shown_model(model));
  parts.cp_asymmetries.reset();
  parts.phases.reset();
  parts.efficiencies.clear();
  return parts;
}

/// Gives the whole document to `render`.
auto rendered(const amplitude_model& truth, const result_parts& found, const auto& render) {
  const amplitude_model model = shown_model(truth);
  const result_parts parts = shown_parts(found, found.fit ? found.fit->model : truth);
  study_results studies{found.fit,  parts.intervals,   parts.significance, parts.search, parts.limits,
                        parts.scan, parts.systematics, parts.toys,         parts.origin};
  if (parts.scan && !parts.fit) studies.fit = parts.scan->fit;
  if (found.fit && has_secrets(found.fit->parameters)) {
    studies = veil(amplitude_problem(*found.fit, {}))(studies);
  } else {
    studies = (has_secrets(truth.parameters()) ? veil(amplitude_problem(truth)) : veil())(studies);
  }
  return render(with_studies(amplitude_document(model, parts, studies),
                             entries_at(model.parameters(), model.active_parameters()), studies));
}

}  // namespace detail

AMP_INLINE std::string to_json(const amplitude_model& model, const result_parts& parts) {
  return detail::rendered(model, parts, detail::json_text);
}

AMP_INLINE report_files make_report(const amplitude_model& model, const result_parts& parts) {
  return detail::rendered(model, parts, detail::page_of);
}

AMP_INLINE std::vector<std::string> restore(amplitude_model& model, const std::filesystem::path& result) {
  amplitude_model restored = model;
  std::vector<std::string> notes;
  detail::read_result(result, [&](const detail::json& saved) { notes = detail::restoration(restored, saved).run(); });
  model = restored;
  return notes;
}

AMP_INLINE std::string summary(const fit_result& result) {
  const fit_result shown = detail::shown_fit(result);
  return detail::terminal_text(
      {detail::verdict_section({}, &shown), detail::blind_section(shown.parameters), detail::samples_section(shown)});
}

AMP_INLINE std::string summary(const fraction_table& table) {
  return detail::terminal_text({detail::fractions_section(table)});
}

AMP_INLINE std::string summary(const cp_table& table) {
  return detail::terminal_text({detail::asymmetries_section(table)});
}

AMP_INLINE std::string summary(const goodness& found) { return detail::goodness_table(found).text(); }

AMP_INLINE std::string summary(const phase_table& phases) { return detail::phases_table(phases).text(); }

AMP_INLINE std::string summary(const benchmark_result& times) {
  return detail::terminal_text({detail::benchmark_section(times)});
}

AMP_INLINE std::string summary(const event_table& events, const reaction& process) {
  return detail::event_census::of(events, process, 1).text();
}

}  // namespace amp
