// Runs the example programs as a user does.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace support {

inline std::string shell_word(const std::filesystem::path& path) { return "'" + path.string() + "'"; }

/// The command must succeed, and leave the error stream empty. Returns what it printed.
inline std::string run_example(const std::string& program, const std::string& arguments) {
  const scratch_folder folder;
  const std::string command = shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / program) + " " + arguments + " >" +
                              shell_word(folder / "out") + " 2>" + shell_word(folder / "errors");
  const int status = std::system(command.c_str());  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  INFO(command << '\n' << read_text(folder / "out") << read_text(folder / "errors"));
  REQUIRE(read_text(folder / "errors").empty());
  REQUIRE(status == 0);
  return read_text(folder / "out");
}

inline nlohmann::json example_json(const std::string& program, const std::string& arguments) {
  const scratch_folder folder;
  run_example(program, arguments + " --out " + shell_word(folder / "result.json"));
  return nlohmann::json::parse(read_text(folder / "result.json"));
}

inline auto example_columns(const std::string& program, const std::string& arguments) {
  const scratch_folder folder;
  run_example(program, arguments + " --out " + shell_word(folder / "result.csv"));
  return read_columns(folder / "result.csv");
}

}  // namespace support
