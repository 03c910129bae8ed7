// roofit FIT: one of amp's yield examples, or the model of peak_fit.cpp, in RooFit. It reads their files in the current
// folder, and prints the floating parameters and the fit's time as JSON.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <RooAddPdf.h>
#include <RooAddition.h>
#include <RooCBShape.h>
#include <RooChebychev.h>
#include <RooConstVar.h>
#include <RooDataHist.h>
#include <RooDataSet.h>
#include <RooFFTConvPdf.h>
#include <RooFitResult.h>
#include <RooGaussian.h>
#include <RooHistPdf.h>
#include <RooKeysPdf.h>
#include <RooMsgService.h>
#include <RooNDKeysPdf.h>
#include <RooPoisson.h>
#include <RooProduct.h>
#include <RooRealVar.h>
#include <TH2.h>

using namespace RooFit;

namespace {

/// RooFit takes objects of one name for the same object.
std::string new_name() {
  static int made = 0;
  return "object" + std::to_string(++made);
}

/// RooFit's objects refer to each other, so they live until the program ends.
template <class T, class... Arguments>
T& make(Arguments&&... arguments) {
  return *new T(new_name().c_str(), "", std::forward<Arguments>(arguments)...);
}

RooRealVar& floating(const std::string& name, double value, double low, double high) {
  auto& variable = *new RooRealVar(name.c_str(), "", value, low, high);
  variable.setError(std::min(0.01 * (high - low), value == 0 ? 0.001 : 0.001 * std::abs(value)));
  return variable;
}

/// Without the header. A first field that is a name is left out.
std::vector<std::vector<double>> rows_of(const std::string& file, bool has_names = false) {
  std::ifstream text(file);
  std::vector<std::vector<double>> rows;
  std::string line;
  for (std::getline(text, line); std::getline(text, line);) {
    std::istringstream fields(has_names ? line.substr(line.find(',') + 1) : line);
    rows.emplace_back();
    for (std::string field; std::getline(fields, field, ',');) rows.back().push_back(std::stod(field));
  }
  return rows;
}

/// Those within the ranges.
RooDataSet& events_of(const std::string& file, const RooArgList& observables) {
  auto& events = make<RooDataSet>(RooArgSet(observables));
  for (const auto& row : rows_of(file)) {
    bool is_inside = true;
    for (std::size_t a = 0; a < row.size() && is_inside; ++a) {
      auto& x = static_cast<RooRealVar&>(observables[a]);
      is_inside = x.inRange(row[a], nullptr);
      if (is_inside) x.setVal(row[a]);
    }
    if (is_inside) events.add(RooArgSet(observables));
  }
  return events;
}

/// The times are the least of `repeats` fits from the same start. The first fit also loads ROOT's libraries.
void fit(RooAbsPdf& model, RooAbsData& data, const RooCmdArg& first = {}, const RooCmdArg& second = {},
         int repeats = 1) {
  const std::unique_ptr<RooArgSet> parameters(model.getParameters(data));
  const std::unique_ptr<RooArgSet> starting_values(parameters->snapshot());
  std::unique_ptr<RooFitResult> result;
  double seconds = HUGE_VAL;
  double cpu_seconds = HUGE_VAL;
  for (int k = 0; k < repeats; ++k) {
    parameters->assign(*starting_values);
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    result.reset(model.fitTo(data, Save(), PrintLevel(-1), Offset(true), EvalBackend::Cpu(), first, second));
    cpu_seconds = std::min(cpu_seconds, static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
    seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::cout.precision(12);
  std::cout << R"({"seconds": )" << seconds << R"(, "cpu_seconds": )" << cpu_seconds << R"(, "status": )"
            << result->status() << R"(, "parameters": {)";
  for (const char* separator = ""; const auto* p : static_range_cast<RooRealVar*>(result->floatParsFinal())) {
    std::cout << std::exchange(separator, ", ") << '"' << p->GetName() << R"(": {"value": )" << p->getVal()
              << R"(, "error": )" << p->getError() << '}';
  }
  std::cout << "}}\n";
}

void peak_fit() {
  RooRealVar m("m", "", 1.90, 2.03);
  auto& mean = floating("mean", 1.966, 1.95, 1.99);
  auto& peak =
      make<RooAddPdf>(make<RooGaussian>(m, mean, floating("sigma", 0.005, 0.001, 0.03)),
                      make<RooCBShape>(m, mean, floating("wide_sigma", 0.012, 0.001, 0.05), RooConst(1.5), RooConst(4)),
                      floating("share", 0.5, 0, 1));
  auto& smooth = make<RooChebychev>(m, RooArgList(floating("c1", 0, -1, 1), floating("c2", 0, -1, 1)));
  fit(make<RooAddPdf>(RooArgList(peak, smooth),
                      RooArgList(floating("signal", 5e5, 0, 2e6), floating("background", 5e5, 0, 2e6))),
      events_of("peak.csv", {m}), Strategy(0), {}, 3);
}

/// The histograms and the convolution's buffer reach beyond the fitted range.
void single_tag() {
  RooRealVar m("m", "", 1.90, 2.03);
  RooRealVar wide("wide", "", 1.86, 2.07);
  m.setBins(130'000, "cache");  // the FFT moves the shape by half of such a bin
  wide.setBins(210);
  auto& resolution = make<RooGaussian>(m, floating("shift", 0, -0.01, 0.01), floating("width", 0.002, 0.0005, 0.01));
  const auto simulated = [&](const char* file) -> RooAbsPdf& {
    auto& histogram =
        make<RooHistPdf>(RooArgList(m), RooArgList(wide), make<RooDataHist>(RooArgSet(wide), events_of(file, {wide})));
    auto& convolved = make<RooFFTConvPdf>(m, histogram, resolution);
    convolved.setBufferFraction(0.5);
    return convolved;
  };
  auto& smooth = make<RooChebychev>(m, RooArgList(floating("c1", 0, -1, 1), floating("c2", 0, -1, 1)));
  fit(make<RooAddPdf>(RooArgList(simulated("tag_signal_mc.csv"), simulated("tag_D_minus_mc.csv"), smooth),
                      RooArgList(floating("signal", 30'000, 0, 1e5), floating("D_minus", 1500, -1e4, 1e4),
                                 floating("background", 20'000, 0, 1e5))),
      events_of("tag_data.csv", {m}));
}

void KS_KS_pi_pi0_yield() {
  RooRealVar m("m", "", 1.88, 2.06);
  const auto simulated = [&](const char* file) -> RooAbsPdf& {
    return make<RooKeysPdf>(m, events_of(file, {m}), RooKeysPdf::MirrorBoth, 1.5);
  };
  fit(make<RooAddPdf>(
          RooArgList(simulated("ksks_signal_mc.csv"), simulated("ksks_rho_phi_mc.csv"), simulated("ksks_other_mc.csv")),
          RooArgList(floating("signal", 120, 0, 1000), RooConst(25), floating("other", 200, 0, 1000))),
      events_of("ksks_data.csv", {m}));
}

/// Convolves a histogram with a fixed Gaussian along x, and swaps its axes. RooFit convolves in one observable only.
/// The result has fine bins along that axis, since RooHistPdf's interpolation is off by some per cent in y.
TH2D& blurred_and_swapped(const TH2& sharp, double shift, double width) {
  constexpr int bins = 900;
  const TAxis& x = *sharp.GetXaxis();
  const TAxis& y = *sharp.GetYaxis();
  auto& result = make<TH2D>(y.GetNbins(), y.GetXmin(), y.GetXmax(), bins, x.GetXmin(), x.GetXmax());
  for (int to = 1; to <= bins; ++to) {
    for (int from = 1; from <= x.GetNbins(); ++from) {
      const double z = (result.GetYaxis()->GetBinCenter(to) - x.GetBinCenter(from) - shift) / width;
      const double weight = std::exp(-z * z / 2);
      for (int j = 1; j <= y.GetNbins(); ++j)
        result.AddBinContent(result.GetBin(j, to), weight * sharp.GetBinContent(from, j));
    }
  }
  return result;
}

void omega_pi_eta_yield() {
  RooRealVar m("m", "", 1.88, 2.06);
  RooRealVar eta("eta", "", 0.45, 0.63);
  const auto simulated = [&](const char* file) -> RooAbsPdf& {
    return make<RooNDKeysPdf>(RooArgList(m, eta), events_of(file, {m, eta}), "am", 1.5, 4, false, false);
  };
  const RooAbsPdf& sharp = simulated("omega_signal_mc.csv");
  constexpr int bins = 120;
  TH2D cells("cells", "", bins, m.getMin(), m.getMax(), bins, eta.getMin(), eta.getMax());
  for (int k = 0; k < bins * bins; ++k) {
    m.setVal(cells.GetXaxis()->GetBinCenter(k / bins + 1));
    eta.setVal(cells.GetYaxis()->GetBinCenter(k % bins + 1));
    cells.SetBinContent(k / bins + 1, k % bins + 1, sharp.getVal());
  }
  const TH2D& convolved = blurred_and_swapped(blurred_and_swapped(cells, -0.001, 0.004), 0.0005, 0.003);
  auto& signal = make<RooHistPdf>(RooArgSet(m, eta), make<RooDataHist>(RooArgList(m, eta), &convolved));
  fit(make<RooAddPdf>(RooArgList(signal, simulated("omega_eta_X_mc.csv"), simulated("omega_3pi2pi0_mc.csv"),
                                 simulated("omega_other_mc.csv")),
                      RooArgList(floating("signal", 78, 0, 500), floating("eta_X", 250, 0, 1000), RooConst(152.9),
                                 floating("other", 400, 0, 2000))),
      events_of("omega_data.csv", {m, eta}));
}

/// Each double tag's background is a parameter here, where amp finds it in closed form.
void cleo_global_fit() {
  struct state {
    std::string decay;
    double per_cent;
    double daughters;
    double efficiency;
  };
  const std::vector<state> states{{"KSK", 1.52, 0.692, 0.47},
                                  {"KKpi", 5.55, 1, 0.41},
                                  {"KSKpi0", 1.52, 0.692, 0.17},
                                  {"KSKSpi", 0.77, 0.692 * 0.692, 0.23},
                                  {"KKpipi0", 6.37, 1, 0.12},
                                  {"KSKpipi", 1.03, 0.692, 0.18},
                                  {"KSKmpipi", 1.69, 0.692, 0.21},
                                  {"pipipi", 1.11, 1, 0.52},
                                  {"pieta", 1.67, 0.3931, 0.48},
                                  {"pieta", 1.67, 0.2274, 0.23},
                                  {"pipi0eta", 9.2, 0.3931, 0.2},
                                  {"pietaprime", 3.94, 0.434 * 0.3931, 0.25},
                                  {"pietaprime", 3.94, 0.434 * 0.2274, 0.1},
                                  {"pietaprime", 3.94, 0.293, 0.32},
                                  {"pipi0etaprime", 5.6, 0.434 * 0.3931, 0.1},
                                  {"Kpipi", 0.654, 1, 0.45}};
  auto& pairs = floating("pairs", 5.67e5, 4e5, 8e5);
  std::map<std::string, RooRealVar*> B;
  for (const state& each : states)
    B.try_emplace(each.decay,
                  &floating("B_" + each.decay, each.per_cent / 100, each.per_cent / 200, each.per_cent / 50));
  const auto times = [](const RooArgList& factors) -> RooAbsReal& { return make<RooProduct>(factors); };
  const auto single_tags = rows_of("cleo-single_tags.csv", true);
  RooArgList terms;
  RooArgSet observed;
  const auto datum = [&](double value) -> RooRealVar& {
    auto& variable = make<RooRealVar>(value, -1e6, 1e6);
    variable.setConstant();
    observed.add(variable);
    return variable;
  };
  std::vector<RooAbsReal*> seen;
  for (std::size_t k = 0; k < single_tags.size(); ++k) {
    const state& own = states[k / 2];
    RooArgList sources(times({*B[own.decay], RooConst(own.daughters * own.efficiency * (k % 2 == 0 ? 1 : 0.995))}));
    if (own.decay == "Kpipi") sources.add(times({*B["KSK"], RooConst(0.692 * 0.004)}));
    if (own.decay == "KKpipi0") sources.add(times({*B["KKpi"], RooConst(0.001)}));
    seen.push_back(&make<RooAddition>(sources));
    terms.add(make<RooGaussian>(datum(single_tags[k][0]), times({pairs, *seen.back()}), RooConst(single_tags[k][1])));
  }
  const auto poisson = [&](double count, RooAbsReal& mean) {
    RooRealVar& n = datum(count);
    n.setMin(0);
    terms.add(make<RooPoisson>(n, mean));
  };
  const auto share = [&](std::size_t i) {
    return states[i].per_cent / 100 * states[i].daughters * states[i].efficiency;
  };
  for (std::size_t k = 0; const auto& row : rows_of("cleo-double_tags.csv", true)) {
    const std::size_t i = k / states.size();
    const std::size_t j = k % states.size();
    auto& background = floating("background" + std::to_string(k++), (row[1] + 0.3) / 3, 0, 10 + row[1]);
    poisson(row[0], make<RooAddition>(RooArgList(times({pairs, *seen[2 * i], *seen[2 * j + 1]}),
                                                 RooConst(0.005 * 5.67e5 * share(i) * share(j)), background)));
    poisson(row[1], times({background, RooConst(3)}));
  }
  // A product of all terms would underflow. As constraints their logarithms are summed.
  const RooArgSet first(*observed[0]);
  auto& data = make<RooDataSet>(first);
  data.add(first);
  auto& model = static_cast<RooAbsPdf&>(terms[0]);
  terms.remove(model);
  observed.remove(first);
  fit(model, data, ExternalConstraints(terms), GlobalObservables(observed));
}

}  // namespace

int main(int argc, char** argv) {
  RooMsgService::instance().setGlobalKillBelow(FATAL);
  const std::map<std::string, void (*)()> fits{{"peak_fit", peak_fit},
                                               {"single_tag", single_tag},
                                               {"KS_KS_pi_pi0_yield", KS_KS_pi_pi0_yield},
                                               {"omega_pi_eta_yield", omega_pi_eta_yield},
                                               {"cleo_global_fit", cleo_global_fit}};
  if (argc != 2 || !fits.contains(argv[1])) return 2;
  fits.at(argv[1])();
}
