// EvtGen simulates decays by a model of amp's. The program links nothing of amp's.
//
//   evtgen_host D0|anti-D0 COUNT FILE.csv
#include <fstream>
#include <iostream>
#include <list>
#include <span>
#include <string>

#include <EvtGen/EvtGen.hh>
#include <EvtGenBase/EvtMTRandomEngine.hh>
#include <EvtGenBase/EvtParticleFactory.hh>

#include "d0_to_kpipi0.hpp"
#include "evtgen_model.hpp"

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (arguments.size() != 4) {
    std::cerr << "usage: evtgen_host D0|anti-D0 COUNT FILE.csv\n";
    return 2;
  }
  // [register]
  EvtMTRandomEngine random;
  const std::list<EvtDecayBase*> models{new evtgen_model("AMP_KPIPI0", "D0", d0_to_kpipi0().bind())};
  EvtGen generator(EVTGEN_DECAYS, EVTGEN_PARTICLES, &random, nullptr, &models);
  // [register]

  std::ofstream out(arguments[3]);
  out.precision(17);
  out << "E1,px1,py1,pz1,E2,px2,py2,pz2,E3,px3,py3,pz3\n";
  const EvtId id = EvtPDL::getId(arguments[1]);
  for (int left = std::stoi(arguments[2]); left > 0; --left) {
    EvtParticle* parent = EvtParticleFactory::particleFactory(id, EvtVector4R(EvtPDL::getMeanMass(id), 0, 0, 0));
    generator.generateDecay(parent);
    for (int k = 0; k < 12; ++k) out << parent->getDaug(k / 4)->getP4().get(k % 4) << (k < 11 ? ',' : '\n');
    parent->deleteTree();
  }
  return out.flush() ? 0 : 1;
}
