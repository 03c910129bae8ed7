#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <amp/analysis/run_amplitudes.hpp>
#include <amp/yields/run_yields.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/models.hpp"

namespace support {

/// Runs programs in a folder. A word "@name" is a file there.
class command_line {
 public:
  scratch_folder folder;
  std::string out;
  std::string errors;

  /// `declared` is what `run` takes before the command line.
  int execute(const std::string& line, const auto&... declared) {
    std::vector<std::string> words{"model"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(word[0] == '@' ? folder / word.substr(1) : word);
    std::vector<const char*> argv(words.size());
    std::ranges::transform(words, argv.begin(), &std::string::c_str);
    std::ostringstream normal;
    std::ostringstream error;
    const int status = run(declared..., static_cast<int>(argv.size()), argv.data(), normal, error);
    out = normal.str();
    errors = error.str();
    return status;
  }
};

/// An amplitude model's, with data.csv and mc.csv in its folder.
class program : public command_line {
 public:
  program() {
    REQUIRE((*this)("generate 500 --out @data.csv") == 0);
    REQUIRE((*this)("generate 5e3 --flat --out @mc.csv") == 0);
  }

  analysis_setup setup;

  int operator()(const std::string& line) { return (*this)(with_candidate(), line); }
  int operator()(const auto& model, const std::string& line) { return execute(line, model, setup); }

  nlohmann::json result_of(const std::string& line, int status = 0) {
    const int actual = (*this)(line + " --out @result.json");
    INFO(line << '\n' << out << errors);
    REQUIRE(actual == status);
    return nlohmann::json::parse(read_text(folder / "result.json"));
  }
};

}  // namespace support
