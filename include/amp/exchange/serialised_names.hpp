// The names in a serialised model are mere labels. These make amp's of them.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <amp/physics/baryons.hpp>
#include <amp/physics/catalogue.hpp>
#include <amp/physics/charmonia.hpp>
#include <amp/physics/leptons.hpp>

namespace amp::detail {

/// A copy that lasts, as the name in a particle_properties must.
inline std::string_view lasting(const std::string& name) {
  static std::mutex mutex;
  static std::set<std::string> all;
  const std::scoped_lock lock(mutex);
  return *all.insert(name).first;
}

/// Without what has a meaning in an option, a parameter's name or a table's header.
inline std::string plain_name(const std::string& label, const std::string& otherwise) {
  std::string name = fmt::format("{:.100}", label);
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return c <= ' ' || std::string_view(",;.=\"#\x7f").find(c) != std::string_view::npos; },
      '_');
  name.erase(0, name.find_first_not_of("_-"));
  return name.empty() ? otherwise : name;
}

/// Gives each name once: a second "rho" is "rho_2".
class name_pool {
 public:
  std::string take(const std::string& wanted) {
    std::string name = wanted;
    for (int k = 2; !taken_.insert(name).second; ++k) name = fmt::format("{}_{}", wanted, k);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

/// "piplus" for "pi+", "π⁺" and "pi_plus".
inline std::string spelt_plainly(std::string name) {
  for (const auto& [from, to] : std::initializer_list<std::pair<const char*, const char*>>{{"+", "plus"},
                                                                                           {"⁺", "plus"},
                                                                                           {"-", "minus"},
                                                                                           {"−", "minus"},
                                                                                           {"⁻", "minus"},
                                                                                           {"⁰", "0"},
                                                                                           {"*", "star"},
                                                                                           {"π", "pi"},
                                                                                           {"η", "eta"},
                                                                                           {"γ", "gamma"},
                                                                                           {"Λ", "Lambda"},
                                                                                           {"ψ", "psi"},
                                                                                           {"μ", "mu"}})
    boost::replace_all(name, from, to);
  std::erase_if(name, [](char c) { return std::string_view("_ /^{}()\\").find(c) != std::string_view::npos; });
  for (const auto& [from, to] : std::initializer_list<std::pair<const char*, const char*>>{{"p", "proton"},
                                                                                           {"pplus", "proton"},
                                                                                           {"pbar", "antiproton"},
                                                                                           {"pminus", "antiproton"},
                                                                                           {"n", "neutron"},
                                                                                           {"g", "photon"},
                                                                                           {"gamma", "photon"},
                                                                                           {"KS0", "KS"},
                                                                                           {"K0S", "KS"},
                                                                                           {"Ks", "KS"},
                                                                                           {"KL0", "KL"},
                                                                                           {"B0", "Bd0"},
                                                                                           {"Lcplus", "Lambdacplus"},
                                                                                           {"Lb0", "Lambdab0"}}) {
    if (name == from) return to;
  }
  return name;
}

/// The long-lived particle of the catalogue that has this name, this spin and about this mass.
inline std::optional<particle_properties> catalogue_particle(const std::string& label, double mass, double spin) {
  using namespace particles;
  const auto properties_of = [](auto... each) { return std::array{each.properties...}; };
  static constexpr auto all = properties_of(
      pi_plus, pi0, eta, eta_prime, K_plus, K0, K_S, K_L, D0, D_plus, Ds_plus, B_plus, Bd0, Bs0, eta_c, chi_c0, proton,
      neutron, Lambda, Sigma_plus, Sigma0, Sigma_minus, Xi0, Xi_minus, Omega_minus, Lambda_c_plus, Xi_c_plus, Xi_c_0,
      Omega_c_0, Lambda_b_0, Xi_b_0, Xi_b_minus, e_minus, mu_minus, tau_minus, photon, J_psi, psi_2S, chi_c1, chi_c2,
      Upsilon_1S, Upsilon_2S, Dstar0, Dstar_plus, Dsstar_plus, omega_782, phi_1020);
  const std::string wanted = spelt_plainly(label);
  for (const particle_properties& listed : all) {
    if (listed.spin != spin || std::abs(listed.mass - mass) > 0.01 * listed.mass) continue;
    for (particle_properties each : {listed, antiparticle_of(listed)}) {
      each.mass = mass;
      if (spelt_plainly(std::string(each.name)) == wanted) return each;
    }
  }
  return {};
}

}  // namespace amp::detail
