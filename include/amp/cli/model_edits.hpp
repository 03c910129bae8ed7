// Applies --set, --fix, --float, --constrain, --with, --without and --group.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <amp/cli/arguments.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// Returns the parameter's name.
std::string edit_parameter(std::derived_from<parameter_table> auto& model, const model_edit& edit) {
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

/// Returns the parameter's name; nothing for terms.
inline std::string apply_edit(amplitude_model& model, const model_edit& edit) {
  if (edit.option == "--with" || edit.option == "--without") {
    edit.option == "--with" ? model.switch_on(edit.text) : model.switch_off(edit.text);
    return {};
  }
  const std::size_t equals = edit.text.rfind('=');
  if (edit.option == "--group") {
    if (equals == std::string::npos) throw input_error("--group " + edit.text + ": '=' and some terms must follow");
    std::vector<std::string_view> terms;
    split_fields(std::string_view(edit.text).substr(equals + 1), ',', terms);
    model.group(edit.text.substr(0, equals), {terms.begin(), terms.end()});
    return {};
  }
  if (edit.text.substr(0, equals).ends_with(".purity"))
    throw input_error(edit.option + " " + edit.text + ": a purity is set by --purity P, P:ERROR or free");
  return edit_parameter(model, edit);
}

inline void apply_edits(amplitude_model& model, const std::vector<model_edit>& edits) {
  std::vector<std::string> released;
  for (const auto& edit : edits) {
    std::string name = apply_edit(model, edit);
    if (edit.option == "--float" || edit.option == "--constrain") released.push_back(std::move(name));
  }
  const auto active = model.active_parameters();
  for (const auto& name : released) {
    if (!std::ranges::binary_search(active, model.index_of(name))) {
      throw input_error("'" + name + "' cannot float: only terms that are off, or tags that no sample has, use it");
    }
  }
}

}  // namespace amp::detail
