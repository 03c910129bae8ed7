// What AmpGen makes of its lines: settings, parameters, and the decays that have couplings. Of two lines with one key
// the later counts.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <numbers>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_decay.hpp>

namespace amp::detail::ampgen {

/// NAME FLAG VALUE STEP [LOW HIGH], or NAME = EXPRESSION.
struct option_parameter {
  const line* source;
  std::size_t order;  ///< An expression knows the parameters before it.
  double value = 0;
  bool floats = false;
  bool is_blind = false;
  double low = 0;  ///< Both are 0 without limits.
  double high = 0;
  std::vector<std::string> expression = {};
};

/// A decay with the coupling of this name: the parameters NAME_Re and NAME_Im, or an expression.
struct rule {
  std::string name;
  decay tree;
  const line* source;
  std::string prefix;  ///< As in Inco_D0{…}.
};

class options {
 public:
  options(const std::filesystem::path& file, const std::filesystem::path& table)
      : lines_(file, table.parent_path()), table_(table) {
    std::vector<std::string> keys;
    for (const line& each : lines_.all()) {
      if (table_.apply(each)) continue;
      const line* earlier = std::exchange(by_key_[each.words[0]], &each);
      if (earlier == nullptr) keys.push_back(each.words[0]);
      if (earlier != nullptr && earlier->words != each.words)
        notes.push_back(each.place + ": this " + each.words[0] + " takes the place of that in " + earlier->place);
    }
    for (const std::string& key : keys) add_parameters(*by_key_[key]);
    for (const std::string& key : keys) {
      const std::vector<std::string>& words = by_key_[key]->words;
      if (words.size() >= 2 && words[1] == "=") add_expression(key, by_key_[key], {words.begin() + 2, words.end()});
    }
    check_settings(keys);
    is_polar = choice("CouplingConstant::Coordinates", {"cartesian", "polar"}) == "polar";
    if (choice("CouplingConstant::AngularUnits", {"deg", "rad"}, "rad") == "deg") angle_unit = std::numbers::pi / 180;
    is_conjugated = is_set("Conj");
    if (is_polar && angle_unit == 1) note_degrees();
    add_rules(0);
    const std::size_t written = names_.size();
    add_conjugates(is_set("AddConj") || is_conjugated);
    add_rules(written);
  }
  options(const options&) = delete;
  options& operator=(const options&) = delete;
  ~options() = default;

  std::vector<std::string> notes;  ///< Of what may not be meant.
  bool is_polar = false;
  double angle_unit = 1;  ///< In radians.
  bool is_conjugated = false;

  [[nodiscard]] const particle_table& table() const { return table_; }

  [[nodiscard]] std::span<const rule> rules_of(const table_particle& head) const {
    const auto found = rules_.find(head.name);
    return found != rules_.end() ? found->second : std::span<const rule>();
  }

  [[nodiscard]] const rule* rule_called(const std::string& name) const {
    const auto found = rule_places_.find(name);
    return found != rule_places_.end() ? &rules_.at(found->second.first)[found->second.second] : nullptr;
  }

  [[nodiscard]] const line* setting(const std::string& key) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    used_.insert(found->second);
    return found->second;
  }

  /// The values of a setting, which must be so many numbers.
  [[nodiscard]] std::optional<std::vector<double>> numbers(const std::string& key, std::size_t count) const {
    const line* given = setting(key);
    if (given == nullptr) return {};
    const auto values = numbers_in(std::span(given->words).subspan(1));
    if (!values || values->size() != count)
      throw given->error(key + " takes " + (count == 1 ? "one number" : std::to_string(count) + " numbers"));
    return values;
  }

  /// One of these words, which a setting may also give by its number. By default it is the first.
  [[nodiscard]] std::string choice(const std::string& key, const std::vector<std::string>& words,
                                   const std::string& otherwise = {}) const {
    const line* given = setting(key);
    if (given == nullptr) return otherwise.empty() ? words[0] : otherwise;
    for (std::size_t k = 0; k < words.size() && given->words.size() == 2; ++k) {
      if (given->words[1] == words[k] || given->words[1] == std::to_string(k)) return words[k];
    }
    throw given->error(key + " is " + joined(words, " or "));
  }

  [[nodiscard]] bool is_set(const std::string& key, bool otherwise = false) const {
    return choice(key, {"false", "true"}, otherwise ? "true" : "false") == "true";
  }

  /// A line with this name that is no parameter is an error: AmpGen would pass over it.
  [[nodiscard]] const option_parameter* find(const std::string& name) const {
    if (const auto found = parameters_.find(name); found != parameters_.end()) {
      used_.insert(found->second.source);
      return &found->second;
    }
    if (by_key_.contains(name) && !parameters_.contains(name + "_Re"))
      throw by_key_.at(name)->error("a parameter reads NAME FLAG VALUE STEP [LOW HIGH], or NAME = EXPRESSION");
    return nullptr;
  }

  [[nodiscard]] const line& line_of(const std::string& key) const { return *by_key_.at(key); }

  /// Of the lines that nothing has asked for.
  [[nodiscard]] std::vector<std::string> unused_keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, source] : by_key_) {
      if (!used_.contains(source)) keys.push_back(key);
    }
    return keys;
  }

 private:
  static std::optional<std::vector<double>> numbers_in(std::span<const std::string> words) {
    std::vector<double> values;
    for (const std::string& word : words) values.push_back(parse_number(word).value_or(NAN));
    if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return {};
    return values;
  }

  /// Of FLAG VALUE STEP [LOW HIGH]. Minuit takes a parameter without a step for a constant.
  static std::optional<option_parameter> parameter_in(std::span<const std::string> words, const line& source) {
    constexpr std::array<std::string_view, 10> flags{"0", "Free", "1", "Hide", "2", "Fix", "3", "CompileTimeConstant",
                                                     "4", "Blind"};
    const auto flag = (std::ranges::find(flags, words[0]) - flags.begin()) / 2;
    auto values = numbers_in(words.subspan(1));
    if (flag > 4 || !values) return {};
    values->resize(4);
    return option_parameter{&source,      0,           (*values)[0], flag == 0 && (*values)[1] > 0, flag == 4,
                            (*values)[2], (*values)[3]};
  }

  void add_parameters(const line& given) {
    const std::span words = std::span(given.words).subspan(1);
    if (words.size() == 3 || words.size() == 5) {
      if (const auto only = parameter_in(words, given)) add(given.words[0], *only);
    } else if (words.size() == 6 || words.size() == 10) {
      const auto first = parameter_in(words.first(words.size() / 2), given);
      const auto second = parameter_in(words.last(words.size() / 2), given);
      if (!first || !second) return;
      add(given.words[0] + "_Re", *first);
      add(given.words[0] + "_Im", *second);
    }
  }

  void add(const std::string& name, option_parameter p) {
    p.order = names_.size();
    if (parameters_.try_emplace(name, std::move(p)).second) names_.push_back(name);
  }

  void add_expression(const std::string& name, const line* source, std::vector<std::string> words) {
    if (words.empty()) throw source->error("nothing follows the =");
    add(name, {.source = source, .order = 0, .expression = std::move(words)});
  }

  void note_degrees() {
    const auto is_large = [](const auto& entry) {
      return entry.first.ends_with("}_Im") && std::abs(entry.second.value) > 4 * std::numbers::pi;
    };
    if (const auto found = std::ranges::find_if(parameters_, is_large); found != parameters_.end())
      notes.push_back(found->second.source->place +
                      ": this phase is taken in radians; CouplingConstant::AngularUnits deg may be missing");
  }

  /// Refuses the lines that would change the model, and that AmpGen or this reader would otherwise pass over.
  void check_settings(const std::vector<std::string>& keys) const {
    const std::vector<std::string> known{"CouplingConstant::Coordinates", "CouplingConstant::AngularUnits",
                                         "Particle::SpinFormalism", "Particle::SpinBasis", "Particle::DefaultModifier"};
    for (const std::string& key : keys) {
      const line& given = *by_key_.at(key);
      const bool is_near = std::ranges::any_of(known, [&](const auto& each) { return edit_distance(key, each) <= 3; });
      if ((is_near || key.starts_with("CouplingConstant::") || key.starts_with("Particle::")) && !contains(known, key))
        throw given.error(unknown_name("setting", key, known).what());
      if (key == "Decay") throw given.error("the setting Decay has no counterpart; give an EventType and a coupling");
      const bool is_decay = key.find('{') != std::string::npos && key.find("::") == std::string::npos;
      if (is_decay && !parameters_.contains(key) && !parameters_.contains(key + "_Re"))
        throw given.error(
            "a coupling reads DECAY FLAG VALUE STEP FLAG VALUE STEP, with no space inside the decay; a flag is Free, "
            "Fix or 0 to 4, and this line has " +
            joined({given.words.begin() + 1, given.words.end()}, " "));
      if (!is_decay && key.find('=') != std::string::npos) throw given.error("an = needs a space on either side");
    }
  }

  /// Of the parameters from this one on.
  void add_rules(std::size_t first) {
    for (const std::string& name : std::span(names_).subspan(first)) {
      if (name.find('{') == std::string::npos || name.find("::") != std::string::npos) continue;
      const option_parameter& p = parameters_.at(name);
      const bool is_part = name.ends_with("_Re") || name.ends_with("_Im");
      const std::string whole = name.substr(0, name.size() - (is_part ? 3 : 0));
      if (is_part ? !parameters_.contains(whole + "_Re") || !parameters_.contains(whole + "_Im") : p.expression.empty())
        throw p.source->error("the coupling of " + whole + " needs both its parts, _Re and _Im");
      if (name.ends_with("_Im")) continue;
      const std::size_t mark = whole.find_first_of("_[{");
      const std::size_t start = whole[mark] == '_' ? mark + 1 : 0;
      const decay tree = decay_parser::parse(whole.substr(start), table_, *p.source);
      rule_places_.try_emplace(whole, tree.head->name, rules_[tree.head->name].size());
      rules_[tree.head->name].push_back({whole, tree, p.source, whole.substr(0, start)});
    }
  }

  /// An antiparticle always shares a mass, width or radius. With `are_all` it shares the rest, and the decays.
  void add_conjugates(bool are_all) {
    for (const std::string& name : std::vector(names_)) {
      const std::size_t end = name.find("::") != std::string::npos ? name.find("::") : name.find('_');
      const table_particle* owner = table_.find(name.substr(0, end));
      if (owner == nullptr || end == std::string::npos) continue;
      const std::string rest = name.substr(end);
      const bool is_shared = are_all ? rest.starts_with("::") || rest.rfind('_') == 0
                                     : rest == "_mass" || rest == "_width" || rest == "_radius";
      if (is_shared) add_expression(owner->conjugate().name + rest, parameters_.at(name).source, {name});
    }
    if (!are_all) return;
    const line* forbidden = setting("AddCPConjugate::Forbid");
    for (const auto& [head, list] : rules_) {
      if (forbidden != nullptr && contains(forbidden->words, head)) continue;
      for (const rule& each : list) add_conjugate(each);
    }
  }

  void add_conjugate(const rule& of) {
    if (parameters_.contains(of.name) || !of.prefix.empty())
      throw of.source->error("AmpGen's conjugate of a coupling with a prefix, or of an expression, has no counterpart");
    if (of.tree.head->antiparticle == nullptr) return;
    const decay mirrored = conjugate_of(of.tree);
    const std::string sign = std::to_string(cp_sign(mirrored));
    add_expression(mirrored.text() + "_Re", of.source, {sign, "*", of.name + "_Re"});
    add_expression(mirrored.text() + "_Im", parameters_.at(of.name + "_Im").source,
                   {is_polar ? "1" : sign, "*", of.name + "_Im"});
  }

  line_list lines_;
  particle_table table_;
  std::map<std::string, const line*> by_key_;
  std::map<std::string, option_parameter> parameters_;
  std::vector<std::string> names_;  // of the parameters, in order
  std::map<std::string, std::vector<rule>> rules_;
  std::map<std::string, std::pair<std::string, std::size_t>> rule_places_;
  mutable std::set<const line*> used_;
};

}  // namespace amp::detail::ampgen
