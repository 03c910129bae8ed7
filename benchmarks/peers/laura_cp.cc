// B± -> K± pi+ pi- in Laura++: the model of ../b_to_kpipi.cpp.
//
//   laura_cp --generate N     simulates N events, and writes them and the two maps for both fitters
//   laura_cp --starts FILE    fits them from each row of FILE, which has x and y of every term but the first
//
// Each start is Laura++'s two-stage fit, which frees Δx and Δy last: it needs half the calls, and misses the minimum
// less often. Laura++ itself would repeat the set-up and HESSE for every start. Here they share one set-up, and only
// the best gets HESSE.
//
// Its default grid of 5 MeV misses the cusps of the f0(980), whose integral is 0.34 % low. That is the greatest
// difference from amp, and moves that fraction by 0.14 of its error.
#include <array>
#include <cmath>
#include <format>
#include <fstream>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include <LauBkgndDPModel.hh>
#include <LauCPFitModel.hh>
#include <LauCartesianCPCoeffSet.hh>
#include <LauDaughters.hh>
#include <LauEffModel.hh>
#include <LauExponentialPdf.hh>
#include <LauGaussPdf.hh>
#include <LauIsobarDynamics.hh>
#include <LauVetoes.hh>
#include <TFile.h>
#include <TH2D.h>
#include <TTree.h>

#include "laura_tools.hpp"

namespace {

using namespace laura_tools;

struct term {
  const char* name;       ///< In amp.
  const char* resonance;  ///< In Laura++, for both flavours.
  int pair;
  LauAbsResonance::LauResonanceModel lineshape;
  double mass, width;
  double x, y, dx, dy;
};

// The couplings are typical ones, and no experiment's.
const std::array<term, 6> terms{{
    {"Kstar", "K*0(892)", kpi, LauAbsResonance::RelBW, 0.89555, 0.0473, 1, 0, -0.02, 0},
    {"Kpi_S", "K*0_0(1430)", kpi, LauAbsResonance::LASS, 1.425, 0.27, 1.72, -0.73, -0.04, 0.05},
    {"rho", "rho0(770)", pipi, LauAbsResonance::GS, 0.77526, 0.1478, 0.68, -0.03, -0.16, 0.17},
    {"f0", "f_0(980)", pipi, LauAbsResonance::Flatte, 0.965, unchanged, -0.22, 1.20, -0.11, 0.05},
    {"chi_c0", "chi_c0", pipi, LauAbsResonance::RelBW, 3.41471, 0.0109, -0.26, 0.18, -0.03, 0.02},
    {"NR", "NonReson", 0, LauAbsResonance::FlatNR, unchanged, unchanged, -0.59, 0.07, 0.02, -0.03},
}};

constexpr double lowest_mass = 5.2, highest_mass = 5.4;
constexpr int map_bins = 40;

double efficiency_at(double m, double theta) {
  return 0.1 * (1 + 1.2 * m - 1.4 * m * m) * (1 + 0.4 * std::sin(std::numbers::pi * theta) - 0.2 * theta);
}

/// As it is observed in the square plot. Like continuum events it gathers where pairs are light.
double background_at(double m, double theta) {
  using std::numbers::pi;
  return std::pow(std::sin(pi * m), 2) * (1.5 - m) * std::sin(pi * theta) * (1 + 4 * std::pow(2 * theta - 1.1, 2));
}

/// Into the open ROOT file, and as amp's JSON.
void write_map(const char* name, double function(double, double)) {
  TH2D map(name, "", map_bins, 0, 1, map_bins, 0, 1);
  std::string edges = "0", rows;
  for (int i = 1; i <= map_bins; ++i) {
    edges += std::format(", {}", static_cast<double>(i) / map_bins);
    for (int j = 1; j <= map_bins; ++j) {
      map.SetBinContent(i, j, function(map.GetXaxis()->GetBinCenter(i), map.GetYaxis()->GetBinCenter(j)));
      rows += std::format("{}{}", j > 1 ? ", " : i > 1 ? "], [" : "", map.GetBinContent(i, j));
    }
  }
  map.Write();
  std::ofstream(std::format("{}.json", name)) << std::format(
      R"({{"axes": [{{"variable": "mprime", "edges": [{0}]}}, {{"variable": "thetaprime", "edges": [{0}]}}], )"
      R"("values": [[{1}]]}})",
      edges, rows);
}

/// The B+ or the B-.
struct flavour {
  LauDaughters daughters;
  LauVetoes vetoes;
  LauEffModel efficiency{&daughters, &vetoes};
  LauIsobarDynamics dynamics{&daughters, &efficiency};
  LauBkgndDPModel background{&daughters, &vetoes};

  flavour(bool plus, TFile& maps)
      : daughters(plus ? "B+" : "B-", plus ? "K+" : "K-", plus ? "pi+" : "pi-", plus ? "pi-" : "pi+", true) {
    efficiency.setEffHisto(maps.Get<TH2>("efficiency"), true, false, -1, -1, false, true);
    background.setBkgndHisto(maps.Get<TH2>("background"), true, false, false, true);
    for (const term& t : terms)
      dynamics.addResonance(t.resonance, t.pair, t.lineshape)->changeResonance(t.mass, t.width, -1);
  }

  /// ∫|M|² of a term.
  double rate(std::size_t t) const { return dynamics.getFitFractions()[t][t].value() * dynamics.getDPRate().value(); }
};

/// The model at the truth. What is made with new belongs to Laura++ or lives until the program ends.
struct analysis {
  TFile maps{"maps.root"};
  flavour plus{true, maps}, minus{false, maps};
  stepwise<LauCPFitModel>& model = *new stepwise<LauCPFitModel>(&minus.dynamics, &plus.dynamics);
  std::vector<LauParameter*> couplings;  ///< x, y, Δx and Δy of each term.
  LauParameter *signal, *background, *asymmetry, *peak, *sigma, *slope;

  explicit analysis(double events)
      : signal(new LauParameter("signalEvents", 0.7 * events, 0, 2 * events, false)),
        background(new LauParameter("background", 0.3 * events, 0, 2 * events, false)),
        asymmetry(new LauParameter("backgroundAsym", -0.02, -1, 1, false)),
        peak(new LauParameter("mean", 5.2794, 5.25, 5.31, false)),
        sigma(new LauParameter("sigma", 0.018, 0.005, 0.05, false)),
        slope(new LauParameter("slope", -3, -20, 20, false)) {
    for (const term& t : terms) {
      const bool first = &t == &terms.front();
      auto* coupling =
          new LauCartesianCPCoeffSet(t.resonance, t.x, t.y, t.dx, t.dy, first, first, false, first, true, !first);
      model.setAmpCoeffSet(coupling);
      for (LauParameter* part : coupling->getParameters()) couplings.push_back(part);
    }
    model.setNSigEvents(signal);
    model.setBkgndClassNames({"background"});
    model.setNBkgndEvents(background, asymmetry);
    model.setBkgndDPModels("background", &minus.background, &plus.background);
    const auto gaussian = [](LauParameter* mean, LauParameter* width) {
      return new LauGaussPdf("mB", {mean, width}, lowest_mass, highest_mass);
    };
    const auto exponential = [](LauParameter* rate) {
      return new LauExponentialPdf("mB", {rate}, lowest_mass, highest_mass);
    };
    model.setSignalPdfs(gaussian(peak, sigma), gaussian(peak->createClone(), sigma->createClone()));
    model.setBkgndPdfs("background", exponential(slope), exponential(slope->createClone()));
    model.setNExpts(1, 0, false);
    model.doEMLFit(true);
    model.doPoissonSmearing(false);
    model.writeLatexTable(false);
  }

  /// Without CP violation, and with the same yields and mass shapes each time.
  void start_at(const std::vector<double>& row) {
    const auto set = [](LauParameter* parameter, double value, double step) {
      parameter->initValue(value);
      parameter->value(value);
      parameter->error(step);
    };
    for (std::size_t k = 2; k < couplings.size(); ++k)
      set(couplings[k], k % 4 < 2 ? row[2 * (k / 4 - 1) + k % 4] : 0, 0.02);
    const double events = model.eventsPerExpt();
    set(signal, events / 2, std::sqrt(events));
    set(background, events / 2, std::sqrt(events));
    set(asymmetry, 0, 0.01);
    set(peak, 5.28, 1e-4);
    set(sigma, 0.02, 1e-4);
    set(slope, -1, 0.1);
  }

  /// Under the keys of amp's result.
  std::string fractions() {
    model.propagateParUpdates();
    plus.dynamics.calcExtraInfo();
    minus.dynamics.calcExtraInfo();
    const auto by_term = [](const auto& value) {
      std::string text;
      for (std::size_t t = 0; t < terms.size(); ++t)
        text += std::format(R"({}"{}": {})", t > 0 ? ", " : "", terms[t].name, value(t));
      return "{" + text + "}";
    };
    const double rate = plus.dynamics.getDPRate().value(), other_rate = minus.dynamics.getDPRate().value();
    return std::format(R"("fractions": {}, "conjugate_fractions": {}, "cp_asymmetries": {}, "cp_asymmetry": {})",
                       by_term([&](std::size_t t) { return plus.rate(t) / rate; }),
                       by_term([&](std::size_t t) { return minus.rate(t) / other_rate; }), by_term([&](std::size_t t) {
                         return (minus.rate(t) - plus.rate(t)) / (minus.rate(t) + plus.rate(t));
                       }),
                       (other_rate - rate) / (other_rate + rate));
  }
};

void write_csv() {
  TFile file("events.root");
  TTree& tree = *file.Get<TTree>("events");
  double s13 = 0, s23 = 0, mass = 0;
  int charge = 0;
  tree.SetBranchAddress("m13Sq", &s13);
  tree.SetBranchAddress("m23Sq", &s23);
  tree.SetBranchAddress("mB", &mass);
  tree.SetBranchAddress("charge", &charge);
  std::ofstream csv("events.csv");
  csv << "m13Sq,m23Sq,mB,charge\n";
  for (Long64_t e = 0; tree.GetEntry(e) > 0; ++e) csv << std::format("{},{},{},{}\n", s13, s23, mass, charge);
}

std::string generate(int events) {
  {
    TFile maps("maps.root", "RECREATE");
    write_map("efficiency", efficiency_at);
    write_map("background", background_at);
  }
  analysis b(events);
  for (flavour* each : {&b.plus, &b.minus}) each->dynamics.setASqMaxValue(0.25);
  b.model.run("gen", "events.root", "events", "");
  write_csv();
  return "{" + b.fractions() + "}";
}

struct minimum {
  double nll = 0;
  std::vector<double> values;
};

/// With the tolerance and the limit of calls that Laura++ gives it.
bool migrad() {
  std::array<double, 2> settings{1000.0 * LauFitter::fitter().nParameters(), 0.05};
  return TVirtualFitter::GetFitter()->ExecuteCommand("MIGRAD", settings.data(), settings.size()) == 0;
}

std::string fit(const std::string& starts) {
  std::ifstream rows(starts);
  if (!rows) throw std::runtime_error("Cannot read " + starts);
  analysis b(static_cast<double>(TFile("events.root").Get<TTree>("events")->GetEntries()));
  b.model.initialise();
  b.model.read("events.root", "events");
  b.model.cacheInputFitVars();

  LauFitter::fitter().twoStageFit(true);
  std::string ends;
  double lowest = HUGE_VAL;
  std::vector<LauParameter> best;
  for (std::vector<double> row(2 * (terms.size() - 1));;) {
    for (double& value : row) rows >> value;
    if (!rows) break;
    b.start_at(row);
    b.model.propagateParUpdates();
    const double at_start = b.model.getTotNegLogLikelihood();
    bool converged = false;
    const double seconds = seconds_of([&] {
      b.model.new_fit();
      migrad();
      LauFitter::fitter().releaseSecondStageParameters();
      b.model.begin_stage();
      converged = migrad();
    });
    LauFitter::fitter().updateParameters();
    b.model.propagateParUpdates();
    const double nll = b.model.getTotNegLogLikelihood();
    ends += std::format(R"({}{{"start_nll": {}, "nll": {}, "converged": {}, "seconds": {}, "evaluations": {}}})",
                        ends.empty() ? "" : ", ", at_start, nll, converged, seconds, b.model.evaluations);
    if (!converged || nll >= lowest) continue;
    lowest = nll;
    best.clear();
    for (const LauParameter* each : b.model.fitPars()) best.emplace_back(each->value()).error(each->error());
  }
  if (best.empty()) throw std::runtime_error("No start has converged");
  for (std::size_t p = 0; LauParameter * each : b.model.fitPars()) {
    each->initValue(best[p].value());
    each->error(best[p++].error());
  }
  LauFitter::fitter().twoStageFit(false);
  const LauAbsFitter::FitStatus status = b.model.new_fit().minimise();
  LauFitter::fitter().updateParameters();
  return std::format(R"({{"version": "{}", "converged": {}, "nll": {}, "ends": [{}], {}}})", LAURA_VERSION,
                     status.status == accurate_covariance, status.NLL, ends, b.fractions());
}

std::string run(const arguments& given) {
  return given.has("--generate") ? generate(std::stoi(given.value_of("--generate"))) : fit(given.value_of("--starts"));
}

}  // namespace

int main(int argc, char** argv) { return print_result(run, argc, argv); }
