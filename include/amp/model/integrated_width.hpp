// The running width of a state that decays to three or more particles, from the model of that decay:
//
//   1 / (m0² − s − i m0 Γ0 R(s)/R(m0²)),   R(s) = Σ_spins ∫ |A|² dΦ
//
// A is the sum of the state's decays, symmetrised, without its own lineshape. For two bodies this is the usual running
// width. R is tabulated once, from the values that the model's file declares. The mass and the width may float; a
// change to the other parameters of the decay does not change the table.
#pragma once

#include <utility>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/decay/channel.hpp>
#include <amp/lineshape/tabulated_width.hpp>

namespace amp {
namespace detail {

/// √R against the mass. Each path's spin kernel is that of a spinless parent → state + spectator.
AMP_INLINE cubic_spline root_of_decay_rate(const declared_channel& channel, std::vector<decay_path> paths);

}  // namespace detail

/// These decays, with that lineshape in place of their Breit-Wigner, whose mass and width it takes over. The channel
/// gives the masses and conventions.
template <class Parent, class... Final, class... Trees>
decay_chain<Trees...> with_integrated_width(const decay_channel<Parent, Final...>& channel,
                                            decay_chain<Trees...> decays) {
  using namespace detail;
  const auto& own = decays.paths.front().root.shape;
  if (!own || own->parameters.size() != 2)
    throw input_error("an integrated width needs a resonance with a mass and a width");
  const std::array probes{make_kernel<momenta_frame>(
      covariant_formula<spin_tree<0, Trees::state.spin, Trees::state.spin, typename Trees::spins, spin_leaf>>{})...};
  std::vector<decay_path> probed = decays.paths;
  for (auto& path : probed) path.spin = probes[path.tree];
  const lineshape_expression<tabulated_width_formula> shape{
      {{}, root_of_decay_rate(channel.declared(), std::move(probed))},
      own->parameters,
      "Breit-Wigner with the width integrated from its decays as declared"};
  return {with_shape<false>(decays.paths, shape)};
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/model/integrated_width.ipp>
#endif
