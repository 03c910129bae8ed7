// The whole source of a model: its channel, the conventions that give AmpGen's amplitudes, and its terms.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_chains.hpp>

namespace amp::detail::ampgen {

class program_writer {
 public:
  /// `event_type` has the words of that setting.
  program_writer(const options& given, line event_type) : options_(&given), source_(std::move(event_type)) {
    for (const std::string& word : std::span(source_.words).subspan(1)) {
      const table_particle& p = given.table().at(word, source_);
      particles_.push_back(given.is_conjugated ? &given.table().at(p.conjugate().name, source_) : &p);
    }
    check_event_type();
    if (given.choice("Particle::SpinFormalism", {"Covariant", "Canonical"}) != "Covariant")
      throw given.setting("Particle::SpinFormalism")->error("the Canonical spin formalism has no counterpart");
    if (const line* type = given.setting("Type"); type != nullptr && type->words.back() != "CoherentSum")
      throw type->error("the Type " + type->words.back() + " has no counterpart");
    for (const table_particle* p : final_particles()) final_state_.insert(p->name);
    terms_ = expansion::terms(given, parent(), final_state_);
    if (terms_.empty()) throw source_.error("no decay of " + parent().name + " ends in these particles");
    std::size_t amplitudes = 0;
    for (const branch& each : terms_) amplitudes += each.chains.size();
    limits::require(amplitudes, limits::terms, "amplitudes");
  }

  /// `origin` is the name of the options file.
  std::string text(const std::string& origin) {
    const std::string library = "amp/amp.hpp";
    draft first;
    body(first);
    draft second = first.next();
    const std::string whole = body(second);
    std::vector<std::string> names;
    for (const table_particle* p : final_particles()) names.push_back(p->name);
    return comment(parent().name + " -> " + joined(names, " ") + ", from AmpGen's options " + origin + '.') +
           (unused().empty() ? "" : comment("It does not use " + unused() + '.')) + "#include <" + library +
           ">\n\nusing namespace amp;\nusing namespace amp::particles;\n\n" + whole;
  }

  /// After that: what is as in AmpGen, and yet may not be meant.
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all = options_->notes;
    for (const std::string& key : options_->unused_keys()) {
      if (key.substr(0, key.find_first_of("[{")) == parent().name && key.find('{') != std::string::npos &&
          !key.ends_with("_Im"))
        all.push_back(options_->line_of(key).place + ": " + key + " is left out, since it does not end in the event " +
                      "type's particles, or repeats an earlier amplitude");
    }
    if (!unused().empty()) all.push_back("the model does not use " + unused());
    for (const branch& each : terms_) note_rough_masses(each, all);
    std::set<std::string> weak_states;
    for (const table_particle* p : weak_) weak_states.insert(p->name);
    weak_states.erase(parent().name);
    for (const std::string& name : weak_states)
      all.push_back("a decay of " + name +
                    " changes its quarks, and so is taken as weak; its antiparticle may be meant");
    return all;
  }

 private:
  void note_rough_masses(const branch& b, std::vector<std::string>& notes) const {
    for (const state_pointer& daughter : b.daughters) {
      if (daughter->is_final()) continue;
      const option_parameter* mass = options_->find(b.resonance->name + "_mass");
      if (mass != nullptr && mass->floats && (b.options.lineshape.empty() || b.options.lineshape.starts_with("BW")))
        find_or_add(notes,
                    "the mass of " + b.resonance->name + " floats, and AmpGen takes its pole's momentum from " +
                        "each event's daughters. That can make the likelihood too rough to fit; fix the mass, " +
                        "or remove .daughters_on_pole for the width that its decays imply, which is another model");
      for (const branch& each : daughter->branches) note_rough_masses(each, notes);
    }
  }

  [[nodiscard]] const table_particle& parent() const { return *particles_[0]; }
  [[nodiscard]] std::span<const table_particle* const> final_particles() const {
    return std::span(particles_).subspan(1);
  }

  void check_event_type() const {
    for (const table_particle* p : particles_) {
      if (p->spin != 0)
        throw source_.error(p->name + " has spin, and AmpGen's PolarisedSum over spin states has no counterpart");
      if (p->has_no_pole() || !(p->mass > 0)) throw source_.error("the table has no mass for " + p->name);
    }
    if (particles_.size() < 4 || particles_.size() > 1 + limits::final_particles)
      throw source_.error("an event type has a counterpart with a parent and 3 to 8 final particles");
    int charge = parent().charge;
    double energy = parent().mass;
    for (const table_particle* p : final_particles()) {
      charge -= p->charge;
      energy -= p->mass;
    }
    if (charge != 0) throw source_.error("this event type does not conserve charge");
    if (!(energy > 0)) throw source_.error(parent().name + " is too light for these particles");
  }

  /// All that follows the header.
  std::string body(draft& out) {
    model_names names(*options_, parent(), final_state_);
    particle_writer particles(names, weak_);
    number_writer numbers(*options_, names, out);
    chain_writer chains(*options_, parent(), names, particles, numbers, out);
    std::vector<std::string> terms;
    for (const branch& each : terms_) terms.push_back(chains.term(each));
    out.end_paragraph();
    out.add("const auto model =", terms);
    const std::string channel = channel_text(particles, numbers, chains);
    return particles.declarations() + "int main(int argc, char** argv) {\n" +
           (numbers.has_degrees() ? "  constexpr double degree = std::numbers::pi / 180;\n" : "") + channel + '\n' +
           out.text() + "\n  return run(model, argc, argv);\n}\n";
  }

  std::string channel_text(particle_writer& particles, number_writer& numbers, const chain_writer& chains) const {
    std::vector<std::string> names;
    std::vector<std::string> masses;
    for (const table_particle* p : final_particles()) {
      names.push_back(particles.text_of(*p));
      masses.push_back(literal(p->mass));
    }
    const double radius = numbers.start_of(chains.parent_radius(), source_);
    const std::vector<std::string> choices{".parent_barrier = " + barrier_text(chains.usual_form(true)),
                                           ".resonance_barrier = " + barrier_text(chains.usual_form(false)),
                                           ".parent_radius = " + literal(std::abs(radius)),
                                           ".resonance_radius = " + literal(chain_writer::usual_radius),
                                           ".daughters_on_pole = pole_daughters::event",
                                           ".identical_particles = symmetrisation::normalised"};
    const std::string start = "  constexpr auto " + chains.channel_name() + " = ";
    const std::string next = '\n' + std::string(start.size() + 4, ' ');
    return start + call("channel", {particles.text_of(parent())}) + next + call(".to", names) + next +
           call(".with_masses", {literal(parent().mass), braced(masses)}) + next + ".with({" +
           joined(choices, ',' + next + "       ") + "});\n";
  }

  static std::string comment(const std::string& text) { return wrapped(printable(text), "// ", "// "); }

  /// The keys that the model does not read, without the numbers of knots.
  [[nodiscard]] std::string unused() const {
    constexpr std::size_t most_listed = 20;
    std::vector<std::string> keys;
    std::size_t decays = 0;
    for (std::string key : options_->unused_keys()) {
      if (key.find('{') != std::string::npos) {
        decays += key.ends_with("_Im") ? 0 : 1;
        continue;
      }
      const std::size_t last = key.find_last_not_of("0123456789");
      if (last != std::string::npos && key[last] == ':') key.replace(last + 1, std::string::npos, "N");
      if (keys.empty() || keys.back() != key) keys.push_back(key);
    }
    if (const std::size_t count = keys.size(); count > most_listed) {
      keys.resize(most_listed);
      keys.push_back(std::to_string(count - most_listed) + " more");
    }
    if (decays > 0) keys.push_back(std::to_string(decays) + " of the decays");
    return joined(keys, ", ");
  }

  const options* options_;
  line source_;
  std::vector<const table_particle*> particles_;  // the parent first
  particle_names final_state_;
  std::vector<branch> terms_;
  std::set<const table_particle*> weak_;
};

}  // namespace amp::detail::ampgen
