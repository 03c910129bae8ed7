// A decay as AmpGen writes it, HEAD[wave;lineshape]{daughter,daughter}, and what AmpGen derives from one: the order of
// the daughters, the wave that goes without saying, and the CP conjugate.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <amp/exchange/ampgen_particles.hpp>
#include <amp/physics/selection_rules.hpp>

namespace amp::detail::ampgen {

/// What stands between the square brackets.
struct vertex_options {
  int wave = 0;                ///< 0 stands for the lowest, even as [S].
  int coupling_scheme = 0;     ///< The 1 of [P1].
  std::string lineshape = {};  ///< With its modifier, as in "GSpline.EFF".
  std::vector<std::string> rest = {};

  void add(const std::string& word) {
    constexpr std::array<std::string_view, 28> lineshapes{
        "BW",       "Bugg",     "CoupledChannel", "DecaySpline",     "EtaDalitz",        "ExpFF",
        "FOCUS",    "Flatte",   "FormFactor",     "GLASS",           "FormFactorSpline", "GSpline",
        "Gaussian", "LASS",     "GenericKmatrix", "GounarisSakurai", "InelasticSpline",  "Isotensor",
        "MIPWA",    "NonRelBW", "None",           "PALANO",          "Photon",           "Poly",
        "PolyNR",   "SBW",      "kMatrix",        "kMatrixSimple"};
    const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
    const std::size_t letter = word.empty() ? std::string_view::npos : wave_letters.find(word[0]);
    if (std::ranges::count(lineshapes, word.substr(0, word.find('.'))) != 0) {
      lineshape = word == "BW" ? "" : word;
    } else if (letter != std::string_view::npos && (word.size() == 1 || (word.size() == 2 && is_digit(word[1])))) {
      wave = static_cast<int>(letter);
      if (word.size() == 2) coupling_scheme = word[1] - '0';
    } else if (word.size() == 1 && is_digit(word[0])) {
      coupling_scheme = word[0] - '0';
    } else {
      rest.push_back(word);
    }
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::string> words = rest;
    if (wave != 0) words.emplace_back(1, wave_letters[wave]);
    if (coupling_scheme != 0) words.push_back(std::to_string(coupling_scheme));
    if (!lineshape.empty()) words.push_back(lineshape);
    return words.empty() ? "" : '[' + joined(words, ";") + ']';
  }
};

struct decay {
  const table_particle* head;
  vertex_options options = {};
  std::vector<decay> daughters = {};

  [[nodiscard]] std::string text() const {
    return head->name + options.text() +
           (daughters.empty() ? "" : '{' + joined(mapped(daughters, &decay::text), ",") + '}');
  }

  /// Calls visit(node) depth first, parents before daughters.
  void for_each(const auto& visit) const {
    visit(*this);
    for (const decay& daughter : daughters) daughter.for_each(visit);
  }
};

/// The higher spin goes first, then a state that decays, then the heavier. Below an antiparticle the order is that of
/// the conjugates. `decays` tells which daughters decay.
template <class Daughter>
void sort_daughters(const table_particle& parent, std::vector<Daughter>& daughters,
                    const std::predicate<Daughter> auto& decays, const std::invocable<Daughter> auto& head_of) {
  const auto goes_first = [&](const Daughter& first, const Daughter& second) {
    const table_particle& a = parent.number < 0 ? head_of(first)->conjugate() : *head_of(first);
    const table_particle& b = parent.number < 0 ? head_of(second)->conjugate() : *head_of(second);
    const bool is_a_pair = a.number == -b.number && a.number != 0;
    return std::tuple(a.spin, decays(first), a.mass, is_a_pair ? 0 : a.charge, a.number) >
           std::tuple(b.spin, decays(second), b.mass, is_a_pair ? 0 : b.charge, b.number);
  };
  for (auto next = daughters.begin(); next != daughters.end(); ++next)  // equals keep their order
    std::rotate(std::upper_bound(daughters.begin(), next, *next, goes_first), next, next + 1);
}

class decay_parser {
 public:
  static decay parse(std::string_view text, const particle_table& table, const line& source) {
    decay_parser parser(text, table, source);
    decay whole = parser.next();
    if (!parser.rest_.empty()) throw parser.malformed();
    return whole;
  }

 private:
  decay_parser(std::string_view text, const particle_table& table, const line& source)
      : rest_(text), table_(&table), source_(&source) {}

  decay next() {
    if (++states_ > most::nesting) throw source_->error("this decay has more than 32 states");
    const std::string name = word_before("[]{},");
    if (name.empty()) throw malformed();
    decay node{&table_->at(name, *source_)};
    if (std::isnan(node.head->spin)) throw source_->error("the table has no spin for " + name);
    if (takes('[')) {
      do node.options.add(word_before("];"));
      while (takes(';'));
      if (!takes(']')) throw malformed();
    }
    if (takes('{')) {
      do node.daughters.push_back(next());
      while (takes(','));
      if (!takes('}')) throw malformed();
    }
    sort_daughters(
        *node.head, node.daughters, [](const decay& d) { return !d.daughters.empty(); },
        [](const decay& d) { return d.head; });
    return node;
  }

  std::string word_before(std::string_view ends) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  bool takes(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] input_error malformed() const {
    return source_->error("a decay reads HEAD[options]{daughter,daughter}, without spaces, and this one " +
                          (rest_.empty() ? "ends early" : "goes wrong at '" + std::string(rest_) + "'"));
  }

  std::string_view rest_;
  const particle_table* table_;
  const line* source_;
  std::size_t states_ = 0;
};

/// A decay that keeps its quarks conserves parity.
inline bool is_strong(const table_particle& head, const quark_content& of_daughters) {
  return head.is_nonresonant() ||
         std::ranges::any_of(head.quarks, [&](const quark_numbers& state) { return of_daughters.contains(state); });
}

/// The one that is named, or else the lowest, if there is any.
inline std::optional<int> wave_of(const vertex_options& options, const table_particle& head, const table_particle& a,
                                  const table_particle& b, bool conserves_parity) {
  if (options.wave != 0) return options.wave;
  const double gap = std::max({std::abs(a.spin - b.spin) - head.spin, head.spin - a.spin - b.spin, 0.0});
  for (int wave = static_cast<int>(gap); wave <= head.spin + a.spin + b.spin; ++wave) {
    if (!conserves_parity || head.parity == a.parity * b.parity * orbital_parity(wave)) return wave;
  }
  return {};
}

inline quark_content quarks_of_daughters(const decay& node) {
  quark_content sum{{}};
  for (const decay& d : node.daughters)
    sum = together(sum, d.head->is_nonresonant() ? quarks_of_daughters(d) : d.head->quarks);
  return sum;
}

inline decay conjugate_of(decay node) {
  node.head = &node.head->conjugate();
  for (decay& daughter : node.daughters) daughter = conjugate_of(daughter);
  return node;
}

/// What AddConj multiplies a coupling by: each daughter's C, if it has one, and (−1)^(J − L − j_a − j_b) for each
/// vertex.
inline int cp_sign(const decay& node) {
  const std::vector<decay>& all = node.daughters;
  if (all.size() <= 1) return all.empty() ? 1 : cp_sign(all[0]);
  int sign = 1;
  double power = node.head->spin;
  for (const decay& d : all) sign *= (d.head->C < 0 ? -1 : 1) * cp_sign(d);
  if (all.size() == 2) {
    const bool conserves_parity = is_strong(*node.head, quarks_of_daughters(node));
    power += all[0].head->spin + all[1].head->spin +
             wave_of(node.options, *node.head, *all[0].head, *all[1].head, conserves_parity).value_or(0);
  }
  return sign * orbital_parity(static_cast<int>(power));
}

}  // namespace amp::detail::ampgen
