// Properties that every spin factor has, on every tree up to spin and wave 3 in three and four bodies, and on a spread
// of five-body trees.
#include <cmath>
#include <functional>
#include <random>
#include <utility>
#include <vector>

#include <amp/core/complex.hpp>
#include <amp/physics/covariant.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"

namespace {

using amp::detail::spin_leaf;
using amp::detail::spin_tree;

template <int J>
using two_body = spin_tree<J, J, 0, spin_leaf, spin_leaf>;

/// What the rule for any tree implies. `turned` is the tree with the daughters of every vertex exchanged.
template <class Tree>
struct facts_of {
  static constexpr int waves = 0;
  static constexpr int exchange_sign = 1;
  using turned = Tree;
};

template <int J, int L, int S, class A, class B>
struct facts_of<spin_tree<J, L, S, A, B>> {
  static constexpr int waves = L + facts_of<A>::waves + facts_of<B>::waves;
  static constexpr int exchange_sign =
      ((L + A::spin + B::spin - S) % 2 == 0 ? 1 : -1) * facts_of<A>::exchange_sign * facts_of<B>::exchange_sign;
  using turned = spin_tree<J, L, S, typename facts_of<B>::turned, typename facts_of<A>::turned>;
};

amp::event_table random_event(std::size_t particles, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> component(-0.7, 0.7);
  amp::event_table event{particles};
  for (std::size_t k = 0; k < particles; ++k) {
    const std::array p{component(random), component(random), component(random), component(random)};
    event.momenta.insert(event.momenta.end(),
                         {std::sqrt(0.02 + p[0] * p[0] + p[1] * p[1] + p[2] * p[2] + p[3] * p[3]), p[1], p[2], p[3]});
  }
  return event;
}

template <class Tree>
double factor_at(const amp::event_table& event) {
  std::vector<amp::four_vector<double>> p;
  while (4 * p.size() < event.momenta.size()) p.push_back(event.momentum(0, p.size()));
  return Tree::template state<double>(p, 0).tensor.c[0];
}

using spin_function = double (*)(const amp::event_table&);

void check_properties(std::size_t leaves, spin_function factor, spin_function turned, int waves, int exchange_sign) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const amp::event_table event = random_event(leaves, seed);
    amp::event_table reversed = event;
    for (std::size_t k = 0; k < leaves / 2; ++k) reversed = support::exchanged(reversed, k, leaves - 1 - k);
    const double value = factor(event);
    CAPTURE(leaves, waves, seed);
    CHECK(std::abs(value) > 1e-12);
    CHECK_THAT(factor(support::lorentz_transformed(event, seed)), WithinRel(value, 1e-7));
    CHECK_THAT(factor(support::mirrored(event)), WithinRel(waves % 2 == 0 ? value : -value, 1e-12));
    CHECK_THAT(turned(reversed), WithinRel(exchange_sign * value, 1e-8));
  }
}

template <class Tree>
int check_tree() {
  using facts = facts_of<Tree>;
  check_properties(Tree::leaves, factor_at<Tree>, factor_at<typename facts::turned>, facts::waves,
                   facts::exchange_sign);
  return 1;
}

/// The spins (A, B, C) are the digits of `Code` in base 4. They give parent → A B in wave C, and parent → A x with
/// A → B y in wave C.
template <int Code, int A = Code / 16, int B = Code / 4 % 4, int C = Code % 4>
int check_four_body_trees() {
  if constexpr (C <= A + B && A <= B + C && B <= A + C) {
    return check_tree<spin_tree<0, C, C, two_body<A>, two_body<B>>>() +
           check_tree<spin_tree<0, A, A, spin_tree<A, C, B, two_body<B>, spin_leaf>, spin_leaf>>();
  } else {
    return 0;
  }
}

template <int L>
void check_three_body_tree() {
  using tree = spin_tree<0, L, L, two_body<L>, spin_leaf>;
  check_tree<tree>();
  // In the frame of the pair, only the helicity angle changes.
  const amp::reaction process{{.mass = 1.9}, {{.mass = 0.5}, {.mass = 0.14}, {.mass = 0.3}}};
  const auto at = [&](double cosine) {
    return factor_at<tree>(
        support::exchanged(support::exchanged(support::dalitz_event(process, 0.9, cosine), 0, 1), 1, 2));
  };
  for (const double cosine : {-0.8, 0.1, 0.6})
    CHECK_THAT(at(cosine) / at(1), WithinAbs(std::legendre(L, cosine), 1e-12));
}

}  // namespace

TEST_CASE("three-body factors are Legendre polynomials up to spin 3", "[spin]") {
  check_three_body_tree<1>();
  check_three_body_tree<2>();
  check_three_body_tree<3>();
}

TEST_CASE("every four-body factor is invariant, and has the signs of parity and exchange", "[spin]") {
  const int trees = []<int... Codes>(std::integer_sequence<int, Codes...>) {
    return (check_four_body_trees<Codes>() + ...);
  }(std::make_integer_sequence<int, 64>{});
  CHECK(trees == 2 * 34);
}

TEST_CASE("five-body factors of each topology have the same properties", "[spin]") {
  using axial = spin_tree<1, 2, 1, two_body<1>, spin_leaf>;
  using tensor = spin_tree<2, 1, 2, two_body<2>, spin_leaf>;
  using spin_3 = spin_tree<3, 3, 1, two_body<1>, spin_leaf>;
  check_tree<spin_tree<0, 1, 1, axial, two_body<1>>>();
  check_tree<spin_tree<0, 3, 3, tensor, two_body<2>>>();
  check_tree<spin_tree<0, 2, 2, spin_3, two_body<3>>>();
  check_tree<spin_tree<0, 1, 1, spin_tree<1, 1, 1, axial, spin_leaf>, spin_leaf>>();
  check_tree<spin_tree<0, 2, 2, spin_tree<2, 3, 3, spin_3, spin_leaf>, spin_leaf>>();
  check_tree<spin_tree<0, 1, 1, spin_tree<1, 1, 2, two_body<1>, two_body<1>>, spin_leaf>>();
  check_tree<spin_tree<0, 2, 2, spin_tree<2, 2, 1, two_body<1>, two_body<2>>, spin_leaf>>();
  check_tree<spin_tree<0, 3, 3, spin_tree<3, 2, 4, two_body<2>, two_body<3>>, spin_leaf>>();
}
