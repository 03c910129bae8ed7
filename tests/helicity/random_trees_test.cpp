// Identities that hold for any chains. The trees are drawn at run time, below the grammar.
#include <random>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/language.hpp>

#include "support/derivatives.hpp"
#include "support/studies.hpp"

namespace {

using amp::detail::decay_node;

/// Three or four final particles, of which the first two may be identical and the last a photon.
class random_decay {
 public:
  explicit random_decay(unsigned seed) : random_(seed), has_twins_(seed % 2 == 0) {
    const std::size_t size = 3 + seed / 2 % 2;
    static constexpr std::array names{"a", "b", "c", "d"};
    for (std::size_t k = 0; k < size; ++k)
      process_.final_state.push_back(
          {.name = names[k], .mass = 0.2 + 0.1 * below(5), .spin = below(size == 3 ? 4 : 3) / 2.0});
    if (has_twins_) process_.final_state[1] = process_.final_state[0];
    if (seed % 3 == 0) process_.final_state.back() = {.name = "photon", .spin = 1};
    std::vector<decay_node> leaves;
    for (const auto& each : process_.final_state) leaves.push_back({.particle = each, .name = std::string(each.name)});
    process_.parent = state_of(leaves);
    process_.parent.mass = 4;
    for (int k = 0; k < 3; ++k) {
      std::ranges::shuffle(leaves, random_);
      chains.push_back(tree_of(leaves, process_.parent));
    }
  }

  std::vector<decay_node> chains;

  [[nodiscard]] bool has_twins() const { return has_twins_; }

  [[nodiscard]] amp::amplitude_model model() const {
    amp::detail::model_declaration all{{process_, {}}, {}};
    all.channel.helicity_paths = amp::detail::helicity_paths;
    all.channel.spin_state =
        amp::detail::spin_parameters(process_.parent, amp::detail::standard_spin_state::unpolarised);
    for (const decay_node& chain : chains) {
      amp::detail::declared_term& term = all.terms.emplace_back();
      term.name = "chain" + std::to_string(all.terms.size());
      term.paths = {{chain}};
    }
    return amp::amplitude_model(all);
  }

  /// X → b a, with g′(L, S) = (−1)^(L + ja + jb − S) g(L, S), throughout the tree.
  static void reverse(decay_node& node) {
    if (node.is_final()) return;
    std::swap(node.daughters[0], node.daughters[1]);
    std::swap(node.rules.first, node.rules.second);
    for (amp::vertex_coupling& g : std::get<amp::waves>(node.conventions.couplings).listed)
      g.value *= amp::detail::sign_of_power(g.first + node.rules.first.spin + node.rules.second.spin - g.second);
    for (decay_node& daughter : node.daughters) reverse(daughter);
  }

 private:
  int below(int end) { return static_cast<int>(random_() % end); }

  /// With a spin from 1 to 9/2 that these particles can have.
  amp::particle_properties state_of(const std::vector<decay_node>& leaves) {
    double spin = 0;
    for (const decay_node& leaf : leaves) spin += leaf.particle.spin;
    return {.name = "X", .mass = 2, .spin = 1 + below(below(3) == 0 ? 4 : 2) + std::fmod(spin, 1), .weak = true};
  }

  decay_node tree_of(const std::vector<decay_node>& leaves, const amp::particle_properties& head) {
    if (leaves.size() == 1) return leaves[0];
    const auto middle = leaves.begin() + 1 + below(static_cast<int>(leaves.size()) - 1);
    const std::vector<decay_node> first(leaves.begin(), middle);
    const std::vector<decay_node> second(middle, leaves.end());
    decay_node node{.particle = head,
                    .name = "X",
                    .daughters = {tree_of(first, state_of(first)), tree_of(second, state_of(second))}};
    using amp::detail::quantum_numbers_of;
    node.rules = {quantum_numbers_of(head), quantum_numbers_of(node.daughters[0].particle),
                  quantum_numbers_of(node.daughters[1].particle),
                  leaves.size() == 2 && leaves[0].name == leaves[1].name};
    node.rules.by_helicities = true;
    amp::waves chosen{};
    std::normal_distribution<double> normal;
    amp::detail::for_each_wave(node.rules, [&](int L, double S) {
      if (!amp::detail::table_of_wave(node.rules, L, S).empty())
        chosen.listed.emplace_back(L, S, amp::complex(normal(random_), normal(random_)));
    });
    if (chosen.listed.empty()) return tree_of(leaves, state_of(leaves));
    std::ranges::shuffle(chosen.listed, random_);
    chosen.listed.erase(chosen.listed.begin() + std::min<std::ptrdiff_t>(std::ssize(chosen.listed), 2),
                        chosen.listed.end());
    node.conventions.couplings = chosen;
    return node;
  }

  std::mt19937 random_;
  bool has_twins_;
  amp::reaction process_;
};

void check_same_intensities(const amp::amplitude_table& found, const amp::amplitude_table& expected) {
  for (std::size_t e = 0; e < expected.size(); ++e) {
    REQUIRE(expected.intensity[e] > 0);
    CHECK_THAT(found.intensity[e], WithinRel(expected.intensity[e], 1e-9));
  }
}

}  // namespace

TEST_CASE("an unpolarised intensity knows no frame, and no order of daughters, chains or identical particles",
          "[helicity]") {
  for (unsigned seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    random_decay decay(seed);
    const amp::amplitude_model model = decay.model();
    const amp::event_table events = generate(model, 10, {.flat = true});
    const amp::amplitude_table expected = evaluate(model, events);
    check_same_intensities(evaluate(model, support::lorentz_transformed(events, seed)), expected);
    if (decay.has_twins()) check_same_intensities(evaluate(model, support::exchanged(events, 0, 1)), expected);
    std::ranges::reverse(decay.chains);
    check_same_intensities(evaluate(decay.model(), events), expected);
    if (decay.has_twins()) continue;  // the order in which they are written sets a sign for fermions
    random_decay::reverse(decay.chains[1]);
    check_same_intensities(evaluate(decay.model(), events), expected);
  }
}

TEST_CASE("an exchange of identical particles and their spins gives fermions a minus sign, and bosons none",
          "[helicity]") {
  int fermions = 0;
  for (unsigned seed = 0; seed < 36; seed += 2) {
    const amp::amplitude_model model = random_decay(seed).model();
    const amp::reaction& process = model.process();
    const amp::event_table events = generate(model, 1, {.flat = true});
    const amp::amplitude_table before = evaluate(model, events);
    const amp::amplitude_table after = evaluate(model, support::exchanged(events, 0, 1));
    const std::size_t twin = amp::detail::multiplicity(process.final_state[0].spin);
    const std::size_t rest = before.terms.size() / 3 / amp::detail::multiplicity(process.parent.spin) / twin / twin;
    fermions += twin % 2 == 0 ? 1 : 0;
    for (std::size_t k = 0; k < before.terms.size(); ++k) {
      const std::size_t first = k / rest / twin % twin;
      const std::size_t second = k / rest % twin;
      const std::size_t image = k + rest * (second * twin + first) - rest * (first * twin + second);
      CHECK(std::abs(after.amplitudes[image] - (twin % 2 == 0 ? -1.0 : 1.0) * before.amplitudes[k]) <
            1e-9 * std::sqrt(before.intensity[0]));
    }
  }
  CHECK(fermions >= 3);
}

TEST_CASE("the likelihood of any chains is that of their evaluated intensities", "[helicity]") {
  for (unsigned seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    amp::amplitude_model model = random_decay(seed).model();
    // The last of the density's parameters, which keeps it physical.
    const std::string name = model.parameters()[model.structure().spin_state.back()].name;
    model.set(name, 0.03);
    if (seed % 4 < 2) model.release(name);
    const amp::event_table data = generate(model, 20, {.flat = true});
    const amp::event_table mc = generate(model, 500, {.flat = true});
    double expected = 20 * std::log(support::mean_of(evaluate(model, mc).intensity));
    for (const double intensity : evaluate(model, data).intensity) expected -= std::log(intensity);
    amp::likelihood function(model, {{data, mc}});
    CHECK_THAT(function(function.start()), WithinAbs(expected, 1e-8));
    if (seed % 4 < 2) support::check_derivatives(function);
  }
}
