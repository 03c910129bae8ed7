// AmpGen's lineshape kMatrix as source: one matrix, and a production vector for each resonance.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/ampgen_shape_request.hpp>
#include <amp/physics/pipi_s_wave.hpp>

namespace amp::detail::ampgen {

/// One pole or channel that produces the ππ K-matrix.
struct matrix_source {
  bool is_pole;
  std::size_t index;
  std::size_t observed;
};

class matrix_writer {
 public:
  matrix_writer(const options& given, model_names& names, number_writer& numbers, draft& out)
      : options_(&given), names_(&names), numbers_(&numbers), out_(&out) {}

  static matrix_source source_of(const shape_request& r) {
    for (const std::string part : {"pole", "prod", "poleKK", "prodKK"}) {
      for (std::size_t k = 0; k < 5; ++k) {
        if (r.modifier == part + '.' + std::to_string(k))
          return {part.starts_with("pole"), k, part.ends_with("KK") ? 1U : 0U};
      }
    }
    throw r.refusal();
  }

  /// With these couplings, which are all observed in one channel.
  std::string shape(const shape_request& r, const std::vector<std::pair<matrix_source, std::string>>& production) {
    std::array<std::vector<std::string>, 2> lists;
    for (const auto& [source, coupling] : production) {
      std::vector<std::string>& list = lists[source.is_pole ? 0 : 1];
      list.resize(std::max(list.size(), source.index + 1), "not_produced");
      list[source.index] = coupling;
    }
    std::vector<std::string> fields;
    if (!lists[0].empty()) fields.push_back(".poles = " + braced(lists[0]));
    if (!lists[1].empty()) fields.push_back(".channels = " + braced(lists[1]));
    fields.push_back(
        ".s_production = " +
        numbers_->parameter({r.resonance().name + "_s0_prod", -0.07, r.owner + ".s_production"}, *r.vertex->source));
    if (production[0].first.observed != 0) fields.emplace_back(".observed = 1");
    if (productions_ == 0) declare_matrix(r);
    return out_->variable("production " + std::to_string(++productions_), names_->of(r.resonance()) + "_shape",
                          call("pipi_matrix", {braced(fields)}));
  }

  /// For a vertex whose coupling stands outside the lineshape.
  std::string shape(const shape_request& r) {
    const std::string unit = names_->of_another_coupling(r.owner + "_unit");
    return shape(r, {{source_of(r), "coupling(1, 0).fixed()" + named(unit)}});
  }

 private:
  /// AmpGen's matrix, and a statement for each constant that the options float or change.
  void declare_matrix(const shape_request& r) {
    const k_matrix standard = pipi_s_wave_ampgen();
    const line& source = *r.vertex->source;
    std::vector<std::pair<std::string, std::string>> changes;
    const auto compare = [&](const wanted_parameter& wanted, const std::string& member, const parameter& usual) {
      if (numbers_->floats(wanted.name) || numbers_->start_of(wanted, source) != usual.value)
        changes.emplace_back(member, numbers_->parameter(wanted, source));
    };
    constexpr std::array channels{"pipi", "KK", "4pi", "EtaEta", "EtapEta"};
    for (std::size_t k = 0; k < channels.size(); ++k) {
      const std::string pole = "IS_p" + std::to_string(k + 1) + '_';
      const std::string index = '[' + std::to_string(k) + ']';
      if (options_->find(pole + "mass") == nullptr)
        throw r.error("the K-matrix needs its constants, such as " + pole + "mass; import AmpGen's kMatrix.opt");
      compare({pole + "mass"}, joined({"poles", index, ".mass"}, ""), standard.poles[k].mass);
      for (std::size_t c = 0; c < channels.size(); ++c) {
        compare({pole + channels[c], 0}, joined({"poles", index, ".couplings[", std::to_string(c), "]"}, ""),
                standard.poles[k].couplings[c]);
      }
      compare({"f_scatt" + std::to_string(k), 0}, "scattering[0]" + index, standard.scattering[0][k]);
    }
    compare({"s0_scatt", standard.s_scattering.value}, "s_scattering", standard.s_scattering);
    const adler_zero adler{standard.adler->zero * numbers_->constant({"sA", 1}, source),
                           numbers_->constant({"sA0", standard.adler->pole}, source)};
    if (adler.zero != standard.adler->zero || adler.pole != standard.adler->pole)
      changes.emplace_back("adler", braced({".zero = " + literal(adler.zero), ".pole = " + literal(adler.pole)}));
    if (!options_->is_set("kMatrix::fp", true)) changes.emplace_back("epsilon", "0");
    out_->add(changes.empty() ? "const auto pipi_matrix =" : "auto pipi_matrix =", {"pipi_s_wave_ampgen()"});
    for (const auto& [member, text] : changes) out_->add("pipi_matrix." + member + " =", {text});
  }

  const options* options_;
  model_names* names_;
  number_writer* numbers_;
  draft* out_;
  int productions_ = 0;
};

}  // namespace amp::detail::ampgen
