// The lines of AmpGen's options as words, with each Import replaced by the lines of its file.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/core/fields.hpp>

namespace amp::detail::ampgen {

namespace most {
inline constexpr std::size_t file_bytes = std::size_t{1} << 22U;
inline constexpr std::size_t files = 100;
inline constexpr std::size_t word_length = 1000;
inline constexpr std::size_t expression_words = 200;
inline constexpr std::size_t nesting = 32;
inline constexpr std::size_t knots = 1000;
}  // namespace most

/// A user's text for a message or a comment: printable ASCII that neither continues a line nor is a trigraph.
inline std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; }, '_');
  return text;
}

struct line {
  std::string place;  ///< "FILE, line N".
  std::vector<std::string> words;

  [[nodiscard]] input_error error(const std::string& message) const { return input_error{place + ": " + message}; }
};

/// Without a byte-order mark, and whatever ends its lines.
inline std::vector<std::string> lines_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(most::file_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad())
    throw input_error("cannot read " + path.string() + ": " + std::generic_category().message(errno));
  text.resize(file.gcount());
  if (text.find('\0') != std::string::npos)
    throw input_error(path.string() + ": this is not plain text (it may be UTF-16); save it as UTF-8");
  if (text.size() > most::file_bytes) throw input_error(path.string() + ": it is larger than 4 MB");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  return lines_in(text + '\n');
}

/// Adds the words of `text` to a line, and gives the number of braces that they leave open.
inline int add_words(line& to, std::string_view text) {
  int open = 0;
  bool is_quoted = false;
  std::string word;
  const auto end_word = [&] {
    if (word.size() > most::word_length) throw to.error("a word is longer than 1000 characters");
    if (!word.empty() && word != "{" && word != "}") to.words.push_back(word);
    word.clear();
  };
  for (const char c : text) {
    if (c == '"' || (!is_quoted && is_space(c))) {
      end_word();
      is_quoted = is_quoted != (c == '"');
    } else if (is_quoted) {
      word += c;
    } else if (c == '#') {
      if (!word.empty()) throw to.error("AmpGen loses '" + word + "', which touches a #; put a space between them");
      break;
    } else if (c < ' ' || c > '~') {
      throw to.error("a character after '" + word + "' is not plain ASCII; it may be a typeset space, sign or quote");
    } else {
      open += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      word += c;
    }
  }
  if (is_quoted) throw to.error("a quotation mark is not closed");
  end_word();
  return open;
}

class line_list {
 public:
  /// `tables` is the folder of the particle table.
  line_list(const std::filesystem::path& options, std::filesystem::path tables) : tables_(std::move(tables)) {
    read(options);
  }

  [[nodiscard]] const std::vector<line>& all() const { return lines_; }

 private:
  void read(const std::filesystem::path& path) {
    line next;
    int open = 0;
    for (std::size_t number = 0; const std::string& text : lines_of(path)) {
      ++number;
      if (text.starts_with('*')) continue;
      if (open == 0) next = {path.string() + ", line " + std::to_string(number), {}};
      open += add_words(next, text);
      if (open < 0) throw next.error("a } has no { before it");
      if (open == 0 && !next.words.empty()) add(next, path.parent_path());
    }
    if (open != 0) throw next.error("a { is not closed");
  }

  void add(line given, const std::filesystem::path& folder) {
    const std::string& key = given.words[0];
    if (key == "Import" || key == "ParticlePropertiesList::Import") {
      if (given.words.size() != 2) throw given.error(key + " takes one file");
      if (++files_ > most::files) throw given.error("more than 100 files are imported; does one import itself?");
      given.words[1] = located(given, folder);
      if (key == "Import") return read(given.words[1]);
    }
    lines_.push_back(std::move(given));
  }

  /// As AmpGen finds it, or else beside the file that asks for it. $AMPGENROOT/options is by default the table's
  /// folder.
  [[nodiscard]] std::filesystem::path located(const line& import, const std::filesystem::path& folder) const {
    const std::string& written = import.words[1];
    const std::filesystem::path path = expanded(import);
    std::vector<std::filesystem::path> places{path, folder / path};
    if (written.find("AMPGENROOT") != std::string::npos && path.parent_path().filename() == "options")
      places.push_back(tables_ / path.filename());
    std::error_code ignored;
    for (const auto& place : places) {
      if (is_regular_file(place, ignored)) return weakly_canonical(place);
    }
    throw import.error("there is no file " + written + (path == written ? "" : ", which is " + path.string()));
  }

  /// With the values of $NAME and ${NAME}.
  [[nodiscard]] std::string expanded(const line& import) const {
    std::string path = import.words[1];
    for (std::size_t at = 0; (at = path.find('$', at)) != std::string::npos;) {
      const std::size_t braces = path[at + 1] == '{' ? 1 : 0;
      const std::size_t end = std::min(path.find_first_of(braces != 0 ? "}" : "./", at), path.size());
      const std::string name = path.substr(at + 1 + braces, end - at - 1 - braces);
      const char* set = std::getenv(name.c_str());
      if (set == nullptr && name != "AMPGENROOT") throw import.error("the variable $" + name + " is not set");
      const std::string value = set != nullptr ? set : (tables_ / "..").string();
      path.replace(at, end + braces - at, value);
      at += value.size();
    }
    return path;
  }

  std::filesystem::path tables_;
  std::vector<line> lines_;
  std::size_t files_ = 0;
};

}  // namespace amp::detail::ampgen
