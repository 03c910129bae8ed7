#pragma once

#include <amp/amplitude/flavour_rates.hpp>
#include <amp/analysis/amplitude_commands.hpp>
#include <amp/analysis/blind_amplitudes.hpp>
#include <amp/analysis/efficiency.hpp>
#include <amp/analysis/model_json.hpp>
#include <amp/analysis/run_amplitudes.hpp>

namespace amp::detail {

/// A sample that has generated events, loaded.
struct simulated_sample {
  sample group;
  reaction process;
  efficiency_samples events;
};

inline simulated_sample simulation_of(const amplitude_model& model, const sample& declared, const sample_files& files,
                                      const arguments& given) {
  const sample group = load(model, {declared}, given.threads)[0];
  return {group,
          (group.conjugate ? model.conjugate() : model).process(),
          {group.mc, events_in(files.generated, given, given.generated_reading, files), group.conjugate}};
}

/// For CP asymmetries. None without generated events.
inline std::vector<measurement> flat_efficiencies(const amplitude_model& model, const std::vector<sample>& samples,
                                                  const arguments& given) {
  const auto lacking = static_cast<std::size_t>(
      std::ranges::count_if(given.samples, [](const sample_files& files) { return files.generated.empty(); }));
  if (lacking == given.samples.size()) return {};
  if (lacking > 0) throw input_error("CP asymmetries need --generated for every sample, or for none");
  std::vector<measurement> all;
  for (const sample_files& files : given.samples) {
    const simulated_sample own = simulation_of(model, samples[all.size()], files, given);
    all.push_back(flat_efficiency(own.process, own.events, given.threads));
  }
  return all;
}

/// Of the samples that have generated events. Data without a background in the fit give CLEO's estimate too.
inline void add_efficiencies(result_parts& parts, const std::vector<sample>& samples, const arguments& given) {
  const fit_result& result = *parts.fit;
  for (std::size_t k = 0; k < given.samples.size(); ++k) {
    if (given.samples[k].generated.empty()) continue;
    const auto [group, process, simulated] = simulation_of(result.model, samples[k], given.samples[k], given);
    const std::string name = fmt::format("sample{}", k + 1);
    parts.efficiencies.push_back({name, efficiency(result, simulated, given.threads)});
    if (group.has_background()) continue;
    const event_function learnt = learnt_efficiency(process, simulated, given.threads);
    parts.efficiencies.push_back({name + ".from_data", mean_efficiency(learnt, process, group.data, given.threads)});
  }
}

inline bool wants_phases(const arguments& given) { return given.phases || given.bins > 0 || !given.binning.empty(); }

/// What comes with every fit. Only the first process needs more than the fractions. What compares the fit with the data
/// is of the true values, and all else of the shown ones.
inline result_parts parts_of_fit(const amplitude_problem& fitted, const analysis_setup& setup, const arguments& given,
                                 const work_monitor& monitor) {
  const fit_result& truth = fitted.result();
  result_parts parts{shown_fit(truth)};
  const fit_result& result = *parts.fit;
  const std::vector<sample>& samples = fitted.samples();
  if (given.processes.is_first() && !given.report.empty() && std::isfinite(result.nll)) {
    parts.projections = project(truth.model, samples, given.threads);
    parts.columns = project_columns(truth.model, samples, given.threads);
    withhold_plots(parts, truth.model);
  }
  if (!result.converged) return parts;
  const std::size_t draws = given.draws == 0 && given.command == "analyse" ? 2000 : given.draws;
  parts.fractions =
      shown_fractions(result, {.seed = given.seed, .threads = given.threads, .draws = draws, .monitor = monitor});
  if (!given.processes.is_first()) return parts;
  if (given.wants_goodness()) parts.goodness_of_fit = goodness_of_fit(truth, samples, given.threads);
  if (!parts.fractions) return parts;
  cp_options asymmetries = fitted.asymmetry_options;
  asymmetries.integration = {.seed = given.seed, .threads = given.threads};
  add_efficiencies(parts, samples, given);
  if (!result.rates.empty()) parts.cp_asymmetries = cp_asymmetries(result, asymmetries);
  if (wants_phases(given))
    parts.phases =
        strong_phases(result, {.binning = binning_of(given, setup), .seed = given.seed, .threads = given.threads});
  return parts;
}

class amplitude_frontend final : public frontend {
 public:
  amplitude_frontend(amplitude_model model, analysis_setup setup) : model_(std::move(model)), setup_(std::move(setup)) {
    title = "Amplitude analysis of " + model_.process().text();
    own_commands = amplitude_commands(setup_);
    default_command = setup_.default_command;
    has_systematics = !setup_.systematics.empty();
  }

  void add_options(const option_list& add, const command& chosen) const override {
    add.texts("--group", add.to.groups, "NAME=TERM,TERM", "Give a sum of terms a fraction of its own");
    if (!distribution().empty())
      add.text("--distribution", add.to.distribution, "NAME", "Which of its file's, by name or number");
    if (chosen.traits.data == data_use::none) {
      add.flag("--conjugate", add.to.conjugate, "Use the CP-conjugate model");
      return;
    }
    add_sample_options(add, chosen.traits.data == data_use::required);
    if (chosen.traits.fits && chosen.traits.data == data_use::required) add_result_options(add);
    if (chosen.name != "toys") return;
    add.count("--events", add.to.toy_events, 1, 1e9, "In each toy; by default as many as the data have");
    add.number("--sideband", add.to.sideband,
               "Subtract the background, with a sideband that has this many times as much");
  }

  void complete(arguments& given, const std::vector<std::string>& /*words*/, const command& /*chosen*/) const override {
    // Among the words, it keeps the checkpoints and shards of one file's distributions apart.
    if (given.distribution.empty() && !distribution().empty()) append(given.words, {"--distribution", distribution()});
    if (!given.distribution.empty() && given.distribution != distribution())
      throw input_error("this is of the distribution '" + given.distribution + "', and the model is '" +
                        distribution() + "'");
    given.samples = pair_samples(given.sample_options);
    for (sample_files& files : given.samples) {
      if (files.tag.empty()) files.tag = setup_.default_tag;
    }
    for (const model_edit& edit : given.edits) {
      if (const std::string name = edit.text.substr(0, edit.text.rfind('='));
          name.ends_with(".purity") && !model_.has_parameter(name))
        throw input_error(edit.option + " " + edit.text + ": a purity is set by --purity P, P:ERROR or free");
    }
  }

  [[nodiscard]] std::unique_ptr<problem> declared(const arguments& given) const override {
    amplitude_model model = (given.conjugate ? model_.conjugate() : model_).with_tags(setup_.tags);
    model.use_tags(mapped(given.samples, &sample_files::tag));
    for (const std::string& text : given.groups) {
      const std::size_t equals = text.rfind('=');
      if (equals == std::string::npos) throw input_error("--group " + text + ": '=' and some terms must follow");
      std::vector<std::string_view> terms;
      split_fields(std::string_view(text).substr(equals + 1), ',', terms);
      model.group(text.substr(0, equals), {terms.begin(), terms.end()});
    }
    return std::make_unique<amplitude_problem>(model);
  }

  std::vector<std::string> restore(problem& model, const json& saved) const override {
    amplitude_model restored = static_cast<amplitude_problem&>(model).model();
    std::vector<std::string> notes = restoration(restored, saved).run();
    static_cast<amplitude_problem&>(model).set_model(restored);
    return notes;
  }

  void add_data(problem& model, const arguments& given) const override {
    auto& own = static_cast<amplitude_problem&>(model);
    const std::vector<sample> samples = by_flavour(checked_model(own), samples_of(given, setup_), given.threads);
    own.asymmetry_options = cp_options_of(given, samples);
    for (const sample_files& files : given.samples) {
      if (files.generated.empty()) continue;
      if (samples.size() > given.samples.size())
        throw input_error("--generated needs a sample for each flavour; give the files twice, each with a --cut");
      if (files.mc.empty()) throw input_error("--generated needs the accepted events of --mc");
      if (!files.tag.empty()) throw input_error("--generated gives the efficiency of a sample without a tag");
    }
    if (wants_phases(given)) require_self_conjugate(own.model());
    own.set_samples(samples);
    if (has_both_flavours(samples))
      own.asymmetry_options.mean_efficiencies = flat_efficiencies(own.model(), samples, given);
  }

  [[nodiscard]] std::vector<systematic_group> variations(const arguments& /*given*/) const override {
    return {setup_.systematics.begin(), setup_.systematics.end()};
  }

  [[nodiscard]] reporter examine(const problem& model, const arguments& given,
                                 const work_monitor& monitor) const override {
    const auto& own = static_cast<const amplitude_problem&>(model);
    const bool is_shown = std::ranges::any_of(own.parameters(), is_moved);  // its values may be unphysical
    return reporter_of(is_shown ? own.model() : shown_model(checked_model(own)),
                       own.last_fit() != nullptr ? parts_of_fit(own, setup_, given, monitor) : result_parts{});
  }

 private:
  [[nodiscard]] const std::string& distribution() const { return model_.structure().declaration.channel.distribution; }

  amplitude_model model_;
  analysis_setup setup_;
};

AMP_INLINE frontend_maker frontend_of(std::function<amplitude_model()> make_model, const analysis_setup& setup) {
  return [make = std::move(make_model), setup] { return std::make_shared<const amplitude_frontend>(make(), setup); };
}

}  // namespace amp::detail
