#pragma once

#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include <amp/analysis/overlap_integrals.hpp>
#include <amp/analysis/strong_phases.hpp>
#include <amp/model/flavours.hpp>

namespace amp {
namespace detail {

/// A bin without events has no phase, and gets 0.
inline measurement normalised(const measurement& overlap, const overlaps& all) {
  return all.own.value * all.other.value > 0 ? overlap / sqrt(all.own * all.other) : 0;
}

inline phase_table phases_of(const known_model& known, const phase_options& options) {
  require_self_conjugate(known.model);
  known_model mirrored = known;
  mirrored.model = known.model.conjugate();
  const auto results = [](const overlap_integrals::by_bin& sums) {
    const overlaps& whole = sums.front();
    std::vector<measurement> found{normalised(whole.real, whole)};
    for (const overlaps& bin : std::span(sums).subspan(1)) {
      found.insert(found.end(), {bin.own / whole.own, bin.other / whole.other, normalised(bin.real, bin),
                                 normalised(bin.imaginary, bin)});
    }
    return found;
  };
  const auto found = overlap_integrals(known, mirrored, intrinsic_cp(known.model.process()),
                                       bin_numberer(known.model, options.binning), options)
                         .evaluate(results);
  phase_table table{found[0], (1 + found[0]) / 2, {}, !options.binning.numbers};
  for (std::size_t k = 1; k < found.size(); k += 4)
    table.bins.push_back({found[k], found[k + 1], found[k + 2], found[k + 3]});
  return table;
}

}  // namespace detail

AMP_INLINE std::vector<named_measurement> phase_table::by_name() const {
  std::vector<named_measurement> all;
  for (std::size_t number = 1; const phase_bin& bin : bins) {
    for (const auto& [name, value] :
         {std::pair{"F", &bin.F}, {"F_mirror", &bin.F_mirror}, {"c", &bin.c}, {"s", &bin.s}})
      all.push_back({fmt::format("{}_{}", name, number), *value});
    ++number;
  }
  return all;
}

AMP_INLINE phase_table strong_phases(const amplitude_model& model, const phase_options& options) {
  return detail::phases_of(model, options);
}

AMP_INLINE phase_table strong_phases(const fit_result& result, const phase_options& options) {
  return detail::phases_of(result, options);
}

AMP_INLINE coherence_factor coherence_of(const known_model& favoured, const known_model& suppressed,
                                         const phase_options& options) {
  using namespace detail;
  for (const known_model* each : {&favoured, &suppressed}) require_flavoured_amplitude(each->model);
  known_model other = suppressed;
  const bool turns = other.model.process().parent.name == favoured.model.process().parent.name;
  if (turns) other.model = other.model.conjugate();
  if (other.model.process().parent.name != favoured.model.process().parent.antiparticle ||
      !std::ranges::equal(other.model.process().final_state, favoured.model.process().final_state, {},
                          &particle_properties::name, &particle_properties::name)) {
    throw input_error(
        fmt::format("a coherence factor needs both flavours' decays to one final state, in one order; "
                    "these are {} and {}",
                    favoured.model.process().text(), other.model.process().text()));
  }
  const auto results = [](const overlap_integrals::by_bin& sums) {
    const overlaps& whole = sums.front();
    return std::vector{normalised(whole.real, whole), normalised(whole.imaginary, whole),
                       sqrt(whole.other / whole.own)};
  };
  const double sign = turns ? intrinsic_cp(favoured.model.process()) : 1;
  const auto found = overlap_integrals(favoured, other, sign, {}, options).evaluate(results);
  const measurement& c = found[0];
  const measurement& s = found[1];
  const measurement size2 = c * c + s * s;
  measurement delta = std::atan2(-s.value, -c.value) + std::numbers::pi;
  if (delta.value >= 2 * std::numbers::pi) delta.value = 0;
  return {sqrt(size2), delta.follow(s, c.value / size2.value).follow(c, -s.value / size2.value), found[2]};
}

}  // namespace amp
