#pragma once

#include <memory>

#include <amp/amplitude/intensity.hpp>
#include <amp/model/fixed_model.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp {

AMP_INLINE event_function intensity(const amplitude_model& model) {
  using namespace detail;
  constexpr std::size_t points = 32768;
  const auto fixed = std::make_shared<const fixed_model>(model);
  block_evaluator evaluate = fixed->evaluator();
  std::array<pack, 2> sums{0.0, 0.0};
  quasi_random_events(phase_space_mixture(model), random_stream(0, random_purpose::integration, 0))
      .for_each_block(0, points, [&](const event_block& block) {
        const column values = fixed->intensities(evaluate(block));
        for (std::size_t i = 0; i < packs_per_block; ++i)
          sums = {sums[0] + block.weight.load(i), sums[1] + block.weight.load(i) * values.load(i)};
      });
  const double scale = lane_sum(sums[0]) / lane_sum(sums[1]);
  return scale *
         event_function::of_blocks([fixed, own = model.process()](const reaction& process) -> event_function::bound {
           const auto mass = &particle_properties::mass;
           if (!std::ranges::equal(own.final_state, process.final_state, {}, mass, mass)) {
             throw input_error("the intensity of " + own.text() + " is no function of " + process.text());
           }
           return [fixed](const event_block& block) { return fixed->intensities(fixed->evaluator()(block)); };
         });
}

}  // namespace amp
