// Parameters and couplings as source. What AmpGen ties by an expression is one parameter or one coupling here.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_names.hpp>
#include <amp/exchange/ampgen_values.hpp>

namespace amp::detail::ampgen {

/// A constant times couplings.
struct written_weight {
  std::complex<double> constant = 1;
  std::vector<std::string> couplings = {};

  /// In front of a decay.
  [[nodiscard]] std::string text() const {
    const auto rounded = [&](double x) { return std::abs(x) < 1e-15 * std::abs(constant) ? 0 : x; };
    const std::string number = literal({rounded(constant.real()), rounded(constant.imag())});
    std::string product = number == "1" ? "" : number + " * ";
    if (number == "-1" && !couplings.empty()) product = "-";
    for (const std::string& each : couplings) product += each + " * ";
    return product;
  }
};

/// A parameter that a lineshape reads.
struct wanted_parameter {
  std::string name;                     ///< AmpGen's.
  std::optional<double> standard = {};  ///< Its value if no line gives one.
  std::string implied_name = {};        ///< The one that its position gives it. Without one it is always named.
  std::string quantity = {};            ///< Such as "mass", of one that must be positive.
};

class number_writer {
 public:
  number_writer(const options& given, model_names& names, draft& out)
      : options_(&given), names_(&names), out_(&out), with_fixed_(given, true), without_fixed_(given, false) {}

  [[nodiscard]] bool has_degrees() const { return has_degrees_; }

  [[nodiscard]] bool floats(const std::string& name) {
    return options_->find(name) != nullptr && !without_fixed_.parameter(name).is_constant();
  }

  [[nodiscard]] bool has_limits(const std::string& name) {
    if (!floats(name)) return false;
    const option_parameter& origin = *options_->find(without_fixed_.parameter(name).factors.at(0).p);
    return origin.low != 0 || origin.high != 0;
  }

  /// The value that a fit starts from.
  double start_of(const wanted_parameter& wanted, const line& asking) { return resolved(wanted, asking).second; }

  /// Of a parameter that cannot float here.
  double constant(const wanted_parameter& wanted, const line& asking) {
    if (floats(wanted.name))
      throw options_->find(wanted.name)->source->error(wanted.name + " has a counterpart only if it is fixed");
    return start_of(wanted, asking);
  }

  std::string parameter(const wanted_parameter& wanted, const line& asking) {
    const auto [origin, start] = resolved(wanted, asking);
    if (!wanted.quantity.empty() && start < 0) throw asking.error(wanted.name + " is negative");
    claim(origin, "a " + (wanted.quantity.empty() ? "constant of a lineshape" : wanted.quantity));
    const std::string name = names_->of_quantity(origin, wanted.quantity);
    const std::string limits = floats(origin) ? floating(*options_->find(origin), 1, 0) : "";
    std::string whole = call("param", {'"' + name + '"', literal(start)}) + limits;
    if (out_->is_shared("parameter " + name)) return out_->variable("parameter " + name, variable_for(name), whole);
    if (name != wanted.implied_name) return whole;
    return limits.empty() ? literal(start) : "param(" + literal(start) + ')' + limits;
  }

  /// The product of these couplings. One that is called `implied_name` needs no name in the source.
  written_weight weight(const std::vector<std::string>& couplings, const std::string& implied_name = {}) {
    written_weight product;
    for (const std::string& name : couplings) multiply(product, name, implied_name);
    return product;
  }

  /// x + i y of two parameters, as one coupling of this name.
  std::string cartesian_of(const std::string& x, const std::string& y, const std::string& name, const line& asking) {
    const auto part = [&](const std::string& each) {
      const auto [origin, start] = resolved({each}, asking);
      return floats(origin) ? tied(origin, "a coordinate", 1) : "param(" + literal(start) + ')';
    };
    return call("cartesian", {part(x), part(y)}) + named(names_->of_another_coupling(name));
  }

 private:
  /// The parameter that it is another name for, and its value.
  std::pair<std::string, double> resolved(const wanted_parameter& wanted, const line& asking) {
    const option_parameter* given = options_->find(wanted.name);
    if (given == nullptr && !wanted.standard) throw asking.error("this needs the parameter " + wanted.name);
    if (given == nullptr) return {wanted.name, *wanted.standard};
    for (evaluator* values : {&with_fixed_, &without_fixed_}) {
      const value found = values->parameter(wanted.name);
      if (found.is_constant()) return {wanted.name, found.offset.real()};
      if (found.is_linear() && found.scale == 1.0 && found.offset == 0.0)
        return {found.factors[0].p, options_->find(found.factors[0].p)->value};
    }
    throw given->source->error("this function of a floating parameter has no counterpart: " + wanted.name +
                               " can only be equal to another");
  }

  /// A floating parameter has one role, which sets its bounds and its unit.
  void claim(const std::string& name, const std::string& role) {
    const std::string& first = roles_.try_emplace(name, role).first->second;
    if (first != role && floats(name))
      throw options_->find(name)->source->error(name + " floats both as " + first + " and as " + role +
                                                ", which has no counterpart");
  }

  static std::string variable_for(std::string name) {
    std::ranges::replace(name, '.', '_');
    return name + (name.ends_with("_mass") || name.ends_with("_width") || name.ends_with("_radius") ? "" : "_value");
  }

  /// A number in the options' unit, which is `rate` of the model's.
  std::string scaled(double x, double rate) {
    if (rate != std::numbers::pi / 180 || x == 0) return literal(x * rate);
    has_degrees_ = true;
    return literal(x) + " * degree";
  }

  std::string floating(const option_parameter& p, double rate, double shift) {
    if (!p.floats) return "";
    if (p.low == 0 && p.high == 0) return ".floating()";
    if (!(p.low < p.high && p.low <= p.value && p.value <= p.high))
      throw p.source->error("the value " + literal(p.value) + " is not within its limits");
    const auto [low, high] =
        std::minmax({p.low + shift, p.high + shift}, [&](double a, double b) { return a * rate < b * rate; });
    return call(".floating", {scaled(low, rate), scaled(high, rate)});
  }

  /// The value, and what makes it float. A phase is brought within two turns of 0.
  std::pair<std::string, std::string> part_of(const std::string& name, double rate, bool is_phase) {
    const option_parameter& p = *options_->find(name);
    const double turn = rate == std::numbers::pi / 180 ? 360 : full_turn / rate;
    const double shift = is_phase && std::abs(p.value / turn) >= 2 ? -std::round(p.value / turn) * turn : 0;
    return {scaled(p.value + shift, rate), floating(p, rate, shift)};
  }

  static std::string phase_role(double rate) { return "a phase of " + number_text(rate, 12) + " times itself"; }

  /// A part of a coupling that is not its owner's.
  std::string tied(const std::string& name, const std::string& role, double rate) {
    const auto [start, limits] = part_of(name, rate, role == phase_role(rate));
    if (limits.empty()) return "param(" + start + ')';
    claim(name, role);
    const std::string full_name = names_->of_parameter(name);
    const std::string whole = call("param", {'"' + full_name + '"', start}) + limits;
    const std::string thing = "parameter " + full_name;
    return out_->is_shared(thing) ? out_->variable(thing, variable_for(full_name), whole) : whole;
  }

  /// NAME_Re and NAME_Im.
  std::string own_coupling(const std::string& owner, const std::string& implied_name) {
    const bool is_polar = options_->is_polar;
    const double rate = is_polar ? options_->angle_unit : 1;
    claim(owner + "_Re", is_polar ? "a magnitude" : "a coordinate");
    claim(owner + "_Im", is_polar ? phase_role(rate) : "a coordinate");
    const auto [first, first_limits] = part_of(owner + "_Re", 1, false);
    const auto [second, second_limits] = part_of(owner + "_Im", rate, is_polar);
    const std::string kind = is_polar ? "coupling" : "cartesian";
    const bool is_plain = first_limits == second_limits && (first_limits.empty() || first_limits == ".floating()");
    const std::string text =
        is_plain ? call(kind, {first, second}) + (first_limits.empty() ? ".fixed()" : "")
                 : call(kind, {"param(" + first + ')' + first_limits, "param(" + second + ')' + second_limits});
    const std::string name = names_->of_coupling(owner);
    if (out_->is_shared("coupling " + name))
      return out_->variable("coupling " + name, name + "_coupling", text + named(name));
    return name == implied_name ? text : text + named(name);
  }

  static std::optional<std::string> common_owner(const std::string& first, const std::string& second) {
    if (!first.ends_with("_Re") || !second.ends_with("_Im")) return {};
    const std::string owner = first.substr(0, first.size() - 3);
    return second == owner + "_Im" ? std::optional(owner) : std::nullopt;
  }

  void multiply(written_weight& product, const std::string& name, const std::string& implied_name) {
    for (evaluator* values : {&with_fixed_, &without_fixed_}) {
      const value found = values->coupling(name);
      const auto another = [&](const std::string& text) {
        product.couplings.push_back(text + named(names_->of_another_coupling(names_->of_coupling(name) + "_tied")));
      };
      if (found.is_constant()) {
        product.constant *= found.offset;
      } else if (found.is_product()) {
        product.constant *= found.scale;
        multiply_by_factors(product, found.factors, implied_name, another);
      } else if (found.is_linear() && found.scale != 0.0 && (found.offset / found.scale).real() == 0) {
        product.constant *= found.scale;
        const std::string y = "param(" + literal((found.offset / found.scale).imag()) + ')';
        another(call("cartesian", {tied(found.factors[0].p, "a coordinate", 1), y}));
      } else {
        continue;
      }
      return;
    }
    throw options_->rule_called(name)->source->error(
        "this function of floating parameters has no counterpart: a coupling is a constant times other couplings, "
        "magnitudes and phases");
  }

  /// A magnitude and the phase after it make one coupling.
  void multiply_by_factors(written_weight& product, const std::vector<value_factor>& factors,
                           const std::string& implied_name, const std::invocable<std::string> auto& another) {
    using enum value_factor::kind;
    for (std::size_t k = 0; k < factors.size(); ++k) {
      const value_factor& first = factors[k];
      const bool has_phase = first.is == plain && k + 1 < factors.size() && factors[k + 1].is == turn;
      const value_factor& last = has_phase ? factors[++k] : first;
      const bool is_as_given = options_->is_polar ? has_phase && last.rate == options_->angle_unit : first.is == pair;
      if (const auto owner = common_owner(first.p, has_phase ? last.p : first.q); owner && is_as_given) {
        product.couplings.push_back(own_coupling(*owner, implied_name));
      } else if (first.is == pair) {
        another(call("cartesian", {tied(first.p, "a coordinate", 1), tied(first.q, "a coordinate", 1)}));
      } else {
        another(call("coupling", {first.is == plain ? tied(first.p, "a magnitude", 1) : "param(1)",
                                  last.is == turn ? tied(last.p, phase_role(last.rate), last.rate) : "param(0)"}));
      }
    }
  }

  const options* options_;
  model_names* names_;
  draft* out_;
  evaluator with_fixed_;
  evaluator without_fixed_;
  std::map<std::string, std::string> roles_;
  bool has_degrees_ = false;
};

}  // namespace amp::detail::ampgen
