// The decays that lead from the parent to the event type. AmpGen multiplies every sum of sub-decays out. Here they stay
// sums, one for each set of final particles, and must give the same amplitudes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/exchange/ampgen_options.hpp>

namespace amp::detail::ampgen {

/// The names of some final particles.
using particle_names = std::multiset<std::string>;

struct state;
using state_pointer = std::shared_ptr<const state>;

/// One decay of a state.
struct branch {
  const line* source;
  const table_particle* resonance;  ///< The state's head, or the one daughter that this stands for.
  vertex_options options;           ///< With the wave that holds.
  std::vector<std::string> couplings;
  std::vector<state_pointer> daughters = {};
  quark_content quarks = {{}};  ///< Of the daughters.
  particle_names final_state = {};
  std::vector<std::string> chains = {};  ///< AmpGen's amplitudes, as text.
  std::set<std::string> names = {};      ///< Of every state below it.
  std::set<std::string> left_open = {};  ///< Those of them whose decays stand on other lines.
};

/// A final particle, or the decays of a resonance to one final state.
struct state {
  const table_particle* head;
  std::vector<branch> branches = {};
  bool is_left_open = false;

  [[nodiscard]] bool is_final() const { return branches.empty(); }
};

class expansion {
 public:
  /// The terms of a parent, each a branch.
  static std::vector<branch> terms(const options& given, const table_particle& parent, particle_names final_state) {
    expansion all(given, std::move(final_state));
    std::vector<branch> found;
    for (branch& each : all.branches_by_rules(parent)) {
      if (each.final_state == all.final_state_) found.push_back(std::move(each));
    }
    return found;
  }

 private:
  expansion(const options& given, particle_names final_state)
      : options_(&given), final_state_(std::move(final_state)) {}

  std::vector<branch> branches_by_rules(const table_particle& head) {
    std::vector<branch> all;
    std::set<std::string> chains;
    for (const rule& each : options_->rules_of(head)) {
      for (branch& found : branches_of_rule(each.tree, {each.name}, *each.source)) {
        if (!each.prefix.empty())
          throw each.source->error("a term with the prefix " + each.prefix + " belongs to another of AmpGen's " +
                                   "densities, and has no counterpart; leave it out, and give the sample a background");
        const std::size_t before = chains.size();
        chains.insert(found.chains.begin(), found.chains.end());
        check_count(chains.size(), *each.source);
        if (chains.size() == before) continue;  // AmpGen keeps the first of two equal amplitudes
        if (chains.size() != before + found.chains.size())
          throw each.source->error("an earlier line has some of these amplitudes, and AmpGen drops them here alone");
        all.push_back(std::move(found));
      }
    }
    return all;
  }

  /// A name that is left open twice takes the same decay in both places, with its coupling once.
  std::vector<branch> branches_of_rule(const decay& tree, const std::vector<std::string>& couplings,
                                       const line& source) {
    std::vector<const table_particle*> open;
    tree.for_each([&](const decay& node) {
      if (node.daughters.empty() && !options_->rules_of(*node.head).empty()) open.push_back(node.head);
    });
    const auto twice = std::ranges::find_if(open, [&](const auto* p) { return std::ranges::count(open, p) > 1; });
    if (twice == open.end()) return branches_of(tree, couplings, source);
    if (open.size() > limits::final_particles) return {};
    const depth_guard guard(*this, source);
    std::vector<branch> all;
    for (const rule& each : options_->rules_of(**twice)) {
      std::vector<std::string> product = couplings;
      product.push_back(each.name);
      append(all, branches_of_rule(filled_in(tree, each.tree), product, source));
    }
    return all;
  }

  static decay filled_in(decay node, const decay& with) {
    if (node.daughters.empty() && node.head == with.head) return with;
    for (decay& daughter : node.daughters) daughter = filled_in(daughter, with);
    return node;
  }

  std::vector<branch> branches_of(const decay& node, const std::vector<std::string>& couplings, const line& source) {
    const depth_guard guard(*this, source);
    if (node.daughters.size() == 1) return forwarded(node, couplings, source);
    std::vector<branch> all{{&source, node.head, node.options, couplings}};
    for (const decay& daughter : node.daughters) {
      std::vector<branch> longer;
      for (const state_pointer& choice : states_of(daughter, source)) {
        for (branch each : all) {
          add_daughter(each, choice);
          if (std::ranges::includes(final_state_, each.final_state)) longer.push_back(std::move(each));
        }
      }
      check_count(longer.size(), source);
      all = std::move(longer);
    }
    for (branch& each : all) complete(each);
    return all;
  }

  /// A state with one daughter is another name for it.
  std::vector<branch> forwarded(const decay& node, const std::vector<std::string>& couplings, const line& source) {
    std::vector<branch> all;
    for (const state_pointer& inner : states_of(node.daughters[0], source)) {
      if (inner->is_final() || inner->head->spin != node.head->spin || !node.options.text().empty())
        throw source.error("a state with one daughter has a counterpart only without options, and if that daughter " +
                           std::string("decays and has its spin"));
      for (branch each : inner->branches) {
        each.couplings.insert(each.couplings.begin(), couplings.begin(), couplings.end());
        for (std::string& chain : each.chains) chain.insert(0, node.head->name + '{') += '}';
        each.names.insert(inner->head->name);
        if (inner->is_left_open) each.left_open.insert(inner->head->name);
        all.push_back(std::move(each));
      }
    }
    return all;
  }

  std::vector<state_pointer> states_of(const decay& node, const line& source) {
    if (!node.daughters.empty()) return by_final_state({node.head}, branches_of(node, {}, source));
    if (!node.options.text().empty())
      throw source.error("AmpGen ignores the options of " + node.text() + "; they belong on the lines of its decays");
    if (const auto found = known_.find(node.head); found != known_.end()) return found->second;
    if (options_->rules_of(*node.head).empty())
      return known_[node.head] = {std::make_shared<const state>(state{node.head})};
    const depth_guard guard(*this, source);
    return known_[node.head] = by_final_state({node.head, {}, true}, branches_by_rules(*node.head));
  }

  static std::vector<state_pointer> by_final_state(const state& blank, const std::vector<branch>& branches) {
    std::map<particle_names, state> sums;
    for (const branch& each : branches)
      sums.try_emplace(each.final_state, blank).first->second.branches.push_back(each);
    std::vector<state_pointer> all;
    for (auto& each : sums) all.push_back(std::make_shared<const state>(std::move(each.second)));
    return all;
  }

  static void add_daughter(branch& to, const state_pointer& daughter) {
    to.daughters.push_back(daughter);
    if (daughter->is_final()) {
      to.final_state.insert(daughter->head->name);
    } else {
      to.final_state.merge(particle_names(daughter->branches[0].final_state));
    }
  }

  static void complete(branch& b) {
    const table_particle& head = *b.resonance;
    sort_daughters(
        head, b.daughters, [](const state_pointer& d) { return !d->is_final(); },
        [](const state_pointer& d) { return d->head; });
    for (const state_pointer& d : b.daughters) {
      const bool takes_daughters = d->head->is_nonresonant() && !d->is_final();
      b.quarks = together(b.quarks, takes_daughters ? d->branches[0].quarks : d->head->quarks);
      add_names(b, *d);
    }
    if (b.daughters.size() == 2) {
      const table_particle& first = *b.daughters[0]->head;
      const table_particle& second = *b.daughters[1]->head;
      const auto wave = wave_of(b.options, head, first, second, is_strong(head, b.quarks));
      if (!wave) throw b.source->error("no wave lets " + head.name + " decay to " + first.name + " and " + second.name);
      b.options.wave = *wave;
    }
    b.chains = {head.name + b.options.text() + '{'};
    for (const state_pointer& d : b.daughters) b.chains = continued(b, *d, &d == &b.daughters.back() ? '}' : ',');
  }

  /// AmpGen fills a decay in by replacing text, which goes astray if the name stands anywhere else.
  static void add_names(branch& to, const state& daughter) {
    std::set<std::string> names{daughter.head->name};
    std::set<std::string> left_open;
    if (daughter.is_left_open) left_open = names;
    for (const branch& each : daughter.branches) {
      names.insert(each.names.begin(), each.names.end());
      left_open.insert(each.left_open.begin(), each.left_open.end());
    }
    const auto check = [&](const std::set<std::string>& open, const std::set<std::string>& others) {
      for (const std::string& name : open) {
        if (std::ranges::any_of(others, [&](const std::string& other) { return other.find(name) != other.npos; }))
          throw to.source->error(name + " stands below both daughters, and AmpGen writes its decays over both; give " +
                                 "one of the two an alias");
      }
    };
    check(left_open, to.names);
    check(to.left_open, names);
    to.names.merge(names);
    to.left_open.merge(left_open);
  }

  /// Every chain so far, with every one of the next daughter.
  static std::vector<std::string> continued(const branch& b, const state& daughter, char end) {
    std::vector<std::string> own;
    if (daughter.is_final()) own = {daughter.head->name};
    for (const branch& each : daughter.branches) append(own, each.chains);
    check_count(b.chains.size() * own.size(), *b.source);
    std::vector<std::string> longer;
    for (const std::string& start : b.chains) {
      for (const std::string& next : own) longer.push_back((start + next) += end);
    }
    return longer;
  }

  static void check_count(std::size_t chains, const line& source) {
    if (chains > limits::terms) throw source.error("the model has more than 2000 amplitudes");
  }

  class depth_guard {
   public:
    depth_guard(expansion& owner, const line& source) : depth_(&owner.depth_) {
      if (++*depth_ > most::nesting)
        throw source.error("these decays lead back to themselves, or are nested too deeply");
      if (++owner.steps_ > 50 * limits::terms) throw source.error("these decays combine in too many ways");
    }
    depth_guard(const depth_guard&) = delete;
    depth_guard& operator=(const depth_guard&) = delete;
    ~depth_guard() { --*depth_; }

   private:
    std::size_t* depth_;
  };

  const options* options_;
  particle_names final_state_;
  std::map<const table_particle*, std::vector<state_pointer>> known_;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace amp::detail::ampgen
