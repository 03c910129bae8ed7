// A likelihood of your own, which Ceres differentiates through a model with its Jets. It finds the minimum of amp's
// fit.
#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

#include <ceres/autodiff_first_order_function.h>
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>

#include <amp/fit.hpp>

#include "d0_to_kpipi0.hpp"

namespace {

using event = std::array<std::array<double, 4>, 3>;

std::vector<event> events_of(const amp::event_table& table) {
  std::vector<event> events(table.size());
  for (std::size_t k = 0; k < table.momenta.size(); ++k) events[k / 12][k / 4 % 3][k % 4] = table.momenta[k];
  return events;
}

// [functor]
struct mean_nll {
  decltype(d0_to_kpipi0().bind()) amplitude = d0_to_kpipi0().bind();
  std::vector<event> data;
  std::vector<event> mc;

  template <class T>  // double, or a Jet
  bool operator()(const T* x, T* cost) const {
    using std::log;
    const auto here = amplitude.at(x);
    T norm(0);
    T sum(0);
    for (const event& p : mc) norm += here.intensity(p);
    for (const event& p : data) sum += log(here.intensity(p));
    *cost = log(norm) - sum / static_cast<double>(data.size());
    return true;
  }
};
// [functor]

}  // namespace

int main() {
  const auto model = d0_to_kpipi0();
  const amp::event_table data = amp::generate(model, 5'000);
  const amp::event_table mc = amp::generate(model, 50'000, {.flat = true});

  const std::vector<amp::parameter> floating = model.bind().floating();
  std::array<double, 5> x{};
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1.01 * floating.at(i).value;
  const ceres::GradientProblem problem(new ceres::AutoDiffFirstOrderFunction<mean_nll, x.size()>(
      new mean_nll{.data = events_of(data), .mc = events_of(mc)}));
  ceres::GradientProblemSolver::Options options;
  options.function_tolerance = 1e-13;
  options.logging_type = ceres::SILENT;
  ceres::GradientProblemSolver::Summary summary;
  ceres::Solve(options, problem, x.data(), &summary);

  const amp::fit_result result = amp::fit(model, {amp::sample{.data = data, .mc = mc}});
  bool agrees = result.converged;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::string& name = floating[i].name;
    std::cout << name << ": " << x[i] << " by Ceres, " << result.value(name) << " ± " << result.error(name)
              << " by amp\n";
    agrees = agrees && std::abs(x[i] - result.value(name)) < 0.02 * result.error(name);
  }
  return agrees ? 0 : 1;
}
