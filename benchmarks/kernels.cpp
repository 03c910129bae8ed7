// Times each lineshape and spin factor alone, in ns an event, on one block that stays in the cache. Prints JSON.
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amp.hpp>
#include <amp/events/event_reader.hpp>
#include <amp/model/factor_set.hpp>

#include "timing.hpp"

using namespace amp;
using namespace amp::particles;

namespace {

detail::event_block flat_block(const amplitude_model& model) {
  detail::event_block block;
  detail::thread_team alone(1);
  detail::event_reader(generate(model, detail::block_size, {.flat = true}), model.process(), {})
      .read(alone, [&](std::size_t /*worker*/, const detail::event_chunk& chunk) {
        block = chunk.blocks.front();
        return [] {};
      });
  return block;
}

/// The first factor of the model that `wanted` accepts, with up to two of its parameters floating.
std::string times_of(const std::string& name, const amplitude_model& model, const auto& wanted) {
  const detail::model_factor factor = *std::ranges::find_if(model.structure().factors, wanted);
  std::vector<std::size_t> floating;
  for (const auto& argument : factor.arguments) {
    if (argument.parameter && floating.size() < 2 &&
        !model.parameters()[*argument.parameter].name.ends_with("radius")) {
      floating.push_back(*argument.parameter);
    }
  }
  const detail::factor_set set({factor}, detail::floating_set(floating));
  std::vector<detail::column> kinematics(set.kinematic_columns());
  std::vector<detail::complex_column> jets(set.jet_columns());
  std::vector<detail::column> kept(set.kept_columns());
  set.keep(flat_block(model), kept.data());
  set.prepare(kept.data(), kinematics.data());
  const auto ns = [&](derivative_order order) {
    constexpr int repeats = 200;
    const auto bound = set.bind(model.values(), order);
    const auto work = [&] {
      for (int k = 0; k < repeats; ++k) bound.run(kinematics.data(), jets.data());
    };
    return 1e9 * timing::median_seconds(work, 0.03) / (repeats * detail::block_size);
  };
  std::string text = fmt::format(R"("{}": {{"value_ns": {:.2f})", name, ns(derivative_order::value));
  if (!floating.empty()) {
    text += fmt::format(R"(, "gradient_ns": {:.2f}, "hessian_ns": {:.2f})", ns(derivative_order::gradient),
                        ns(derivative_order::hessian));
  }
  return text + "}";
}

std::string lineshape_times(const std::string& name, const auto& decay) {
  const amplitude_model model = coupling(1, 0) * decay;
  const auto& kernel = model.structure().components[0].tree.daughters[0].shape->kernel;
  return times_of(name, model, [&](const detail::model_factor& f) { return f.kernel == kernel; });
}

std::string spin_times(const std::string& name, const auto& decay) {
  return times_of("spin factor, " + name, coupling(1, 0) * decay,
                  [](const detail::model_factor& f) { return !f.momenta.empty(); });
}

}  // namespace

int main() {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi_plus, pi_minus);
  const auto scalar = [&](const auto& shape) { return Ds(f0_980[shape](pi_plus, pi_minus), K_plus); };
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto own = lineshape(
      [](auto x, auto m0, auto g) { return 1 / (m0 * m0 - x.s - 1_i * g * phase_space(x.s, pi_plus, pi_minus)); },
      param("mass", 0.965), param("g", 0.165));
  const std::vector<std::string> rows{
      lineshape_times("Breit-Wigner", Ds(rho, K_plus)),
      lineshape_times("Breit-Wigner in a cascade", D(a1_1260_plus[S_wave](rho, pi_plus), K_minus)),
      lineshape_times("Gounaris-Sakurai", Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus), K_plus)),
      lineshape_times("Flatte", scalar(flatte(0.965, param("g_pi", 0.165) * phase_space(pi_plus, pi_minus),
                                              param("g_K", 0.695) * phase_space(K_plus, K_minus)))),
      lineshape_times("Bugg", scalar(bugg)),
      lineshape_times("LASS", scalar(lass)),
      lineshape_times("a user's lambda", scalar(own)),
      spin_times("vector", Ds(rho, K_plus)),
      spin_times("tensor", Ds(f2_1270(pi_plus, pi_minus), K_plus)),
      spin_times("spin 3", Ds(rho3_1690_0(pi_plus, pi_minus), K_plus)),
      spin_times("two vectors in P wave", D[P_wave](Kstarbar0_892(K_minus, pi_plus), rho)),
      spin_times("axial vector in D wave", D(a1_1260_plus[D_wave](rho, pi_plus), K_minus)),
      spin_times("tensor to vector", D(a2_1320_plus(rho, pi_plus), K_minus))};
  fmt::print("{{{}}}\n", detail::joined(rows, ",\n "));
}
