// The width that a state's decays imply, where it is not the default: in a model that names a convention of the
// two-body formula, or in place of another lineshape.
#pragma once

#include <array>
#include <utility>

#include <amp/language/channel.hpp>

namespace amp {

/// These decays, to three or more particles, with the Breit-Wigner of tabulated_width.hpp in place of their lineshape,
/// whose mass and width it takes over.
template <class Parent, class... Final, class Kinds, class... Trees>
auto with_integrated_width(const decay_channel<Parent, Final...>& /*channel*/, decay_chain<Kinds, Trees...> decays) {
  using namespace detail;
  if (((Trees::spins::leaves < 3) || ...))
    throw input_error("an integrated width is for decays to three or more particles");
  const auto own = decays.paths.front().root.shape;
  if (!own || own->parameters.size() != 2)
    throw input_error("an integrated width needs a resonance with a mass and a width");
  const std::array tensors{make_kernel<momenta_frame>(tensor_formula<typename Trees::spins>{})...};
  for (decay_path& path : decays.paths) {
    path.root.tensor = tensors[path.tree];
    path.root.has_implied_width = true;
    path.root.shape = {make_kernel<pair_frame>(tabulated_width_formula{}), false, own->parameters, "Breit-Wigner"};
  }
  using kinds = kinds_of<Kinds, factor_kind<pair_frame, tabulated_width_formula>,
                         factor_kind<momenta_frame, tensor_formula<typename Trees::spins>>...>;
  return decay_chain<kinds, Trees...>{std::move(decays.paths)};
}

}  // namespace amp
