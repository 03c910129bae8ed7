// The seam between the command line and a kind of problem. The commands that fit are written once, in commands.hpp. A
// frontend adds how its data are given, what it reports of a fit, and any commands of its own.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/option_list.hpp>
#include <amp/report/results.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

class session;

struct command {
  std::string name;
  std::string help;
  command_traits traits;
  std::function<void(const option_list&)> add_options;  ///< Its own. It may be empty.
  std::function<void(session&)> run;
};

/// Gives a problem's own sections, with whatever the studies have found so far. They refer to it, and to that.
using reporter = std::function<document(const study_results&)>;

class frontend {
 public:
  frontend() = default;
  frontend(const frontend&) = delete;
  frontend& operator=(const frontend&) = delete;
  virtual ~frontend() = default;

  std::string title;  ///< For --help.
  std::vector<command> own_commands;
  std::string default_command;   ///< What the program does when it is given none.
  bool has_systematics = false;  ///< It has variations, or inputs with errors.

  /// A command that another frontend runs, with the words that it gets.
  struct delegation {
    const frontend* kind;
    std::string mode;  ///< The part of a joint result that --from takes.
    std::vector<std::string> words;
  };

  /// Those of a joint fit, with their names.
  [[nodiscard]] virtual std::vector<std::pair<std::string, const frontend*>> modes() const { return {}; }
  /// Who runs this command line: by default this frontend.
  [[nodiscard]] virtual delegation delegated(const std::vector<std::string>& words) const { return {this, "", words}; }

  /// Those of its data and its model, for one command.
  virtual void add_options(const option_list& options, const command& chosen) const = 0;
  /// The words that are left once it has taken out any that it parses itself.
  [[nodiscard]] virtual std::vector<std::string> common_words(const std::vector<std::string>& words,
                                                              const command& /*chosen*/) const {
    return words;
  }
  /// After parsing. `words` are all of them.
  virtual void complete(arguments& /*given*/, const std::vector<std::string>& /*words*/,
                        const command& /*chosen*/) const {}

  /// The problem as its file and the frontend's own options have it, still without data.
  [[nodiscard]] virtual std::unique_ptr<problem> declared(const arguments& given) const = 0;
  /// For --from. Returns a note for each way in which the two models differ.
  virtual std::vector<std::string> restore(problem& model, const json& saved) const = 0;
  virtual void add_data(problem& model, const arguments& given) const = 0;
  [[nodiscard]] virtual std::vector<systematic_group> variations(const arguments& given) const = 0;

  /// Works out what comes with every result, such as fractions. `model` may have a last_fit(). It has the true
  /// values, so the sections must be those of its shown_copy. The reporter gets results that are blinded already.
  [[nodiscard]] virtual reporter examine(const problem& model, const arguments& given,
                                         const work_monitor& monitor) const = 0;
};

}  // namespace amp::detail
