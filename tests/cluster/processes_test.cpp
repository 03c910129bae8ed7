#include <amp/analysis/amplitude_fit.hpp>
#include <amp/events/event_file.hpp>
#include <amp/inference/checkpoint_file.hpp>
#include <amp/inference/minimiser.hpp>
#include <amp/inference/tasks.hpp>

#include "support/files.hpp"
#include "support/processes.hpp"
#include "support/spin_models.hpp"
#include "support/studies.hpp"

namespace {

const std::vector<std::string> no_errors(3);

struct whole_evaluation {
  evaluation at;
  real_matrix gradient_covariance;
  real_matrix monte_carlo_covariance;
  std::vector<std::string> notes;
};

whole_evaluation evaluate_on(const amplitude_model& model, const sample& group, const process_group& processes,
                             bool compress) {
  likelihood function(model, {group}, {.threads = 1, .compress = compress, .processes = processes});
  const real_vector x = function.start();
  return {function.evaluate(x, derivative_order::hessian), function.gradient_covariance(x),
          function.monte_carlo_covariance(x), function.notes()};
}

void check_close(std::span<const double> found, std::span<const double> expected, double tolerance) {
  REQUIRE(found.size() == expected.size());
  const double size = std::abs(std::ranges::max(expected, {}, [](double x) { return std::abs(x); }));
  for (std::size_t k = 0; k < found.size(); ++k) CHECK_THAT(found[k], WithinAbs(expected[k], tolerance * size));
}

/// `tolerance` is that of the NLL, and relative for the rest.
void check_shared(const amplitude_model& model, const sample& group, double tolerance, bool has_other_blocks = false,
                  bool compress = true) {
  const whole_evaluation alone = evaluate_on(model, group, {}, compress);
  std::vector<whole_evaluation> shared(3);
  REQUIRE(support::on_processes(3, [&](const process_group& all) {
            shared[all.rank()] = evaluate_on(model, group, all, compress);
          }) == no_errors);
  CHECK(shared[0].at.value == shared[2].at.value);
  CHECK(shared[0].at.gradient == shared[1].at.gradient);
  CHECK_THAT(shared[0].at.value, WithinAbs(alone.at.value, tolerance));
  check_close(shared[0].at.gradient, alone.at.gradient, tolerance);
  check_close(shared[0].at.hessian.entries(), alone.at.hessian.entries(), tolerance);
  check_close(shared[0].gradient_covariance.entries(), alone.gradient_covariance.entries(), tolerance);
  // It is estimated on a part of the events, which is another part after vetoes or with several files.
  check_close(shared[0].monte_carlo_covariance.entries(), alone.monte_carlo_covariance.entries(),
              has_other_blocks ? 0.1 : tolerance);
  CHECK(shared[0].notes == alone.notes);
}

class failing_later final : public objective {
 public:
  failing_later(likelihood& function, int calls) : function_(&function), calls_left_(calls) {}

  evaluation evaluate(const real_vector& x, derivative_order order) override {
    if (--calls_left_ == 0) throw input_error("a fault within a step");
    return function_->evaluate(x, order);
  }

 private:
  likelihood* function_;
  int calls_left_;
};

}  // namespace

TEST_CASE("processes share a sample of particles with spin", "[cluster]") {
  amplitude_model model = support::polarised_chains();
  const sample group = support::simulated(model, 9000, 30'000);
  check_shared(model, group, 1e-9);
  check_shared(model.release("D.mass"), group, 1e-9, false, false);
  check_shared(model, group, 1e-3);  // each share has snapshots of its own
}

TEST_CASE("processes that share the events have the likelihood of one", "[cluster]") {
  amplitude_model model = support::three_terms();
  // Shares come in chunks of 2048 events, so the first sizes leave shares empty.
  const auto [events, mc_events] = GENERATE(std::pair{500, 3000}, std::pair{7000, 40'000});
  const bool floats = GENERATE(false, true);
  if (floats) model.release("Kstar.mass", 0.85, 0.95);
  const double tolerance = floats ? 1e-3 : 1e-8;
  sample group = support::simulated(model, events, mc_events);
  SECTION("plain") { check_shared(model, group, tolerance); }
  SECTION("with negative weights") {
    event_table weighted = generate(model, events);
    for (int e = 0; e < events; ++e) weighted.weights.push_back(e % 20 == 0 ? -0.5 : 1.1);
    group.data = weighted;
    check_shared(model, group, tolerance);
  }
  SECTION("with a veto, and a background of floating purity") {
    group.purity = param(0.9).floating();
    group.background = support::bumpy_background();
    group.selection = veto("m23", 0.47, 0.53);
    check_shared(model, group, tolerance, true);
  }
  SECTION("with a kernel estimate") {
    group.purity = 0.9;
    group.background = kernel_estimate{generate(model, 500, {.flat = true, .seed = 5})};
    check_shared(model, group, tolerance);
  }
  SECTION("with an efficiency in place of accepted events") {
    group.mc = {};
    group.efficiency = support::sloping_efficiency();
    check_shared(model, group, tolerance);
  }
}

TEST_CASE("the shares of files have each event once", "[cluster]") {
  const amplitude_model model = support::three_terms();
  const support::scratch_folder folder;
  const std::string extension = GENERATE(".csv", ".npy");
  for (const int events : {4999, 5000, 100, 2048})
    write_events(folder / (std::to_string(events) + extension),
                 generate(model, events, {.flat = true, .seed = 7U + events}), model.process());
  const sample group{event_file(folder / ("4999" + extension)),
                     event_file(folder / ("5000" + extension) + ',' + folder / ("100" + extension) + ',' +
                                folder / ("2048" + extension))};
  check_shared(model, group, 1e-8, true);
}

TEST_CASE("processes that share the events find the same minimum, and resume together", "[cluster]") {
  amplitude_model model = support::three_terms();
  model.release("Kstar.mass", 0.85, 0.95);
  const sample group = support::simulated(model, 30'000, 100'000);
  const fit_result alone = fit(model, {group}, {.starts = 4});
  const support::scratch_folder folder;
  std::vector<double> nll(3);
  std::vector<double> mass(3);
  std::size_t starts_run = 0;
  const auto fit_on = [&](const process_group& all) {
    fit_options options{.starts = 4, .threads = 2, .processes = all};
    if (all.is_first())
      options.monitor = {[&](const progress&) { ++starts_run; },
                         std::make_shared<checkpoint_file>(folder / "saved", std::chrono::milliseconds(0))};
    const fit_result result = fit(model, {group}, options);
    nll[all.rank()] = result.converged ? result.nll : NAN;
    mass[all.rank()] = result.value("Kstar.mass");
  };
  REQUIRE(support::on_processes(3, fit_on) == no_errors);
  CHECK(nll == std::vector(3, nll[0]));
  CHECK_THAT(nll[0], WithinAbs(alone.nll, 1e-3));
  CHECK_THAT(mass[0], WithinAbs(alone.value("Kstar.mass"), 0.01 * alone.error("Kstar.mass")));
  CHECK(std::exchange(starts_run, 0) > 0);
  const double first = nll[0];
  REQUIRE(support::on_processes(3, fit_on) == no_errors);
  CHECK(starts_run == 0);
  CHECK(nll[2] == first);
}

TEST_CASE("a fault on one process ends all with its message", "[cluster]") {
  const amplitude_model model = support::three_terms();
  event_table data = generate(model, 5000);
  data.momenta[12 * 4500 + 1] = NAN;  // in the third share
  const sample group{data, generate(model, 10'000, {.flat = true})};
  for (const auto& error :
       support::on_processes(3, [&](const process_group& all) { fit(model, {group}, {.processes = all}); }))
    CHECK_THAT(error, has_text("row 4501"));
  // In the middle of a fit, where Ceres would try a shorter step.
  const sample sound = support::simulated(model, 5000, 10'000);
  for (const auto& error : support::on_processes(3, [&](const process_group& all) {
         likelihood function(model, {sound}, {.threads = 1, .processes = all});
         failing_later fragile(function, all.rank() == 1 ? 3 : -1);
         detail::minimiser(fragile, function.parameters()).from(real_vector(function.start().size(), 1));
       }))
    CHECK(error == "a fault within a step");
  const auto stray = [](const process_group& all) {
    if (all.rank() == 1) static_cast<void>(all.any(true));
  };
  for (const auto& error : support::on_processes(3, stray)) CHECK_THAT(error, has_text("out of step"));
}

TEST_CASE("processes divide a list of tasks, and each gets every record", "[cluster]") {
  const std::size_t count = GENERATE(2, 10);
  std::vector<std::vector<detail::task_record>> records(3);
  std::vector<std::size_t> done(3);
  REQUIRE(support::on_processes(3, [&](const process_group& all) {
            detail::thread_team team(1);
            records[all.rank()] = run_tasks(team, {"tasks", count, {}}, {.processes = all}, [&](std::size_t k) {
              ++done[all.rank()];
              return detail::task_record(k, static_cast<double>(k));
            });
          }) == no_errors);
  CHECK(done == (count == 2 ? std::vector<std::size_t>{1, 1, 0} : std::vector<std::size_t>{4, 3, 3}));
  for (std::size_t k = 0; k < count; ++k) CHECK(records[k % 3].at(k) == detail::task_record(k, static_cast<double>(k)));
}
