// What the programs on Laura++ share. Each prints one JSON object, sends Laura++'s log to laura.log, and leaves ROOT
// files in the working folder.
#pragma once

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <format>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <LauAbsFitter.hh>
#include <LauFitter.hh>
#include <LauParameter.hh>
#include <TVirtualFitter.h>
#include <unistd.h>

namespace laura_tools {

// Laura++ names a pair by the daughter that is not in it: 1 is the K+, 2 the pi+ and 3 the pi-.
constexpr int pipi = 1, kpi = 2;
constexpr double unchanged = -1;        ///< For a mass or a width.
constexpr int accurate_covariance = 3;  ///< Minuit's status.

/// Of the CPU.
double seconds_of(const auto& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Opens up the steps of LauAbsFitModel::run, so that one set-up serves many fits.
template <class Model>
class stepwise : public Model {
 public:
  using Model::cacheInputFitVars;
  using Model::fitPars;
  using Model::initialise;
  using Model::Model;
  using Model::propagateParUpdates;

  void read(const char* file, const char* tree) {
    if (!this->verifyFitData(file, tree)) throw std::runtime_error("Laura++ cannot read its events");
    this->setCurrentExperiment(0);
    this->readExperimentData();
  }

  /// Hands the parameters' initial values to Minuit, and chooses its fastest strategy.
  LauAbsFitter& new_fit() {
    auto& fitter = LauFitter::fitter();
    fitter.initialise(this, this->fitPars());
    begin_stage();
    double strategy = 0;
    TVirtualFitter::GetFitter()->ExecuteCommand("SET STRATEGY", &strategy, 1);
    evaluations = 0;
    return fitter;
  }

  /// After a change of which parameters are free.
  void begin_stage() { this->startNewFit(LauFitter::fitter().nParameters(), LauFitter::fitter().nFreeParameters()); }

  double getTotNegLogLikelihood() override {
    ++evaluations;
    return Model::getTotNegLogLikelihood();
  }

  int evaluations = 0;
};

struct arguments {
  std::vector<std::string> words;

  bool has(const char* option) const { return std::ranges::find(words, option) != words.end(); }

  std::string value_of(const char* option) const {
    const auto place = std::ranges::find(words, option);
    if (words.end() - place < 2) throw std::runtime_error(std::format("{} needs a value", option));
    return place[1];
  }
};

/// The exit status.
inline int print_result(std::string run(const arguments&), int argc, char** argv) try {
  const int result = dup(STDOUT_FILENO);
  if (std::freopen("laura.log", "w", stdout) == nullptr) throw std::runtime_error("Cannot write laura.log");
  dprintf(result, "%s\n", run({{argv + 1, argv + argc}}).c_str());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace laura_tools
