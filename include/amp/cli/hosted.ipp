#pragma once

#include <mutex>
#include <sstream>

#include <amp/cli/command_json.hpp>
#include <amp/cli/hosted.hpp>
#include <amp/cli/invocation.hpp>
#include <amp/cli/paused_main.hpp>
#include <amp/inference/outside_objective.hpp>
#include <amp/report/result_json.hpp>
#include <amp/report/sketch_json.hpp>

namespace amp::detail {

/// The command that only a host has. It leaves the function in `made`.
inline command likelihood_command(std::unique_ptr<outside_objective>* made) {
  const auto make = [made](session& run) {
    for (const parameter& p : run.model->used_parameters()) {
      if (p.blind) throw input_error("the likelihood would give the blind '" + p.name + "' away; it needs --unblind");
    }
    run.output.say(notes_text(run.model->prepare()));
    *made = std::make_unique<outside_objective>(*run.model, run.options);
    run.output.say(notes_text((*made)->notes()));
  };
  return {"likelihood",
          "The negative log-likelihood as a function of the floating parameters",
          {.data = data_use::required, .writes_table = true},
          {},
          make};
}

class started_program final : public hosted_program, public std::enable_shared_from_this<started_program> {
 public:
  started_program(main_function start, const std::vector<std::string>& words, std::string file)
      : file_(std::move(file)), main_(start, words) {
    if (main_.program().make_frontend) kind_ = main_.program().make_frontend();
    model_files_ = named_files::lists();
    notes_ = named_files::take_notes();
  }

  [[nodiscard]] std::string description() const override {
    json all{{"title", "A calculation"}, {"modes", json::array()}, {"files", json::array()}, {"notes", notes_}};
    for (const std::string& list : model_files_) {
      for (const listed_file& file : files_in(list)) all["files"].push_back(file.path);
    }
    if (!kind_) {
      all["commands"] = calculation_json();
      return text_of(all, -1);
    }
    std::vector<command> commands = commands_of(*kind_);
    commands.push_back(likelihood_command(nullptr));
    all["title"] = kind_->title;
    all["modes"] = mapped(kind_->modes(), [](const auto& mode) { return mode.first; });
    all["commands"] = commands_json(*kind_, commands);
    return text_of(all, -1);
  }

  [[nodiscard]] std::unique_ptr<hosted_call> call() const override {
    return std::make_unique<own_call>(shared_from_this());
  }

 private:
  class own_call final : public hosted_call {
   public:
    explicit own_call(std::shared_ptr<const started_program> program) : program_(std::move(program)) {
      caller.program = program_->file_;
      caller.model_files = program_->model_files_;
    }

    bool run(const std::vector<std::string>& words) override {
      const heeded_flag heeded(&stop);
      if (!program_->kind_) {
        invocation_.run(program_->main_.program().calculate, words);
        return true;
      }
      std::vector<std::string> line{"amp"};
      append(line, words);
      return invocation_.run(*program_->kind_, line, {likelihood_command(&likelihood_)});
    }

    [[nodiscard]] std::string text() const override { return heard_.str(); }
    std::string tables() override { return text_of(tables_json(invocation_.results(false)), -1); }

    std::string figures() override {
      const heeded_flag heeded(&stop);
      return text_of(figures_json(invocation_.results(true)), -1);
    }

    void write_json(const std::string& path) override { invocation_.write_json(path, caller.result); }

    void write_report(const std::string& page) override {
      const heeded_flag heeded(&stop);
      invocation_.write_report(page);
    }

    objective* likelihood() override { return likelihood_.get(); }
    [[nodiscard]] std::vector<parameter> floating() const override { return likelihood_->parameters(); }

   private:
    std::shared_ptr<const started_program> program_;
    std::ostringstream heard_;
    invocation invocation_{heard_, heard_, &caller};
    std::unique_ptr<outside_objective> likelihood_;
  };

  std::string file_;
  paused_main main_;
  std::shared_ptr<const frontend> kind_;  // null for a calculation
  std::set<std::string> model_files_;
  std::vector<std::string> notes_;  // of reading those
};

AMP_INLINE void leave_hosted_main(int status) { paused_main::leave(status); }

AMP_INLINE std::shared_ptr<const hosted_program> host_main(main_function start, const std::vector<std::string>& words,
                                                           const std::string& file) {
  static std::mutex one_at_a_time;  // since they share the list of files
  const std::scoped_lock lock(one_at_a_time);
  named_files::forget();
  return std::make_shared<const started_program>(start, words, file);
}

}  // namespace amp::detail
