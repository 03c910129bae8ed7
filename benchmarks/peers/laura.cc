// The Ds -> K+ pi+ pi- fit and generator in Laura++, with its nearest lineshapes.
//
//   laura --data FILE [--shapes] [--fits N]    fits the events of a CSV file of ds_to_kpipi generate
//   laura --generate N                         simulates N events
//
// Laura++ normalises on its own grid and takes no Monte Carlo sample, so its NLL is not comparable with amp's.
#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <fstream>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include <LauDaughters.hh>
#include <LauEffModel.hh>
#include <LauIsobarDynamics.hh>
#include <LauMagPhaseCoeffSet.hh>
#include <LauResonanceMaker.hh>
#include <LauSimpleFitModel.hh>
#include <LauVetoes.hh>
#include <TFile.h>
#include <TTree.h>
#include <sys/resource.h>

#include "laura_tools.hpp"

namespace {

using namespace laura_tools;

struct term {
  const char* name;
  int pair;
  LauAbsResonance::LauResonanceModel lineshape;
  double mass, width;
  double fraction;  // Laura++ normalises each term, so a magnitude is the root of a ratio of fit fractions.
  double phase;
  bool shape_floats = false;
};

// The fractions are those of JHEP 08 (2022) 196, Table 5. Laura++'s Flatte shape for the K0*(1430) has an Adler zero,
// so a Breit-Wigner with the K pi channel's width is nearer.
const std::array<term, 8> terms{{
    {"rho0(770)", pipi, LauAbsResonance::GS, 0.77526, 0.1478, 32.1, 0, true},
    {"rho0(1450)", pipi, LauAbsResonance::GS, 1.465, 0.400, 13.1, 2.74},
    {"sigma0", pipi, LauAbsResonance::Sigma, unchanged, unchanged, 7.2, 1.01},
    {"f_0(980)", pipi, LauAbsResonance::Flatte, 0.965, unchanged, 4.5, 5.05},
    {"f_0(1370)", pipi, LauAbsResonance::RelBW, 1.35, 0.265, 19.9, 6.04, true},
    {"K*0(892)", kpi, LauAbsResonance::RelBW, 0.89555, 0.0473, 30.2, 3.03, true},
    {"K*0(1410)", kpi, LauAbsResonance::RelBW, 1.414, 0.232, 4.5, 5.60},
    {"K*0_0(1430)", kpi, LauAbsResonance::RelBW, 1.4712, 0.178, 18.5, 1.90},
}};

/// Start r of a parameter is truth + spread sin(1.7 i + 2.3 r), with i its place from 1.
struct free_parameter {
  LauParameter* parameter;
  double truth, spread, step;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The model at the truth. What is made with new belongs to Laura++ or lives until the program ends.
struct analysis {
  LauDaughters daughters{"D_s+", "K+", "pi+", "pi-", false};
  LauVetoes vetoes;
  LauEffModel efficiency{&daughters, &vetoes};
  LauIsobarDynamics dynamics{&daughters, &efficiency};
  stepwise<LauSimpleFitModel>* model = nullptr;
  std::vector<free_parameter> parameters;

  analysis(double events, bool shapes) {
    auto& maker = LauResonanceMaker::get();
    maker.setSpinFormalism(LauAbsResonance::Covariant);
    maker.setDefaultBWRadius(LauBlattWeisskopfFactor::Parent, 0);
    maker.setDefaultBWRadius(LauBlattWeisskopfFactor::Light, 3);
    maker.setDefaultBWRadius(LauBlattWeisskopfFactor::Kstar, 3);
    std::vector<free_parameter> poles;
    for (const term& t : terms) {
      LauAbsResonance* resonance = dynamics.addResonance(t.name, t.pair, t.lineshape);
      resonance->changeResonance(t.mass, t.width, -1);
      if (!shapes || !t.shape_floats) continue;
      resonance->fixMass(false);
      resonance->fixWidth(false);
      poles.push_back({resonance->getMassPar(), t.mass, 0.05 * t.width, 0.001});
      poles.push_back({resonance->getWidthPar(), t.width, 0.1 * t.width, 0.001});
    }
    model = new stepwise<LauSimpleFitModel>(&dynamics);
    for (const term& t : terms) {
      const bool fixed = &t == &terms.front();
      const double magnitude = std::sqrt(t.fraction / terms.front().fraction);
      const double phase = std::remainder(t.phase, 2 * std::numbers::pi);
      auto* coupling = new LauMagPhaseCoeffSet(t.name, magnitude, phase, fixed, fixed);
      model->setAmpCoeffSet(coupling);
      if (fixed) continue;
      parameters.push_back({coupling->getParameters()[0], magnitude, 0.2 * magnitude, 0.05 * magnitude});
      parameters.push_back({coupling->getParameters()[1], phase, 0.3, 0.05});
    }
    parameters.insert(parameters.end(), poles.begin(), poles.end());
    model->setNSigEvents(new LauParameter("signalEvents", events, 0, 2 * events, true));
    model->setNExpts(1, 0, true);
    model->doEMLFit(false);
    model->doPoissonSmearing(false);
    model->writeLatexTable(false);
  }

  void start_at(int index) {
    for (int place = 0; const auto& [parameter, truth, spread, step] : parameters) {
      parameter->initValue(truth + spread * std::sin(1.7 * ++place + 2.3 * index));
      parameter->error(step);
    }
  }
};

/// Writes the Dalitz coordinates in the form that Laura++ reads, and returns the number of events.
int convert(const std::string& csv, const char* root_file, const char* tree_name) {
  std::ifstream input(csv);
  if (!input) throw std::runtime_error("Cannot read " + csv);
  input.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  TFile file(root_file, "RECREATE");
  TTree tree(tree_name, "");
  int experiment = 0, events = 0;
  double m13_squared = 0, m23_squared = 0;
  tree.Branch("iExpt", &experiment);
  tree.Branch("iEvtWithinExpt", &events);
  tree.Branch("m13Sq", &m13_squared);
  tree.Branch("m23Sq", &m23_squared);
  std::array<double, 12> p{};
  const auto with_third = [&p](int daughter) {
    const auto square = [&](int component) { return std::pow(p[4 * daughter + component] + p[8 + component], 2); };
    return square(0) - square(1) - square(2) - square(3);
  };
  for (;; ++events) {
    for (double& component : p) (input >> component).ignore();
    if (!input) break;
    m13_squared = with_third(0);
    m23_squared = with_third(1);
    tree.Fill();
  }
  tree.Write();
  return events;
}

std::string fit(const std::string& csv, bool shapes, int fits) {
  analysis ds(convert(csv, "data.root", "events"), shapes);
  double setup = seconds_of([&] { ds.model->initialise(); });
  ds.model->read("data.root", "events");
  setup += seconds_of([&] { ds.model->cacheInputFitVars(); });
  const double at_truth = ds.model->getTotNegLogLikelihood();

  std::vector<double> seconds, evaluations;
  double minimum = std::numeric_limits<double>::infinity();
  bool converged = true;
  for (int index = 0; index < fits; ++index) {
    ds.start_at(index);
    LauAbsFitter::FitStatus status{};
    seconds.push_back(seconds_of([&] { status = ds.model->new_fit().minimise(); }));  // MIGRAD and HESSE
    evaluations.push_back(ds.model->evaluations);
    minimum = std::min(minimum, status.NLL);
    converged = converged && status.status == accurate_covariance;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return std::format(R"({{"version": "{}", "same_model": false, "setup_seconds": {}, "fit_seconds": {}, )"
                     R"("nll_at_truth": {}, "nll_minimum": {}, "evaluations": {}, "converged": {}, "peak_mb": {}}})",
                     LAURA_VERSION, setup, median(seconds), at_truth, minimum, median(evaluations), converged,
                     usage.ru_maxrss * 1024 / 1e6);
}

/// Into memory, and without the search for the intensity's maximum, which the first event starts.
std::string generate(int events) {
  analysis ds(events, false);
  ds.model->initialise();
  ds.dynamics.generate();
  const double seconds = seconds_of([&] {
    for (int made = 0; made < events;) made += ds.dynamics.generate() ? 1 : 0;
  });
  return std::format(R"({{"generated_per_second": {}}})", events / seconds);
}

std::string run(const arguments& given) {
  if (given.has("--generate")) return generate(std::stoi(given.value_of("--generate")));
  const int fits = given.has("--fits") ? std::max(1, std::stoi(given.value_of("--fits"))) : 1;
  return fit(given.value_of("--data"), given.has("--shapes"), fits);
}

}  // namespace

int main(int argc, char** argv) { return print_result(run, argc, argv); }
