// No mass tells a particle from its antiparticle. A file's labels may.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include <amp/events/particle_names.hpp>

namespace amp::detail {

/// +1 if some words of the label, as in "Ds_pion_minus_TRUE", call the particle by its charge, −1 if by the opposite
/// one, and otherwise 0.
inline int charge_agreement(std::string_view label, const particle_properties& particle) {
  std::string text = lower_case(label);
  std::erase_if(text, [](unsigned char c) { return std::isdigit(c) != 0; });
  std::ranges::replace(text, '.', '_');
  boost::replace_all(text, "pion", "pi");
  boost::replace_all(text, "kaon", "k");
  std::vector<std::string_view> words;
  split_fields(text, '_', words);
  for (std::size_t w = 0; particle.charge != 0 && w < words.size(); ++w) {
    const std::string one = squeezed(words[w]);
    const std::string two = w + 1 < words.size() ? one + squeezed(words[w + 1]) : one;
    for (const int agreement : {1, -1}) {
      const auto names = short_names(particle, agreement * particle.charge);
      if (std::ranges::count(names, one) + std::ranges::count(names, two) != 0) return agreement;
    }
  }
  return 0;
}

using particle_pair = std::pair<std::size_t, std::size_t>;

/// From each particle's agreement with its charge. One whose antiparticle is not in the event can tell, and so can the
/// sum of the charges.
inline bool is_of_the_conjugate(const std::vector<int>& agreement, const reaction& process) {
  const auto& all = process.final_state;
  double own = 0;
  double labelled = 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    own += all[k].charge;
    labelled += all[k].charge != 0 && agreement[k] == 0 ? NAN : agreement[k] * all[k].charge;
  }
  if (own != 0 && labelled == -own) return true;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (agreement[k] < 0 && std::ranges::count(all, all[k].antiparticle, &particle_properties::name) == 0) return true;
  }
  return false;
}

inline std::vector<int> charge_agreements(const std::vector<std::string>& labels, const reaction& process) {
  std::vector<int> agreement(labels.size());
  std::ranges::transform(labels, process.final_state, agreement.begin(), charge_agreement);
  return agreement;
}

/// A particle and its antiparticle that have changed places.
inline std::optional<particle_pair> exchanged_charges(const std::vector<int>& agreement, const reaction& process) {
  const auto& all = process.final_state;
  const int conjugation = is_of_the_conjugate(agreement, process) ? -1 : 1;
  for (std::size_t a = 0; a < all.size(); ++a) {
    for (std::size_t b = a + 1; b < all.size(); ++b) {
      if (all[a].antiparticle == all[b].name && conjugation * (agreement[a] + agreement[b]) < 0) return {{a, b}};
    }
  }
  return {};
}

inline std::optional<particle_pair> exchanged_labels(const std::vector<std::string>& labels, const reaction& process) {
  // An electron's mass is too small to tell it from its neutrino.
  const auto names_a_neutrino = [&](std::size_t k) {
    const std::string text = boost::replace_all_copy(lower_case(labels[k]), "minus", "");
    return text.find("nu") != std::string::npos || text.find("miss") != std::string::npos;
  };
  for (std::size_t a = 0; a < labels.size(); ++a) {
    for (std::size_t b = 0;
         process.final_state[a].lepton_family * process.final_state[a].charge != 0 && b < labels.size(); ++b) {
      if (process.final_state[b].charge == 0 && process.final_state[b].lepton_family != 0 && names_a_neutrino(a) &&
          !names_a_neutrino(b))
        return {{a, b}};
    }
  }
  return exchanged_charges(charge_agreements(labels, process), process);
}

}  // namespace amp::detail
