// peak_fit FILE: simulates a million events into the file, reads them, and times their fit on one thread. Prints JSON.
// peers/roofit.cc has the same model and the same start.
#include <ctime>
#include <iostream>

#include <nlohmann/json.hpp>

#include <amp/yields.hpp>

#include "timing.hpp"

using namespace amp;

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const observable m{"m", 1.90, 2.03};
  const auto free = [](const char* name, double value) { return param(name, value).floating(); };
  const auto mean = free("mean", 1.966);
  const shape peak = shapes::sum(free("share", 0.5), shapes::gaussian(m, mean, free("sigma", 0.005)),
                                 shapes::crystal_ball(m, mean, free("wide_sigma", 0.012), 1.5, 4));
  const spectrum tags("tags", free("signal", 5e5) * peak +
                                  free("background", 5e5) * shapes::chebyshev(m, {free("c1", 0), free("c2", 0)}));
  yield_model truth = tags;
  truth.set("mean", 1.968)
      .set("share", 0.65)
      .set("sigma", 0.006)
      .set("wide_sigma", 0.014)
      .set("c1", -0.2)
      .set("c2", 0.03);
  write_table(argv[1], generate(truth.set("signal", 4e5).set("background", 6e5))[0]);

  const std::vector<table_source> data{table_file(argv[1]).read({{"m"}})};
  std::optional<yield_fit> result;
  std::vector<double> cpu_seconds;
  const double seconds = timing::median_seconds([&] {
    const std::clock_t start = std::clock();
    result = fit(tags, data, {.threads = 1});
    cpu_seconds.push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  });
  auto out = nlohmann::json::parse(to_json({tags, result}));
  out["seconds"] = seconds;
  out["cpu_seconds"] = timing::median(cpu_seconds);
  std::cout << out << '\n';
}
