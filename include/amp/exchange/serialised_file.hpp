// A serialised model's file as a whole: its checksums, and the model of one distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <amp/exchange/checksum.hpp>
#include <amp/exchange/serialised_declaration.hpp>
#include <amp/exchange/serialised_keys.hpp>
#include <amp/exchange/serialised_points.hpp>

namespace amp::detail {

inline std::vector<json_field> distributions_of(const json_field& document) {
  if (!document.find("distributions") && document.find("format"))
    throw input_error("it is a result, and no model; `export --from` writes the model of a result");
  return document["distributions"].entries(1);
}

class serialised_file {
 public:
  std::vector<checksum> checksums;  ///< In the file's order.
  std::vector<std::string> notes;

  /// The format's versions differ in `gsq` and in the signs of fermions, and no field says which a file has. So the
  /// reading is the first under which the fewest checksums fail.
  explicit serialised_file(std::string_view text)
      : json_(parsed_json(text)), document_(json_), distributions_(distributions_of(document_), "distribution") {
    using enum serialised_functions::strength;
    using enum alignment_signs;
    const bool is_later = !phase_space_domains(document_).empty();
    std::vector<std::pair<std::size_t, reading>> tried;
    for (const alignment_signs signs : {none, dalitz_plot_2024, dalitz_plot}) {
      for (const bool has_mass : {!is_later, is_later}) {
        verify({has_mass ? gsq_times_mass : gsq, signs});
        if (tried.emplace_back(std::ranges::count(checksums, false, &checksum::holds), reading_).first > 0) continue;
        if (signs != none)
          notes.emplace_back(
              "its checksums show that it has the signs of the Dalitz-plot decomposition, so the couplings of "
              "some topologies are the negatives of its weights");
        return;
      }
    }
    verify(std::ranges::min(tried, {}, &decltype(tried)::value_type::first).second);
  }
  serialised_file(const serialised_file&) = delete;
  serialised_file& operator=(const serialised_file&) = delete;

  [[nodiscard]] const std::vector<std::string>& distributions() const { return distributions_.names(); }

  /// By its name, or its number from 1. It may be empty if there is just one.
  amplitude_model model_of(const std::string& chosen) {
    require_checksums();
    const serialised_decay decay(document_, distributions_[name_of(chosen)], *functions_, reading_.signs);
    if (!contains(checksums, decay.name, &checksum::of)) {
      refuse_unknown_keys(document_, distributions_[decay.name]);
      notes.push_back("no checksum confirms that '" + decay.name + "' is read as its authors meant it");
    }
    const serialised_declaration declared(decay, all_distinct(decay));
    amplitude_model model(declared.model);
    const std::vector<event_momenta> events = probe_events(model.process());
    const std::vector<double> listed = intensities_at(model, events);
    require_finite(listed, events, decay);
    if (has_massless_spin(decay) && !are_alike(listed, intensities_at(with_all_helicities(decay), events), 1e-9))
      notes.push_back(fmt::format(
          "the file gives a massless particle helicities that it cannot have; its checksums count them, and this model "
          "does not{}",
          declared.unphysical_chains == 0 ? ""
                                          : fmt::format(", which leaves out {} chains", declared.unphysical_chains)));
    return symmetrised(decay, std::move(model), events, listed);
  }

 private:
  struct reading {
    serialised_functions::strength gsq;
    alignment_signs signs;
  };

  static std::vector<std::size_t> all_distinct(const serialised_decay& decay) {
    std::vector<std::size_t> species(decay.final_state.size());
    std::iota(species.begin(), species.end(), 0);
    return species;
  }

  static bool has_massless_spin(const serialised_decay& decay) {
    return std::ranges::any_of(decay.final_state, [](const auto& each) { return each.mass == 0 && each.spin >= 1; });
  }

  /// As the format's own readers have it. A mass below all rounding gives a particle every helicity.
  static amplitude_model with_all_helicities(serialised_decay decay) {
    for (serialised_particle& each : decay.final_state)
      each.mass = each.spin >= 1 ? std::max(each.mass, 1e-30) : each.mass;
    return amplitude_model(serialised_declaration(decay, all_distinct(decay)).model);
  }

  void verify(const reading& chosen) {
    reading_ = chosen;
    functions_.emplace(document_, chosen.gsq);
    checksums.clear();
    notes.clear();
    const std::optional<json_field> misc = document_.find("misc");
    const named_fields points(document_.entries_of("parameter_points"), "parameter point");
    std::map<std::string, std::vector<std::pair<std::size_t, json_field>>> of_distributions;
    for (const json_field& entry : misc ? misc->entries_of("amplitude_model_checksums") : std::vector<json_field>{}) {
      const json_field name = entry["distribution"];
      const json_field& point = points.named_by(entry["point"]);
      checksum own{name.text(), entry["point"].text(), entry["value"].complex_number(), {}};
      const bool is_function = !distributions_.has(own.of) && functions_->fields().has(own.of);
      if (!(is_function ? serialised_functions::is_lineshape(functions_->fields()[own.of])
                        : serialised_decay::is_unpolarised(distributions_.named_by(name)))) {
        find_or_add(notes, "the checksums of '" + own.of +
                               "' are not verified, since it is no lineshape or unpolarised intensity");
        continue;
      }
      if (is_function)
        own.found = functions_->lineshape(name).at(point["parameters"].entries(1, 1)[0]["value"].number());
      if (!is_function) of_distributions[own.of].emplace_back(checksums.size(), point);
      checksums.push_back(own);
    }
    for (const auto& [name, wanted] : of_distributions) {
      const serialised_decay decay(document_, distributions_[name], *functions_, reading_.signs);
      std::vector<event_momenta> events;
      for (const auto& [index, point] : wanted) events.push_back(event_at(point, distributions_[name], decay));
      for (std::size_t k = 0; const double found : intensities_at(with_all_helicities(decay), events))
        checksums[wanted[k++].first].found = found;
    }
  }

  /// That of a lineshape comes first, since it spoils those of the distributions too.
  void require_checksums() const {
    std::vector<checksum> failed = checksums;
    std::erase_if(failed, [](const checksum& each) { return each.holds(); });
    if (failed.empty()) return;
    const checksum first =
        std::ranges::min(failed, {}, [&](const checksum& each) { return distributions_.has(each.of); });
    const auto text = [](std::complex<double> z) {
      return z.imag() == 0 ? fmt::format("{:.12g}", z.real()) : fmt::format("{:.12g}{:+.12g}i", z.real(), z.imag());
    };
    throw input_error(fmt::format(
        "the checksum of '{}' at '{}' is {}, and amp finds {} ({} of its {} checksums fail). The file was changed, or "
        "has another convention; to change a value use --set, or take the checksums out",
        first.of, first.point, text(first.expected), text(first.found), failed.size(), checksums.size()));
  }

  [[nodiscard]] std::string name_of(const std::string& chosen) const {
    const std::vector<std::string>& all = distributions();
    if (distributions_.has(chosen)) return chosen;
    std::string list;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (chosen == std::to_string(k + 1) || (chosen.empty() && all.size() == 1)) return all[k];
      if (k <= 20) list += k < 20 ? fmt::format("\n  {}  {}", k + 1, all[k]) : "\n  ...";
    }
    throw input_error((chosen.empty() ? "it has several distributions" : "it has no distribution '" + chosen + "'") +
                      "; choose one by its name or number:" + list);
  }

  static void require_finite(const std::vector<double>& intensities, const std::vector<event_momenta>& events,
                             const serialised_decay& decay) {
    const std::size_t bad = index_in(intensities, false, [](double x) { return std::isfinite(x); });
    if (bad == intensities.size()) return;
    for (const serialised_chain& chain : decay.chains) {
      chain.root.for_each_vertex([&](const serialised_state& state) {
        const double s = mass2(total_of(state.particles, events[bad].data()));
        if (state.shape != nullptr && !std::isfinite(std::norm(state.shape->at(s))))
          throw input_error(fmt::format("the lineshape '{}' is not finite at s = {:.6g}", state.shape->name, s));
      });
    }
    throw input_error("the intensity of '" + decay.name + "' is not finite");
  }

  /// "pi" for "pi", "pi1" and "pi_2".
  static std::string without_number(const std::string& name) {
    const bool is_numbered = name.size() > 1 && name.back() >= '1' && name.back() <= '8';
    return name.substr(0, name.find_last_not_of('_', name.size() - (is_numbered ? 2 : 1)) + 1);
  }

  /// Particles with one label, mass and spin are identical if the file's amplitude is symmetric in them. Its orderings
  /// then share their couplings, so that no fit can break the symmetry.
  amplitude_model symmetrised(const serialised_decay& decay, amplitude_model model,
                              const std::vector<event_momenta>& events, const std::vector<double>& listed) {
    std::vector<std::size_t> species = all_distinct(decay);
    for (std::size_t k = 1; k < species.size(); ++k) {
      const serialised_particle& own = decay.final_state[k];
      std::optional<std::size_t> namesake;
      for (std::size_t j = 0; j < k && species[k] == k; ++j) {
        const serialised_particle& other = decay.final_state[j];
        if (species[j] != j || other.mass != own.mass || other.spin != own.spin ||
            without_number(other.name) != without_number(own.name))
          continue;
        species[k] = j;
        namesake = j;
        amplitude_model tried(serialised_declaration(decay, species).model);
        if (are_alike(listed, intensities_at(tried, events), 1e-10)) {
          model = std::move(tried);
        } else {
          species[k] = k;
        }
      }
      if (const std::string& first = decay.final_state[species[k]].name; first != own.name)
        notes.push_back(
            fmt::format("the file's amplitude is symmetric in '{}' and '{}', so they are taken as identical; names "
                        "that differ by more than a number keep them apart",
                        first, own.name));
      if (namesake && species[k] == k)
        notes.push_back(
            fmt::format("the particles {} and {} are both '{}', but the file's amplitude is not symmetric in "
                        "them, so they are taken as distinct",
                        *namesake + 1, k + 1, without_number(own.name)));
    }
    return model;
  }

  nlohmann::json json_;
  json_field document_;
  named_fields distributions_;
  reading reading_{};
  std::optional<serialised_functions> functions_;
};

}  // namespace amp::detail
