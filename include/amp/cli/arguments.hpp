// The command line, parsed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/host.hpp>
#include <amp/core/error.hpp>
#include <amp/core/fields.hpp>
#include <amp/core/limits.hpp>
#include <amp/core/process_group.hpp>
#include <amp/events/file_list.hpp>
#include <amp/inference/shard.hpp>

namespace amp::detail {

/// An option such as --set or --without. They apply in the order given.
struct model_edit {
  std::string option;
  std::string text;
};

struct sample_files {
  std::string data;
  std::string mc;
  std::string purity;
  std::string background_sample;
  std::string background_histogram;
  std::string weights;
  std::string generated;
  std::string tag;
  std::string pair_state;
  std::string tag_data;
  std::string tag_mc;
  std::optional<std::string> cut;  ///< Its own, where the samples have different ones.
  std::optional<std::string> mc_cut;
  bool conjugate = false;
};

/// How to read the files of one kind. What is empty is taken from the data's.
struct reading_options {
  std::vector<std::string> particles;
  std::vector<std::string> columns;
  std::vector<std::string> renamed;
  std::string tree;
  std::vector<std::string> cuts;  ///< One for all samples, or one for each.
  std::string flat_in_square;     ///< Of Monte Carlo.
};

enum class data_use { none, optional, required };

/// What the parts of the program around a command must know of it.
struct command_traits {
  data_use data = data_use::none;
  bool fits = false;          ///< It takes --starts and --report.
  bool writes_table = false;  ///< --out gets events or a table, and no JSON.
  bool uses_all_processes = false;
  std::vector<std::string> divided_stages = {};  ///< The tasks that --shard divides. Without any it takes no --shard.
};

struct arguments {
  host* caller = nullptr;  ///< Null for a program of its own.
  std::string command;
  command_traits traits;
  std::vector<std::string> words;  ///< Those that a result depends on.
  std::string out;
  std::string tag_out;
  std::string report;
  std::string from;
  std::vector<model_edit> edits;
  std::size_t seed = 1;
  std::size_t threads = 0;
  std::string device;  ///< Empty if none was named.
  process_group processes;
  std::optional<shard> own_shard;        ///< From --shard, and still without stages.
  std::vector<std::string> shard_files;  ///< To merge.
  std::shared_ptr<const shard> merged;
  std::string events;
  reading_options reading;
  reading_options mc_reading;
  reading_options background_reading;
  reading_options generated_reading;
  reading_options tag_reading;
  bool mass_constraint = false;
  bool drop_bad_events = false;
  bool allow_repeats = false;
  std::size_t count = 0;  ///< Of events or of toys.
  bool flat = false;
  std::string square;  ///< The pair of a square Dalitz plot that generated events are flat in.
  bool conjugate = false;
  std::string distribution;  ///< Of a serialised model.

  std::vector<model_edit> sample_options;  ///< In the order given.
  std::vector<sample_files> samples;       ///< From those: for an amplitude model at least one, perhaps without files.
  std::vector<std::string> groups;
  bool flat_background = false;
  bool plain_weights = false;
  std::string weights_column;
  std::vector<std::string> kernel_variables;
  double smoothing = 1;
  std::string efficiency;
  std::vector<std::string> vetoes;

  std::size_t starts = 0;
  bool asymmetric = false;
  bool goodness = false;
  std::size_t draws = 0;
  std::string production_asymmetry;
  std::string detection_asymmetry;
  bool stepwise = false;
  double threshold = 5;
  std::vector<std::string> scanned;
  std::size_t points = 0;
  std::size_t toy_events = 0;
  double sideband = 0;
  bool phases = false;
  std::size_t bins = 0;
  std::string binning;

  std::vector<std::string> tables;       ///< The data of a yield fit.
  std::vector<std::string> model_files;  ///< Those that the model's file names.
  std::string part;
  double confidence = 0.9;
  double relative_error = 0;
  bool fits_before_toys = false;  ///< Toys are of the model as it is fitted to the data, and not as it stands.

  std::vector<arguments> modes;  ///< Of a joint fit: for each mode, these with its own options added.

  /// Whether the goodness of fit is to be tested. A caller that holds the report wants just its plots.
  [[nodiscard]] bool wants_goodness() const {
    return goodness || command == "analyse" || (!report.empty() && !(caller != nullptr && host::holds(report)));
  }

  /// The JSON that the caller holds under this name, or null.
  [[nodiscard]] const std::string* held_text(const std::string& name) const {
    return caller != nullptr && caller->documents.contains(name) ? &caller->documents.at(name) : nullptr;
  }

  [[nodiscard]] std::vector<std::string> input_files() const {
    std::vector<std::string> files{from};
    const auto add_events = [&](const std::string& list) {
      for (const auto& file : list.empty() ? std::vector<listed_file>{} : files_in(list)) files.push_back(file.path);
    };
    for (const std::string& list : {binning, efficiency == "flat" ? "" : efficiency, events}) add_events(list);
    for (const auto* lists : {&tables, &model_files}) std::ranges::for_each(*lists, add_events);
    for (const auto& own : samples) {
      for (const auto* list :
           {&own.data, &own.mc, &own.background_sample, &own.weights, &own.generated, &own.tag_data, &own.tag_mc})
        add_events(*list);
      add_events(own.background_histogram);
    }
    for (const arguments& mode : modes) append(files, mode.input_files());
    std::set<std::string> seen{""};
    std::erase_if(files, [&](const std::string& file) { return !seen.insert(file).second; });
    return files;
  }
};

inline double number_in(const std::string& text, const std::string& context) {
  const auto value = parse_number(text);
  if (!value || std::isnan(*value)) throw input_error(context + ": '" + text + "' is not a number");
  return *value;
}

/// It may be written as 1e6.
inline std::size_t count_in(const std::string& text, const std::string& context, double least, double most) {
  const double value = number_in(text, context);
  if (value != std::floor(value) || value < least || value > most) {
    throw input_error(context + ": '" + text + "' is not a whole number from " + std::to_string(std::lround(least)) +
                      " to " + std::to_string(std::lround(most)));
  }
  return static_cast<std::size_t>(value);
}

/// "I/N".
inline shard shard_in(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw input_error("--shard " + text + ": write it as I/N, such as 3/7");
  const std::size_t count = count_in(text.substr(slash + 1), "--shard " + text, 1, limits::shards);
  return {count_in(text.substr(0, slash), "--shard " + text, 0, static_cast<double>(count)), count};
}

/// "LOW:HIGH". With `defaults`, either may be left out.
inline std::pair<double, double> range_in(const std::string& text, const std::string& context,
                                          const std::optional<std::pair<double, double>>& defaults = {}) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) throw input_error(context + ": two numbers must follow, with ':' between them");
  return {defaults && colon == 0 ? defaults->first : number_in(text.substr(0, colon), context),
          defaults && colon + 1 == text.size() ? defaults->second : number_in(text.substr(colon + 1), context)};
}

}  // namespace amp::detail
