// Decays and terms as source. Each resonance's decays to one final state become one variable.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_matrix.hpp>
#include <amp/exchange/ampgen_particle_writer.hpp>
#include <amp/exchange/ampgen_shapes.hpp>
#include <amp/exchange/ampgen_vertices.hpp>
#include <amp/physics/normalised.hpp>

namespace amp::detail::ampgen {

inline std::string barrier_text(barrier form) {
  constexpr std::array names{"at_pole", "at_threshold", "unnormalised", "with_momentum", "none"};
  return std::string("barrier::") + names[static_cast<std::size_t>(form)];
}

class chain_writer {
 public:
  static constexpr double usual_radius = 1.5;

  chain_writer(const options& given, const table_particle& parent, model_names& names, particle_writer& particles,
               number_writer& numbers, draft& out)
      : options_(&given),
        parent_(&parent),
        names_(&names),
        particles_(&particles),
        numbers_(&numbers),
        out_(&out),
        shapes_(given, parent, names, numbers, out),
        matrices_(given, names, numbers, out) {}

  /// The variable of the channel.
  [[nodiscard]] std::string channel_name() const {
    return parent_->name[0] == 'D' || parent_->name[0] == 'B' ? parent_->name.substr(0, 1) : "parent";
  }

  /// The barrier of a vertex that names none.
  [[nodiscard]] barrier usual_form(bool of_parent) const {
    const std::string modifier = shapes_.default_modifier();
    if (modifier == "BL") return barrier::with_momentum;
    if (of_parent) return modifier.empty() ? barrier::at_threshold : barrier::none;
    return modifier == "BELLE2018" ? barrier::at_pole : barrier::at_threshold;
  }

  [[nodiscard]] wanted_parameter parent_radius() const {
    return {parent_->name + "_radius", parent_->radius, "", "radius"};
  }

  std::string term(const branch& b) {
    if (b.resonance != parent_) throw b.source->error("a parent with one daughter has no counterpart");
    const std::string own = names_->of_coupling(b.couplings[0]);
    const std::string name = terms_.insert(own).second ? own : names_->of_another_coupling(own);
    const shape_request request = shapes_.request(b, name);
    auto [form, constant] = parent_shape(request);
    std::string text;
    if (b.daughters.size() == 2) {
      const vertex made = vertex_of(*parent_, b, {"", form}, channel_name(), name);
      text = made.text;
      constant *= made.factor;
    } else if (b.options.wave == 0 &&
               std::ranges::all_of(b.daughters, [](const state_pointer& d) { return d->is_final(); })) {
      text = channel_name() + ".phase_space_term()";
    } else {
      throw b.source->error(
          "a parent with more than two daughters has a counterpart only if they are all final, in no wave");
    }
    // AmpGen adds 1e-5 i to a sum over orderings that is constant.
    if (is_constant(b)) constant *= std::complex(1.0, 1e-5 / orderings_of(b.final_state));
    written_weight weight = numbers_->weight(b.couplings, name);
    weight.constant *= constant;
    if (weight.couplings.empty())
      weight.couplings = {"coupling(1, 0).fixed()" + named(names_->of_another_coupling(name + "_unit"))};
    return weight.text() + text + named(name);
  }

 private:
  struct written_state {
    std::string text;
    quantum_numbers numbers;
  };

  struct vertex {
    std::string text;
    quantum_numbers numbers;
    double factor;
  };

  static double orderings_of(const particle_names& all) {
    double count = 1;
    for (auto each = all.begin(); each != all.end(); ++each) count *= std::distance(all.find(*each), each) + 1.0;
    return count;
  }

  [[nodiscard]] bool is_constant(const branch& b) const {
    const std::string kind = shapes_.request(b, "").kind;
    return (kind == "FormFactor" || kind == "None") && b.options.wave == 0 && b.resonance->spin == 0 &&
           std::ranges::all_of(b.daughters, [&](const state_pointer& d) {
             return std::ranges::all_of(d->branches, [&](const branch& each) { return is_constant(each); });
           });
  }

  /// A parent with a Breit-Wigner is on its pole in every event, where that is a constant.
  std::pair<barrier, std::complex<double>> parent_shape(const shape_request& r) {
    if (r.kind == "FormFactor" || r.kind == "None") return {shapes_.barrier_alone(r), 1};
    const bool is_on_pole = options_->find(parent_->name + "_mass") == nullptr;
    if ((r.kind != "BW" && r.kind != "SBW") || !is_on_pole || r.modifier == "BELLE2018")
      throw r.refusal(" on the parent");
    r.allow({"BL", "NFF"});
    const double width = numbers_->constant(r.of_resonance("width", parent_->width), *r.vertex->source);
    if (!(width > 0)) throw r.refusal(" without a width");
    const barrier form = r.modifier == "BL" ? barrier::with_momentum : barrier::at_threshold;
    return {r.kind == "SBW" || r.modifier == "NFF" ? barrier::none : form,
            {0, root_of_k(parent_->mass, width) / (parent_->mass * width)}};
  }

  const written_state& written(const state& s) {
    const std::string thing = "state " + s.head->name + ' ' + joined(mapped(s.branches, identity_of), " ");
    if (states_.contains(thing)) return states_.at(thing);
    if (s.is_final()) return states_[thing] = {particles_->text_of(*s.head), numbers_of(*s.head)};
    std::vector<std::string> summands;
    std::optional<quantum_numbers> numbers;
    for (std::vector<const branch*> left = mapped(s.branches, [](const branch& b) { return &b; }); !left.empty();) {
      const line& source = *left[0]->source;
      const vertex next = take_summand(*s.head, left);
      summands.push_back(next.text);
      const quantum_numbers first = *(numbers = numbers.value_or(next.numbers));
      if (first.parity != next.numbers.parity || first.strangeness != next.numbers.strangeness)
        throw source.error("the decays of " + s.head->name + " differ in parity");
    }
    if (s.head->has_no_pole()) {
      for (std::string& each : summands) each += named(names_->of(*s.head));
    }
    std::string wish = names_->of(*s.head) + "_to_";
    for (const std::string& each : s.branches[0].final_state) wish += stem_of(each);
    const std::string name = out_->variable(thing, wish, [&] { return summands; });
    if (summands.size() > 1) out_->end_paragraph();
    return states_[thing] = {name, *numbers};
  }

  static std::string identity_of(const branch& b) {
    std::string text = joined(b.couplings, "*") + b.resonance->name + b.options.text() + '{';
    for (const state_pointer& d : b.daughters)
      text += d->head->name + '(' + joined(mapped(d->branches, identity_of), "+") + ')';
    return text + '}';
  }

  /// "pi" of "pi+".
  static std::string stem_of(std::string name) {
    while (name.size() > 1 && (name.ends_with('+') || name.ends_with('-'))) name.pop_back();
    return name == "K0S0" ? "KS" : plain_name(name);
  }

  [[nodiscard]] quantum_numbers numbers_of(const table_particle& p) const {
    return quantum_numbers_of(particles_->properties_of(p));
  }

  /// The first of some branches. The parts of one K-matrix go together, and then share its inverse.
  vertex take_summand(const table_particle& head, std::vector<const branch*>& left) {
    const branch& b = *left[0];
    left.erase(left.begin());
    const shape_request request = shapes_.request(b, names_->of(head));
    written_weight weight;
    written_shape shape;
    if (is_production(b)) {
      std::vector production{std::pair{matrix_writer::source_of(request), numbers_->weight(b.couplings).couplings[0]}};
      std::erase_if(left, [&](const branch* other) {
        if (!is_production(*other) || other->resonance != b.resonance || other->daughters != b.daughters) return false;
        const matrix_source source = matrix_writer::source_of(shapes_.request(*other, request.owner));
        if (source.observed != production[0].first.observed) return false;
        production.emplace_back(source, numbers_->weight(other->couplings).couplings[0]);
        return true;
      });
      shape.text = matrices_.shape(request, production);
    } else {
      shape = request.kind == "kMatrix" ? written_shape{matrices_.shape(request)} : shapes_.write(request);
      weight = numbers_->weight(b.couplings);
    }
    if (shape.text.empty() && !head.has_no_pole()) shape.text = "polynomial({})";
    vertex made =
        b.daughters.size() == 2 ? vertex_of(head, b, shape, "", request.owner) : three_body_vertex(head, b, shape);
    weight.constant *= made.factor;
    made.text.insert(0, weight.text());
    return made;
  }

  /// Whether it is a part of the K-matrix with a coupling of its own.
  [[nodiscard]] bool is_production(const branch& b) const {
    const auto is_own = [&](const char* part) {
      const option_parameter* p = options_->find(b.couplings[0] + part);
      return p != nullptr && p->expression.empty();
    };
    return b.options.lineshape.starts_with("kMatrix.") && b.resonance->spin == 0 && b.options.wave == 0 &&
           b.couplings.size() == 1 && is_own("_Re") && is_own("_Im");
  }

  /// The head's quantum numbers, if the rules allow the vertex. A decay that changes its quarks may be weak.
  vertex_request checked(const table_particle& head, const branch& b, vertex_request v) {
    const auto parent_numbers = [&] {
      if (!head.has_no_pole()) return numbers_of(head);
      return quantum_numbers{.charge = v.first.charge + v.second.charge,
                             .spin = head.spin,
                             .parity = unnamed,
                             .strangeness = sum_of(v.first.strangeness, v.second.strangeness)};
    };
    v.parent = parent_numbers();
    vertex_fault fault = choose_wave(v).fault;
    if ((fault == vertex_fault::parity || fault == vertex_fault::strangeness) && !is_strong(*b.resonance, b.quarks)) {
      particles_->make_weak(head);
      v.parent = parent_numbers();
      fault = choose_wave(v).fault;
    }
    if (fault != vertex_fault::none)
      throw b.source->error("this decay of " + head.name + " breaks " + rule_broken_by(fault) +
                            ", and has no counterpart");
    return v;
  }

  /// The options for the wave and the total spin, where there is a choice.
  static std::string wave_options(const vertex_request& v) {
    const auto is_open = [&](int wave) {
      vertex_request less = v;
      less.wave = wave;
      less.total_spin = unnamed;
      return choose_wave(less).fault != vertex_fault::none;
    };
    return (is_open(unnamed) ? std::string{'[', wave_letters[v.wave]} + "_wave]" : "") +
           (is_open(v.wave) ? "[total_spin<" + literal(v.total_spin) + ">]" : "");
  }

  static quantum_numbers state_after(const vertex_request& v) {
    quantum_numbers numbers = v.parent;
    if (numbers.parity == unnamed) numbers.parity = v.first.parity * v.second.parity * orbital_parity(v.wave);
    return numbers;
  }

  /// `channel` is empty below the parent.
  vertex vertex_of(const table_particle& head, const branch& b, const written_shape& shape, const std::string& channel,
                   const std::string& owner) {
    const auto [total_spin, factor] = tensor_of(b);
    const written_state first = written(*b.daughters[0]);
    const written_state second = written(*b.daughters[1]);
    const vertex_request request =
        checked(head, b,
                {.first = first.numbers,
                 .second = second.numbers,
                 .identical_daughters = b.daughters[0]->is_final() && b.daughters[0] == b.daughters[1],
                 .wave = b.options.wave,
                 .total_spin = static_cast<double>(total_spin)});
    std::string text = (channel.empty() ? particles_->text_of(head) : channel) + wave_options(request);
    if (!shape.text.empty()) text += '[' + shape.text + ']';
    if (b.options.wave > 0) text += barrier_options(b, shape.form, !channel.empty(), owner);
    return {call(text, {first.text, second.text}), state_after(request), factor};
  }

  std::string barrier_options(const branch& b, barrier form, bool is_parent, const std::string& owner) {
    std::string text = form != usual_form(is_parent) ? '[' + barrier_text(form) + ']' : "";
    if (form == barrier::none) return text;
    if (form == barrier::at_pole &&
        std::ranges::any_of(b.daughters, [](const auto& d) { return d->head->has_no_pole(); }))
      throw b.source->error("the modifier BELLE2018 has no counterpart above a daughter without a pole");
    const wanted_parameter size{b.resonance->name + "_radius", b.resonance->radius, owner + ".radius", "radius"};
    const bool is_own = is_parent ? numbers_->floats(size.name)
                                  : options_->find(size.name) != nullptr || b.resonance->radius != usual_radius;
    return is_own ? text + "[radius(" + numbers_->parameter(size, *b.source) + ")]" : text;
  }

  /// Of spin 0 it has no tensor, and of spin 1 ε(p_a, p_b, p_c). Both are a chain through a pair without a lineshape.
  vertex three_body_vertex(const table_particle& head, const branch& b, const written_shape& shape) {
    const bool are_final = std::ranges::all_of(b.daughters, [](const state_pointer& d) { return d->is_final(); });
    if (b.daughters.size() != 3 || !are_final || (head.spin != 0 && head.spin != 1) || b.options.wave != 0)
      throw b.source->error("more than two daughters have a counterpart only as three final ones, of spin 0 or 1");
    const int wave = static_cast<int>(head.spin);
    const auto all = mapped(b.daughters, [&](const state_pointer& d) { return written(*d); });
    const table_particle pair{.name = "NonRes", .spin = head.spin};
    const vertex_request inner = checked(pair, b,
                                         {.first = all[0].numbers,
                                          .second = all[1].numbers,
                                          .identical_daughters = b.daughters[0] == b.daughters[1],
                                          .wave = wave});
    const vertex_request outer = checked(
        head, b, {.first = state_after(inner), .second = all[2].numbers, .wave = wave, .total_spin = head.spin});
    const std::string bare = wave > 0 ? "[barrier::none]" : "";
    const std::string text =
        particles_->text_of(head) + wave_options(outer) + (shape.text.empty() ? "" : '[' + shape.text + ']') + bare;
    return {call(text, {call(particles_->text_of(pair) + bare, {all[0].text, all[1].text}), all[2].text}),
            state_after(outer), wave > 0 ? -0.25 : 1.0};
  }

  const options* options_;
  const table_particle* parent_;
  model_names* names_;
  particle_writer* particles_;
  number_writer* numbers_;
  draft* out_;
  shape_writer shapes_;
  matrix_writer matrices_;
  std::map<std::string, written_state> states_;
  std::set<std::string> terms_;
};

}  // namespace amp::detail::ampgen
