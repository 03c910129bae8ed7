// The short names of particles, and the Dalitz variables that are named after pairs of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/events/column_names.hpp>
#include <amp/events/invariant.hpp>

namespace amp::detail {

/// In lower case, without separators.
inline std::string squeezed(std::string_view name) {
  std::string result = lower_case(name);
  std::erase_if(result, [](char c) { return std::string_view("_. ()[]{}^,").find(c) != std::string_view::npos; });
  return result;
}

/// The usual short names of a particle, with a charge of this sign: "piplus", "pip", "pi+". With 0, without any.
inline std::vector<std::string> short_names(const particle_properties& particle, int sign) {
  const std::string whole = squeezed(particle.name);
  if (particle.charge == 0) return {whole};
  const std::string species = squeezed(particle.name.substr(0, particle.name.rfind('_')));
  if (sign == 0) return {species};
  if (whole.ends_with("proton"))
    return sign > 0 ? std::vector<std::string>{"proton", "pplus", "p+"}
                    : std::vector<std::string>{"antiproton", "pbar", "pminus", "p-"};
  if (sign > 0) return {species + "plus", species + "p", species + "+", species + "pos", species + "~"};
  return {species + "minus", species + "m", species + "-", species + "neg", species + "#"};
}

struct dalitz_column {
  invariant variable;
  std::size_t column;
};

/// The ways to write a pair of particles: "13", "ac", "kpim".
inline std::vector<std::string> pair_names(const reaction& process, std::size_t i, std::size_t j,
                                           std::size_t first_number) {
  std::vector<std::string> all{fmt::format("{}{}", i + first_number, j + first_number),
                               {static_cast<char>('a' + i), static_cast<char>('a' + j)}};
  const auto names_of = [&](std::size_t k) {
    auto names = short_names(process.final_state[k], process.final_state[k].charge);
    // The charge may be left out where it tells nothing.
    if (std::ranges::count(process.final_state, process.final_state[k].antiparticle, &particle_properties::name) == 0)
      names.push_back(short_names(process.final_state[k], 0)[0]);
    return names;
  };
  for (const auto& first : names_of(i)) {
    for (const auto& second : names_of(j)) all.push_back(first + second);
  }
  return all;
}

/// "mprime13" for m'13, m13prime and the like, in lower case and without separators. Empty for any other word.
inline std::string square_variable_spelt(std::string word) {
  std::string pair;
  for (std::size_t at = 0; (at = word.find_first_of("123")) != std::string::npos; word.erase(at, 1)) pair += word[at];
  if (pair.size() != 2 && !pair.empty()) return {};
  for (const std::string stem : {"m", "theta", "th", "t"}) {
    for (const char* mark : {"prime", "pr", "p", "'", "′"}) {
      if (word == stem + mark) return (stem == "m" ? "mprime" : "thetaprime") + pair;
    }
  }
  return {};
}

/// m′ and then θ′ of one pair, or none.
inline std::vector<dalitz_column> square_columns(const column_names& names, const reaction& process) {
  std::vector<dalitz_column> all;
  for (std::size_t c = 0; c < names.size() && process.is_dalitz_plot() && square_plot::exists_for(process); ++c) {
    std::string word = names.folded(c);
    std::erase_if(word, [](char each) { return each == '_' || each == ' ' || each == '-'; });
    const std::string name = square_variable_spelt(word);
    const std::string pair = square_pair_in(name);
    if (!pair.empty() && pair[0] != pair[1]) all.push_back({invariant::named(name, process), c});
  }
  for (const dalitz_column& angle : all) {
    for (const dalitz_column& mass : all) {
      if (angle.variable.is_angle && !mass.variable.is_angle && mass.variable.particles == angle.variable.particles)
        return {mass, angle};
    }
  }
  return {};
}

/// If there are two or more: the columns called s13, m13, m13Sq, m2_13, m2_K_pim and the like, each pair once.
/// Particles are numbered from 1, unless a column is called s01 or s02.
inline std::vector<dalitz_column> mass_columns(const column_names& names, const reaction& process) {
  struct form {
    const char* before;
    const char* after;
    bool squared;
  };
  constexpr std::array<form, 9> forms{{{"s", "", true},
                                       {"m2", "", true},
                                       {"msq", "", true},
                                       {"mass2", "", true},
                                       {"m", "sq", true},
                                       {"m", "2", true},
                                       {"m", "squared", true},
                                       {"m", "", false},
                                       {"mass", "", false}}};
  std::vector<dalitz_column> found;
  std::size_t candidates = 0;
  for (std::size_t column = 0; column < names.size(); ++column)
    candidates += squeezed(names[column]).find_first_of("sm") == 0 ? 1 : 0;
  if (!process.is_dalitz_plot() || candidates < 2) return found;
  const std::size_t first_number = names.find("s01") || names.find("s02") ? 0 : 1;
  std::multimap<std::string, invariant> known;
  for (const auto& [i, j] : {std::pair{0U, 1U}, {0, 2}, {1, 2}, {1, 0}, {2, 0}, {2, 1}}) {
    for (const auto& pair : pair_names(process, i, j, first_number)) {
      for (const auto& [before, after, squared] : forms)
        known.emplace(before + pair + after, invariant{only_particle(i) | only_particle(j), squared});
    }
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    const auto [first, last] = known.equal_range(squeezed(names[column]));
    const bool is_unique =
        std::all_of(first, last, [&, one = first](const auto& entry) { return entry.second == one->second; });
    if (first == last || !is_unique) continue;
    const particle_set particles = first->second.particles;
    if (std::ranges::none_of(found, [&](const dalitz_column& other) { return other.variable.particles == particles; }))
      found.push_back({first->second, column});
  }
  return found;
}

/// The masses if there are two, and else the coordinates of a square plot.
inline std::vector<dalitz_column> dalitz_columns(const column_names& names, const reaction& process) {
  std::vector<dalitz_column> masses = mass_columns(names, process);
  return masses.size() >= 2 ? masses : square_columns(names, process);
}

}  // namespace amp::detail
