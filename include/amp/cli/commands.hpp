// Each command is a few library calls.
#pragma once

#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/cli/fit_commands.hpp>
#include <amp/cli/program.hpp>
#include <amp/io/describe.hpp>
#include <amp/io/event_writers.hpp>
#include <amp/kinematics/repeat_watch.hpp>
#include <amp/likelihood/sample_checks.hpp>
#include <amp/model/flavours.hpp>
#include <amp/report/event_census.hpp>

namespace amp::detail {

class command_runner {
 public:
  command_runner(const amplitude_model& model, const analysis_setup& setup, const arguments& given, outputs& output)
      : model_(model), setup_(setup), given_(given), output_(output) {}

  [[nodiscard]] exit_status run() const {
    if (given_.command == "describe") {
      output_.say(describe(model_));
      output_.finish(result_parts{}, model_);
    } else if (given_.command == "eval") {
      run_eval();
    } else if (given_.command == "read") {
      run_read();
    } else if (given_.command == "generate") {
      run_generate();
    } else if (given_.command == "fractions") {
      const auto table = fractions(model_, {.seed = given_.seed, .threads = given_.threads});
      output_.say(summary(table));
      output_.finish(result_parts{.fractions = table}, model_);
    } else if (given_.command == "phases") {
      // An efficiency or vetoes of the model's file are those of its data, and the phases are the decay's own.
      const auto table = strong_phases(model_, {.binning = binning_of(given_, setup_),
                                                .efficiency = efficiency_of(given_, {}) * selection_of(given_, {}),
                                                .seed = given_.seed,
                                                .threads = given_.threads});
      output_.say(summary(table));
      output_.finish(result_parts{.phases = table}, model_);
    } else if (given_.command == "count") {
      run_count();
    } else if (given_.command == "bench") {
      const auto times =
          benchmark(model_, samples_of(given_, setup_), {.threads = given_.threads, .processes = given_.processes});
      output_.say(summary(times));
      output_.finish(result_parts{.benchmark = times}, model_);
    } else if (!fit_command(model_, setup_, given_, output_).run()) {
      return exit_status::not_converged;
    }
    return exit_status::success;
  }

 private:
  /// Plain text is written as the events go by.
  void run_eval() const {
    std::vector<std::string> names;
    for (const auto& term : amplitude_names(model_)) names.insert(names.end(), {term + "_re", term + "_im"});
    names.emplace_back("intensity");
    const output_format format = output_format::of(given_.out);
    std::optional<output_file> text;
    if (format.type == output_format::kind::text && !format.is_gzipped)
      text.emplace(given_.out).write(csv_header(names, format.delimiter));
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
    output_.say(
        notes_text(evaluate_in_parts(model_, events_in(given_.events, given_, given_.reading), take, given_.threads)));
    const auto from = [&](std::size_t first) {
      return std::vector(&rows[first * names.size()],
                         rows.data() + std::min(first + chunk_size, events) * names.size());
    };
    text ? text->commit() : write_by_extension(given_.out, {names, events, from}, given_.threads);
    output_.say(fmt::format("Wrote {} terms at {} events to {}\n", model_.term_names().size(), events, given_.out));
  }

  void run_read() const {
    event_source source = events_in(given_.events, given_, given_.reading);
    repeat_watch watch;
    watch.add(source, repeat_watch::role::data);
    std::vector<std::string> notes;
    event_table events;
    if (!given_.out.empty()) {
      thread_team team(given_.threads);
      held_events all = held_events::read(source, model_.process(), {true, true, true}, team);
      if (all.is_folded && violates_cp(model_))
        throw input_error(all.name +
                          ": it has events of the other flavour, which a converted file would not tell; convert each "
                          "flavour with a --cut, the second with --conjugate");
      notes = std::move(all.notes);
      events = std::move(all.table);
      source = events;
    }
    const event_census census = event_census::of(source, model_.process(), given_.threads);
    watch.require_none();
    output_.say(notes_text(given_.out.empty() ? census.notes : notes) + census.text());
    if (given_.out.empty()) return;
    write_events(given_.out, events, model_.process(), given_.threads);
    output_.say("Wrote them to " + given_.out + '\n');
  }

  void run_count() const {
    const event_source events = events_in(given_.events, given_, given_.reading);
    const std::string& tags = given_.samples.front().tag_data;
    const phase_binning binning = binning_of(given_, setup_);
    const data_table table = tags.empty() ? count_in_bins(model_, events, binning, given_.threads)
                                          : count_in_bins(model_, events, events_in(tags, given_, given_.tag_reading),
                                                          binning, given_.threads);
    write_table(given_.out, table);
    output_.say(fmt::format("Wrote the counts of {:.0f} {} in {} rows to {}\n",
                            std::accumulate(table["count"].begin(), table["count"].end(), 0.0),
                            tags.empty() ? "events" : "pairs", table.size(), given_.out));
  }

  void run_generate() const {
    const sample kind = samples_of(given_, setup_).front();
    if (kind.purity.is_floating) throw input_error("--purity is a plain number here");

    const generate_options options{given_.flat,    given_.seed,       given_.threads,  kind.efficiency,
                                   kind.selection, kind.purity.value, kind.background, output_.on_progress(),
                                   kind.tag,       kind.pair_state};
    const auto [events, tags] = given_.tag_out.empty() ? event_pairs{generate(model_, given_.count, options), {}}
                                                       : generate_pairs(model_, given_.count, options);
    if (!given_.tag_out.empty()) {
      const reaction process =
          model_of_tag(model_, model_.tag_named(kind.tag.empty() ? "self" : kind.tag).declared).process();
      write_events(given_.tag_out, tags, process, given_.threads);
      output_.say("Wrote the tags to " + given_.tag_out + '\n');
    }
    write_events(given_.out, events, model_.process(), given_.threads);
    output_.say(fmt::format(
        "Wrote {} simulated events of {}{}{} to {} (seed {})\n", events.size(),
        given_.flat ? "flat phase space" : "the model", kind.has_background() ? " and its background" : "",
        kind.efficiency || kind.selection ? ", after the efficiency and vetoes," : "", given_.out, given_.seed));
  }

  const amplitude_model& model_;
  const analysis_setup& setup_;
  const arguments& given_;
  outputs& output_;
};

}  // namespace amp::detail
