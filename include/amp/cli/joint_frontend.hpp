// The frontend of a joint fit. Each mode keeps its own: the options after `--mode NAME` go to it, and its sections go
// into the result under its name.
#pragma once

#include <algorithm>
#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/parser.hpp>
#include <amp/cli/run.hpp>
#include <amp/inference/joint_problem.hpp>
#include <amp/report/mode_sections.hpp>
#include <amp/report/veil.hpp>

namespace amp::detail {

/// A command line, cut at each `--mode NAME`.
struct mode_words {
  std::vector<std::string> before;                 ///< The first mode.
  std::vector<std::vector<std::string>> of_modes;  ///< In the order of the model's modes.
  std::vector<std::size_t> named;                  ///< The modes, as they were given.

  mode_words(const std::vector<std::string>& words, const std::vector<std::string>& names) : of_modes(names.size()) {
    std::vector<std::string>* current = &before;
    for (std::size_t k = 0; k < words.size(); ++k) {
      if (words[k] != "--mode" && !words[k].starts_with("--mode=")) {
        current->push_back(words[k]);
        continue;
      }
      const bool is_apart = words[k] == "--mode" && k + 1 < words.size();
      const std::string name = is_apart ? words[++k] : words[k].substr(std::min(words[k].size(), std::size_t{7}));
      if (!contains(names, name)) throw unknown_name("mode", name, names);
      find_or_add(named, index_in(names, name));
      current = &of_modes[index_in(names, name)];
    }
  }
};

inline std::vector<std::string> parameters_moved_by(const std::vector<systematic_group>& groups) {
  std::vector<std::string> names;
  for (const systematic_group& group : groups) {
    for (const systematic_source& source : group.sources)
      append(names, mapped(source.changes, &problem_change::parameter));
  }
  return names;
}

class joint_frontend final : public frontend {
 public:
  joint_frontend(const joint_model& model, std::vector<systematic_group> groups)
      : modes_(model.modes), groups_(std::move(groups)) {
    has_systematics = !groups_.empty();
    for (const joint_model::entry& mode : modes_) {
      const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
      if (mode.name.empty() || !std::ranges::all_of(mode.name, is_plain))
        throw input_error("the name of a mode is made of letters, digits and _, and '" + mode.name + "' is not");
      names_.push_back(mode.name);
      const frontend& own = *kinds_.emplace_back(mode.make_frontend());
      has_systematics |= own.has_systematics;
      for (const command& each : own.own_commands) {
        if (!contains(own_commands, each.name, &command::name))
          own_commands.push_back({each.name, "With --mode NAME: " + each.help, {}, {}, {}});
      }
    }
    title = "Joint fit of " + joined(names_, ", ");
  }

  [[nodiscard]] std::vector<std::pair<std::string, const frontend*>> modes() const override {
    std::vector<std::pair<std::string, const frontend*>> all;
    for (const auto& kind : kinds_) all.emplace_back(names_[all.size()], kind.get());
    return all;
  }

  /// A mode runs the commands of its own.
  [[nodiscard]] delegation delegated(const std::vector<std::string>& words) const override {
    const mode_words split(words, names_);
    const std::string chosen = words.size() > 1 ? words[1] : "";
    if (!contains(own_commands, chosen, &command::name) && (chosen != "describe" || split.named.empty()))
      return {this, "", words};
    if (split.named.size() != 1) throw input_error(chosen + " takes one --mode: " + joined(names_, " or "));
    delegation result{kinds_[split.named[0]].get(), names_[split.named[0]], split.before};
    append(result.words, split.of_modes[split.named[0]]);
    return result;
  }

  void add_options(const option_list& add, const command& chosen) const override {
    if (chosen.traits.data == data_use::none) return;
    std::string help =
        "The options of a mode, such as its --data, follow its --mode NAME.\nBefore the first --mode they hold for "
        "all.\n";
    for (std::size_t m = 0; m < kinds_.size(); ++m) {
      arguments unused;
      CLI::App own;
      own.set_help_flag();
      kinds_[m]->add_options({own, unused}, chosen);
      const std::string text = own.help();
      help +=
          "\n--mode " + names_[m] + '\n' + text.substr(std::min(text.find('\n', text.find("[OPTIONS]")), text.size()));
    }
    add.app.footer(help);
  }

  [[nodiscard]] std::vector<std::string> common_words(const std::vector<std::string>& words,
                                                      const command& chosen) const override {
    const mode_words split(words, names_);
    if (contains(words, "--help") || contains(words, "-h")) return {words[0], words[1], "--help"};
    if (contains(split.before, "--data"))
      throw input_error("--data follows the --mode that it belongs to: " + joined(names_, " or "));
    std::vector<std::string> common = split.before;
    arguments unused;
    for (std::size_t m = 0; m < kinds_.size(); ++m) common = parse_mode(m, common, chosen, unused, false);
    for (const std::size_t m : split.named) {
      const std::vector<std::string> others = parse_mode(m, split.of_modes[m], chosen, unused, false);
      refuse_ambiguous_terms(m, others);
      append(common, others);
    }
    return common;
  }

  /// A mode takes those of its options that stand before the first --mode, too.
  void complete(arguments& given, const std::vector<std::string>& words, const command& chosen) const override {
    const mode_words split(words, names_);
    std::vector<arguments> all(kinds_.size(), given);
    for (std::size_t m = 0; m < all.size(); ++m) {
      std::vector<std::string> own = split.before;
      append(own, split.of_modes[m]);
      for (const char* listed : {"--cut", "--mc-cut", "--purity"}) {
        if (contains(split.before, listed) && contains(split.of_modes[m], listed))
          throw input_error(fmt::format("give {} before the first --mode, or after each", listed));
      }
      parse_mode(m, own, chosen, all[m], true);
      in_mode(m, [&] { kinds_[m]->complete(all[m], words, chosen); });
    }
    given.fits_before_toys = std::ranges::all_of(all, &arguments::fits_before_toys);
    given.modes = std::move(all);
  }

  [[nodiscard]] std::unique_ptr<problem> declared(const arguments& given) const override {
    std::vector<problem_mode> all;
    for (std::size_t m = 0; m < kinds_.size(); ++m)
      in_mode(m, [&] { all.emplace_back(names_[m], *kinds_[m]->declared(given.modes[m]), modes_[m].own); });
    return std::make_unique<joint_problem>(all);
  }

  std::vector<std::string> restore(problem& model, const json& saved) const override {
    if (!saved.contains("modes")) throw input_error("this is not the result of a joint fit");
    std::vector<std::string> notes;
    for_each_mode(model, [&](problem& mode, std::size_t m) {
      if (!saved["modes"].contains(names_[m])) throw input_error("the result has no such mode");
      for (const std::string& note : kinds_[m]->restore(mode, saved["modes"][names_[m]]))
        notes.push_back(names_[m] + ": " + note);
    });
    return notes;
  }

  void add_data(problem& model, const arguments& given) const override {
    for_each_mode(model, [&](problem& mode, std::size_t m) { kinds_[m]->add_data(mode, given.modes[m]); });
  }

  /// A mode's own variations change just that mode, and join the group of the same name. A shared parameter moves in
  /// all modes at once, and only the first that varies it counts.
  [[nodiscard]] std::vector<systematic_group> variations(const arguments& given) const override {
    const std::unique_ptr<problem> whole = declared(given);
    std::vector<systematic_group> all = groups_;
    for (std::size_t m = 0; m < kinds_.size(); ++m) {
      const std::vector<std::string> varied = parameters_moved_by(all);
      for (systematic_group group : kinds_[m]->variations(given.modes[m])) {
        for (systematic_source& source : group.sources) {
          const auto is_common = [&](const problem_change& change) {
            return whole->has_parameter(change.parameter) && !whole->has_parameter(names_[m] + '.' + change.parameter);
          };
          std::erase_if(source.changes, [&](const problem_change& change) {
            return is_common(change) && contains(varied, change.parameter);
          });
          for (problem_change& change : source.changes) {
            if (!is_common(change)) change = within_mode(names_[m], change);
          }
        }
        const std::size_t known = index_in(all, group.name, &systematic_group::name);
        known < all.size() ? append(all[known].sources, group.sources) : all.push_back(group);
      }
    }
    return all;
  }

  [[nodiscard]] reporter examine(const problem& model, const arguments& given,
                                 const work_monitor& monitor) const override {
    const std::shared_ptr<const problem> whole = shown_copy(model);
    std::vector<std::shared_ptr<const problem>> parts;
    std::vector<reporter> reporters;
    for (std::size_t m = 0; m < kinds_.size(); ++m) {
      const std::unique_ptr<problem> truth = static_cast<const joint_problem&>(model).mode(names_[m]);
      reporters.push_back(kinds_[m]->examine(*truth, given.modes[m], monitor));
      parts.push_back(shown_copy(*truth));
    }
    const bool has_errors = model.last_fit() != nullptr && model.last_fit()->converged;
    const auto derived = has_errors ? shown_quantities(*whole, {.seed = given.seed, .threads = given.threads}, true)
                                    : std::vector<derived_value>{};
    const auto of_modes = std::make_shared<std::vector<study_results>>(parts.size());
    return [=, this](const study_results& results) {
      document all = plain_document(*whole, derived, results);
      all.title = title;
      all.sections.back() = {
          .write = [whole](json& out) { out["shared"] = static_cast<const joint_problem&>(*whole).shared(); }};
      for (std::size_t m = 0; m < parts.size(); ++m) {
        const study_results& own = (*of_modes)[m] = results_of_mode(names_[m], *parts[m], results);
        append(all.sections, sections_of_mode(names_[m], *parts[m], reporters[m](own)));
      }
      return all;
    };
  }

 private:
  /// Names the mode in any error.
  void in_mode(std::size_t m, const std::function<void()>& work) const {
    try {
      work();
    } catch (const input_error& error) {
      throw input_error("--mode " + names_[m] + ": " + error.what());
    }
  }

  void for_each_mode(problem& model, const std::function<void(problem&, std::size_t)>& work) const {
    model.change_modes([&](problem& mode, const std::string& name) {
      in_mode(index_in(names_, name), [&] { work(mode, index_in(names_, name)); });
      return true;
    });
  }

  /// After a --mode, the bare name of a term could mean that mode's or every mode's.
  void refuse_ambiguous_terms(std::size_t m, const std::vector<std::string>& words) const {
    for (std::size_t k = 0; k < words.size(); ++k) {
      const std::string option = words[k].substr(0, words[k].find('='));
      if ((option != "--with" && option != "--without") || (option == words[k] && k + 1 == words.size())) continue;
      const std::string term = option == words[k] ? words[k + 1] : words[k].substr(option.size() + 1);
      if (!contains(names_, term.substr(0, term.find('.'))))
        throw input_error(fmt::format("write {0} {1}.{2} for one mode, or {0} {2} before the first --mode for all",
                                      option, names_[m], term));
    }
  }

  /// Returns the words that are not the mode's own. Unless `is_whole`, some of its required options may be elsewhere.
  // NOLINTNEXTLINE(modernize-use-nodiscard): it also fills `to`
  std::vector<std::string> parse_mode(std::size_t m, std::vector<std::string> words, const command& chosen,
                                      arguments& to, bool is_whole) const {
    CLI::App app;
    app.allow_extras();
    kinds_[m]->add_options({app, to}, chosen);
    for (CLI::Option* option : app.get_options()) option->required(is_whole && option->get_required());
    words.insert(words.begin(), names_[m]);
    std::ostringstream unheard;
    const std::vector<model_edit> edits = to.edits;
    in_mode(m, [&] {
      parse_words(app, words, unheard);
      option_list{app, to}.collect();
    });
    to.edits = edits;
    return app.remaining();
  }

  std::vector<joint_model::entry> modes_;
  std::vector<systematic_group> groups_;
  std::vector<std::string> names_;
  std::vector<std::shared_ptr<const frontend>> kinds_;
};

}  // namespace amp::detail
