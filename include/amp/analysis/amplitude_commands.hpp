// The commands that only an amplitude model has. Each is a few library calls.
#pragma once

#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/sample_checks.hpp>
#include <amp/analysis/amplitude_options.hpp>
#include <amp/analysis/amplitude_results.hpp>
#include <amp/analysis/both_charges.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/event_census.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/analysis/sample_arguments.hpp>
#include <amp/cli/table_frontend.hpp>
#include <amp/events/event_writers.hpp>
#include <amp/events/repeat_watch.hpp>
#include <amp/exchange/write_serialised.hpp>
#include <amp/model/flavours.hpp>

namespace amp::detail {

/// That of an amplitude_problem. Throws for a mass or width that cannot be meant.
inline amplitude_model checked_model(const problem& edited) {
  amplitude_model model = static_cast<const amplitude_problem&>(edited).model();
  model.check_masses();
  static_cast<void>(model.active_terms());
  return model;
}

inline reporter reporter_of(const amplitude_model& model, const result_parts& parts) {
  return [kept = std::make_shared<const std::pair<amplitude_model, result_parts>>(model, parts)](
             const study_results& studies) { return amplitude_document(kept->first, kept->second, studies); };
}

/// For a command that fits nothing.
inline void finish_with(session& run, const result_parts& parts) {
  run.report(reporter_of(checked_model(*run.model), parts), *run.model);
  run.finish();
}

inline void run_fractions(session& run) {
  finish_with(
      run, {.fractions = fractions(checked_model(*run.model), {.seed = run.given.seed, .threads = run.given.threads})});
}

/// An efficiency or vetoes of the model's file are those of its data, and the phases are the decay's own.
inline void run_phases(session& run, const analysis_setup& setup) {
  const arguments& given = run.given;
  finish_with(run, {.phases = strong_phases(checked_model(*run.model),
                                            {.binning = binning_of(given, setup),
                                             .efficiency = efficiency_of(given, {}) * selection_of(given, {}),
                                             .seed = given.seed,
                                             .threads = given.threads})});
}

inline void run_bench(session& run) {
  const auto& own = static_cast<const amplitude_problem&>(*run.model);
  finish_with(run,
              {.benchmark = benchmark(
                   own.model(), own.samples(),
                   {.threads = run.given.threads, .processes = run.given.processes, .device = run.options.device})});
}

/// Plain text is written as the events go by.
inline void run_eval(session& run) {
  const arguments& given = run.given;
  const amplitude_model model = checked_model(*run.model);
  std::vector<std::string> names;
  for (const auto& term : amplitude_names(model)) names.insert(names.end(), {term + "_re", term + "_im"});
  names.emplace_back("intensity");
  const output_format format = output_format::of(given.out);
  std::optional<output_file> text;
  if (format.type == output_format::kind::text && !format.is_gzipped && !run.output.is_held(given.out))
    text.emplace(given.out).write(csv_header(names, format.delimiter));
  std::vector<double> rows;
  std::size_t events = 0;
  const auto take = [&](const amplitude_table& part) {
    auto amplitude = part.amplitudes.begin();
    for (const double intensity : part.intensity) {
      for (std::size_t t = 0; t < part.terms.size(); ++t, ++amplitude)
        rows.insert(rows.end(), {amplitude->real(), amplitude->imag()});
      rows.push_back(intensity);
    }
    if (text) text->write(csv_lines(std::exchange(rows, {}), names.size(), format.delimiter));
    events += part.size();
  };
  run.output.say(
      notes_text(evaluate_in_parts(model, events_in(given.events, given, given.reading), take, given.threads)));
  const auto from = [&](std::size_t first) {
    return std::vector(&rows[first * names.size()], rows.data() + std::min(first + chunk_size, events) * names.size());
  };
  text ? text->commit() : run.output.write(given.out, {names, events, from});
  run.output.say(fmt::format("Wrote {} terms at {} events to {}\n", model.term_names().size(), events, given.out));
}

inline void run_read(session& run) {
  const arguments& given = run.given;
  const amplitude_model model = checked_model(*run.model);
  event_source source = events_in(given.events, given, given.reading);
  repeat_watch watch;
  watch.add(source, repeat_watch::role::data);
  std::vector<std::string> notes;
  event_table events;
  if (!given.out.empty()) {
    thread_team team(given.threads);
    loaded_events all =
        loaded_events::read(source, model.process(), {true, true, true, model.column_names(), true}, team);
    if (all.is_folded && violates_cp(model))
      throw input_error(all.name +
                        ": it has events of the other flavour, which a converted file would not tell; convert each "
                        "flavour with a --cut, the second with --conjugate");
    notes = std::move(all.notes);
    events = std::move(all.table);
    source = events;
  }
  const event_census census = event_census::of(source, model.process(), given.threads);
  watch.require_none();
  run.output.say(notes_text(given.out.empty() ? census.notes : notes) + census.text());
  if (given.out.empty()) return;
  run.output.write(given.out, written(events, model.process()));
  run.output.say("Wrote them to " + given.out + '\n');
}

inline void run_count(session& run, const analysis_setup& setup) {
  const arguments& given = run.given;
  const amplitude_model model = checked_model(*run.model);
  const event_source events = events_in(given.events, given, given.reading);
  const std::string& tags = given.samples.front().tag_data;
  const phase_binning binning = binning_of(given, setup);
  const data_table table =
      tags.empty() ? count_in_bins(model, events, binning, given.threads)
                   : count_in_bins(model, events, events_in(tags, given, given.tag_reading), binning, given.threads);
  run.output.write(given.out, written(table));
  run.output.say(fmt::format("Wrote the counts of {:.0f} {} in {} rows to {}\n",
                             std::accumulate(table["count"].begin(), table["count"].end(), 0.0),
                             tags.empty() ? "events" : "pairs", table.size(), given.out));
}

inline void run_generate(session& run, const analysis_setup& setup) {
  const arguments& given = run.given;
  const amplitude_model model = checked_model(*run.model);
  const sample kind = samples_of(given, setup).front();
  if (kind.purity.is_floating) throw input_error("--purity is a plain number here");

  const generate_options options{given.flat,     given.seed,        given.threads,   kind.efficiency,
                                 kind.selection, kind.purity.value, kind.background, run.output.on_progress(),
                                 kind.tag,       kind.pair_state,   given.square};
  const auto simulate = [&] {
    const bool has_both = is_b_decay(kind.tag, model) && !given.flat;
    return has_both ? generate_both_charges(model, given.count, options) : generate(model, given.count, options);
  };
  const auto [events, tags] =
      given.tag_out.empty() ? event_pairs{simulate(), {}} : generate_pairs(model, given.count, options);
  if (!given.tag_out.empty()) {
    const reaction process =
        model_of_tag(model, model.tag_named(kind.tag.empty() ? "self" : kind.tag).declared).process();
    run.output.write(given.tag_out, written(tags, process));
    run.output.say("Wrote the tags to " + given.tag_out + '\n');
  }
  run.output.write(given.out, written(events, model.process()));
  const char* flat = given.square.empty() ? "flat phase space" : "a flat square Dalitz plot";
  run.output.say(fmt::format("Wrote {} simulated events of {}{}{} to {} (seed {})\n", events.size(),
                             given.flat ? flat : "the model", kind.has_background() ? " and its background" : "",
                             kind.efficiency || kind.selection ? ", after the efficiency and vetoes," : "", given.out,
                             given.seed));
}

inline void run_export(session& run) {
  const amplitude_model model = static_cast<const amplitude_problem&>(*run.model).model();
  write_serialised(run.given.out, model);
  run.output.say(fmt::format("Wrote {} terms to {}, in the amplitude-serialization format\n",
                             model.active_terms().size(), run.given.out));
}

/// `setup` must outlive them.
inline std::vector<command> amplitude_commands(const analysis_setup& setup) {
  const auto with_setup = [&setup](void (*work)(session&, const analysis_setup&)) {
    return [&setup, work](session& run) { work(run, setup); };
  };
  const auto of_eval = [](const option_list& add) {
    add_event_file(add);
    needs_out(add);
  };
  const auto of_generate = [](const option_list& add) {
    add.count("N", add.to.count, 1, 1e10, "The number of events")->required();
    add.flag("--flat", add.to.flat, "From flat phase space");
    add_square(add, "--square", add.to.square, "With --flat: flat in the square Dalitz plot of this pair");
    add.text("--tag-out", add.to.tag_out, "FILE", "Where the events of a self-conjugate tag go");
    add_simulation(add);
    needs_out(add);
  };
  const auto of_phases = [](const option_list& add) {
    add_binning(add);
    add_acceptance(add);
  };
  const auto of_count = [of_eval](const option_list& add) {
    of_eval(add);
    add.ordered("Samples", "--tag-data", "FILE", "The other decay of each pair")->expected(1);
    add_binning(add);
    add_reading(add, "--tag-", add.to.tag_reading, "The same for --tag-data");
  };
  const command_traits table{.writes_table = true};
  return {
      {"eval", "Write each term and the intensity at each event, as a table", table, of_eval, run_eval},
      {"read", "Check a file of events and say what it holds; --out converts it", table, add_event_file, run_read},
      {"fractions", "Fit fractions and interference at the current parameters", {}, {}, run_fractions},
      {"generate", "Write simulated, unweighted events, as .csv, .csv.gz, .npy, .npz, .parquet or .root", table,
       of_generate, with_setup(run_generate)},
      {"phases", "F, c and s of a neutral D in bins, and its CP-even fraction", {}, of_phases, with_setup(run_phases)},
      {"count", "Count events, or pairs, in those bins, as a table for a binned fit", table, of_count,
       with_setup(run_count)},
      {"export", "Write a three-body model in the amplitude-serialization format", {}, needs_out, run_export},
      {"bench", "Time the likelihood", {.data = data_use::required, .uses_all_processes = true}, {}, run_bench}};
}

}  // namespace amp::detail
