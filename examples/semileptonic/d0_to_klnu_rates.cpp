// A fit of the partial rates of D0 -> K- e+ nu and D0 -> K- mu+ nu together. The errors and their correlations, which
// `generate` uses, are invented; a file of real rates brings its own.
#include <amp/yields.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // [model]
  const form_factors::scalar to_K{.f_plus = z_series(D0, K_minus, 2.1122, {param(-2.40).floating()}),
                                  .f_zero = z_series(D0, K_minus, 2.3178)};
  const auto f_times_V = param("f_times_V", 0.716).floating();
  const semileptonic_rates electrons(D0, K_minus, e_plus, f_times_V, to_K);
  const semileptonic_rates muons(D0, K_minus, mu_plus, f_times_V, to_K);

  const real_vector edges{0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, unbounded};
  gaussian_values rates{"rates", electrons.partial_rates("e", edges)};
  for (const named_quantity& rate : muons.partial_rates("mu", edges)) rates.expected.push_back(rate);
  const yield_terms results =
      derived{"mu_over_e", muons.width() / electrons.width()} + derived{"A_FB_mu", muons.forward_backward_asymmetry()};
  // [model]

  const yield_model start = rates;
  rates.covariance = real_matrix(rates.expected.size(), rates.expected.size());
  for (std::size_t i = 0; i < rates.expected.size(); ++i) {
    const double rate = start.value_of(rates.expected[i].value);
    for (std::size_t j = 0; j < rates.expected.size(); ++j)
      rates.covariance(i, j) = square(0.004) * rate * start.value_of(rates.expected[j].value);
    rates.covariance(i, i) += 2e-4 * rate;
  }
  return run(rates + results, argc, argv);
}
