#include <amp/analysis/studies.hpp>
#include <amp/inference/checkpoint_file.hpp>

#include "support/files.hpp"
#include "support/studies.hpp"

namespace {

void check_unit_pulls(const toy_study& study) {
  CHECK(study.failed.empty());
  for (const auto* list : {&study.parameters, &study.fractions}) {
    for (const pull_summary& p : *list) {
      INFO(p.name);
      CHECK_THAT(p.mean, WithinAbs(0, 3.5 / std::sqrt(study.count)));
      CHECK_THAT(p.width, WithinAbs(1, 3.5 / std::sqrt(2 * study.count)));
      CHECK_THAT(p.mean, WithinAbs(support::mean_of(p.pulls()), 1e-12));
    }
  }
}

}  // namespace

TEST_CASE("toys have unit pulls with a small Monte Carlo sample, a floating mass and constraints", "[analysis]") {
  const amplitude_model model =
      amplitude_model(support::three_terms()).release("rho.mass").constrain("Kstar.width", 0.0473, 0.0005);
  const generate_options detector{
      .flat = true, .efficiency = support::sloping_efficiency(), .background = support::bumpy_background()};
  const event_table mc = generate(model, 3000, detector);
  const toy_study study = toys(model, {{mc, mc, param(0.8).constrained(0.8, 0.003)}}, 300, {.events = 6000});
  CHECK(study.events == 6000);
  CHECK(study.parameters.size() == 7);
  check_unit_pulls(study);
}

TEST_CASE("sideband-subtracted toys have unit pulls, though the model has zeros", "[analysis]") {
  check_unit_pulls(
      toys(support::three_terms(),
           {{.mc = generate(support::three_terms(), 20'000, {.flat = true}), .purity = 0.75, .background = 1}}, 300,
           {.events = 6000, .sideband = 1.5}));
}

TEST_CASE("failed toys are counted", "[analysis]") {
  const auto twins =
      support::three_terms() + coupling(1, 1) * support::Ds(f0_1370(pi_plus, pi_minus).named("twin"), K_plus);
  const toy_study study = toys(twins, {}, 3, {.events = 200, .fit = {.starts = 1}});
  CHECK(study.failed == std::vector<std::size_t>{0, 1, 2});
  CHECK_THAT(study.notes.back(), has_text("3 of 3 fits did not converge"));
  CHECK_THROWS_WITH(toys(twins, {}, 3), has_text("--events"));
}

TEST_CASE("interrupted toys resume to the same numbers, on any threads", "[analysis]") {
  const support::scratch_folder folder;
  const std::string path = folder / "toys.checkpoint";
  const std::vector samples{support::simulated(support::three_terms(), 300, 5000)};
  const auto study = [&](std::size_t threads, const std::function<void(const progress&)>& on_progress,
                         std::uint64_t seed = 1) {
    const auto saved = std::make_shared<checkpoint_file>(path, std::chrono::milliseconds(0));
    return toys(support::three_terms(), samples, 20,
                {.fit = {.seed = seed, .threads = threads, .monitor = {on_progress, saved}}});
  };
  CHECK_THROWS_WITH(study(1,
                          [](const progress& state) {
                            if (state.done == 8) throw std::runtime_error("interrupted");
                          }),
                    "interrupted");
  std::ofstream(path, std::ios::app) << "toys 0 9\t1.5";  // a line that was cut off
  std::size_t resumed = 0;
  const auto watch = [&](const progress& state) { resumed = state.resumed; };
  const toy_study whole = toys(support::three_terms(), samples, 20);
  CHECK(study(3, watch)["f0"].values == whole["f0"].values);
  CHECK(resumed == 8);
  CHECK(checkpoint_file(path).size() == 20);
  CHECK(study(1, watch, 2)["f0"].values != whole["f0"].values);
  CHECK(resumed == 0);
  CHECK_THROWS_WITH(checkpoint_file(folder.write("notes.txt", "mine")), has_text("no checkpoint"));
  CHECK(support::read_text(folder / "notes.txt") == "mine");
}

TEST_CASE("a fit resumes its starts", "[analysis]") {
  const support::scratch_folder folder;
  const amplitude_model model = amplitude_model(support::three_terms()).release("rho.mass");
  const std::vector samples{support::simulated(model, 300, 5000)};
  const auto run_fit = [&](const std::function<void(const progress&)>& on_progress) {
    return fit(
        model, samples,
        {.monitor = {on_progress, std::make_shared<checkpoint_file>(folder / "fit", std::chrono::milliseconds(0))}});
  };
  const fit_result first = run_fit({});
  const fit_result second = run_fit([](const progress&) { FAIL("a finished start ran again"); });
  CHECK(second.model.values() == first.model.values());
  CHECK(second.covariance == first.covariance);
}
