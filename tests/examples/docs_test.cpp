// In the docs, a comment <!-- FILE --> or <!-- FILE: MARKER --> before a code block says where the code comes from:
// the file, or the part of it between two lines "// [MARKER]".
#include <regex>
#include <set>

#include <amp/core/indexing.hpp>

#include "support/programs.hpp"

namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

std::string between(const std::string& text, const std::string& opening, const std::string& closing, std::size_t from) {
  const std::size_t start = text.find(opening, from);
  REQUIRE(start != std::string::npos);
  return text.substr(start + opening.size(), text.find(closing, start + opening.size()) - start - opening.size());
}

}  // namespace

TEST_CASE("the docs quote the examples as they are compiled", "[examples]") {
  const std::filesystem::path root = AMP_SOURCE_DIR;
  std::vector<std::filesystem::path> pages{root / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(root / "docs")) pages.push_back(entry.path());
  const std::regex comment(R"(<!-- ((?:examples|starter|tests)/\S+?)(: (\w+))? -->)");
  int quotes = 0;
  for (const auto& page : pages) {
    const std::string text = support::read_text(page);
    for (std::sregex_iterator match(text.begin(), text.end(), comment); match != std::sregex_iterator();
         ++match, ++quotes) {
      INFO(page << ' ' << match->str());
      const std::string source = support::read_text(root / match->str(1));
      const std::string quoted = without_spaces(between(text, "\n", "```", text.find("```", match->position())));
      const std::string marker = "// [" + match->str(3) + "]";
      if (match->str(3).empty()) {
        CHECK_THAT(without_spaces(source), has_text(quoted));
      } else {
        CHECK(quoted == without_spaces(between(source, marker, marker, 0)));
      }
    }
  }
  CHECK(quotes >= 8);
}

TEST_CASE("the tutorial's commands fit its model back", "[examples]") {
  const support::scratch_folder folder;
  const std::string data = support::shell_word(folder / "data.csv");
  const std::string mc = support::shell_word(folder / "mc.csv");
  support::run_example("tutorial", "generate 5000 --out " + data);
  support::run_example("tutorial", "generate 2e5 --flat --out " + mc);
  const auto mass =
      support::example_json("tutorial", "fit --data " + data + " --mc " + mc)["parameters"]["f0_980.mass"];
  CHECK_THAT(mass["value"].get<double>(), WithinAbs(0.965, 3.5 * mass["error"].get<double>()));
  support::run_example("library_calls", "");
}

TEST_CASE("the starter project's commands give a report", "[examples]") {
  const support::scratch_folder folder;
  const auto file = [&](const char* name) { return support::shell_word(folder / name); };
  support::run_example("../starter/model", "generate 5000 --out " + file("data.csv"));
  support::run_example("../starter/model", "generate 2e5 --flat --out " + file("mc.csv"));
  support::run_example("../starter/model", "fit --data " + file("data.csv") + " --mc " + file("mc.csv") + " --report " +
                                               file("report.html"));
  CHECK_THAT(support::read_text(folder / "report.html"), has_text("<svg"));
}

namespace {

std::vector<std::string> matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

std::filesystem::path headers() { return std::filesystem::path(AMP_SOURCE_DIR) / "include/amp"; }

std::vector<std::string> included_by(const std::filesystem::path& file) {
  return matches(support::read_text(file), R"(#include (?:<amp/|")([^>"]*))");
}

/// The rooms of all that a header includes, directly or not.
std::set<std::string> rooms_behind(const std::string& header) {
  std::set<std::string> seen;
  std::set<std::string> rooms;
  for (std::vector<std::string> waiting{header}; !waiting.empty();) {
    const std::string next = waiting.back();
    waiting.pop_back();
    if (seen.insert(next).second) amp::detail::append(waiting, included_by(headers() / next));
    rooms.insert(next.substr(0, next.find('/')));
  }
  return rooms;
}

}  // namespace

TEST_CASE("a header includes only the rooms that CONTRIBUTING.md allows its own", "[examples]") {
  const std::string table = between(support::read_text(AMP_SOURCE_DIR "/CONTRIBUTING.md"), "## The rooms", "\n## ", 0);
  std::size_t rooms = 0;
  std::size_t includes = 0;
  for (const auto& folder : std::filesystem::directory_iterator(headers())) {
    if (!folder.is_directory()) continue;
    const std::string room = folder.path().filename();
    const std::string row = "`" + room + "` |" + between(table, "\n| `" + room + "` |", "\n", 0);
    std::vector<std::string> allowed = matches(row.substr(row.rfind('|', row.size() - 2)), R"(`(\w+)`)");
    allowed.push_back(room);
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      REQUIRE(file.is_regular_file());
      for (const std::string& target : included_by(file)) {
        INFO(file.path() << " includes " << target);
        CHECK(amp::detail::contains(allowed, target.substr(0, target.find('/'))));
        ++includes;
      }
    }
    ++rooms;
  }
  CHECK(rooms <= 13);
  CHECK(includes > 500);
}

TEST_CASE("a public header brings only the rooms that it needs", "[examples]") {
  CHECK(rooms_behind("language.hpp") == std::set<std::string>{"language.hpp", "core", "physics", "language", "model"});
  for (const char* room : {"model", "amplitude", "analysis"}) CHECK(!rooms_behind("yields.hpp").contains(room));
  for (const char* room : {"yields", "cli"}) CHECK(!rooms_behind("fit.hpp").contains(room));
  CHECK(!rooms_behind("amp.hpp").contains("yields"));
}
