// An EvtGen decay model that wraps any model of amp's, for the parent and for its antiparticle.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <EvtGenBase/EvtDecayProb.hh>
#include <EvtGenBase/EvtGenKine.hh>
#include <EvtGenBase/EvtPDL.hh>
#include <EvtGenBase/EvtParticle.hh>
#include <EvtGenBase/EvtVector4R.hh>

/// Amplitude is what `model.bind()` gives.
template <class Amplitude>
class evtgen_model : public EvtDecayProb {
 public:
  /// `name` is that of the decay file, and `parent` EvtGen's name for the model's parent.
  evtgen_model(std::string name, std::string parent, Amplitude amplitude)
      : name_(std::move(name)),
        parent_(std::move(parent)),
        amplitude_(std::move(amplitude)),
        p_(amplitude_.process().size()) {}

  std::string getName() override { return name_; }
  EvtDecayBase* clone() override { return new evtgen_model(name_, parent_, amplitude_); }

  void init() override {
    checkNArg(0);
    checkNDaug(static_cast<int>(p_.size()));
    if (getParentId() != EvtPDL::getId(parent_)) amplitude_ = amplitude_.conjugate();
  }

  /// Half as much again as the largest of many flat events.
  void initProbMax() override {
    std::vector<double> masses;
    for (int k = 0; k < getNDaug(); ++k) masses.push_back(EvtPDL::getMeanMass(getDaug(k)));
    std::vector<EvtVector4R> flat(masses.size());
    for (int trial = 0; trial < 200'000; ++trial) {
      EvtGenKine::PhaseSpace(getNDaug(), masses.data(), flat.data(), EvtPDL::getMeanMass(getParentId()));
      largest_ = std::max(largest_, 1.5 * intensity([&](std::size_t k) { return flat[k]; }));
    }
    setProbMax(largest_);
  }

  void decay(EvtParticle* parent) override {
    parent->initializePhaseSpace(getNDaug(), getDaugs());
    const double value = intensity([&](std::size_t k) { return parent->getDaug(static_cast<int>(k))->getP4(); });
    if (value > largest_) throw std::runtime_error(name_ + " exceeds its maximum, which would cut off a peak");
    setProb(value);
  }

 private:
  double intensity(const auto& momentum_of) {
    for (std::size_t k = 0; k < p_.size(); ++k) {
      const EvtVector4R p = momentum_of(k);
      p_[k] = {p.get(0), p.get(1), p.get(2), p.get(3)};
    }
    return amplitude_.intensity(p_);
  }

  std::string name_;
  std::string parent_;
  Amplitude amplitude_;
  std::vector<std::array<double, 4>> p_;
  double largest_ = 0;
};
