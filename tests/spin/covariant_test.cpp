#include <cmath>
#include <functional>
#include <random>

#include <amp/core/complex.hpp>
#include <amp/physics/covariant.hpp>
#include <amp/physics/three_body_spin.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace amp;

namespace {

using momentum_list = std::vector<four_vector<double>>;
using leaf = detail::spin_leaf;
template <int J, int L, int S, class A, class B>
using node = detail::spin_tree<J, L, S, A, B>;
template <int J>
using two = node<J, J, 0, leaf, leaf>;
/// Parent → (12)(34).
template <int L, int A, int B>
using pairs = node<0, L, L, two<A>, two<B>>;
/// R → (12) 3, and parent → R 4.
template <int J, int L, int Inner>
using three = node<J, L, Inner, two<Inner>, leaf>;
template <int J, int L, int Inner>
using cascade = node<0, J, J, three<J, L, Inner>, leaf>;
/// Parent → R (45).
template <int L, int InnerL>
using five = node<0, L, L, three<1, InnerL, 1>, two<1>>;

template <class Tree>
double spin_factor(const momentum_list& p) {
  return Tree::template state<double>(p, 0).tensor.c[0];
}

four_vector<double> random_momentum(std::mt19937& random) {
  std::uniform_real_distribution<double> component(-0.6, 0.6);
  four_vector<double> p{0, component(random), component(random), component(random)};
  p.E = std::sqrt(0.02 + square(component(random)) - mass2(p));
  return p;
}

struct dotted_momenta {
  const momentum_list* p;

  [[nodiscard]] double dot(std::size_t i, std::size_t j) const { return amp::dot((*p)[i], (*p)[j]); }
  [[nodiscard]] double inverse_s() const { return 1 / mass2((*p)[0] + (*p)[1]); }
  [[nodiscard]] double inverse_total() const { return 1 / mass2((*p)[0] + (*p)[1] + (*p)[2]); }
};

detail::three_body_products<double> products_of(const momentum_list& p) {
  return detail::three_body_products<double>(dotted_momenta{&p});
}

template <int L>
void check_legendre(const momentum_list& p, double norm) {
  const auto pair = p[0] + p[1];
  const auto t = transverse(p[0] - p[1], pair);
  const auto c = transverse(p[2], pair);
  const double cosine = -dot(t, c) / std::sqrt(mass2(t) * mass2(c));
  const double lengths = std::sqrt(mass2(t) * 4 * mass2(c));
  CHECK_THAT(products_of(p).zemach(L), WithinAbs(norm * std::pow(lengths, L) * std::legendre(L, cosine), 1e-11));
}

}  // namespace

TEST_CASE("every column of the reference spin factors is reproduced", "[spin]") {
  const std::map<std::string, std::function<double(const momentum_list&)>> factors{
      {"VV_S", spin_factor<pairs<0, 1, 1>>},      {"VV_P", spin_factor<pairs<1, 1, 1>>},
      {"VV_D", spin_factor<pairs<2, 1, 1>>},      {"VS", spin_factor<pairs<1, 1, 0>>},
      {"SS", spin_factor<pairs<0, 0, 0>>},        {"TS", spin_factor<pairs<2, 2, 0>>},
      {"TV_P", spin_factor<pairs<1, 2, 1>>},      {"TV_D", spin_factor<pairs<2, 2, 1>>},
      {"AP_VP_S", spin_factor<cascade<1, 0, 1>>}, {"AP_VP_D", spin_factor<cascade<1, 2, 1>>},
      {"AP_SP", spin_factor<cascade<1, 1, 0>>},   {"VP_VP", spin_factor<cascade<1, 1, 1>>},
      {"PP_VP", spin_factor<cascade<0, 1, 1>>},   {"PP_SP", spin_factor<cascade<0, 0, 0>>},
      {"TP_VP_D", spin_factor<cascade<2, 2, 1>>}, {"TP_VP_P", spin_factor<cascade<2, 1, 1>>},
      {"AV_S_VP_S", spin_factor<five<0, 0>>},     {"AV_S_VP_D", spin_factor<five<0, 2>>},
      {"AV_P_VP_S", spin_factor<five<1, 0>>},     {"AV_D_VP_S", spin_factor<five<2, 0>>}};
  auto columns = support::read_columns(support::data_file("spin_factors.csv"));
  REQUIRE(columns.size() == 21 + factors.size());
  int compared = 0;
  for (std::size_t row = 0; row < columns["n"].size(); ++row) {
    momentum_list p;
    for (const std::string k : {"1", "2", "3", "4", "5"}) {
      p.push_back({columns["E" + k][row], columns["px" + k][row], columns["py" + k][row], columns["pz" + k][row]});
    }
    for (const auto& [name, compute] : factors) {
      if (std::isnan(columns.at(name)[row])) continue;
      INFO(name << ", row " << row);
      CHECK_THAT(compute(p), WithinRel(columns[name][row], 1e-10));
      ++compared;
    }
  }
  CHECK(compared == 12 * 16 + 6 * 4);
}

TEST_CASE("Zemach factors are Legendre polynomials of the helicity angle", "[spin]") {
  std::mt19937 random(1);
  for (int event = 0; event < 20; ++event) {
    const momentum_list p{random_momentum(random), random_momentum(random), random_momentum(random)};
    check_legendre<1>(p, 1);
    check_legendre<2>(p, 2.0 / 3);
    check_legendre<3>(p, 2.0 / 5);
    const double parent = mass2(p[0] + p[1] + p[2]);
    CHECK_THAT((spin_factor<node<0, 1, 1, two<1>, leaf>>(p)) * 2 * parent / (parent + mass2(p[0] + p[1]) - mass2(p[2])),
               WithinRel(products_of(p).zemach(1), 1e-10));
  }
}

TEST_CASE("the closed forms for three bodies are the contracted tensors", "[spin]") {
  std::mt19937 random(3);
  for (int event = 0; event < 20; ++event) {
    const momentum_list p{random_momentum(random), random_momentum(random), random_momentum(random)};
    CHECK_THAT(products_of(p).covariant(1), WithinAbs(spin_factor<node<0, 1, 1, two<1>, leaf>>(p), 1e-11));
    CHECK_THAT(products_of(p).covariant(2), WithinAbs(spin_factor<node<0, 2, 2, two<2>, leaf>>(p), 1e-11));
    CHECK_THAT(products_of(p).covariant(3), WithinAbs(spin_factor<node<0, 3, 3, two<3>, leaf>>(p), 1e-11));
  }
}

TEST_CASE("epsilon has the sign of the convention, and is antisymmetric", "[spin]") {
  const four_vector<double> t{1, 0, 0, 0};
  const four_vector<double> x{0, 1, 0, 0};
  const four_vector<double> y{0, 0, 1, 0};
  const four_vector<double> z{0, 0, 0, 1};
  CHECK(epsilon(t, x, y, z) == -1);
  std::mt19937 random(2);
  const momentum_list p{random_momentum(random), random_momentum(random), random_momentum(random),
                        random_momentum(random)};
  const auto t1 = [](const auto& a, const auto& b) { return transverse(a - b, a + b); };
  CHECK_THAT(epsilon(p[0] + p[1] + p[2] + p[3], t1(p[0] + p[1], p[2] + p[3]), t1(p[0], p[1]), t1(p[2], p[3])),
             WithinRel(spin_factor<pairs<1, 1, 1>>(p), 1e-11));
}
