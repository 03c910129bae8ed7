// Applies --blind, --phrase and --unblind.
#pragma once

#include <string>
#include <vector>

#include <amp/cli/arguments.hpp>
#include <amp/inference/problem.hpp>
#include <amp/report/parameter_json.hpp>

namespace amp::detail {

/// Empty if none is given.
inline std::string phrase_in(const std::vector<model_edit>& edits) {
  std::string phrase;
  for (const model_edit& edit : edits) {
    if (edit.option != "--phrase") continue;
    if (edit.text.empty() || !phrase.empty()) throw input_error("--phrase takes one text, which is not empty");
    phrase = edit.text;
  }
  return phrase;
}

inline void blind_parameter(problem& model, const model_edit& edit, const std::string& phrase) {
  const std::size_t equals = edit.text.rfind('=');
  const std::string context = "--blind " + edit.text;
  if (equals == std::string::npos) throw input_error(context + ": '=' and the scale of the offset must follow");
  if (phrase.empty()) throw input_error(context + " needs --phrase");
  model.blind(edit.text.substr(0, equals), phrase, number_in(edit.text.substr(equals + 1), context));
}

/// Before --from: what an earlier result has blind becomes so here, if this is its phrase.
inline void blind_as_saved(problem& model, const json& saved, const std::string& phrase) {
  if (phrase.empty()) return;
  const auto take = [&](problem& own, const json& entries) {
    for (const auto& [name, entry] : entries.items()) {
      if (entry.contains("blind") && own.has_parameter(name) && !opens(own[name], entry["blind"]))
        own.blind(name, phrase, entry["blind"].at("scale").get<double>());
    }
  };
  model.change_modes([&](problem& own, const std::string& mode) {
    const json& part = saved.contains("modes") && saved["modes"].contains(mode) ? saved["modes"][mode] : saved;
    take(own, part.at("parameters"));
    if (part.contains("model")) take(own, part["model"].value("parameters", json::object()));
    return true;
  });
}

/// After all other edits. A phrase that hides nothing was meant to.
inline void conclude_blinding(problem& model, const std::vector<model_edit>& edits) {
  const std::string phrase = phrase_in(edits);
  const auto has_phrase = [&](const parameter& p) { return p.blind && p.blind->key == scrambled(0, phrase); };
  if (!phrase.empty() && std::ranges::none_of(model.parameters(), has_phrase))
    throw input_error("--phrase hides no parameter; name one with --blind NAME=SCALE");
  if (contains(edits, "--unblind", &model_edit::option)) model.unblind();
}

}  // namespace amp::detail
