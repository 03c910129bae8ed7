// The command line, parsed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/core/limits.hpp>
#include <amp/core/process_group.hpp>
#include <amp/io/fields.hpp>
#include <amp/io/file_list.hpp>
#include <amp/io/shard.hpp>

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
};

struct arguments {
  std::string command;
  std::vector<std::string> words;  ///< Those that a result depends on.
  std::string out;
  std::string tag_out;
  std::string report;
  std::string from;
  std::vector<model_edit> edits;
  std::size_t seed = 1;
  std::size_t threads = 0;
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
  bool conjugate = false;

  std::vector<sample_files> samples;  ///< At least one, perhaps without files.
  bool flat_background = false;
  bool plain_weights = false;
  std::string weights_column = "signal";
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

  [[nodiscard]] std::vector<std::string> input_files() const {
    std::vector<std::string> files{from, binning, efficiency == "flat" ? "" : efficiency};
    const auto add_events = [&](const std::string& list) {
      for (const auto& file : list.empty() ? std::vector<listed_file>{} : files_in(list)) files.push_back(file.path);
    };
    add_events(events);
    for (const auto* lists : {&tables, &model_files}) std::ranges::for_each(*lists, add_events);
    for (const auto& own : samples) {
      for (const auto* list :
           {&own.data, &own.mc, &own.background_sample, &own.weights, &own.generated, &own.tag_data, &own.tag_mc})
        add_events(*list);
      files.push_back(own.background_histogram);
    }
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

inline void assign(sample_files& files, const std::string& option, const std::string& text) {
  static const std::map<std::string, std::string sample_files::*> members{
      {"--data", &sample_files::data},
      {"--mc", &sample_files::mc},
      {"--purity", &sample_files::purity},
      {"--weights", &sample_files::weights},
      {"--generated", &sample_files::generated},
      {"--tag", &sample_files::tag},
      {"--pair-state", &sample_files::pair_state},
      {"--tag-data", &sample_files::tag_data},
      {"--tag-mc", &sample_files::tag_mc},
      {"--background-sample", &sample_files::background_sample},
      {"--background-histogram", &sample_files::background_histogram}};
  if (option.ends_with("-cut")) {
    (option == "--cut" ? files.cut : files.mc_cut) = text;
  } else if (text.empty()) {
    throw input_error(option + " is empty");
  } else {
    files.*members.at(option) = text;
  }
}

/// Pairs the files in order. An option that is given for fewer than all samples belongs to the one that it follows. A
/// single cut holds for all.
inline std::vector<sample_files> pair_samples(std::vector<model_edit> given) {
  const auto count = [&](const std::string& option) { return std::ranges::count(given, option, &model_edit::option); };
  for (const std::string option : {"--cut", "--mc-cut"}) {
    if (count(option) == 1) std::erase_if(given, [&](const model_edit& each) { return each.option == option; });
  }
  if (count("--mc") > 0 && count("--data") > 0 && count("--data") != count("--mc"))
    throw input_error("each --data needs one --mc");
  std::vector<sample_files> samples(std::max({count("--data"), count("--mc"), std::ptrdiff_t{1}}));
  const bool interleaved = std::ranges::adjacent_find(given, {}, &model_edit::option) == given.end();
  std::map<std::string, std::size_t> reached;
  for (const auto& [option, text] : given) {
    const std::size_t begun = std::max(reached["--data"], reached["--mc"]);
    if (option == "--conjugate") {
      const bool has_one_file = count("--mc") == 0 || count("--data") == 0;
      if (begun == 0 || !(has_one_file || (interleaved && reached["--data"] == reached["--mc"])))
        throw input_error("put --conjugate right after the --data and --mc that it belongs to");
      samples[begun - 1].conjugate = true;
      continue;
    }
    const bool in_order = count(option) == std::ssize(samples);
    if (!in_order && (!interleaved || begun <= reached[option])) {
      throw input_error("give one " + option +
                        " for each sample, or put it right after the --data and --mc that it belongs to");
    }
    reached[option] = in_order ? reached[option] + 1 : begun;
    assign(samples[reached[option] - 1], option, text);
  }
  return samples;
}

/// A pattern that the shell has expanded becomes one list again: files that follow a file of events join it.
inline std::vector<std::string> with_patterns_joined(int argc, const char* const* argv) {
  static const std::set<std::string> before_events{
      "read",        "eval",      "count",      "--data",  "--mc", "--background-sample",
      "--generated", "--weights", "--tag-data", "--tag-mc"};
  std::vector<std::string> words(argv, argv + std::min(argc, 1));
  bool takes_more = false;
  for (int k = 1; k < argc; ++k) {
    const std::string word = argv[k];
    if (std::error_code absent;
        takes_more && !word.starts_with('-') && std::filesystem::is_regular_file(word, absent)) {
      words.back() += ',' + word;
      continue;
    }
    const bool is_positional = k > 2 && !std::string_view(argv[1]).starts_with('-') &&
                               before_events.contains(argv[1]) && words.size() > 2 && !words.back().starts_with("--") &&
                               !word.starts_with('-');
    takes_more = (word.starts_with("--")
                      ? word.find('=') != std::string::npos && before_events.contains(word.substr(0, word.find('=')))
                      : k > 1 && before_events.contains(words.back())) ||
                 is_positional;
    words.push_back(word);
  }
  return words;
}

}  // namespace amp::detail
