#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <amp/cli/run.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/models.hpp"

namespace support {

/// Runs a model's program in a folder that holds data.csv and mc.csv. A word "@name" is a file there.
class program {
 public:
  program() {
    REQUIRE((*this)("generate 500 --out @data.csv") == 0);
    REQUIRE((*this)("generate 5e3 --flat --out @mc.csv") == 0);
  }

  scratch_folder folder;
  analysis_setup setup;
  std::string out;
  std::string errors;

  int operator()(const std::string& line) { return (*this)(with_candidate(), line); }

  int operator()(const auto& model, const std::string& line) {
    std::vector<std::string> words{"model"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(word[0] == '@' ? folder / word.substr(1) : word);
    std::vector<const char*> argv(words.size());
    std::ranges::transform(words, argv.begin(), &std::string::c_str);
    std::ostringstream normal;
    std::ostringstream error;
    const int status = run(model, setup, static_cast<int>(argv.size()), argv.data(), normal, error);
    out = normal.str();
    errors = error.str();
    return status;
  }

  nlohmann::json result_of(const std::string& line, int status = 0) {
    const int actual = (*this)(line + " --out @result.json");
    INFO(line << '\n' << out << errors);
    REQUIRE(actual == status);
    return nlohmann::json::parse(read_text(folder / "result.json"));
  }
};

}  // namespace support
