// AmpGen's table of particles: the Particle Data Group's rows of 18 fields, in MeV, and what the options change in it.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_lines.hpp>

namespace amp::detail::ampgen {

/// The quarks less the antiquarks of each flavour, in the order d, u, s, c, b, t.
using quark_numbers = std::array<int, 6>;
/// Those of each state in a mixture.
using quark_content = std::set<quark_numbers>;

/// Of text such as "uD" or "p(dS)+q(Ds)". A capital is an antiquark.
inline quark_content quarks_in(std::string text) {
  if (text.find("non-qQ") != std::string::npos) return {{}};
  for (std::size_t at = 0; (at = text.find("sqrt")) != std::string::npos;) text.erase(at, 4);
  quark_content states;
  quark_numbers next{};
  for (const unsigned char c : text + '+') {
    if (const auto flavour = std::string_view("duscbt").find(std::tolower(c)); flavour != std::string_view::npos)
      next[flavour] += std::islower(c) != 0 ? 1 : -1;
    if (std::string_view("()+-").find(c) != std::string_view::npos && next != quark_numbers{})
      states.insert(std::exchange(next, {}));
  }
  if (states.size() > 4) throw input_error("the quarks '" + text + "' are a mixture of more than four states");
  return states.empty() ? quark_content{{}} : states;
}

inline quark_content together(const quark_content& first, const quark_content& second) {
  quark_content sums;
  for (const quark_numbers& a : first) {
    for (quark_numbers b : second) {
      std::ranges::transform(a, b, b.begin(), std::plus{});
      sums.insert(b);
    }
  }
  if (sums.size() > 1000) throw input_error("the quarks of a decay are a mixture of more than 1000 states");
  return sums;
}

/// In GeV.
struct table_particle {
  std::string name;
  double mass = 0;
  double width = 0;
  double radius = 0;
  double spin = 0;  ///< NaN if it is unknown.
  int parity = 0;
  int C = 0;
  int charge = 0;
  int number = 0;  ///< The Particle Data Group's, or 0.
  quark_content quarks = {{}};
  const table_particle* antiparticle = nullptr;  ///< If it is another.

  [[nodiscard]] bool is_nonresonant() const { return name.find("NonRes") != std::string::npos; }
  /// The table gives the names of partial waves, such as PiPi00, a width of 9.9 million GeV.
  [[nodiscard]] bool has_no_pole() const { return is_nonresonant() || width > 1e3; }
  [[nodiscard]] const table_particle& conjugate() const { return antiparticle != nullptr ? *antiparticle : *this; }
};

class particle_table {
 public:
  /// mass_width.csv brings the table of special particles beside it, as in AmpGen.
  explicit particle_table(const std::filesystem::path& file) : file_name_(file.filename()) {
    read(file, true);
    const auto special = file.parent_path() / "MintDalitzSpecialParticles.csv";
    if (file.filename() == "mass_width.csv" && exists(special)) read(special, true);
  }

  /// Carries out a line that changes the table, and says whether it was one.
  bool apply(const line& given) {
    const std::vector<std::string>& words = given.words;
    if (words[0] == "ParticlePropertiesList::Import") {
      read(words[1], false);
    } else if (words[0] == "ParticlePropertiesList::Alias") {
      if (words.size() != 3) throw given.error("an alias is a particle, and then its new name");
      table_particle& alias = all_.emplace_back(at(words[1], given));
      alias.name = words[2];
      alias.antiparticle = nullptr;
      by_name_[alias.name] = &alias;
    } else if (words[0] == "ParticleProperties") {
      if (words.size() % 2 != 0) throw given.error("ParticleProperties takes a name, and pairs of a key and a value");
      table_particle*& changed = by_name_[words[1]];
      if (changed == nullptr) changed = &all_.emplace_back(table_particle{.name = words[1]});
      for (std::size_t k = 2; k < words.size(); k += 2) set(*changed, words[k], words[k + 1], given);
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] const table_particle* find(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : nullptr;
  }

  [[nodiscard]] const table_particle& at(const std::string& name, const line& asking) const {
    if (const table_particle* found = find(name)) return *found;
    std::vector<std::string> known;
    for (const auto& each : by_name_) known.push_back(each.first);
    throw asking.error(unknown_name("particle in " + file_name_ + " called", name, known).what());
  }

 private:
  /// "++" is 2, and "0", "?", nothing or a quark's third is 0.
  static int signs_in(std::string_view text, const line& row) {
    if (text == "+" || text == "++") return static_cast<int>(text.size());
    if (text == "-" || text == "--") return -static_cast<int>(text.size());
    if (text.empty() || text == "0" || text == "?" || text.ends_with("/3")) return 0;
    throw row.error("'" + printable(std::string(text)) + "' is no charge or parity; write +, - or 0");
  }

  static double spin_in(std::string_view text) {
    const bool is_half = text.ends_with("/2");
    const double spin = parse_number(text.substr(0, text.size() - (is_half ? 2 : 0))).value_or(NAN);
    return spin >= 0 && spin < 100 && spin == std::floor(spin) ? spin / (is_half ? 2 : 1) : NAN;
  }

  static double number_in(std::string_view text, const line& row) {
    const double value = text.empty() ? 0 : parse_number(text).value_or(NAN);
    if (!(std::abs(value) < 1e15)) throw row.error("'" + printable(std::string(text)) + "' is not a number");
    return value;
  }

  static void set(table_particle& p, const std::string& key, const std::string& value, const line& given) {
    if (key == "mass" || key == "width") {
      (key == "mass" ? p.mass : p.width) = number_in(value, given);
    } else if (key == "parity" || key == "charge") {
      (key == "parity" ? p.parity : p.charge) = signs_in(value, given);
    } else if (key == "spin") {
      p.spin = spin_in(value);
    } else if (key == "quarks") {
      p.quarks = quarks_in(value);
    } else {
      throw given.error("a particle has a mass, width, spin, parity, charge and quarks, and no '" + key + "'");
    }
  }

  void read(const std::filesystem::path& path, bool may_replace) {
    const std::size_t before = all_.size();
    std::vector<std::string_view> fields;
    for (std::size_t number = 0; const std::string& text : lines_of(path)) {
      const line row{path.string() + ", line " + std::to_string(++number), {}};
      const std::size_t first = text.find_first_not_of(" \t,\"");
      if (first == std::string::npos || text[first] == '*' || text[first] == '#') continue;
      split_fields(text, ',', fields);
      while (fields.size() > 18 && fields.back().empty()) fields.pop_back();
      if (fields.size() != 18)
        throw row.error("a particle has 18 fields between commas, and this has " + std::to_string(fields.size()));
      add_row(fields, row, may_replace);
    }
    if (all_.size() == before) throw input_error(path.string() + ": it holds no particle");
  }

  /// The flag F puts "bar" in the antiparticle's name, and B changes only its charge.
  void add_row(const std::vector<std::string_view>& fields, const line& row, bool may_replace) {
    const std::string stem(fields[16]);
    std::string charge(fields[13]);
    const int number = static_cast<int>(std::clamp(number_in(fields[12], row), -2e9, 2e9));
    const bool is_charm = std::ranges::count(std::array{411, 421, 431, 4122}, std::abs(number)) != 0;
    table_particle& p = all_.emplace_back(
        table_particle{stem + charge, 1e-3 * number_in(fields[0], row), 1e-3 * number_in(fields[3], row),
                       is_charm ? 5 : 1.5, spin_in(fields[8]), signs_in(fields[9], row), signs_in(fields[10], row),
                       signs_in(charge, row), number, quarks_in(std::string(fields[17]))});
    if (!may_replace && by_name_.contains(p.name))
      throw row.error("AmpGen keeps the " + p.name + " that it has; change it with ParticleProperties");
    by_name_[p.name] = &p;
    if (fields[11].size() != 1) return;
    table_particle& anti = all_.emplace_back(p);
    std::ranges::replace(charge, charge.starts_with('+') ? '+' : '-', charge.starts_with('+') ? '-' : '+');
    anti.name = stem + (fields[11] == "F" && number > 0 ? "bar" : "") + charge;
    anti.charge = -p.charge;
    anti.number = -p.number;
    anti.quarks.clear();
    for (quark_numbers state : p.quarks) {
      std::ranges::transform(state, state.begin(), std::negate{});
      anti.quarks.insert(state);
    }
    anti.antiparticle = &p;
    p.antiparticle = by_name_[anti.name] = &anti;
  }

  std::string file_name_;
  std::deque<table_particle> all_;
  std::map<std::string, table_particle*> by_name_;
};

}  // namespace amp::detail::ampgen
