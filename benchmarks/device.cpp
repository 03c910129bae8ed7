// Checks and times the OpenCL back end against the CPU, on simulated events. scripts/device-bench packs it for a
// machine with a card. The exit status is 1 if the two disagree, and 2 if there is no device.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <amp/amp.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/shared_passes.hpp>
#include <amp/model/expansion.hpp>

#include "../examples/d0_to_kspipi.hpp"
#include "timing.hpp"

using namespace amp;

namespace {

/// Bytes read and written in a second, by a kernel that copies one buffer to another.
double copy_bandwidth(const std::string& name) {
  auto all = detail::accelerators();
  detail::accelerator& device = *all[detail::chosen_device(name, devices(), 0)];
  const device_description limits = device.description();
  constexpr std::size_t per_group = 2 * detail::accelerator::group_size;
  const std::size_t bytes = std::min({limits.memory / 8, limits.largest_buffer, std::size_t{1} << 30U});
  const std::size_t groups = bytes / sizeof(double) / per_group;
  const std::vector<detail::kernel_argument> buffers{device.allocate(groups * per_group),
                                                     device.allocate(groups * per_group)};
  const auto copy = device.build(
      "kernel void copy(global const ulong2* from, global ulong2* to) { to[get_global_id(0)] = from[get_global_id(0)]; "
      "}");
  constexpr int repeats = 8;
  const auto work = [&] {
    for (int k = 0; k < repeats; ++k) device.launch(copy, groups, {buffers[k % 2], buffers[1 - k % 2]});
    double first = 0;
    device.read(std::get<detail::device_object>(buffers[0]), {&first, 1});
  };
  work();
  return 2.0 * repeats * static_cast<double>(groups * per_group * sizeof(double)) / timing::median_seconds(work);
}

double seconds_a_call(likelihood& function, derivative_order order) {
  const real_vector centre = function.start();
  std::size_t k = 0;
  return timing::median_seconds([&] { function.evaluate(detail::wobbled(centre, k++), order); });
}

/// For each of eight gradients that are asked for together, as by the starts of a search.
double seconds_in_step(const likelihood& function) {
  constexpr std::size_t points = 8;
  detail::thread_team alone(1);
  const auto gradient = [&](std::size_t k) {
    function.copy(function.threads()).evaluate(detail::wobbled(function.start(), k), derivative_order::gradient);
  };
  return timing::median_seconds([&] { detail::shared_passes::for_each_task(alone, points, gradient); }) / points;
}

double relative_distance(std::span<const double> found, std::span<const double> expected) {
  real_vector difference(found.begin(), found.end());
  for (std::size_t k = 0; k < difference.size(); ++k) difference[k] -= expected[k];
  return std::sqrt(detail::inner(difference, difference) / detail::inner(expected, expected));
}

bool compare_and_time(const amplitude_model& truth, const std::string& name, std::size_t events, std::size_t mc) {
  const compute_device device(name);
  amplitude_model model = truth;  // no fit starts at the truth
  for (const std::size_t index : truth.floating_parameters()) {
    if (const parameter& p = truth.parameters()[index]; p.role != parameter_role::shape)
      model.set(p.name, 0.9 * p.value);
  }
  likelihood on_cpu(model, {{generate(truth, events), generate(truth, mc, {.flat = true})}});
  likelihood on_device = on_cpu.copy(on_cpu.threads());
  const double set_up = timing::seconds_of([&] { on_device.use(device); });
  fmt::print("{} simulated events of {}, and {} parameters. The device's set-up and first check take {:.2f} s.\n\n",
             events, model.process().text(), on_cpu.start().size(), set_up);

  const evaluation expected = on_cpu.evaluate(on_cpu.start(), derivative_order::hessian);
  const evaluation found = on_device.evaluate(on_cpu.start(), derivative_order::hessian);
  const std::array distances{std::abs(found.value / expected.value - 1),
                             relative_distance(found.gradient, expected.gradient),
                             relative_distance(found.hessian.entries(), expected.hessian.entries())};
  fmt::print("Relative differences from the CPU: NLL {:.1e}, gradient {:.1e}, Hessian {:.1e}.\n\n", distances[0],
             distances[1], distances[2]);

  fmt::print("| | CPU, {} threads | device | ratio |\n|---|---|---|---|\n", on_cpu.threads());
  const auto row = [&](const char* what, const std::invocable<likelihood&> auto& seconds_of) {
    const std::array seconds{seconds_of(on_cpu), seconds_of(on_device)};
    fmt::print("| {} | {:.2f} ms | {:.2f} ms | {:.2f} |\n", what, 1e3 * seconds[0], 1e3 * seconds[1],
               seconds[0] / seconds[1]);
    return seconds[1];
  };
  row("value", [](likelihood& each) { return seconds_a_call(each, derivative_order::value); });
  const double gradient =
      row("gradient", [](likelihood& each) { return seconds_a_call(each, derivative_order::gradient); });
  row("gradient, of eight in one pass", seconds_in_step);
  row("Hessian", [](likelihood& each) { return seconds_a_call(each, derivative_order::hessian); });
  std::vector<fit_result> fits;
  row("default fit (the target is 10)",
      [&](likelihood& each) { return timing::seconds_of([&] { fits.push_back(fit(each)); }); });

  const detail::model_expansion expansion(model, model.floating_parameters());
  const std::size_t columns = 2 * expansion.basis.stored_columns() + expansion.basis.kinematic_columns() + 1;
  const double streamed = static_cast<double>(events * columns * sizeof(double)) / gradient;
  const double copied = copy_bandwidth(name);
  fmt::print("\nThe gradient reads {:.1f} GB/s, which is {:.0f} % of the {:.1f} GB/s of a copy (the target is 70 %).\n",
             streamed / 1e9, 100 * streamed / copied, copied / 1e9);
  fmt::print("The fits end at {:.4f} and {:.4f}.\n", fits[0].nll, fits[1].nll);
  return std::ranges::all_of(distances, [](double each) { return each < 1e-11; }) && fits[0].converged &&
         fits[1].converged && std::abs(fits[0].nll - fits[1].nll) < 2e-3;
}

}  // namespace

int main(int argc, char** argv) {
  std::string name = "opencl";
  double events = 1e7;
  double mc = 1e7;
  std::vector<std::string> shapes;
  CLI::App app;
  app.add_option("--device", name)->capture_default_str();
  app.add_option("--events", events)->check(CLI::Range(1e3, 1e9))->capture_default_str();
  app.add_option("--mc", mc, "The number of Monte Carlo events")->check(CLI::Range(1e4, 1e9))->capture_default_str();
  app.add_option("--float", shapes, "Further parameters, such as masses");
  CLI11_PARSE(app, argc, argv);
  try {
    fmt::print("{}\n", detail::devices_text());
    amplitude_model model = d0_to_kspipi();
    for (const std::string& each : shapes) model.release(each);
    const bool agrees = compare_and_time(model, name, static_cast<std::size_t>(events), static_cast<std::size_t>(mc));
    fmt::print("{}\n", agrees ? "The device agrees with the CPU." : "THE DEVICE DISAGREES WITH THE CPU.");
    return agrees ? 0 : 1;
  } catch (const input_error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
  }
}
