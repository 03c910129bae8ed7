// Names in the notation of physics, as plain Unicode text: "Kstar0_892" is K*(892)⁰, and "m23" is m(π⁺π⁻).
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/core/fields.hpp>
#include <amp/events/decay_angles.hpp>
#include <amp/events/invariant.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// Removes `start` from the front of `text`, if it is there.
inline bool take(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  if (found) text.remove_prefix(start.size());
  return found;
}

/// The first word of a particle's name: its letter, spin, star and bar, and the 0 of a neutral state.
inline std::string symbol_of(std::string_view& word, std::string& charge) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> greek{{{"Lambda", "Λ"},
                                                                                 {"Sigma", "Σ"},
                                                                                 {"Xi", "Ξ"},
                                                                                 {"Omega", "Ω"},
                                                                                 {"Delta", "Δ"},
                                                                                 {"Upsilon", "Υ"},
                                                                                 {"psi", "ψ"},
                                                                                 {"pi", "π"},
                                                                                 {"eta", "η"},
                                                                                 {"rho", "ρ"},
                                                                                 {"omega", "ω"},
                                                                                 {"phi", "φ"},
                                                                                 {"chi", "χ"}}};
  const auto* spelt = std::ranges::find_if(greek, [&](const auto& letter) { return word.starts_with(letter.first); });
  std::string letter(spelt != greek.end() ? spelt->second : word.substr(0, 1));
  word.remove_prefix(spelt != greek.end() ? spelt->first.size() : letter.size());
  std::string marks;
  if ((letter == "D" || letter == "B") && !word.starts_with("star"))
    marks = take(word, "s") ? "ₛ" : (take(word, "d"), "");
  const bool always_has_spin = letter == "f" || letter == "a" || word.starts_with("0star");
  if (!word.empty() && word[0] >= (always_has_spin ? '0' : '1') && word[0] <= '3') {
    marks += std::array{"₀", "₁", "₂", "₃"}[word[0] - '0'];
    word.remove_prefix(1);
  }
  if (take(word, "star")) marks += '*';
  if (take(word, "bar")) letter += "\u0305";
  if (take(word, "0")) charge = "⁰";
  return letter + marks;
}

/// A name that does not follow the catalogue's pattern stays as it is.
inline std::string particle_label(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> marks{{{"1S", "(1S)"},
                                                                                 {"2S", "(2S)"},
                                                                                 {"4S", "(4S)"},
                                                                                 {"b", "b"},
                                                                                 {"c1", "c₁"},
                                                                                 {"c2", "c₂"},
                                                                                 {"prime", "′"},
                                                                                 {"S", "ₛ"},
                                                                                 {"L", "ₗ"},
                                                                                 {"c", "c"},
                                                                                 {"c0", "c₀"}}};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> charges{
      {{"plus", "⁺"}, {"minus", "⁻"}, {"0", "⁰"}}};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> whole{{{"proton", "p"},
                                                                                 {"antiproton", "p\u0305"},
                                                                                 {"neutron", "n"},
                                                                                 {"antineutron", "n\u0305"},
                                                                                 {"photon", "γ"},
                                                                                 {"J_psi", "J/ψ"},
                                                                                 {"mu_plus", "μ⁺"},
                                                                                 {"mu_minus", "μ⁻"},
                                                                                 {"tau_plus", "τ⁺"},
                                                                                 {"tau_minus", "τ⁻"}}};
  if (name.starts_with("nu_") || name.starts_with("nubar_")) return name[2] == '_' ? "ν" : "ν\u0305";
  for (const auto& [known, label] : whole) {
    if (name == known) return std::string(label);
  }
  std::vector<std::string_view> words;
  split_fields(name, '_', words);
  std::string charge = name == "K_S" || name == "K_L" ? "⁰" : "";
  std::string label = symbol_of(words[0], charge);
  if (!words[0].empty()) return std::string(name);
  for (const std::string_view word : std::span(words).subspan(1)) {
    const auto* mark = std::ranges::find(marks, word, [](const auto& entry) { return entry.first; });
    const auto* sign = std::ranges::find(charges, word, [](const auto& entry) { return entry.first; });
    if (mark != marks.end()) {
      label += mark->second;
    } else if (sign != charges.end()) {
      charge += sign->second;
    } else if (word.size() >= 3 && parse_number(word)) {
      label += "(" + std::string(word) + ")";
    } else {
      return std::string(name);
    }
  }
  return label + charge;
}

inline std::string particles_label(const reaction& process, particle_set particles) {
  std::string label;
  for (std::size_t k = 0; k < process.size(); ++k) {
    const std::string own = particle_label(process.final_state[k].name);
    if ((particles & only_particle(k)) != 0)
      label += (!label.empty() && std::isalnum(static_cast<unsigned char>(label.back())) != 0 ? " " : "") + own;
  }
  return label;
}

inline std::string reaction_label(const reaction& process) {
  return particle_label(process.parent.name) + " → " + particles_label(process, process.all());
}

/// With its unit: "m²(π⁺π⁻) [GeV²/c⁴]".
inline std::string variable_label(const std::string& variable, const reaction& process) {
  if (const auto angles = decay_angles::of(process)) {
    const auto cosine_of = [&](std::size_t k) { return "cos θ(" + particle_label(process.final_state[k].name) + ")"; };
    if (variable == "q2") return "q² [GeV²/c⁴]";
    if (variable == "chi") return "χ [rad]";
    if (variable.starts_with("cos_"))
      return cosine_of(variable == "cos_lepton" ? angles->lepton() : angles->hadrons()[0]);
  }
  if (variable.starts_with("cos_") || variable.starts_with("phi_")) {
    std::array<particle_set, 2> sets{};  // the daughter and its mother
    for (std::size_t k = 0; const char c : variable.substr(4)) c == '_' ? ++k : sets.at(k) |= only_particle(c - '1');
    const std::string of = particles_label(process, sets[0]) +
                           (sets[1] == process.all() ? "" : " in " + particles_label(process, sets[1]));
    return variable.starts_with("cos") ? "cos θ(" + of + ")" : "φ(" + of + ") [rad]";
  }
  const auto [particles, squared, plot, is_angle] = invariant::named(variable, process);
  if (plot) return (is_angle ? "θ′(" : "m′(") + particles_label(process, particles) + ")";
  return (squared ? "m²(" : "m(") + particles_label(process, particles) + (squared ? ") [GeV²/c⁴]" : ") [GeV/c²]");
}

/// A state's daughters, as in "a₁(1260)⁺[ρ(770)⁰ π⁺] K⁻". A resonance that decays to final particles is only named.
inline std::string daughters_label(const decay_node& state, bool with_cascades) {
  std::vector<std::string> parts;
  for (const decay_node& node : state.daughters) {
    if (!state.current.empty() && &node == &state.daughters.back())
      return parts[0] + " " + daughters_label(node, false);
    const bool nonresonant = node.particle.name == "nonresonant";
    std::string& label =
        parts.emplace_back(nonresonant ? "(" + daughters_label(node, with_cascades) + ")" + wave_letters[node.wave]
                                       : particle_label(node.particle.name));
    if (with_cascades && !nonresonant && !std::ranges::all_of(node.daughters, &decay_node::is_final))
      label += "[" + daughters_label(node, true) + "]";
  }
  return joined(parts, " ") + (state.wave_label.empty() ? "" : ", " + state.wave_label.substr(1));
}

inline std::string term_decay_label(const amplitude_model& model, const std::string& term) {
  const auto& paths = model.structure().declaration.terms[model.term_index(term)].paths;
  return daughters_label(paths.front().root, paths.size() == 1);
}

/// For a legend: the decay, and the term's name too where that is more than an identifier, or tells two decays apart.
inline std::string term_label(const amplitude_model& model, const std::string& term) {
  const std::string decay = term_decay_label(model, term);
  const auto alike = std::ranges::count_if(model.term_names(), [&](const std::string& other) {
    return model.is_on(other) && term_decay_label(model, other) == decay;
  });
  const bool identifier = std::ranges::all_of(term, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return identifier && alike <= 1 ? decay : decay + ": " + term;
}

}  // namespace amp::detail
