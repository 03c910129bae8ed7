// The text of a model's source: its names, its numbers and its variables. A name holds only letters, digits and _, so
// that nothing of a user's can leave a string or be taken for code.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <complex>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>

namespace amp::detail::ampgen {

/// To 15 digits, which drops the rounding of a change of units.
inline std::string literal(double x) {
  if (!(std::abs(x) < 1e300)) throw input_error("a number in these options is too large");
  return number_text(x + 0.0, 15);
}

inline std::string literal(std::complex<double> z) {
  if (z.imag() == 0) return literal(z.real());
  if (z.real() == 0) return literal(z.imag()) + "_i";
  return '(' + literal(z.real()) + (z.imag() < 0 ? " - " : " + ") + literal(std::abs(z.imag())) + "_i)";
}

inline std::string call(const std::string& function, const std::vector<std::string>& arguments) {
  return function + '(' + joined(arguments, ", ") + ')';
}

inline std::string braced(const std::vector<std::string>& entries) { return '{' + joined(entries, ", ") + '}'; }

inline std::string named(const std::string& name) { return ".named(\"" + name + "\")"; }

/// "K(2)*(1430)+" is K2star_1430_plus.
inline std::string plain_name(std::string_view text) {
  std::string name;
  const auto separate = [&] { name += name.empty() || name.back() == '_' ? "" : "_"; };
  for (std::size_t k = 0; k < text.size() && name.size() < 100; ++k) {
    const unsigned char c = text[k];
    const bool is_index = (c == '(' && text.find(')', k) <= k + 3) || (c == ')' && k > 1 && text[k - 2] == '(');
    if (c < 0x80 && std::isalnum(c) != 0) {
      name += static_cast<char>(c);
    } else if (c == '*') {
      name += "star";
    } else if (!is_index) {
      separate();
      name += c == '+' ? "plus" : "";
      name += c == '-' ? "minus" : "";
      name += c == '\'' ? "prime" : "";
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ? 'n' + name : name;
}

/// Gives each thing a name that no other has.
class name_pool {
 public:
  const std::string& name_of(const std::string& thing, const std::string& wish) {
    const auto [found, is_new] = names_.try_emplace(thing, wish);
    while (is_new && !taken_.insert(found->second).second)
      found->second = wish + '_' + std::to_string(++clashes_[wish] + 1);
    return found->second;
  }

 private:
  std::map<std::string, std::string> names_;
  std::map<std::string, int> clashes_;
  std::set<std::string> taken_;
};

/// Breaks a line at the spaces that are least deep in brackets, after a comma or an operator.
inline std::string wrapped(std::string text, const std::string& start, const std::string& continuation) {
  constexpr std::size_t columns = 120;
  std::string lines;
  for (text.insert(0, start); text.size() > columns;) {
    std::size_t best = 0;
    int least = 0;
    for (int depth = 0, k = 1; k < std::ssize(text) && (std::cmp_less_equal(k, columns) || best == 0); ++k) {
      depth +=
          std::ranges::count(std::string_view("([{"), text[k]) - std::ranges::count(std::string_view(")]}"), text[k]);
      const bool may_break = text[k] == ' ' && k > 20 && std::string_view(",*+/;").find(text[k - 1]) != text.npos;
      if (may_break && (best == 0 || depth <= least)) std::tie(best, least) = std::pair(k, depth);
    }
    if (best == 0) break;
    lines += text.substr(0, best) + '\n';
    text.replace(0, best + 1, continuation);
  }
  return lines + text + '\n';
}

/// The statements of a function. It is drafted twice: the first draft counts how often each thing is used, and the
/// second gives a variable to each that is used more than once.
class draft {
 public:
  draft() = default;

  [[nodiscard]] draft next() const {
    draft second;
    second.earlier_uses_ = uses_;
    return second;
  }

  /// Counts a use, and says whether there are others.
  bool is_shared(const std::string& thing) {
    ++uses_[thing];
    const auto found = earlier_uses_.find(thing);
    return found != earlier_uses_.end() && found->second > 1;
  }

  /// The variable for a thing, whose value is a sum of what `summands` gives. Its wish must be no word of C++ or amp.
  std::string variable(const std::string& thing, const std::string& wish,
                       const std::function<std::vector<std::string>()>& summands) {
    if (declared_.insert(thing).second) {
      const std::vector<std::string> value = summands();
      add("const auto " + variables_.name_of(thing, wish) + " =", value);
    }
    return variables_.name_of(thing, wish);
  }

  /// The same for a value that needs no work.
  std::string variable(const std::string& thing, const std::string& wish, const std::string& value) {
    return variable(thing, wish, [&] { return std::vector{value}; });
  }

  /// The text of a thing, or its variable if it is shared or long. `text` is called once.
  std::string text_or_variable(const std::string& thing, const std::string& wish,
                               const std::function<std::string()>& text) {
    const bool has_other_uses = is_shared(thing);
    if (!texts_.contains(thing)) texts_[thing] = text();
    return has_other_uses || texts_[thing].size() > 50 ? variable(thing, wish, texts_[thing]) : texts_[thing];
  }

  void add(const std::string& start, const std::vector<std::string>& summands) {
    if (summands.size() == 1 && start.size() + summands[0].size() <= 116) {
      text_ += "  " + start + ' ' + summands[0] + ";\n";
      return;
    }
    text_ += "  " + start + '\n';
    for (const std::string& each : summands)
      text_ += wrapped(each + (&each == &summands.back() ? ";" : " +"), "      ", "          ");
  }

  void end_paragraph() { text_ += text_.empty() || text_.ends_with("\n\n") ? "" : "\n"; }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::map<std::string, int> uses_;
  std::map<std::string, int> earlier_uses_;
  std::map<std::string, std::string> texts_;
  std::set<std::string> declared_;
  name_pool variables_;
  std::string text_;
};

}  // namespace amp::detail::ampgen
