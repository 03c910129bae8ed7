// The frontend of a problem whose data are tables: a problem of the user's own, and the base of that of yield fits.
#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/reading_arguments.hpp>
#include <amp/cli/session.hpp>
#include <amp/report/parameter_json.hpp>

namespace amp::detail {

/// Several tables go to FILE-NAME each.
inline void write_simulated(session& run, const std::vector<data_table>& tables,
                            const std::vector<std::string>& names) {
  if (tables.empty()) throw input_error("this model does not give its data as tables");
  std::vector<std::string> paths;
  for (std::size_t k = 0; k < tables.size(); ++k) {
    std::filesystem::path path = run.given.out;
    std::string name = k < names.size() ? names[k] : std::to_string(k + 1);
    if (tables.size() > 1 && run.output.is_held(run.given.out)) {
      paths.push_back(run.given.out + '-' + name);
      continue;
    }
    std::ranges::replace(name, '/', '_');
    const std::filesystem::path inner = path.extension() == ".gz" ? path.stem() : path.filename();
    if (tables.size() > 1)
      path.replace_filename(path.filename().string().insert(inner.stem().string().size(), '-' + name));
    run.output.check(paths.emplace_back(path.string()), "--out");
  }
  for (std::size_t k = 0; k < tables.size(); ++k) {
    run.output.write(paths[k], written(tables[k]));
    run.output.say(fmt::format("Wrote {} rows of {} to {} (seed {})\n", tables[k].size(),
                               names.empty() ? "simulated data" : tables[k].source, paths[k], run.given.seed));
  }
}

inline void needs_out(const option_list& add) { add.app.get_option("--out")->required(); }

/// The format of table k of --data.
inline event_format table_format(const arguments& given, std::size_t k) {
  const std::vector<std::string>& cuts = given.reading.cuts;
  if (cuts.size() > 1 && cuts.size() != given.tables.size())
    throw input_error("give one --cut for all parts, or one for each in their order");
  sample_files own;
  if (cuts.size() > 1) own.cut = cuts[k];
  return format_of(given, given.reading, own);
}

class table_frontend : public frontend {
 public:
  table_frontend(const problem& model, std::vector<systematic_group> groups)
      : model_(model.clone()), groups_(std::move(groups)) {
    title = "Fit of " + joined(mapped(model.floating_parameters(), &parameter::name), ", ");
    has_systematics = !groups_.empty();
    own_commands = {{"generate",
                     "Write simulated data, in the format of --out; for several parts FILE-PART",
                     {.writes_table = true},
                     needs_out,
                     generate_tables}};
  }

  void add_options(const option_list& add, const command& chosen) const override {
    if (chosen.traits.data == data_use::none) return;
    add.texts("--data", add.to.tables, "[PART=]FILE", "One for each part, in their order or by name");
    add.table_reading("--", add.to.reading);
  }

  void complete(arguments& given, const std::vector<std::string>& /*words*/, const command& /*chosen*/) const override {
    given.fits_before_toys = !given.tables.empty();
  }

  [[nodiscard]] std::unique_ptr<problem> declared(const arguments& /*given*/) const override { return model_->clone(); }

  std::vector<std::string> restore(problem& model, const json& saved) const override {
    return restore_parameters(model, model_->parameters(), saved);
  }

  void add_data(problem& model, const arguments& given) const override {
    std::vector<table_source> tables;
    for (const std::string& list : given.tables) tables.push_back(table_file(list, table_format(given, tables.size())));
    if (!tables.empty()) model.take_data(tables);
  }

  [[nodiscard]] std::vector<systematic_group> variations(const arguments& /*given*/) const override { return groups_; }

  [[nodiscard]] reporter examine(const problem& model, const arguments& given,
                                 const work_monitor& /*monitor*/) const override {
    const std::shared_ptr<const problem> kept = shown_copy(model);
    return [kept, this, derived = shown_quantities(*kept, {.seed = given.seed, .threads = given.threads}, true)](
               const study_results& results) {
      document own = plain_document(*kept, derived, results);
      own.title = title;
      own.sections.back().write = [&kept = *kept, this](json& out) {
        out["model"]["parameters"] = states_json(kept, model_->parameters());
      };
      return own;
    };
  }

 private:
  /// Models that differ in a parameter give independent samples under one seed.
  static void generate_tables(session& run) {
    std::uint64_t seed = run.given.seed;
    for (const double value : run.model->values())
      seed = random_stream(seed ^ std::bit_cast<std::uint64_t>(value), random_purpose::generation, 0).bits();
    random_stream random(seed, random_purpose::generation, 0);
    run.model->prepare_toys({.fit = run.options});
    write_simulated(run, run.model->simulated(random)->data(), {});
  }

  std::unique_ptr<const problem> model_;
  std::vector<systematic_group> groups_;
};

}  // namespace amp::detail
