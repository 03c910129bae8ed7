// The angles of one vertex, in the frames of docs/spin.md. Particles count from 1: "cos_1_12" is the cosine of the
// polar angle of particle 1 in the frame of 1 and 2, and "phi_1_12" its azimuth.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/events/invariant.hpp>
#include <amp/physics/helicity_frames.hpp>

namespace amp::detail {

class helicity_angles {
 public:
  /// The daughters of each vertex, from the parent's down to this one.
  helicity_angles(const reaction& process, const std::vector<std::array<particle_set, 2>>& chain)
      : frames_{.masses = mapped(process.final_state, &particle_properties::mass), .has_standard_axes = true} {
    for (const auto& daughters : chain) {
      frame_plan::vertex& added = frames_.vertices.emplace_back(frame_plan::vertex{{}, daughters});
      if (const std::size_t k = frames_.vertices.size() - 1; k > 0)
        added.origin = {k - 1, chain[k - 1][1] == (daughters[0] | daughters[1])};
    }
    frames_.rotations = {{{chain.size() - 1, false}, false}};
  }

  bool operator==(const helicity_angles& other) const { return frames_.vertices == other.frames_.vertices; }

  [[nodiscard]] const std::array<particle_set, 2>& daughters() const { return frames_.vertices.back().daughters; }
  [[nodiscard]] particle_set mother() const { return daughters()[0] | daughters()[1]; }
  /// "_1_12".
  [[nodiscard]] std::string suffix() const {
    return "_" + invariant{daughters()[0]}.name().substr(1) + "_" + invariant{mother()}.name().substr(1);
  }

  /// The cosine and the azimuth. An event of the conjugate decay is mirrored first.
  [[nodiscard]] std::array<double, 2> operator()(const event_table& events, std::size_t e, bool is_mirrored) const {
    std::array<four_vector<double>, limits::final_particles> p{};
    for (std::size_t k = 0; k < events.particles; ++k) {
      const four_vector<double> own = events.momentum(e, k);
      p[k] = is_mirrored ? four_vector<double>{own.E, -own.px, -own.py, -own.pz} : own;
    }
    spinor<double> turn{};
    frames_.fill(p.data(), &turn);
    return {norm(turn.up) - norm(turn.down), arg(turn.down * conj(turn.up))};
  }

 private:
  frame_plan frames_;
};

}  // namespace amp::detail
