#pragma once

#include <algorithm>
#include <filesystem>
#include <set>

#include <amp/cli/table_frontend.hpp>
#include <amp/events/repeat_watch.hpp>
#include <amp/yields/run_yields.hpp>
#include <amp/yields/yield_json.hpp>

namespace amp::detail {

/// Puts the files of --data in the order of the parts.
inline std::vector<std::string> files_by_part(const yield_model& model, const std::vector<std::string>& given) {
  const std::vector<std::string> names = part_names(model);
  std::vector<std::string> files(names.size());
  std::size_t named = 0;
  for (const std::string& text : given) {
    const std::size_t equals = text.find('=');
    std::error_code ignored;
    if (equals == std::string::npos || std::filesystem::exists(text, ignored)) continue;
    const auto part = std::ranges::find(names, text.substr(0, equals));
    if (part == names.end()) throw unknown_name("part", text.substr(0, equals), names);
    files[part - names.begin()] = text.substr(equals + 1);
    ++named;
  }
  if (named == 0) return given;
  if (named != given.size() || named != files.size() || std::ranges::count(files, "") != 0)
    throw input_error("give --data PART=FILE once for each of " + joined(names, ", ") + ", or all files in that order");
  return files;
}

/// Each of --veto holds for every spectrum that has its observable.
inline yield_terms vetoed(yield_terms terms, const arguments& given) {
  for (const observable& range : vetoes_of(given)) {
    std::vector<std::string> known;
    for (fitted_part& part : terms.parts) {
      auto* events = std::get_if<spectrum>(&part);
      for (const observable& axis : events != nullptr ? observables(events->axes()) : observables{}) {
        if (known.emplace_back(axis.name) == range.name) *events = events->vetoed(range);
      }
    }
    if (std::ranges::count(known, range.name) == 0) throw unknown_name("observable", range.name, known);
  }
  return terms;
}

/// The same events in two parts would count twice.
inline void refuse_shared_events(const yield_model& model, const arguments& given) {
  std::set<std::vector<std::string>> seen;
  for (std::size_t k = 0; k < std::min(given.tables.size(), model.parts().size()) && !given.allow_repeats; ++k) {
    const auto* events = std::get_if<spectrum>(&model.parts()[k]);
    for (const auto& [path, tree] : events != nullptr ? files_in(given.tables[k]) : std::vector<listed_file>{}) {
      std::vector<std::string> rows{std::filesystem::weakly_canonical(path).string(), tree, table_format(given, k).cut};
      for (const observable& axis : events->axes())
        rows.push_back(fmt::format("{} {} {}", axis.name, axis.low, axis.high));
      if (!seen.insert(rows).second) throw repeats_fault(path, 1, "are in two parts of the fit");
    }
  }
}

inline yield_model model_in(const problem& edited) { return static_cast<const yield_problem&>(edited).model(); }

/// Each column sums to its true yield.
inline void run_sweights(session& run) {
  run.find_minimum();
  for (const std::string& name : run.best.fitted->yields()) {
    if (is_secret(run.best.parameter_named(name)))
      throw input_error("sWeights would give the blind '" + name + "' away; they need --unblind");
  }
  run.after_fit([&] {
    const auto& fitted = static_cast<const yield_problem&>(*run.best.fitted).result();
    run.output.write(run.given.out, written(sweights(fitted, run.given.part)));
    run.output.say("\nWrote the sWeights to " + run.given.out + '\n');
  });
}

class yield_frontend final : public table_frontend {
 public:
  yield_frontend(const yield_terms& terms, std::vector<yield_variation> variations)
      : table_frontend(yield_problem(terms), {}), terms_(terms), model_(terms), variations_(std::move(variations)) {
    title = "Yield fit of " + joined(part_names(model_), ", ");
    has_systematics = !variations_.empty() || !model_.sources().empty();
    own_commands[0].run = [](session& run) {
      write_simulated(run, generate(model_in(*run.model), run.given.seed), part_names(model_in(*run.model)));
    };
    const auto of_sweights = [](const option_list& add) {
      needs_out(add);
      add.text("--part", add.to.part, "NAME", "By default the first spectrum");
    };
    own_commands.push_back({"sweights",
                            "Fit, and write each event's sWeights to --out",
                            {data_use::required, true, true},
                            of_sweights,
                            run_sweights});
  }

  void add_options(const option_list& add, const command& chosen) const override {
    table_frontend::add_options(add, chosen);
    if (chosen.traits.data == data_use::required) add.app.get_option("--data")->required();
    add.texts("--veto", add.to.vetoes, "m=LOW:HIGH", "Leave out a range of an observable");
  }

  void complete(arguments& given, const std::vector<std::string>& words, const command& chosen) const override {
    given.tables = files_by_part(model_, given.tables);
    table_frontend::complete(given, words, chosen);
    given.asymmetric |= chosen.name == "analyse";
  }

  [[nodiscard]] std::unique_ptr<problem> declared(const arguments& given) const override {
    return std::make_unique<yield_problem>(vetoed(terms_, given));
  }

  std::vector<std::string> restore(problem& model, const json& saved) const override {
    yield_model restored = model_in(model);
    std::vector<std::string> notes = restore_yields(restored, saved);
    model.take_states(restored.parameters());
    return notes;
  }

  void add_data(problem& model, const arguments& given) const override {
    refuse_shared_events(model_, given);
    table_frontend::add_data(model, given);
  }

  [[nodiscard]] std::vector<systematic_group> variations(const arguments& given) const override {
    return mapped(variations_, [&](const yield_variation& group) -> systematic_group {
      return yield_variation{group.name,
                             mapped(group.models, [&](const yield_terms& each) { return vetoed(each, given); })};
    });
  }

  [[nodiscard]] reporter examine(const problem& model, const arguments& /*given*/,
                                 const work_monitor& /*monitor*/) const override {
    const auto& own = static_cast<const yield_problem&>(model);
    const auto kept = std::make_shared<yield_results>(yield_results{shown_model(own.model())});
    if (own.last_fit() != nullptr) kept->fit = shown_fit(completed(own.result()));
    return [kept](const study_results& studies) {
      return yield_document(kept->model, kept->fit ? &*kept->fit : nullptr, studies);
    };
  }

 private:
  yield_terms terms_;
  yield_model model_;
  std::vector<yield_variation> variations_;
};

AMP_INLINE frontend_maker frontend_of(const yield_terms& terms, const std::vector<yield_variation>& systematics) {
  return [terms, systematics] { return std::make_shared<const yield_frontend>(terms, systematics); };
}

}  // namespace amp::detail
