// The commands of a program and their options, as JSON for a host.
#pragma once

#include <string>
#include <vector>

#include <amp/cli/parser.hpp>

namespace amp::detail {

/// Adds those that `options` lacks.
inline void add_options_json(json& options, const CLI::App& app) {
  for (const CLI::Option* option : app.get_options()) {
    const std::string name = option->get_name();
    if (name == "--help" || options.contains(name)) continue;
    options[name] = {{"form", option->get_type_name()},
                     {"help", option->get_description()},
                     {"is_flag", option->get_expected_max() == 0},
                     {"is_required", option->get_required()},
                     {"is_of_sample", option->get_group() == "Samples"}};
  }
}

/// A command of a joint fit has the options of its modes too.
inline void add_command_json(json& entry, const frontend& kind, const command& chosen) {
  arguments unused;
  CLI::App app;
  const option_list add{app, unused};
  add_common_options(add, chosen.traits);
  kind.add_options(add, chosen);
  if (chosen.add_options) chosen.add_options(add);
  if (chosen.run) entry["writes_table"] = chosen.traits.writes_table;
  add_options_json(entry["options"], app);
  for (const auto& [name, mode] : kind.modes()) {
    const std::size_t own = index_in(mode->own_commands, chosen.name, &command::name);
    if (chosen.run) add_command_json(entry, *mode, chosen);
    if (own < mode->own_commands.size()) add_command_json(entry, *mode, mode->own_commands[own]);
  }
}

inline json commands_json(const frontend& kind, const std::vector<command>& commands) {
  json all;
  for (const command& each : commands) {
    all[each.name]["help"] = each.help;
    add_command_json(all[each.name], kind, each);
  }
  arguments unused;
  CLI::App app;
  const CLI::App& merge = *add_merge(app, unused);
  all["merge"] = {{"help", merge.get_description()}, {"writes_table", false}};
  add_options_json(all["merge"]["options"], merge);
  return all;
}

/// A program without commands has one for a host.
inline json calculation_json() {
  arguments unused;
  CLI::App app;
  add_outputs({app, unused}, true);
  json entry{{"help", "Compute the measurements"}, {"writes_table", false}};
  add_options_json(entry["options"], app);
  return {{"calculate", entry}};
}

}  // namespace amp::detail
