// Monte Carlo events that were generated flat in a square Dalitz plot. Their density in phase space is 1/J.
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

#include <amp/events/event_source.hpp>
#include <amp/physics/square_plot.hpp>

namespace amp::detail {

/// With that as a factor of the generator's density, by which as_monte_carlo divides.
inline event_stream with_square_density(event_stream stream, const square_plot& plot) {
  stream.has.generator_density = true;
  stream.next = [next = std::move(stream.next), plot]() -> chunk_filler {
    chunk_filler fill = next();
    if (!fill) return {};
    return [fill = std::move(fill), plot](event_chunk& chunk) {
      fill(chunk);
      chunk.generator_density.resize(chunk.size(), 1);
      for (std::size_t e = 0; const event_block& block : chunk.blocks) {
        const column jacobians = plot.jacobian(block);
        // An event without momenta is left for the checks to refuse.
        for (const double jacobian : std::span(jacobians.lanes).first(block.size))
          chunk.generator_density[e++] /= jacobian > 0 ? jacobian : 1;
      }
    };
  };
  return stream;
}

}  // namespace amp::detail
