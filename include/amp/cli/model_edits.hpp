// Applies --set, --fix, --float, --constrain, --with, --without and the options of blinding.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <amp/cli/arguments.hpp>
#include <amp/cli/blind_edits.hpp>
#include <amp/inference/problem.hpp>

namespace amp::detail {

/// Returns the parameter's name.
inline std::string edit_parameter(problem& model, const model_edit& edit) {
  const std::size_t equals = edit.text.rfind('=');
  std::string name = model[edit.text.substr(0, equals)].name;
  const std::string context = edit.option + " " + edit.text;
  if (equals == std::string::npos) {
    if (edit.option == "--set" || edit.option == "--constrain")
      throw input_error(context + ": '=' and a value must follow");
    edit.option == "--fix" ? model.fix(name) : model.release(name);
    return name;
  }
  const std::string value = edit.text.substr(equals + 1);
  const auto checked = [&](double number) {
    if (model[name].role == parameter_role::phase || name.ends_with("phase")) require_radians(number, context);
    return number;
  };
  if (edit.option == "--set" || edit.option == "--fix") {
    const double number = checked(number_in(value, context));
    edit.option == "--set" ? model.set(name, number) : model.fix(name, number);
    model.replace(with_known_value(model[name]));
    return name;
  }
  if (edit.option == "--constrain") {
    const auto [mean, sigma] = range_in(value, context);
    model.constrain(name, checked(mean), sigma);
  } else {
    const auto [low, high] = range_in(value, context, std::pair{model[name].low, model[name].high});
    model.release(name, checked(low), checked(high));
  }
  return name;
}

/// With a name that ends in "*", one edit for each parameter in use that starts so.
inline std::vector<model_edit> spelt_out(const problem& model, const model_edit& edit) {
  const std::size_t end = std::min(edit.text.rfind('='), edit.text.size());
  const std::string name = edit.text.substr(0, end);
  std::vector<model_edit> all;
  for (const parameter& p :
       name.ends_with('*') && !model.has_parameter(name) ? model.used_parameters() : std::vector<parameter>{}) {
    if (p.name.starts_with(name.substr(0, end - 1))) all.push_back({edit.option, p.name + edit.text.substr(end)});
  }
  return all.empty() ? std::vector{edit} : all;
}

inline void apply_edits(problem& model, const std::vector<model_edit>& edits) {
  std::vector<std::string> released;
  for (const auto& edit : edits) {
    if (edit.option == "--phrase" || edit.option == "--unblind") continue;
    if (edit.option == "--with" || edit.option == "--without") {
      model.switch_term(edit.text, edit.option == "--with");
      continue;
    }
    for (const model_edit& each : spelt_out(model, edit)) {
      if (edit.option == "--blind") {
        blind_parameter(model, each, phrase_in(edits));
        continue;
      }
      std::string name = edit_parameter(model, each);
      if (edit.option == "--float" || edit.option == "--constrain") released.push_back(std::move(name));
    }
  }
  conclude_blinding(model, edits);
  for (const auto& name : released) {
    if (!model.in_use()[model.index_of(name)])
      throw input_error(
          "'" + name +
          "' cannot float: only terms that are off, tags that no sample has, or derived quantities use it");
  }
}

}  // namespace amp::detail
