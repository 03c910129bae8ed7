// AmpGen's lineshapes as source. Each of them brings its own barrier, which here is an option of the vertex.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_shape_request.hpp>
#include <amp/physics/bugg_ampgen.hpp>
#include <amp/physics/even_spline.hpp>
#include <amp/physics/focus.hpp>

namespace amp::detail::ampgen {

struct written_shape {
  std::string text;  ///< Empty for 1.
  barrier form = barrier::none;
};

class shape_writer {
 public:
  shape_writer(const options& given, const table_particle& parent, model_names& names, number_writer& numbers,
               draft& out)
      : options_(&given), parent_(&parent), names_(&names), numbers_(&numbers), out_(&out) {}

  [[nodiscard]] std::string default_modifier() const {
    const line* given = options_->setting("Particle::DefaultModifier");
    if (given == nullptr || given->words.size() == 1) return "";
    if (given->words.size() > 2 || !contains<std::string>({"BL", "BELLE2018", "NFF"}, given->words[1]))
      throw given->error("of the default modifiers only BL, BELLE2018 and NFF have a counterpart");
    return given->words[1];
  }

  /// A state that is too narrow for a Breit-Wigner, or is called NonRes, has by default its barrier alone.
  [[nodiscard]] shape_request request(const branch& b, const std::string& owner) const {
    if (!b.options.rest.empty())
      throw b.source->error("the option [" + b.options.rest[0] + "] of " + b.resonance->name + " has no counterpart");
    std::string name = b.options.lineshape;
    const double narrow = options_->numbers("ParticleProperties::qsThreshold", 1).value_or(std::vector{1e-6})[0];
    if (name.empty() && b.resonance->width < narrow && b.resonance != parent_ && !b.resonance->is_nonresonant())
      throw b.source->error(b.resonance->name + " is long-lived in the table, and its decay has no counterpart");
    if (name.empty()) name = b.resonance->is_nonresonant() || b.resonance->width < narrow ? "FormFactor" : "BW";
    const std::size_t dot = name.find('.');
    shape_request made{&b, owner, name.substr(0, dot), default_modifier(), dot != std::string::npos};
    if (made.has_own_modifier) made.modifier = name.substr(dot + 1);
    if (b.daughters.size() == 2) return made;
    if (made.kind == "BW" && made.modifier.empty()) made.kind = "SBW";
    if (!contains<std::string>({"SBW", "FormFactor", "None"}, made.kind)) throw made.refusal(" with three daughters");
    return made;
  }

  /// Of any but the K-matrix.
  written_shape write(const shape_request& r) {
    using maker = written_shape (shape_writer::*)(const shape_request&);
    static const std::map<std::string, maker> makers{{"BW", &shape_writer::breit_wigner},
                                                     {"Bugg", &shape_writer::bugg},
                                                     {"ExpFF", &shape_writer::gaussian_form_factor},
                                                     {"FOCUS", &shape_writer::focus},
                                                     {"Flatte", &shape_writer::flatte},
                                                     {"GLASS", &shape_writer::general_lass},
                                                     {"GSpline", &shape_writer::spline_width},
                                                     {"Gaussian", &shape_writer::gaussian},
                                                     {"GounarisSakurai", &shape_writer::gounaris_sakurai},
                                                     {"Isotensor", &shape_writer::isotensor},
                                                     {"LASS", &shape_writer::lass},
                                                     {"MIPWA", &shape_writer::spline_wave},
                                                     {"NonRelBW", &shape_writer::non_relativistic},
                                                     {"Poly", &shape_writer::polynomial},
                                                     {"SBW", &shape_writer::fixed_width}};
    if (r.kind == "FormFactor" || r.kind == "None") return {"", barrier_alone(r)};
    if (!makers.contains(r.kind)) throw r.refusal();
    const std::string name = names_->of(r.resonance());
    const bool depends_on_wave = r.modifier == "NFF" || r.kind.ends_with("LASS");
    const std::string thing = joined({"shape", name, r.owner == name ? "own" : "lent", r.kind, r.modifier,
                                      depends_on_wave && r.wave() > 0 ? "beyond S" : ""},
                                     " ");
    const std::string part = r.kind == "LASS" && r.has_own_modifier ? '_' + plain_name(r.modifier) : "";
    const std::string text = out_->text_or_variable(thing, name + part + "_shape", [&] {
      const written_shape made = (this->*makers.at(r.kind))(r);
      forms_[thing] = made.form;
      return made.text;
    });
    return {text, forms_[thing]};
  }

  /// Of FormFactor and None.
  [[nodiscard]] barrier barrier_alone(const shape_request& r) const {
    r.allow({"BL", "NFF", "BELLE2018", "L0", 'L' + std::to_string(r.wave())});
    if (r.kind == "None" || r.modifier == "NFF" || r.modifier == "L0" || r.wave() == 0) return barrier::none;
    if (r.modifier != "BELLE2018") return r.modifier == "BL" ? barrier::with_momentum : barrier::at_threshold;
    // The parent is on its pole in every event.
    if (&r.resonance() != parent_ || options_->find(parent_->name + "_mass") != nullptr) throw r.refusal();
    return barrier::none;
  }

 private:
  std::string parameter(const shape_request& r, const wanted_parameter& wanted) {
    return numbers_->parameter(wanted, *r.vertex->source);
  }

  /// A mass or a width.
  std::string size(const shape_request& r, const std::string& name, bool is_named = false) {
    wanted_parameter wanted = r.of_resonance(name, name == "mass" ? r.resonance().mass : r.resonance().width);
    const double start = numbers_->start_of(wanted, *r.vertex->source);
    if (!(start > 0 && start <= 5 * parent_->mass)) {
      const option_parameter* given = options_->find(wanted.name);
      throw(given != nullptr ? given->source : r.vertex->source)
          ->error("the lineshape " + r.kind + " needs a " + name + " in GeV, and " + wanted.name + " is " +
                  literal(start));
    }
    if (is_named) wanted.implied_name.clear();
    return parameter(r, wanted);
  }

  std::string on_pole(const shape_request& r, const std::string& shape, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {size(r, "mass"), size(r, "width")});
    return call(shape, more);
  }

  /// Of a particle that a lineshape looks up in the table.
  [[nodiscard]] std::string mass_of(const std::string& name, const shape_request& r) const {
    return literal(options_->table().at(name, *r.vertex->source).mass);
  }

  static barrier usual_form(const shape_request& r) {
    return r.modifier.find("BL") != std::string::npos ? barrier::with_momentum : barrier::at_threshold;
  }

  /// Allows these modifiers in any combination.
  static void allow_words(const shape_request& r, const std::vector<std::string>& words) {
    std::string rest = r.modifier;
    for (const std::string& word : words) {
      if (const std::size_t at = rest.find(word); at != std::string::npos) rest.erase(at, word.size());
    }
    if (r.has_own_modifier && rest.find_first_not_of("._") != std::string::npos) throw r.refusal();
  }

  static std::string lambda(const std::string& arguments, const std::string& formula,
                            std::vector<std::string> parameters) {
    parameters.insert(parameters.begin(), "[](auto x" + arguments + ") { return " + formula + "; }");
    return call("lineshape", parameters);
  }

  written_shape breit_wigner(const shape_request& r) {
    r.allow({"BL", "NFF", "BELLE2018"});
    const std::string shape = on_pole(r, "breit_wigner");
    if (r.modifier == "BELLE2018") return {shape, barrier::at_pole};
    if (r.modifier != "NFF" || r.wave() == 0) return {call("normalised", {shape}), usual_form(r)};
    // Its width keeps the barrier.
    return {call("normalised", {shape}) + " / " +
                lambda("", "barrier_factor(barrier::at_threshold, x.L, x.q2 * square(x.radius))", {}),
            barrier::at_threshold};
  }

  written_shape fixed_width(const shape_request& r) {
    r.allow({});
    return {call("normalised", {on_pole(r, "fixed_width")})};
  }

  written_shape non_relativistic(const shape_request& r) {
    r.allow({});
    const auto positive = [&](const std::string& name) {
      const std::string text = size(r, name, true);
      return text + (numbers_->has_limits(r.resonance().name + '_' + name) ? "" : ".bounded(0, unbounded)");
    };
    return {lambda(", auto m0, auto width", "sqrt(width / (2 * std::numbers::pi)) / (x.m - m0 - 0.5_i * width)",
                   {positive("mass"), positive("width")})};
  }

  written_shape gounaris_sakurai(const shape_request& r) {
    allow_words(r, {"IncludeRadiusInWidth", "BL"});
    const bool is_damped = r.modifier.find("IncludeRadiusInWidth") != std::string::npos;
    const std::string shape = std::string("gounaris_sakurai_ampgen") + (is_damped ? "_damped" : "");
    return {call("normalised", {on_pole(r, shape, {mass_of("pi+", r)})}), usual_form(r)};
  }

  written_shape gaussian_form_factor(const shape_request& r) {
    if (r.kind == "ExpFF") r.allow({});
    return {call("gaussian_form_factor", {parameter(r, r.of_resonance("radius", r.resonance().radius))})};
  }

  /// Without its values.
  [[nodiscard]] even_knots<double> knots_of(const shape_request& r) const {
    const std::string key = r.resonance().name + "::Spline";
    const auto one = [&](const char* part) { return options_->numbers(key + part, 1).value_or(std::vector{0.0})[0]; };
    const std::vector<double> given =
        options_->numbers(key, 3).value_or(std::vector{one("::N"), one("::Min"), one("::Max")});
    if (!(given[0] >= 3 && given[0] <= most::knots && given[2] - given[1] > 1e-6 && given[2] < 1e6 && given[1] > -1e6))
      throw r.error("this needs a line " + key + " N LOW HIGH, with 3 to 1000 knots over a range of s");
    return {given[1], given[2], std::vector<double>(static_cast<std::size_t>(given[0]))};
  }

  even_knots<double> table_of(const shape_request& r, const std::string& quantity) {
    even_knots<double> knots = knots_of(r);
    for (std::size_t k = 0; k < knots.values.size(); ++k) {
      const std::string name = joined({r.resonance().name, "Spline", quantity, std::to_string(k)}, "::");
      knots.values[k] = numbers_->constant({name}, *r.vertex->source);
    }
    return knots;
  }

  std::string variable_of(const shape_request& r, const even_knots<double>& knots, const std::string& suffix) {
    const std::string name = names_->of(r.resonance()) + suffix;
    const auto values = mapped(knots.values, [](double x) { return literal(x); });
    return out_->variable("table " + name, name,
                          "even_knots<double>" + braced({literal(knots.low), literal(knots.high), braced(values)}));
  }

  written_shape spline_width(const shape_request& r) {
    allow_words(r, {"EFF", "Dis", "BL"});
    const even_knots<double> widths = table_of(r, "Gamma");
    const double mass = numbers_->start_of(r.of_resonance("mass", r.resonance().mass), *r.vertex->source);
    if (!(even_spline(widths)(mass * mass) > 0))
      throw r.error("the spline of the width of " + r.resonance().name + " is not positive at its mass");
    std::vector<std::string> tables{variable_of(r, widths, "_widths")};
    if (r.modifier.find("Dis") != std::string::npos) tables.push_back(variable_of(r, table_of(r, "dm2"), "_shifts"));
    const std::string shape = call("normalised", {on_pole(r, call("spline_width", tables))});
    if (r.modifier.find("EFF") == std::string::npos) return {shape, usual_form(r)};
    return {shape + " * " + gaussian_form_factor(r).text};
  }

  written_shape spline_wave(const shape_request& r) {
    r.allow({"continue"});
    const even_knots<double> knots = knots_of(r);
    std::vector<std::string> values;
    for (std::size_t k = 0; k < knots.values.size(); ++k) {
      const auto name = [&](const char* part) {
        return joined({r.resonance().name, "Spline", part, std::to_string(k)}, "::");
      };
      values.push_back(
          numbers_->cartesian_of(name("Re"), name("Im"), r.owner + "_knot" + std::to_string(k), *r.vertex->source));
    }
    return {call("even_spline_wave", {braced({literal(knots.low), literal(knots.high), braced(values)})})};
  }

  written_shape focus(const shape_request& r) {
    static const std::map<std::string, std::string> parts{
        {"Kpi", "focus_k_pi"}, {"KEta", "focus_k_eta_prime"}, {"I32", "focus_three_halves"}};
    if (!parts.contains(r.modifier)) throw r.refusal();
    const std::vector masses{mass_of("K+", r), mass_of("pi+", r), mass_of("eta'(958)0", r)};
    const auto standard = mapped(focus_k_pi.parameters, [](const amp::parameter& p) { return literal(p.value); });
    return {masses == standard ? parts.at(r.modifier) : call(parts.at(r.modifier), masses)};
  }

  /// All resonances share its a and r.
  written_shape lass(const shape_request& r) {
    r.allow({"BW", "NR"});
    if (r.wave() != 0) throw r.refusal(" beyond the S wave");
    const auto strength = [&](const char* without) { return r.modifier == without ? "param(\"left_out\", 0)" : "1"; };
    return {call("lass_babar", {size(r, "mass", true), size(r, "width", true), strength("BW"), "0", strength("NR"), "0",
                                parameter(r, {"LASS::a", 2.07, "LASS.a"}), parameter(r, {"LASS::r", 3.32, "LASS.r"})}) +
            named("LASS")};
  }

  written_shape general_lass(const shape_request& r) {
    r.allow({});
    if (r.wave() != 0) throw r.refusal(" beyond the S wave");
    const auto own = [&](const std::string& name, double standard, const std::string& implied) {
      return parameter(r, {r.resonance().name + "::GLASS::" + name, standard, r.owner + '.' + implied});
    };
    return {on_pole(r, "lass_babar",
                    {own("F", 1, "F"), own("phiF", 0, "phi_F"), own("R", 1, "R"), own("phiR", 0, "phi_R"),
                     own("a", 2.07, "a"), own("r", 3.32, "r")})};
  }

  written_shape flatte(const shape_request& r) {
    const bool is_f0 = r.resonance().name == "f(0)(980)0";
    if (!is_f0 && r.resonance().name != "a(0)(980)0") throw r.refusal(": AmpGen gives it no width");
    r.allow({"kFactor", is_f0 ? "CutKK" : ""});
    const auto pair = [&](const char* a, const char* b) { return call("phase_space", {mass_of(a, r), mass_of(b, r)}); };
    std::vector<std::string> form{
        ".first = " +
            (is_f0 ? "1. / 3 * " + pair("pi0", "pi0") + " + 2. / 3 * " + pair("pi+", "pi+") : pair("pi+", "eta0")),
        ".second = " + (is_f0 ? "0.5 * " + pair("K0", "K0") + " + 0.5 * " : "") + pair("K+", "K+")};
    if (r.modifier == "CutKK") form.emplace_back(".cuts_second = true");
    if (r.modifier == "kFactor") form.emplace_back(".is_normalised = true");
    const std::string g = is_f0 ? "gPi" : "g2pieta";
    return {call(
        call("flatte_ampgen", {braced(form)}),
        {size(r, "mass"), parameter(r, {"Flatte::" + g, is_f0 ? 0.165 : 0.175, "", "coupling"}),
         parameter(r, {(is_f0 ? "Flatte::gK_by_" : "Flatte::g2KK_by_") + g, is_f0 ? 4.21 : 1.2, "", "coupling"})})};
  }

  /// All resonances share its parameters.
  written_shape bugg(const shape_request& r) {
    r.allow({});
    constexpr std::array names{"M", "b1", "b2", "A", "g_4pi", "g_2K", "g_2eta", "alpha", "sA", "s0_4pi", "lambda_4pi"};
    std::vector<std::string> values;
    for (std::size_t k = 0; k < names.size(); ++k) {
      const amp::parameter& standard = bugg_ampgen.parameters[k];
      values.push_back(parameter(
          r, {std::string("Bugg::") + names[k], standard.value, "Bugg." + standard.name, k == 0 ? "mass" : ""}));
    }
    return {call("bugg_ampgen", values) + named("Bugg")};
  }

  written_shape gaussian(const shape_request& r) {
    return {lambda(", auto mean, auto sigma", "exp(-0.5 * square((x.s - mean) / sigma))",
                   {parameter(r, {r.modifier + "_mean"}), parameter(r, {r.modifier + "_sigma"})})};
  }

  written_shape polynomial(const shape_request& r) {
    const double degree = options_->numbers(r.modifier + "::Degree", 1).value_or(std::vector{-1.0})[0];
    if (!(degree >= 0 && degree <= 12)) throw r.error("this needs a line " + r.modifier + "::Degree, from 0 to 12");
    std::string arguments;
    std::vector<std::string> powers;
    std::vector<std::string> coefficients;
    for (int k = 0; k <= degree; ++k) {
      const std::string c = 'c' + std::to_string(k);
      arguments += ", auto " + c;
      powers.push_back(c + " * integer_power(x.s, " + std::to_string(k) + ')');
      coefficients.push_back(parameter(r, {r.modifier + '_' + c, 0}));
    }
    return {lambda(arguments, joined(powers, " + "), coefficients)};
  }

  /// a is in degrees.
  written_shape isotensor(const shape_request& r) {
    r.allow({});
    return {lambda(", auto a, auto b, auto c, auto d",
                   "(polar(1.0, -a * (std::numbers::pi / 90) * sqrt(x.s / 4 - square(0.13957)) / "
                   "(1 + x.s * (b + x.s * (c + x.s * d)))) - 1) / 2_i",
                   {parameter(r, {"Isotensor::a", 55.21}), parameter(r, {"Isotensor::b", 0.853}),
                    parameter(r, {"Isotensor::c", -0.959}), parameter(r, {"Isotensor::d", 0.314})})};
  }

  const options* options_;
  const table_particle* parent_;
  model_names* names_;
  number_writer* numbers_;
  draft* out_;
  std::map<std::string, barrier> forms_;
};

}  // namespace amp::detail::ampgen
