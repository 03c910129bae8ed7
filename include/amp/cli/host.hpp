// What a caller in the same process, such as Python, has in place of a command's files and terminal.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <amp/inference/monitor.hpp>

namespace amp::detail {

struct held_tables;

/// A table that a command has written to memory.
struct held_output {
  std::string name;  ///< That of the option's value, such as "<out>", or "<out>-PART".
  std::vector<std::string> columns;
  std::vector<double> numbers;  ///< Row by row.
  std::vector<std::string> labels;
};

struct host {
  std::shared_ptr<const held_tables> tables;
  std::map<std::string, std::string> documents;  ///< The JSON of maps and results, by the names that they stand under.
  std::string program;                           ///< The file that holds the model's code.
  std::set<std::string> model_files;             ///< Those that the model's source has named.
  std::function<void(const progress&)> on_progress;

  std::vector<held_output> written;
  std::string result;  ///< What --out would get, if that is JSON.

  /// Whether an output of this name stays in memory.
  static bool holds(const std::string& output) { return output.starts_with('<'); }
};

}  // namespace amp::detail
