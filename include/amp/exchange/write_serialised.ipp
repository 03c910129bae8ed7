#pragma once

#include <amp/core/output_file.hpp>
#include <amp/exchange/serialised_file.hpp>
#include <amp/exchange/serialised_writer.hpp>
#include <amp/exchange/write_serialised.hpp>
#include <amp/inference/hidden_values.hpp>

namespace amp {
namespace detail {

/// The true values would end the blinding, and the moved ones would be a wrong model.
inline void require_open(const amplitude_model& model) {
  const std::vector<std::size_t> used = model.state().parameters_of_active_terms();
  const std::vector<std::string> hidden = hidden_names(entries_at(model.parameters(), used));
  if (!hidden.empty())
    throw input_error("the model cannot be serialised while " + joined(hidden, " or ") +
                      " is blind; --unblind opens it");
}

inline void require_unpolarised(const amplitude_model& model) {
  const particle_properties& parent = model.process().parent;
  std::string options;
  for (const parameter& p : spin_parameters(parent, standard_spin_state::unpolarised)) {
    if (model.has_parameter(p.name) && std::abs(model[p.name].value - p.value) > 1e-14)
      options += fmt::format(" --set {}={}", p.name, p.value);
  }
  if (!options.empty())
    throw input_error(
        fmt::format("the model cannot be serialised: the format has no place for the spin state of {}. Its "
                    "decay is written with{}",
                    parent.name, options));
}

inline std::string document_text(const amplitude_model& model) {
  const std::string& name = model.structure().declaration.channel.distribution;
  return serialised_writer::document_of(model, name.empty() ? "default_model" : name)
             .dump(2, ' ', false, json::error_handler_t::replace) +
         '\n';
}

inline bool reads_back(const std::string& text, const amplitude_model& model) {
  serialised_file file(text);
  if (!file.notes.empty() || !std::ranges::all_of(file.checksums, &checksum::holds)) return false;
  const std::vector<event_momenta> events = probe_events(model.process());
  return are_alike(intensities_at(model, events), intensities_at(file.model_of({}), events), 1e-10);
}

}  // namespace detail

AMP_INLINE std::string serialised_text(const amplitude_model& model) {
  using namespace detail;
  require_open(model);
  model.check_masses();
  std::string text = document_text(model);
  require_unpolarised(model);
  if (reads_back(text, model)) return text;
  for (const std::size_t t : model.active_terms()) {
    amplitude_model alone = model;
    for (const std::string& name : model.term_names()) alone.switch_off(name);
    alone.switch_on(model.structure().terms[t].name);
    if (!reads_back(document_text(alone), alone))
      throw input_error("the term '" + model.structure().terms[t].name +
                        "' cannot be serialised: it loses its precision");
  }
  throw input_error("the model cannot be serialised: its terms cancel, so that their sum loses its precision");
}

AMP_INLINE void write_serialised(const std::filesystem::path& file, const amplitude_model& model) {
  detail::write_whole(file, serialised_text(model));
}

}  // namespace amp
