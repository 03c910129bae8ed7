// The section "functions" of a serialised model. Each is read when it is first named.
#pragma once

#include <complex>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <amp/exchange/expression_parser.hpp>
#include <amp/exchange/serialised_formulas.hpp>
#include <amp/exchange/serialised_json.hpp>
#include <amp/exchange/serialised_names.hpp>
#include <amp/language/declaration.hpp>

namespace amp::detail {

struct serialised_lineshape {
  std::string name;
  declared_factor factor;
  double mass = 0;  ///< Of its peak, if that is known.
  double width = 0;

  [[nodiscard]] std::complex<double> at(double s) const {
    std::vector<column> inputs(1 + factor.kernel->cache_size());
    inputs[0].lanes.fill(s);
    factor.kernel->fill_cache({}, inputs.data(), 1);
    kernel_arguments arguments{.inputs = 1, .values = {0.0}, .seeds = {}};
    append(arguments.values, mapped(factor.parameters, &parameter::value));
    complex_column value{};
    factor.kernel->bind({}, arguments)(inputs.data(), std::array{kernel_outputs{{&value}}});
    return {value.re.lanes[0], value.im.lanes[0]};
  }
};

struct serialised_form_factor {
  int wave = 0;
  std::optional<parameter> radius = {};  ///< None for q^l.
};

class serialised_functions {
 public:
  using strength = channel_widths_formula::strength;

  /// `gsq` says how those of a MultichannelBreitWigner are meant.
  serialised_functions(const json_field& document, strength gsq)
      : fields_(document.entries_of("functions"), "function"), gsq_(gsq) {
    name_pool pool;
    for (const std::string& name : fields_.names()) own_names_[name] = pool.take(plain_name(name, "function"));
  }

  [[nodiscard]] const named_fields& fields() const { return fields_; }

  static bool is_lineshape(const json_field& function) {
    return contains<std::string>({"BreitWigner", "MultichannelBreitWigner", "Polynomial", "generic_function", "custom"},
                                 function["type"].text());
  }

  const serialised_lineshape& lineshape(const json_field& name) {
    const json_field& function = fields_.named_by(name);
    if (!is_lineshape(function))
      function["type"].expect("BreitWigner, MultichannelBreitWigner, Polynomial or generic_function for " +
                              name.place());
    const auto known = lineshapes_.find(name.text());
    return known != lineshapes_.end() ? known->second : lineshapes_[name.text()] = read(function);
  }

  [[nodiscard]] serialised_form_factor form_factor(const json_field& name) const {
    const json_field& function = fields_.named_by(name);
    const std::string& type = function["type"].text();
    if (type != "BlattWeisskopf" && type != "MomentumPower")
      function["type"].expect("BlattWeisskopf or MomentumPower for " + name.place());
    const int wave = function["l"].whole_number(0, highest_wave);
    if (wave == 0 || type == "MomentumPower") return {wave};
    return {wave, positive(own_names_.at(name.text()) + ".radius", function["radius"].number(1e-6, 1e3))};
  }

 private:
  [[nodiscard]] serialised_lineshape read(const json_field& function) const {
    const std::string& type = function["type"].text();
    serialised_lineshape shape{own_names_.at(function["name"].text()), {}};
    if (type == "BreitWigner") {
      add_channels(shape, function, {function}, strength::width);
    } else if (type == "MultichannelBreitWigner") {
      add_channels(shape, function, function["channels"].entries(1, channel_widths_formula::most_channels), gsq_);
    } else if (type == "Polynomial") {
      add_polynomial(shape, function["coefficients"]);
    } else {
      add_expression(shape, function);
    }
    return shape;
  }

  static void add_channels(serialised_lineshape& shape, const json_field& function,
                           const std::vector<json_field>& channels, strength given) {
    const bool is_single = given == strength::width;
    const auto add = [&](const std::string& name, double value) {
      shape.factor.parameters.push_back(
          param(shape.name + "." + name, value).bounded(value < 0 ? -unbounded : 0, unbounded));
    };
    shape.mass = function["mass"].number(1e-6, 1e3);
    add("mass", shape.mass);
    channel_widths_formula formula{{}, {}, given};
    for (const json_field& each : channels) {
      formula.channels.push_back(
          {each["ma"].number(0, 1e3), each["mb"].number(0, 1e3), each["l"].whole_number(0, highest_wave)});
      const std::string number = is_single ? "" : std::to_string(formula.channels.size());
      is_single ? add("width", each["width"].number(1e-12, 1e3)) : add("gsq" + number, each["gsq"].number());
      add("d" + number, each["d"].number(0, 1e3));
    }
    shape.factor.kernel = make_block_kernel<pair_frame>(formula);
    shape.factor.description = is_single ? "Breit-Wigner" : "multichannel Breit-Wigner";
    shape.width = std::abs((1.0 / shape.at(square(shape.mass))).imag()) / shape.mass;
    if (!std::isfinite(shape.width)) shape.width = 0;
  }

  /// By rising powers of s.
  static void add_polynomial(serialised_lineshape& shape, const json_field& coefficients) {
    std::vector<std::string> terms;
    for (const json_field& each : coefficients.entries(1, 100)) {
      const std::complex<double> c = each.complex_number();
      terms.push_back(fmt::format("({} + {}*i)*s^{}", c.real(), c.imag(), terms.size()));
    }
    add_program(shape, expression_parser::parse(joined(terms, " + "), {}), "polynomial");
  }

  /// A number beside the expression is a parameter, if the expression names it.
  static void add_expression(serialised_lineshape& shape, const json_field& function) {
    const json_field expression = function["expression"];
    const std::string& text = expression.text();
    const std::string variable = function.text_of("x");
    std::vector<std::string> names;
    for (const auto& [key, value] : function.value().items()) {
      if (value.is_number()) names.push_back(key);
    }
    if (names.size() > 200) function.refuse("has over 200 parameters");
    try {
      const auto mentions = expression_parser::parse(text, names, variable).mentions;
      std::vector<std::string> used;
      for (const auto& each : mentions) {
        if (each.parameter) find_or_add(used, names[*each.parameter]);
      }
      add_program(shape, expression_parser::parse(text, used, variable), users_lineshape);
      if (text.size() <= 200 && text.find_first_of("\r\n") == std::string::npos) shape.factor.description += " " + text;
      for (const std::string& name : used)
        shape.factor.parameters.push_back(param(shape.name + "." + name, function[name].number()));
    } catch (const input_error& error) {
      throw input_error(fmt::format("{} of '{}': {}", expression.place(), function["name"].text(), error.what()));
    }
  }

  static void add_program(serialised_lineshape& shape, expression_program program, const std::string& description) {
    shape.factor.kernel = make_block_kernel<pair_frame>(
        parsed_formula{{}, std::make_shared<const expression_program>(std::move(program))});
    shape.factor.description = description;
  }

  named_fields fields_;
  strength gsq_;
  std::map<std::string, std::string> own_names_;
  std::map<std::string, serialised_lineshape> lineshapes_;
};

}  // namespace amp::detail
