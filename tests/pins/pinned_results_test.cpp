// The examples' results stay what they were. A key that is stored in expected/ must be there, and others may be added.
#include "support/programs.hpp"

using nlohmann::json;

namespace {

/// A number at given parameters is pinned to 1e-9. A fitted value is pinned to 0.01 of its error, and any other number
/// of a fit to 1 %, or to `slack`.
void check_pinned(const json& found, const json& pinned, const std::string& path, bool is_fitted, double slack = 0) {
  INFO(path);
  if (pinned.is_structured()) {
    REQUIRE((pinned.is_object() || found.size() == pinned.size()));
    const double error =
        pinned.is_object() ? pinned.value("total_error", pinned.value("statistical", pinned.value("spread", 0.0))) : 0;
    for (const auto& [key, entry] : pinned.items()) {
      INFO(key);
      REQUIRE((pinned.is_array() || found.contains(key)));
      const bool is_in_sigmas = key.starts_with("pull") || key.ends_with("nll") || key.ends_with("significance");
      const double own = is_in_sigmas ? 0.01 : slack;
      check_pinned(pinned.is_array() ? found[std::stoul(key)] : found[key], entry,
                   std::string(path).append("/").append(key), is_fitted,
                   error > 0 && !is_in_sigmas ? 0.01 * error : own);
    }
  } else if (pinned.is_number_float()) {
    const double value = pinned;
    const double tolerance = slack > 0 ? slack : 0.01 * std::abs(value);
    CHECK_THAT(found.get<double>(), WithinAbs(value, is_fitted ? tolerance + 1e-9 : 1e-9 * (1 + std::abs(value))));
  } else {
    CHECK(found == pinned);
  }
}

}  // namespace

TEST_CASE("the examples' results are those that are pinned", "[pins]") {
  const support::scratch_folder folder;
  support::run_example(AMP_SOURCE_DIR "/tests/pins/run.sh",
                       support::shell_word(AMP_EXAMPLES_DIR) + " " + support::shell_word(folder / "out"));
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(AMP_SOURCE_DIR "/tests/pins/expected")) {
    const std::string name = file.path().filename();
    check_pinned(json::parse(support::read_text(folder / ("out/" + name))), json::parse(support::read_text(file)), name,
                 !name.starts_with("given_"));
    ++files;
  }
  CHECK(files == 25);
}
