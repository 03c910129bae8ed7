#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <initializer_list>
#include <iterator>
#include <new>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>

namespace amp {

/// A fault in what the user supplied: a model, a file or an option. The message is complete as it stands.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline std::string message_of(const std::exception& error) {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return is_memory ? "there is not enough memory for this many events" : error.what();
}

/// The error whose message is these pieces in turn. It compiles to far less than a sum of strings.
[[gnu::cold, gnu::noinline]] inline input_error error_saying(std::initializer_list<std::string_view> pieces) {
  std::string message;
  for (const std::string_view piece : pieces) message += piece;
  return input_error{message};
}

/// For a message: to so many digits, or with the fewest that tell it from any other.
inline std::string number_text(double x, int digits = 0) {
  std::array<char, 32> text{};
  char* const last = text.data() + text.size();
  return {text.data(), (digits > 0 ? std::to_chars(text.data(), last, x, std::chars_format::general, digits)
                                   : std::to_chars(text.data(), last, x))
                           .ptr};
}

inline std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const auto& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

/// The Levenshtein distance, ignoring case.
inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[j]));
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

/// The error for a `kind` of thing that has no such name. It suggests those of the `known` ones that differ
/// just by the name of a mode in front, or else the nearest.
[[gnu::cold]] inline input_error unknown_name(const std::string& kind, const std::string& name,
                                              const std::vector<std::string>& known) {
  std::string message = "there is no " + kind + " '" + name + "'";
  std::vector<std::string> near;
  for (const std::string& each : known) {
    if (each.ends_with('.' + name) || name.ends_with('.' + each)) find_or_add(near, each);
  }
  const auto distance = [&](const std::string& candidate) { return edit_distance(name, candidate); };
  if (near.empty() && !known.empty()) near = {*std::ranges::min_element(known, {}, distance)};
  if (!near.empty()) message += "; did you mean '" + joined(near, "' or '") + "'?";
  return input_error{message};
}

/// The first entry of this name in some lists.
template <class Entry>
const Entry& entry_named(const std::string& name, const char* kind,
                         std::initializer_list<const std::vector<Entry>*> lists) {
  for (const auto* list : lists) {
    const auto found = std::ranges::find(*list, name, &Entry::name);
    if (found != list->end()) return *found;
  }
  std::vector<std::string> known;
  for (const auto* list : lists) std::ranges::transform(*list, std::back_inserter(known), &Entry::name);
  throw unknown_name(kind, name, known);
}

}  // namespace detail
}  // namespace amp
