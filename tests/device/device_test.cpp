// Tests with the tag [opencl] run the real kernels on the first OpenCL device, against the CPU's sums.
#include <amp/columns.hpp>
#include <amp/core/cpu_shares.hpp>
#include <amp/core/shared_passes.hpp>
#include <amp/core/symbol.hpp>

#include "support/processes.hpp"
#include "support/program.hpp"
#include "support/spin_models.hpp"
#include "support/timed_models.hpp"

namespace {

/// The first device, with another description, faults, or a count of what is asked of it.
class altered_device final : public detail::accelerator {
 public:
  struct record {
    std::size_t written = 0;
    std::size_t most_points = 0;
    double read_factor = 1;
  };

  altered_device(record& seen, const std::function<void(device_description&)>& alter)
      : real_(std::move(detail::accelerators().at(0))), description_(real_->description()), seen_(&seen) {
    alter(description_);
  }

  static compute_device make(record& seen, const std::function<void(device_description&)>& alter = [](auto&) {}) {
    return {std::make_unique<altered_device>(seen, alter), "altered"};
  }

  [[nodiscard]] device_description description() const override { return description_; }
  detail::device_object allocate(std::size_t size) override { return real_->allocate(size); }
  void write(const detail::device_object& buffer, std::size_t offset, std::span<const double> numbers) override {
    seen_->written += numbers.size();
    real_->write(buffer, offset, numbers);
  }
  void read(const detail::device_object& buffer, std::span<double> numbers) override {
    real_->read(buffer, numbers);
    numbers.back() *= seen_->read_factor;
  }
  detail::device_object build(const std::string& source) override { return real_->build(source); }
  void launch(const detail::device_object& kernel, std::size_t groups,
              const std::vector<detail::kernel_argument>& arguments) override {
    constexpr std::size_t of_the_loop = 10;
    if (arguments.size() == of_the_loop)
      seen_->most_points = std::max<std::size_t>(seen_->most_points, std::get<std::uint64_t>(arguments[6]));
    real_->launch(kernel, groups, arguments);
  }

 private:
  std::unique_ptr<detail::accelerator> real_;
  device_description description_;
  record* seen_;
};

double relative_distance(std::span<const double> found, std::span<const double> expected) {
  REQUIRE(found.size() == expected.size());
  double distance = 0;
  double size = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    distance += square(found[k] - expected[k]);
    size += square(expected[k]);
  }
  return distance == 0 ? 0 : std::sqrt(distance / size);
}

void check_against_cpu(const amplitude_model& model, const std::vector<sample>& samples,
                       const compute_device& device = "opencl", bool compress = true) {
  using enum derivative_order;
  likelihood on_cpu(model, samples, {.compress = compress});
  likelihood on_device(model, samples, {.compress = compress, .device = device});
  for (const std::string& note : on_device.notes()) CHECK_THAT(note, !has_text("the CPU makes"));
  const real_vector x = detail::mapped(on_cpu.start(), [](double each) { return 1.002 * each + 1e-4; });
  for (const derivative_order order : {value, gradient, hessian}) {
    CAPTURE(order);
    const evaluation found = on_device.evaluate(x, order);
    const evaluation expected = on_cpu.evaluate(x, order);
    CHECK_THAT(found.value, WithinRel(expected.value, 1e-11));
    CHECK(relative_distance(found.gradient, expected.gradient) < 1e-11);
    CHECK(relative_distance(found.hessian.entries(), expected.hessian.entries()) < 1e-11);
    CHECK(relative_distance(found.information.entries(), expected.information.entries()) < 1e-11);
  }
  if (on_cpu.has_weighted_data())
    CHECK(relative_distance(on_device.gradient_covariance(x).entries(), on_cpu.gradient_covariance(x).entries()) <
          1e-11);
}

sample simulated_for(const amplitude_model& model, std::size_t events, std::size_t mc = 5000) {
  return {generate(model, events), generate(model, mc, {.flat = true})};
}

sample with_signed_weights(const amplitude_model& model, std::size_t events) {
  event_table data = generate(model, events);
  for (std::size_t e = 0; e < events; ++e) data.weights.push_back(0.8 + std::sin(static_cast<double>(e)));
  return {std::move(data), generate(model, 5000, {.flat = true})};
}

decay_times device_mixing() {
  using support::free;
  return {.mixing = {.x = free(0.5), .y = free(0.2), .lifetime = free(0.41), .q_over_p = free(0.9), .phi = free(-0.4)},
          .resolution = {{.scale = free(1.1), .bias = free(0.01)}},
          .mistag = 0.05,
          .simulated = {.time_error = support::errors_near(0.08)}};
}

}  // namespace

TEST_CASE("symbols write each expression once, and only what an effect needs", "[device]") {
  using detail::symbol;
  detail::statement_list code;
  const symbol a(code, "a");
  const symbol b(code, "b");
  const symbol unused = exp(a);
  const symbol result = (2.0 * a) * b + b * a + 0.0 * unused + (b + -b);
  code.effect("use(" + result.text() + ");", result.variable);
  CHECK(code.text() ==
        "    const double v1 = a;\n    const double v2 = b;\n    const double v4 = v1 * v2;\n"
        "    use((0x1.8p+1 * v4));\n");
}

TEST_CASE("each process of a machine takes the next card", "[device]") {
  const device_description pocl{.platform = "PoCL", .has_doubles = true, .is_cpu = true};
  const device_description graphics{.platform = "Intel"};
  const device_description card{.platform = "CUDA", .has_doubles = true};
  const std::vector all{pocl, graphics, card, card};
  for (const std::size_t rank : {0, 1, 2}) CHECK(detail::chosen_device("opencl", all, rank) == 2 + rank % 2);
  CHECK(detail::chosen_device("opencl", {graphics, pocl}, 1) == 1);
  CHECK(detail::chosen_device("opencl:1", all, 3) == 1);
  for (const char* name : {"opencl:4", "opencl:", "opencl:-1", "opencl:1x"})
    CHECK_THROWS_WITH(detail::chosen_device(name, all, 0), has_text("the last is opencl:3"));
  CHECK_THROWS_WITH(detail::chosen_device("opencl", {}, 0), has_text("no OpenCL device"));
  CHECK_THROWS_WITH(compute_device("cuda"), has_text("write cpu, opencl or opencl:N"));
  CHECK(!compute_device("cpu"));

  std::array<std::size_t, 3> ranks{};
  support::on_processes(3, [&](const process_group& own) { ranks.at(own.rank()) = detail::local_rank(own); });
  CHECK(ranks == std::array<std::size_t, 3>{0, 1, 2});
}

TEST_CASE("a device sums any number of events of three bodies", "[.opencl]") {
  const std::size_t events = GENERATE(1, 63, 65, 1001, 40'003);
  CAPTURE(events);
  check_against_cpu(support::three_terms(), {simulated_for(support::three_terms(), events)});
}

TEST_CASE("a device sums signed weights with their floor", "[.opencl]") {
  check_against_cpu(support::three_terms(), {with_signed_weights(support::three_terms(), 777)});
}

TEST_CASE("a device sums floating lineshapes, and a background of free purity", "[.opencl]") {
  const auto model =
      amplitude_model(support::three_terms()).release("rho.mass").release("rho.width").release("Kstar.mass");
  sample group = simulated_for(model, 900);
  group.purity = param(0.8).floating();
  group.background = event_function([](auto p) { return 1 + mass2(p[0] + p[2]); });
  // With a floating radius the CPU takes the polynomials too. Otherwise it has the formulas themselves.
  check_against_cpu(amplitude_model(model).release("resonance.radius"), {group});
  likelihood on_device(model, {group}, {.device = "opencl"});
  CHECK_THAT(on_device(on_device.start()), WithinAbs(likelihood(model, {group})(on_device.start()), 5e-4));
}

TEST_CASE("a device sums four bodies with an incoherent term", "[.opencl]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto Kstar = Kstarbar0_892(K_minus, pi_plus);
  amplitude_model model = coupling(1, 0).fixed() * support::D4[S_wave](Kstar, rho).named("S") +
                          coupling(0.5, 1) * support::D4[P_wave](Kstar, rho).named("P") +
                          coupling(3, 0) * support::D4(nonresonant<0>(K_minus, pi_plus), rho).named("Kpi").incoherent();
  if (GENERATE(false, true)) model.release("rho0_770.mass").release("Kstarbar0_892.width");
  check_against_cpu(model.fix("Kpi.phase"), {simulated_for(model, 333)}, "opencl", false);
}

TEST_CASE("a derivative that loses its digits beside a K-matrix's pole spoils no other event", "[.opencl]") {
  amplitude_model decay =
      support::kspipi_terms() +
      coupling(1, 0).fixed() *
          support::D_to_KSpipi(K_S, f0_500[pipi_s_wave()({{coupling(1, 0)}})](pi_plus, pi_minus).named("S"));
  for (const parameter& p : std::vector(decay.parameters())) decay.fix(p.name);
  const amplitude_model model = time_dependent(decay.release("S.mass2"), {.mixing = {.x = 0.1, .lifetime = 0.41}});
  likelihood on_cpu(model, {simulated_for(model, 300)});
  likelihood on_device = on_cpu.copy(1);
  on_device.use("opencl");
  for (int step = 0; step < 40; ++step) {
    const real_vector x{1.0 + 0.005 * step};
    CHECK_THAT(on_device.evaluate(x, derivative_order::hessian).hessian(0, 0),
               WithinRel(on_cpu.evaluate(x, derivative_order::hessian).hessian(0, 0), 1e-3));
  }
}

TEST_CASE("shapes that are not interpolated are left to the CPU, with a note", "[.opencl]") {
  const auto model = amplitude_model(support::three_terms()).release("rho.mass");
  const likelihood function(model, {simulated_for(model, 100)}, {.compress = false, .device = "opencl"});
  CHECK_THAT(function.notes().at(0), has_text("the CPU makes the sums"));
}

TEST_CASE("a device sums a polarised baryon, with fixed or floating shapes", "[.opencl]") {
  amplitude_model model = support::polarised_chains();
  if (GENERATE(false, true)) model.release("D.mass").release("D.width").release("K.mass");
  check_against_cpu(model, {simulated_for(model, 555)});
}

TEST_CASE("a device sums a meson that mixes, with fixed or floating shapes", "[.opencl]") {
  amplitude_model model = time_dependent(support::kspipi_terms(), device_mixing());
  if (GENERATE(false, true)) model.release("rho.width").release("Kstar_892_minus.mass");
  check_against_cpu(model, {simulated_for(model, 700)});
}

TEST_CASE("where the CPU's own sums lose their digits, a device's may too", "[.opencl]") {
  amplitude_model model = time_dependent(support::kspipi_terms(), device_mixing());
  likelihood function(model, {simulated_for(model, 700)}, {.device = "opencl"});
  model.set("mixing.q_over_p", 300).set("mixing.x", 1e-4).set("mixing.y", -3e-4);
  CHECK(function.confirm(detail::entries_at(model.values(), model.floating_parameters())));
}

TEST_CASE("a device with small buffers takes the events in parts", "[.opencl]") {
  altered_device::record seen;
  const compute_device device =
      altered_device::make(seen, [](device_description& own) { own.largest_buffer = 100'000; });
  check_against_cpu(support::three_terms(), {simulated_for(support::three_terms(), 5001)}, device);
}

TEST_CASE("events stay on the device, and points that wait together share a pass without a change of their bits",
          "[.opencl]") {
  const amplitude_model model = support::three_terms();
  altered_device::record seen;
  likelihood function(model, {simulated_for(model, 3000)}, {.threads = 1, .device = altered_device::make(seen)});
  const auto gradient_at = [&](std::size_t k) {
    return function.copy(1).evaluate(detail::wobbled(function.start(), k), derivative_order::gradient).gradient;
  };
  seen = {};
  std::vector<real_vector> alone;
  while (alone.size() < 5) alone.push_back(gradient_at(alone.size()));
  CHECK(seen.written < 100);
  CHECK(seen.most_points == 1);

  std::vector<real_vector> together(alone.size());
  detail::thread_team team(1);
  detail::shared_passes::for_each_task(team, together.size(), [&](std::size_t k) { together[k] = gradient_at(k); });
  CHECK(seen.most_points == 5);
  CHECK(together == alone);
}

TEST_CASE("a fit on a device is the CPU's, and repeats to the bit on any threads and processes", "[.opencl]") {
  const amplitude_model model = support::three_terms();
  const std::vector samples{simulated_for(model, 9000, 50'000)};
  const fit_result on_cpu = fit(model, samples);
  const fit_result found = fit(model, samples, {.threads = 1, .device = "opencl"});
  REQUIRE(found.converged);
  CHECK_THAT(found.notes.at(0), has_text("opencl:"));
  CHECK(fit(model, samples, {.threads = 3, .device = "opencl"}).model.values() == found.model.values());
  std::array<std::vector<double>, 2> of_ranks;
  const auto errors = support::on_processes(2, [&](const process_group& own) {
    of_ranks.at(own.rank()) =
        fit(model, samples, {.threads = 1, .processes = own, .device = {"opencl", own}}).model.values();
  });
  CHECK(errors == std::vector<std::string>(2));
  CHECK(of_ranks[0] == of_ranks[1]);
  for (const std::string& name : found.floating) {
    CHECK_THAT(found.value(name), WithinAbs(on_cpu.value(name), 0.005 * on_cpu.error(name)));
    CHECK_THAT(of_ranks[0].at(model.index_of(name)), WithinAbs(on_cpu.value(name), 0.005 * on_cpu.error(name)));
    CHECK_THAT(found.total_error(name), WithinRel(on_cpu.total_error(name), 1e-3));
  }
}

TEST_CASE("a device that is wrong, small or without doubles is an error", "[.opencl]") {
  const amplitude_model model = support::three_terms();
  const std::vector samples{simulated_for(model, 3000)};
  altered_device::record seen;
  CHECK_THROWS_WITH(altered_device::make(seen, [](device_description& own) { own.has_doubles = false; }),
                    has_text("no double precision"));
  CHECK_THROWS_WITH(
      fit(model, samples, {.device = altered_device::make(seen, [](auto& own) { own.memory = 100'000; })}),
      has_text("too little memory"));

  likelihood function(model, samples, {.device = altered_device::make(seen)});
  seen.read_factor = 1 + 1e-7;  // after the start, so only a minimum can show it
  CHECK_THROWS_WITH(fit(function), has_text("gives wrong sums"));
  seen.read_factor = NAN;
  CHECK_THROWS_WITH(fit(model, samples, {.device = altered_device::make(seen)}), has_text("gives wrong sums"));
}

TEST_CASE("what a device cannot sum is an error that names it", "[.opencl]") {
  const auto refusal = [](const amplitude_model& model) {
    return likelihood(model, by_flavour(model, {simulated_for(model, 100)}), {.device = "opencl"});
  };
  const observable mass{"mass", 1.9, 2.04};
  const auto slope =
      factor([](auto p, auto a) { return exp(-a * mass2(p[0] + p[2])); }, param("slope", 0.5).floating());
  CHECK_THROWS_WITH(
      refusal(support::three_terms() + coupling(1, 0) * slope * support::Ds(f0_500(pi_plus, pi_minus), K_plus)),
      has_text("slope, in a factor that depends on more than one mass"));
  CHECK_THROWS_WITH(refusal(extended(support::three_terms(), {support::free(100), shapes::gaussian(mass, 1.97, 0.01)})),
                    has_text("a mass peak"));
}

TEST_CASE("the commands take a device", "[.opencl]") {
  support::program program;
  REQUIRE(program("devices") == 0);
  CHECK_THAT(program.out, has_text("opencl:0"));
  for (const std::string command : {"scan f0.phase --points 3", "significance f0", "toys 3", "bench"}) {
    const std::string line = command + " --data @data.csv --mc @mc.csv";
    const nlohmann::json on_cpu = program.result_of(line).flatten();
    const nlohmann::json found = program.result_of(line + " --device opencl").flatten();
    for (const auto& [key, value] : on_cpu.items()) {
      if (key.starts_with("/scan/delta_nll") || key.starts_with("/total_significance") || key.ends_with("/pull_mean")) {
        CAPTURE(key);
        CHECK_THAT(found.at(key).get<double>(), WithinAbs(value.get<double>(), 0.01));
      }
    }
  }

  const std::string toys = "toys 3 --data @data.csv --mc @mc.csv --device opencl";
  REQUIRE(program(toys + " --shard 1/1 --out @shard.json") == 0);
  CHECK(program.result_of("merge @shard.json --device cpu")["toys"] == program.result_of(toys)["toys"]);

  const spectrum peak("peak", param("signal", 100).floating() * shapes::gaussian({"m", 0, 1}, 0.5, 0.1));
  REQUIRE(program.execute("generate --out @masses.csv", peak) == 0);
  CHECK(program.execute("fit --data @masses.csv --device opencl", peak) == 2);
  CHECK_THAT(program.errors, has_text("this fit has none"));
}
