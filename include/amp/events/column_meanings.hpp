// What a column's name suggests, for events and for tables alike. A name is judged by its words, in any case and with
// any separators: "evtWeight", "EVT_WEIGHT" and "evt weight" are the same.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <amp/events/column_names.hpp>

namespace amp::detail {

class name_words {
 public:
  /// A word ends at anything but a letter, and before a capital that follows a small letter.
  explicit name_words(std::string_view name) : words_(1) {
    for (unsigned char before = 0; const unsigned char c : name) {
      if ((std::isalpha(c) == 0 || (std::isupper(c) != 0 && std::islower(before) != 0)) && !words_.back().empty())
        words_.emplace_back();
      if (std::isalpha(c) != 0) whole_ += words_.back().append(1, static_cast<char>(std::tolower(c))).back();
      before = c;
    }
    if (words_.back().empty()) words_.pop_back();
  }

  using list = std::initializer_list<std::string_view>;

  [[nodiscard]] const std::vector<std::string>& all() const { return words_; }
  /// Without anything between them.
  [[nodiscard]] bool are(list wholes) const { return std::ranges::count(wholes, whole_) != 0; }
  [[nodiscard]] bool have(list words) const { return std::ranges::find_first_of(words_, words) != words_.end(); }
  [[nodiscard]] bool contain(list parts) const {
    return std::ranges::any_of(parts, [&](std::string_view part) { return whole_.find(part) != std::string::npos; });
  }

 private:
  std::vector<std::string> words_;
  std::string whole_;
};

/// As "w", "sw", "wt", "mcw" and "wsig" are.
inline bool abbreviates_weight(std::string_view word) {
  const name_words::list kinds{"s",   "mc",  "ev",    "evt", "event", "gen", "sig", "signal", "bkg",
                               "pid", "tot", "total", "re",  "data",  "b",   "d",   "n"};
  const auto is_kind = [&](std::string_view rest) { return rest.empty() || std::ranges::count(kinds, rest) != 0; };
  return std::ranges::any_of(name_words::list{"w", "wt", "wts", "sw", "wg", "wei"}, [&](std::string_view stem) {
    const std::size_t at = word.find(stem);
    return at != std::string_view::npos && is_kind(word.substr(0, at)) && is_kind(word.substr(at + stem.size()));
  });
}

/// A weight, or the probability that an event is signal.
inline bool may_name_a_weight(std::string_view name) {
  const name_words words(name);
  if (words.contain({"weight", "wieght", "weigth", "wgt", "wght", "gewicht", "poids", "splot", "prescale"}))
    return true;
  // The mass of a W, or of the signal's side, is none.
  if (words.have({"m", "mass", "mbc", "e", "energy", "px", "py", "pz", "pt", "eta", "phi", "theta", "chi", "id",
                  "charge", "mode"}))
    return false;
  const bool is_a_share = words.contain({"prob", "frac"}) || words.have({"p"});
  return std::ranges::any_of(words.all(), abbreviates_weight) ||
         words.have({"signal", "peso", "cow", "eff", "efficiency"}) ||
         words.contain({"purity", "qfactor", "qvalue", "effcorr", "sigyield", "yieldsig"}) ||
         words.are({"sig", "psig", "pbkg", "nsig", "prob", "probability", "sf"}) ||
         (is_a_share && words.contain({"sig", "bkg", "background"}));
}

/// As "isD0", "tag_charge" and "antiD" do. What they hold decides.
inline bool may_name_a_flavour(std::string_view name, std::string_view parent) {
  const name_words words(name);
  const std::string letter = lower_case(parent.substr(0, 1));
  return words.contain({"flav", "charge", "anti", "conj", "tag"}) ||
         words.have({"q", "qr", "cc", "sign", "bar", letter + "bar"}) ||
         words.are({"is" + letter, "is" + letter + "bar"});
}

inline std::string possible_weight_fault(const std::string& column) {
  return fmt::format(
      "the column '{0}' could be the weight; take it with --rename {0}=weight, or leave it out with --rename {0}=_",
      column);
}

/// "a, b and 3 more". A column without a name is called by its number.
inline std::string column_list_text(const column_names& names, const std::vector<std::size_t>& columns) {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> shown;
  for (const std::size_t c : columns) {
    if (shown.size() < most_shown) shown.push_back(names[c].empty() ? fmt::format("column {}", c + 1) : names[c]);
  }
  return joined(shown, ", ") +
         (columns.size() > most_shown ? fmt::format(" and {} more", columns.size() - most_shown) : "");
}

inline std::string unused_note(const std::string& file, const column_names& names,
                               const std::vector<std::size_t>& columns) {
  return file + " has columns that are left unused: " + column_list_text(names, columns);
}

/// The same for the events of an amplitude fit, whose column `background` has a meaning.
inline std::string unused_event_note(const std::string& file, const column_names& names,
                                     const std::vector<std::size_t>& columns) {
  const bool has_background =
      std::ranges::any_of(columns, [&](std::size_t c) { return lower_case(names[c]) == "background"; });
  return unused_note(file, names, columns) +
         (has_background ? "; a fit has a background only with a purity below 1" : "");
}

}  // namespace amp::detail
