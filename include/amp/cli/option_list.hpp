// Adds options to one command, and stores their values in `arguments`.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <amp/cli/arguments.hpp>

namespace amp::detail {

// NOLINTBEGIN(modernize-use-nodiscard): the option is returned only for further settings
struct option_list {
  CLI::App& app;
  arguments& to;

  CLI::Option* text(const std::string& name, std::string& target, const char* form, const std::string& help) const {
    return app.add_option(name, target, help)->type_name(form);
  }

  CLI::Option* texts(const std::string& name, std::vector<std::string>& target, const char* form,
                     const std::string& help) const {
    return app.add_option(name, target, help)->allow_extra_args(false)->type_name(form);
  }

  CLI::Option* flag(const std::string& name, bool& target, const std::string& help) const {
    return app.add_flag(name, target, help);
  }

  CLI::Option* number(const std::string& name, double& target, const std::string& help) const {
    const auto store = [=, &target](const std::string& word) { target = number_in(word, name); };
    return app.add_option_function<std::string>(name, store, help)->type_name("X");
  }

  CLI::Option* count(const std::string& name, std::size_t& target, double least, double most,
                     const std::string& help) const {
    const auto store = [=, &target](const std::string& word) { target = count_in(word, name, least, most); };
    return app.add_option_function<std::string>(name, store, help)->type_name("N");
  }

  /// One whose order among the others of its group matters: see `in_order`.
  CLI::Option* ordered(const char* group, const char* name, const char* form, const std::string& help) const {
    return app.add_option(name)->description(help)->type_name(form)->group(group)->take_all()->allow_extra_args(false);
  }

  /// With a `prefix` other than "--" they are for one kind of file, and `same_help` says which.
  void table_reading(const std::string& prefix, reading_options& target, const char* same_help = nullptr) const {
    const auto help = [&](const char* own) { return same_help != nullptr ? same_help : own; };
    texts(prefix + "columns", target.columns, "A,B,_,...", help("A name for each column, in place of any header"))
        ->delimiter(',')
        ->group("Reading");
    texts(prefix + "rename", target.renamed, "OLD=NEW", help("Another name for a column, as in sw=weight"))
        ->delimiter(',')
        ->group("Reading");
    text(prefix + "tree", target.tree, "NAME", help("The tree of a ROOT file"))->group("Reading");
    CLI::Option* cut = texts(prefix + "cut", target.cuts, "EXPRESSION",
                             help("A condition on columns and invariants; one for all samples, or one for each"))
                           ->group("Reading");
    if (prefix != "--" && prefix != "--mc-") cut->expected(1);
    if (prefix == "--")
      flag("--allow-repeats", to.allow_repeats, "Take events that repeat, as for a bootstrap")->group("Reading");
  }

  /// After parsing: the options of a group, and those named in `more`, as they were given.
  [[nodiscard]] std::vector<model_edit> in_order(const std::string& group,
                                                 const std::vector<std::string>& more = {}) const {
    std::vector<model_edit> given;
    for (const CLI::Option* option : app.parse_order()) {
      const std::string name = option->get_name();
      if (option->get_group() == group || contains(more, name))
        given.push_back({name, option->results().at(std::ranges::count(given, name, &model_edit::option))});
    }
    return given;
  }

  /// After parsing. It refuses an empty name of a file, as from a variable of the shell that is not set.
  void collect() const {
    for (const CLI::Option* option : app.parse_order()) {
      const bool names_a_file = option->get_type_name().find("FILE") != std::string::npos || option->get_positional();
      if (names_a_file && contains(option->results(), "")) throw input_error(option->get_name() + " is empty");
    }
    to.edits = in_order("Model");
    to.sample_options = in_order("Samples", {"--cut", "--mc-cut"});
  }
};
// NOLINTEND(modernize-use-nodiscard)

}  // namespace amp::detail
