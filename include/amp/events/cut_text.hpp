// The text of a cut: its conditions, and each as muparser takes it.
#pragma once

#include <algorithm>
#include <cctype>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/events/column_names.hpp>

namespace amp::detail {

inline input_error cut_fault(std::string_view cut, const std::string& cause) {
  return input_error{"cannot use the cut '" + std::string(cut) + "': " + cause};
}

/// The positions of the outermost &&; none if || or ?: stands beside them. Throws for a < x < b, which C reads
/// otherwise than people do.
inline std::vector<std::size_t> outermost_conjunctions(const std::string& cut) {
  std::vector<std::size_t> splits;
  std::vector<bool> has_compared{false};  // by depth
  bool is_one = false;
  for (std::size_t k = 0; k < cut.size(); ++k) {
    const char c = cut[k];
    const std::string_view two = std::string_view(cut).substr(k, 2);
    const bool is_outermost = has_compared.size() == 1;
    if (c == '"') k = std::min(cut.find('"', k + 1), cut.size());
    if (c == '(' || c == '[') has_compared.push_back(false);
    if ((c == ')' || c == ']') && !is_outermost) has_compared.pop_back();
    if (is_outermost && two == "&&") splits.push_back(k);
    is_one = is_one || (is_outermost && (two == "||" || c == '?'));
    if (two == "<<" || two == ">>" || two == "->" || two == "::") {
      ++k;
    } else if (c == '<' || c == '>') {
      if (has_compared.back()) throw cut_fault(cut, "write a range as 'a < x && x < b'");
      has_compared.back() = true;
    } else if (std::string_view("&|,?:").find(c) != std::string_view::npos) {
      has_compared.back() = false;
    }
  }
  return is_one ? std::vector<std::size_t>{} : splits;
}

inline bool is_of_a_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Calls use(position, word) for each, from the last to the first.
void for_each_word(std::string_view text, const std::invocable<std::size_t, std::string_view> auto& use) {
  for (std::size_t end = text.size(), start = end; end > 0; end = start -= start > 0 ? 1 : 0) {
    while (start > 0 && is_of_a_word(text[start - 1])) --start;
    if (start < end) use(start, text.substr(start, end - start));
  }
}

/// Whether a word in it could be an invariant.
inline bool may_name_invariants(const std::string& cut) {
  bool found = false;
  for_each_word(cut, [&](std::size_t /*position*/, std::string_view word) {
    found |= word.size() > 2 && word.find_first_of("sm") == 0 && word.find_first_not_of("0123456789", 1) > 2;
    found |= word.starts_with("mprime") || word.starts_with("thetaprime");
  });
  return found;
}

/// The parts that must all hold. Of several, each is made a truth value as && would.
inline std::vector<std::string> conditions_of(std::string cut) {
  if (trimmed(cut).empty()) return {};
  for_each_word(std::string(cut), [&](std::size_t position, std::string_view word) {
    if (word == "and" || word == "or") cut.replace(position, word.size(), word == "or" ? "||" : "&&");
  });
  std::vector<std::size_t> splits = outermost_conjunctions(cut);
  if (splits.empty()) return {cut};
  splits.push_back(cut.size());
  std::vector<std::string> conditions;
  for (std::size_t start = 0; const std::size_t end : splits) {
    conditions.push_back('(' + std::string(trimmed(std::string_view(cut).substr(start, end - start))) + ") != 0");
    start = end + 2;
  }
  return conditions;
}

/// Puts the variable that `variable_for` gives in the position of each name. A column's name may hold any characters,
/// and the longest that fits is taken. NAME[2] is the column NAME_2.
class cut_translator {
 public:
  explicit cut_translator(const std::vector<std::string>& columns) : columns_(&columns) {}

  std::string operator()(std::string_view text, const std::invocable<const std::string&> auto& variable_for) const {
    static const std::regex token(
        R"(((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?:TMath::|std::)?(\w+)\s*(?=\()|([\w.]+)(?:\[(\d+)\])?|&&|\|\||\*\*|[<>=!]=|[^])");
    std::string result;
    while (!(text = trimmed(text)).empty()) {
      std::cmatch found;
      std::regex_search(text.data(), text.data() + text.size(), found, token, std::regex_constants::match_continuous);
      auto length = static_cast<std::size_t>(found.length());
      const std::string word = found.str();
      if (const std::size_t of_column = column_at(text);
          of_column > length || (of_column == length && found[3].matched)) {
        length = of_column;
        result += variable_for(std::string(text.substr(0, length)));
      } else if (const auto other = spellings().find(found[2].matched ? lower_case(found.str(2)) : word);
                 other != spellings().end()) {
        result += other->second;
      } else if (word == "~") {
        throw cut_fault(text, "write ! or 'not' for ~");
      } else if (found[3].matched) {
        result += variable_for(found.str(3) + (found[4].matched ? '_' + found.str(4) : ""));
      } else {
        result += found[2].matched ? lower_case(found.str(2)) : word;
      }
      text.remove_prefix(length);
      if (!result.empty() && !(found[2].matched && length == word.size())) result += ' ';
    }
    return result;
  }

 private:
  static const std::map<std::string, std::string>& spellings() {
    static const std::map<std::string, std::string> all{{"=", "=="},    {"**", "^"},     {"not", "1 ~"},  {"true", "1"},
                                                        {"false", "0"}, {"True", "1"},   {"False", "0"},  {"pi", "_pi"},
                                                        {"log", "ln"},  {"fabs", "abs"}, {"power", "pow"}};
    return all;
  }

  /// The length of the longest name that the text starts with, or 0.
  [[nodiscard]] std::size_t column_at(std::string_view text) const {
    std::size_t longest = 0;
    for (const std::string& name : *columns_) {
      if (name.size() > longest && text.starts_with(name) && !parse_number(name) &&
          (name.size() == text.size() || !is_of_a_word(text[name.size()])))
        longest = name.size();
    }
    return longest;
  }

  const std::vector<std::string>* columns_;
};

}  // namespace amp::detail
