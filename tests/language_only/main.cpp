// Tests of <amp/language.hpp> that link no library, so that they also run for other processors under an emulator.
#include <atomic>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <iostream>
#include <new>
#include <vector>

#include <amp/language.hpp>

#include "support/five_terms.hpp"

namespace {

using namespace amp;
using namespace amp::particles;

std::atomic<std::size_t> allocations = 0;  // NOLINT(*-avoid-non-const-global-variables)
int failures = 0;                          // NOLINT(*-avoid-non-const-global-variables)

void check(const char* what, double found, double expected, double tolerance) {
  if (std::abs(found - expected) <= tolerance) return;
  std::cerr << what << ": " << found << " differs from " << expected << " by " << found - expected << '\n';
  ++failures;
}

void check_five_terms() {
  const auto amplitude = support::five_terms().bind({{"rho.width", 0.16}});
  const auto differentiated = amplitude.with_gradient();
  const std::vector<parameter> floating = amplitude.floating();
  const std::vector<support::event> events = support::flat_events(101);
  std::vector<double> intensities(events.size());
  std::vector<double> gradient(differentiated.size());
  std::vector<std::complex<double>> terms(5);
  const auto by_hand = [&](const support::event& p, const std::string& name, double step) {
    std::vector<parameter> moved = amplitude.parameters();
    std::ranges::find(moved, name, &parameter::name)->value += step;
    return support::by_hand_at(moved).intensity(p);
  };
  check("floating parameters", static_cast<double>(floating.size()), 14, 0);

  for (std::size_t k = 0; k < events.size(); ++k) {
    const support::event& p = events[k];
    const double expected = by_hand(p, "rho.mass", 0);
    const std::size_t before = allocations;
    amplitude.intensity(events, intensities);
    amplitude.terms(p, terms);
    for (const double found :
         {amplitude.intensity(p), std::norm(amplitude(p)), intensities[k], differentiated.intensity(p, gradient)})
      check("intensity", found, expected, 1e-12 * expected);
    check("allocations", static_cast<double>(allocations - before), 0, 0);
    for (std::size_t i = 0; i < floating.size(); ++i) {
      const double slope = (by_hand(p, floating[i].name, 1e-6) - by_hand(p, floating[i].name, -1e-6)) / 2e-6;
      check(floating[i].name.c_str(), gradient[i], slope, 1e-6 * (std::abs(slope) + expected));
    }
  }
  check("allocations are counted", allocations > 0 ? 1 : 0, 1, 0);
}

/// The width that the a1's decays imply is integrated without a library too.
void check_cascade() {
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi_plus, pi_minus);
  const auto amplitude =
      (coupling(1, 0) * D(a1_1260_plus[S_wave](rho0_770(pi_plus, pi_minus), pi_plus), K_minus)).bind();
  std::array<std::array<double, 4>, 4> p{
      {{0, 0.4, 0.1, -0.05}, {0, -0.2, 0.3, 0.1}, {0, 0.1, -0.3, 0.2}, {0, -0.3, -0.1, -0.25}}};
  for (std::size_t k = 0; k < p.size(); ++k)
    p[k][0] = std::hypot(amplitude.process().final_state[k].mass, std::hypot(p[k][1], p[k][2], p[k][3]));
  const std::complex<double> at_rest = amplitude(p);
  std::swap(p[1], p[2]);
  for (auto& each : p) each = {1.25 * each[0] + 0.75 * each[3], each[1], each[2], 0.75 * each[0] + 1.25 * each[3]};
  const std::size_t before = allocations;
  check("Bose symmetry and a boost", std::abs(amplitude(p) / at_rest - 1.0), 0, 1e-12);
  check("allocations", static_cast<double>(allocations - before), 0, 0);
}

}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory)
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  void* memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(*-no-malloc, *-owning-memory)

int main() {
  check_five_terms();
  check_cascade();
  return failures == 0 ? 0 : 1;
}
