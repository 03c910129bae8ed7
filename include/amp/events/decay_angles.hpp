// The angles of a semileptonic decay, as in Fig. 10 of BESIII's review of charm physics.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include <amp/events/event_source.hpp>

namespace amp::detail {

class decay_angles {
 public:
  /// None for a channel without a neutrino.
  static std::optional<decay_angles> of(const reaction& process) {
    decay_angles found;
    for (std::size_t k = 0; k < process.size(); ++k) {
      const particle_properties& particle = process.final_state[k];
      if (particle.lepton_family == 0) found.hadrons_.push_back(k);
      if (particle.lepton_family != 0) (particle.charge != 0 ? found.lepton_ : found.neutrino_) = k;
    }
    found.sign_ = process.final_state[found.lepton_].charge;
    const particle_properties& neutrino = process.final_state[found.neutrino_];
    return neutrino.lepton_family != 0 && neutrino.charge == 0 ? std::optional(found) : std::nullopt;
  }

  [[nodiscard]] std::size_t lepton() const { return lepton_; }
  [[nodiscard]] const std::vector<std::size_t>& hadrons() const { return hadrons_; }

  [[nodiscard]] double q2(const event_table& events, std::size_t e) const { return mass2(leptons(events, e)); }

  /// Of the charged lepton in its pair's frame, from that pair's direction of flight.
  [[nodiscard]] double lepton_cosine(const event_table& events, std::size_t e) const {
    return cosine(events.momentum(e, lepton_), leptons(events, e), hadronic(events, e));
  }

  /// The same of the first hadron.
  [[nodiscard]] double hadron_cosine(const event_table& events, std::size_t e) const {
    return cosine(events.momentum(e, hadrons_[0]), hadronic(events, e), leptons(events, e));
  }

  /// From the first hadron to the charged lepton, around the hadrons' direction of flight. It changes its sign with the
  /// lepton's charge, so that a decay and its conjugate have one distribution.
  [[nodiscard]] double chi(const event_table& events, std::size_t e) const {
    const vector P = hadronic(events, e);
    const vector parent = P + leptons(events, e);
    const vector axis = transverse(P, parent);
    const auto across = [&](std::size_t k) { return transverse(transverse(events.momentum(e, k), parent), axis); };
    const vector from = across(hadrons_[0]);
    const vector to = across(lepton_);
    return std::atan2(-sign_ * epsilon(parent, from, to, axis) / std::sqrt(-mass2(parent) * mass2(axis)),
                      -dot(from, to));
  }

 private:
  using vector = four_vector<double>;

  [[nodiscard]] vector leptons(const event_table& events, std::size_t e) const {
    return events.momentum(e, lepton_) + events.momentum(e, neutrino_);
  }

  [[nodiscard]] vector hadronic(const event_table& events, std::size_t e) const {
    vector sum{};
    for (const std::size_t k : hadrons_) sum += events.momentum(e, k);
    return sum;
  }

  /// In its own frame a pair flies away from the other one.
  static double cosine(const vector& daughter, const vector& pair, const vector& other) {
    const vector a = transverse(daughter, pair);
    const vector b = transverse(other, pair);
    return dot(a, b) / std::sqrt(std::abs(mass2(a) * mass2(b)) + 1e-300);
  }

  std::vector<std::size_t> hadrons_;
  std::size_t lepton_ = 0;
  std::size_t neutrino_ = 0;
  double sign_ = 1;
};

}  // namespace amp::detail
