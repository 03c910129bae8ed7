// The sum over the state's spins is taken by the ordinary machinery. The state lies at rest beside a massless spectator
// whose energy is the state's mass m. The parent's spin factor then picks the spin component 0 along the spectator,
// times m^J and a constant, and the random orientation of the decay averages over that axis.
#pragma once

#include <algorithm>
#include <cmath>

#include <amp/core/random.hpp>
#include <amp/core/sobol.hpp>
#include <amp/model/block_evaluator.hpp>
#include <amp/model/coefficients.hpp>
#include <amp/model/integrated_width.hpp>
#include <amp/model/mixture.hpp>

namespace amp::detail {

/// The model of parent → state + spectator, where the state has no lineshape. The spectator comes last.
inline amplitude_model probe_model(declared_channel channel, std::vector<decay_path> paths) {
  const decay_node spectator{.particle = {.name = "spectator"}, .name = "spectator"};
  std::vector<particle_properties> final_state;
  paths.front().root.for_each([&](const decay_node& node) {
    const auto& known = channel.process.final_state;
    const auto found = std::ranges::find(known, node.particle.name, &particle_properties::name);
    if (node.is_final()) final_state.push_back(found != known.end() ? *found : node.particle);
  });
  if (final_state.size() < 3) throw input_error("an integrated width is for decays to three or more particles");
  final_state.push_back(spectator.particle);
  channel.process.final_state = final_state;
  channel.process.mass_range.reset();
  channel.conventions.parent_barrier = barrier::none;
  channel.conventions.spin = spin_formalism::covariant;
  const auto unit = make_kernel<pair_frame>(constant_formula<double>{{}, 1.0});
  for (auto& path : paths) {
    path.root.shape = {unit, false, path.root.shape.value().parameters, {}};  // its mass still normalises the barrier
    path.root = {
        .particle = channel.process.parent, .wave = path.root.particle.spin, .daughters = {path.root, spectator}};
  }
  return amplitude_model(model_declaration{channel, {{.name = "probe", .paths = std::move(paths)}}});
}

class decay_rate {
 public:
  explicit decay_rate(const amplitude_model& probe)
      : probe_(probe),
        basis_(probe.structure(), {0}, probe.values(), {}),
        coefficients_(coefficient_set(probe.structure(), {0}, probe.values(), {})
                          .evaluate(probe.values(), derivative_order::value)),
        evaluate_(basis_, none_),
        decay_(probe.process()) {
    decay_.final_state.pop_back();
    // The same points at every mass make the table smooth.
    random_stream random(0, random_purpose::integration, 0);
    std::array<std::uint64_t, block_size> words{};
    points_.assign(points / block_size, std::vector<column>(3 * decay_.size() - 4));
    for (std::size_t d = 0; d < points_.front().size(); ++d) {
      const sobol_coordinate coordinate(d);
      const auto shifted = [by = random.bits()](std::uint64_t x) { return random_stream::to_unit_interval(x ^ by); };
      for (std::size_t b = 0; b < points_.size(); ++b) {
        coordinate.fill(b * block_size, words);
        std::ranges::transform(words, points_[b][d].lanes.begin(), shifted);
      }
    }
  }

  [[nodiscard]] double threshold() const { return decay_.threshold(decay_.all()); }

  double operator()(double mass) {
    decay_.parent.mass = mass;
    const phase_space_mixture mixture(probe_, decay_);
    four_vector<column> spectator{};
    spectator.E.lanes.fill(mass);
    spectator.pz.lanes.fill(mass);
    std::vector<column> densities;
    event_block block;
    pack sum = 0.0;
    for (const auto& map : mixture.maps()) {
      for (const auto& uniforms : points_) {
        map.fill(uniforms, block);
        mixture.weigh(block, densities);
        block.momenta.push_back(spectator);
        const auto functions = evaluate_(block);
        for (std::size_t i = 0; i < packs_per_block; ++i)
          sum += block.weight.load(i) * norm(coherent_sum(coefficients_, functions, i));
      }
    }
    const int spin = probe_.structure().components.front().tree.wave;
    return lane_sum(sum) / static_cast<double>(mixture.maps().size() * points) / std::pow(mass, 2 * spin);
  }

 private:
  static constexpr std::size_t points = 4096;

  const amplitude_model& probe_;
  amplitude_basis basis_;
  complex_vector coefficients_;
  bound_factors none_;
  block_evaluator evaluate_;
  reaction decay_;
  std::vector<std::vector<column>> points_;
};

AMP_INLINE cubic_spline root_of_decay_rate(const declared_channel& channel, std::vector<decay_path> paths) {
  const amplitude_model probe = probe_model(channel, std::move(paths));
  const auto& own = probe.structure().components.front().tree.daughters[0].shape.value().parameters;
  const double top = std::max(channel.process.parent.mass, own[0].value + own[1].value);
  decay_rate rate(probe);
  // The steps follow the narrowest daughter, whose threshold is the sharpest feature of R.
  double step = 0.02;
  for (const auto& p : probe.parameters()) {
    if (p.name.ends_with(".width") && p.name != own[1].name) step = std::clamp(p.value / 3, 0.003, step);
  }
  std::vector<double> masses{rate.threshold()};
  std::vector<double> roots{0};
  while (masses.back() < top) roots.push_back(std::sqrt(rate(masses.emplace_back(masses.back() + step))));
  return {masses, roots};
}

}  // namespace amp::detail
