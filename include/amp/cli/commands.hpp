// The commands that every kind of problem has. docs/command-line.md describes them.
#pragma once

#include <string>
#include <vector>

#include <amp/cli/session.hpp>

namespace amp::detail {

inline void run_describe(session& run) {
  run.output.say(shown_copy(*run.model)->description());
  run.examine(*run.model);
  run.finish();
}

inline void run_fit(session& run) {
  run.find_minimum();
  run.after_fit([] {});
}

/// Throws for one of these whose significance or limit would give a blind value away.
inline void refuse_blind(const std::vector<std::string>& names, const char* study,
                         const std::function<bool(const std::string&)>& is_blind) {
  if (const auto found = std::ranges::find_if(names, is_blind); found != names.end())
    throw input_error(fmt::format("{} '{}' would give a blind value away; it needs --unblind", study, *found));
}

inline void add_significance(session& run, const significance_options& wanted) {
  if (!run.results.significance) run.results.significance = significance(run.best, wanted, run.options);
  run.show();
}

inline void run_significance(session& run) {
  require_names(*run.model, run.given.scanned, true);
  run.find_minimum();
  if (run.best.converged) {
    refuse_blind(run.given.stepwise ? mapped(run.model->terms(), &term_state::name) : run.given.scanned,
                 "the significance of", [&](const std::string& name) { return run.blind.hides_significance(name); });
  }
  if (run.best.converged && run.given.stepwise) {
    const stepwise_result<solution> found = stepwise_search(run.best, run.given.threshold, run.options);
    run.best = found.fit;
    run.results.significance = found.significance;
    run.results.search = found.steps;
    if (found.steps.empty()) run.output.say(summary(found.steps));
  }
  run.after_fit([&] { add_significance(run, {run.given.scanned, run.given.count}); });
}

inline void run_compare(session& run) {
  assume(*run.model, run.given.scanned, 0);
  run.find_minimum();
  run.after_fit([&] {
    run.results.hypotheses = compare(run.best, run.given.scanned, run.given.count, run.options);
    run.show();
  });
}

inline void run_limit(session& run) {
  const arguments& given = run.given;
  check_limit_options({given.confidence, given.relative_error});
  run.find_minimum(free_for_profile(*run.model, given.scanned));
  if (run.best.converged)
    refuse_blind(given.scanned, "a limit on",
                 [&](const std::string& name) { return run.blind.map_of(name).has_value(); });
  run.after_fit([&] {
    run.results.limits = upper_limits(run.best, given.scanned, {given.confidence, given.relative_error}, run.options);
    run.show();
  });
}

/// The range of a blind quantity is given in its shown values. An error about it would have the true ones.
inline profile_scan scan_as_shown(session& run, std::vector<scan_axis> axes) {
  std::vector<std::string> moved;
  for (scan_axis& axis : axes) {
    const auto map = run.blind.map_of(axis.parameter);
    if (!map || !axis.range) continue;
    axis.range = {map->inverse(axis.range->first), map->inverse(axis.range->second)};
    moved.push_back(axis.parameter);
  }
  try {
    return scan(run.best, axes, run.options);
  } catch (const input_error& error) {
    if (!betrays(error.what(), moved)) throw;
    throw input_error("the blind " + joined(moved, " and ") + " cannot be scanned there; leave the range out");
  }
}

inline void run_scan(session& run) {
  std::vector<scan_axis> axes;
  for (const std::string& text : run.given.scanned) {
    const std::size_t equals = text.rfind('=');
    axes.push_back({text.substr(0, equals), {}, run.given.points});
    if (equals != std::string::npos) axes.back().range = range_in(text.substr(equals + 1), "scan " + text);
  }
  run.find_minimum(free_for_profile(*run.model, mapped(axes, &scan_axis::parameter)));
  run.after_fit([&] {
    run.results.scan = scan_as_shown(run, axes);
    run.show();
  });
}

/// Of the nominal fit. Those of a variation are not made again.
inline void add_toys(session& run) {
  fit_options options = run.options;
  if (!run.given.fits_before_toys) options.starts = 0;
  const std::size_t count = run.given.count;
  if (count > 0 && !run.best.floating.empty() && !(run.results.toys && run.results.toys->count == count))
    run.results.toys = toys(*run.best.fitted, count, {.fit = options});
  run.show();
}

inline void run_toys(session& run) {
  if (run.given.fits_before_toys) {
    run.find_minimum();
    return run.after_fit([&] { add_toys(run); });
  }
  const auto options_of = [&](const arguments& given) {
    return toy_options{given.toy_events, given.sideband, run.options};
  };
  toy_options options = options_of(run.given);
  options.modes = mapped(run.given.modes, options_of);
  run.results.toys = toys_of(*run.model, run.given.count, options);
  if (!run.given.modes.empty() && run.given.from.empty())
    run.results.toys->notes.emplace_back("the truth is the model as it stands; --from gives toys of a fit");
  run.examine(*run.model);
  run.finish();
}

inline void add_systematics(session& run) {
  const std::vector<systematic_group> groups = run.kind.variations(run.given);
  if (groups.empty()) return;
  run.results.systematics = systematics(run.best, groups, run.options);
  run.results.toys = run.results.systematics->toys;
  run.show();
}

inline void run_systematics(session& run) {
  if (!run.kind.has_systematics)
    throw input_error("the model's file declares no variations; give them to `run`, before argc and argv");
  run.find_minimum();
  run.after_fit([&] { add_systematics(run); });
}

inline void run_analyse(session& run) {
  run.find_minimum();
  run.after_fit([&] {
    run_independent({[&] { add_significance(run, {}); }, [&] { add_systematics(run); }, [&] { add_toys(run); }});
  });
}

inline void significance_options_of(const option_list& add) {
  CLI::Option* names =
      add.app.add_option("NAME", add.to.scanned, "Terms, groups or parameters; by default every term, group and yield");
  CLI::Option* toys = add.count("--toys", add.to.count, 1, 1e8,
                                "Toys without the signal, for the global significance where its mass or width floats");
  CLI::Option* stepwise =
      add.flag("--stepwise", add.to.stepwise, "Add and remove terms until just the significant ones are on");
  stepwise->excludes(names)->excludes(toys)->excludes("--shard");
  add.number("--threshold", add.to.threshold, "The standard deviations that count as significant; by default 5")
      ->needs(stepwise);
}

inline void compare_options_of(const option_list& add) {
  add.app
      .add_option("NAME", add.to.scanned,
                  "Two or more terms or groups that exclude each other; the first is the nominal one")
      ->required();
  add.count("--toys", add.to.count = 200, 10, 1e7, "Of each hypothesis; by default 200");
}

inline void limit_options_of(const option_list& add) {
  add.app.add_option("NAME", add.to.scanned, "A term or a group, for its fraction; a yield; or any other quantity")
      ->required();
  add.number("--confidence", add.to.confidence, "By default 0.9");
  add.number("--systematic", add.to.relative_error, "The relative error that smears the likelihood, such as 0.07");
}

inline void scan_options_of(const option_list& add) {
  add.app.add_option("NAME", add.to.scanned, "A parameter, a term, a group or a derived quantity; or NAME=LOW:HIGH")
      ->required()
      ->expected(1, 2);
  add.count("--points", add.to.points, 2, 1e3, "Along each axis; by default 41, or 25 for two");
}

inline std::vector<command> commands_of(const frontend& kind) {
  const auto study = [](std::vector<std::string> stages, data_use data = data_use::required) {
    return command_traits{.data = data, .fits = true, .uses_all_processes = true, .divided_stages = std::move(stages)};
  };
  const auto toy_options_of = [](const option_list& add) {
    add.count("N", add.to.count, 1, 1e7, "The number of toys")->required();
  };
  const auto analyse_options_of = [](const option_list& add) {
    add.count("--toys", add.to.count = 600, 0, 1e7, "By default 600");
  };
  const auto fit_options_of = [](const option_list& add) { add.app.get_option("--shard")->needs("--starts"); };
  std::vector<command> all{{"describe", "Print the model as resolved", {}, {}, run_describe}};
  append(all, kind.own_commands);
  append(all,
         {{"fit", "Fit the floating parameters, and give them and what is derived from them with errors",
           study({"starts"}), fit_options_of, run_fit},
          {"significance", "Refit without each signal, and with each candidate",
           study({"significance", "further significances"}), significance_options_of, run_significance},
          {"compare", "Tell hypotheses apart, such as spins and parities, by toys of each", study({"hypotheses"}),
           compare_options_of, run_compare},
          {"limit", "The Bayesian upper limit on a fraction, a yield or another quantity", study({"limits"}),
           limit_options_of, run_limit},
          {"scan", "The profile likelihood in one or two quantities", study({"scan"}), scan_options_of, run_scan},
          {"toys", "Simulate and fit many samples, and give the pulls", study({"toys"}, data_use::optional),
           toy_options_of, run_toys},
          {"systematics",
           "Refit under the variations that the model's file declares",
           study({"variations", "toys"}),
           {},
           run_systematics},
          {"analyse", "The fit, its goodness, significances, systematic errors and toys",
           study({"significance", "further significances", "variations", "toys"}), analyse_options_of, run_analyse},
          {"devices", "List the devices that can make the sums over events", {}, {}, [](session& run) {
             run.output.say(devices_text());
           }}});
  return all;
}

}  // namespace amp::detail
