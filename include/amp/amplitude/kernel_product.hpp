// A background's kernel estimate, as a product of kernel ratios between its events and the accepted Monte Carlo.
//
// Each variable alone gives one factor, against the Monte Carlo reweighted by the other factors. These follow narrow
// bands, which a kernel in several dimensions would blur. The last factors, in the best two variables and in all
// together, add what a product cannot describe. Cross-validation chooses each width, and drops a factor that predicts
// nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/kernel_ratio.hpp>
#include <amp/events/invariant.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

class kernel_product {
 public:
  kernel_product(const kernel_estimate& options, const reaction& process, const loaded_events& observed,
                 const loaded_events& accepted, thread_team& team)
      : process_(process), exchanges_(exchanges_of(process)), smoothing_(options.smoothing) {
    if (!(smoothing_ > 0.01 && smoothing_ < 100))
      throw input_error(fmt::format("the smoothing is {}, and must lie between 0.01 and 100", smoothing_));
    check(observed, accepted);
    for (const auto& name : options.variables) variables_.push_back(invariant::named(name, process));
    if (variables_.empty()) variables_ = invariant::all_of(process, false);
    const sample background = coordinates_of(observed, team);
    sample mc = coordinates_of(accepted, team);

    // The variable that predicts most goes first, so that its bands do not show as reflections in the others.
    std::vector<std::size_t> left(variables_.size());
    std::iota(left.begin(), left.end(), 0);
    std::vector<std::size_t> joint;
    while (!left.empty()) {
      std::vector<factor> tried;
      for (const std::size_t v : left) tried.push_back(best_factor({v}, background, mc, team));
      const auto best = std::ranges::max_element(tried, {}, &factor::score);
      if (best->values.empty()) break;
      joint.push_back(best->variables[0]);
      std::erase(left, joint.back());
      add(std::move(*best), mc);
    }
    // Each was found without the later ones, whose reflections it holds. So each is found again, against all others.
    for (int round = 0; round < 2 && joint.size() > 1; ++round) {
      for (std::size_t count = factors_.size(); count > 0; --count)
        add(best_factor(remove_first(mc).variables, background, mc, team), mc);
    }
    joint.insert(joint.end(), left.begin(), left.end());
    joint.resize(std::min({joint.size(), 3 * process.size() - 7, lattice::most_dimensions}));
    if (joint.size() > 2) add(best_factor({joint[0], joint[1]}, background, mc, team), mc);
    if (joint.size() > 1) add(best_factor(joint, background, mc, team), mc);
    find_own_parts(background);
  }

  /// What each observed event adds to the estimate at its own position.
  [[nodiscard]] const std::vector<double>& own_parts() const { return own_parts_; }

  /// The mean over the exchanges of identical particles.
  column operator()(const event_block& block) const {
    column sum{};
    std::vector<column> coordinates(variables_.size());
    for (const auto& indices : exchanges_) {
      for (std::size_t v = 0; v < variables_.size(); ++v)
        coordinates[v] = unit_coordinate(variables_[v].after(indices), block);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        double product = 1 / static_cast<double>(exchanges_.size());
        for (const factor& f : factors_)
          product *= f.at(f.point([&](std::size_t v) { return coordinates[v].lanes[lane]; }));
        sum.lanes[lane] += product;
      }
    }
    return sum;
  }

 private:
  struct sample {
    std::vector<std::vector<float>> coordinates;  ///< By variable, scaled to [0, 1].
    std::vector<double> weights;
  };

  struct factor {
    std::vector<std::size_t> variables;
    lattice nodes;
    std::vector<double> values = {};  ///< Empty for a factor that predicts nothing.
    double score = 0;
    std::vector<double> without_own = {};  ///< At each observed event that has a weight, from the other events.

    [[nodiscard]] lattice::point point(const std::invocable<std::size_t> auto& coordinate) const {
      lattice::point x{};
      for (std::size_t d = 0; d < variables.size(); ++d) x[d] = coordinate(variables[d]);
      return x;
    }
    [[nodiscard]] lattice::point point(const sample& events, std::size_t e) const {
      return point([&](std::size_t v) { return events.coordinates[v][e]; });
    }
    [[nodiscard]] double at(const lattice::point& x) const { return nodes.interpolate(values, x); }
  };

  static void check(const loaded_events& observed, const loaded_events& accepted) {
    for (std::size_t e = 0; e < observed.size(); ++e) {
      if (observed.weight(e) < 0)
        throw error_at_row(observed.name, observed.row(e), "a kernel estimate cannot take a negative weight");
    }
    const auto weightless = std::ranges::count(observed.table.weights, 0);
    if (observed.size() < 10 + static_cast<std::size_t>(weightless))
      throw input_error(observed.name + ": a kernel estimate needs at least 10 events");
    check_order(observed.name, observed.labels, accepted.name, accepted.labels);
  }

  [[nodiscard]] column unit_coordinate(const invariant& variable, const event_block& block) const {
    column x = variable(block);
    const double low = variable.low(process_);
    const double scale = 1 / (variable.high(process_) - low);
    for (double& value : x.lanes) value = (value - low) * scale;
    return x;
  }

  /// The events take turns among the exchanges, which makes the sample symmetric without counting any event twice.
  [[nodiscard]] sample coordinates_of(const loaded_events& events, thread_team& team) const {
    sample result{{variables_.size(), std::vector<float>(events.size())}, events.table.weights};
    result.weights.resize(events.size(), 1);
    events.for_each_block(team, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
      for (std::size_t v = 0; v < variables_.size(); ++v) {
        for (std::size_t turn = 0; turn < exchanges_.size(); ++turn) {
          const column x = unit_coordinate(variables_[v].after(exchanges_[turn]), block);
          for (std::size_t lane = turn; lane < block.size; lane += exchanges_.size())
            result.coordinates[v][first + lane] = static_cast<float>(x.lanes[lane]);
        }
      }
    });
    return result;
  }

  static ratio_inputs inputs_of(const factor& f, const sample& background, const sample& mc) {
    ratio_inputs inputs{f.nodes, {}, {}, std::vector<double>(f.nodes.size()), std::vector<double>(f.nodes.size())};
    for (std::size_t e = 0; e < background.weights.size(); ++e) {
      if (background.weights[e] == 0) continue;
      inputs.points.push_back(f.point(background, e));
      inputs.weights.push_back(background.weights[e]);
    }
    const auto scale_to_count = [&](std::vector<double>& weights) {
      const double scale =
          static_cast<double>(inputs.points.size()) / std::accumulate(weights.begin(), weights.end(), 0.0);
      for (double& weight : weights) weight *= scale;
    };
    scale_to_count(inputs.weights);
    for (std::size_t e = 0; e < inputs.points.size(); ++e)
      f.nodes.deposit(inputs.observed, inputs.points[e], inputs.weights[e]);
    for (std::size_t e = 0; e < mc.weights.size(); ++e) f.nodes.deposit(inputs.expected, f.point(mc, e), mc.weights[e]);
    scale_to_count(inputs.expected);
    return inputs;
  }

  [[nodiscard]] factor best_factor(const std::vector<std::size_t>& variables, const sample& background,
                                   const sample& mc, thread_team& team) const {
    factor result{variables, lattice(variables.size())};
    const ratio_inputs inputs = inputs_of(result, background, mc);
    std::vector<double> widths{0.4};
    while (widths.back() > result.nodes.spacing()) widths.push_back(widths.back() / 1.4);
    std::vector<double> scores(widths.size());
    for_each_index(team, widths.size(), [&](std::size_t /*worker*/, std::size_t k) {
      scores[k] = kernel_ratio(inputs, widths[k]).cross_validation();
    });
    const auto best = std::ranges::max_element(scores);
    result.score = *best;
    if (!(*best > 0)) return result;
    const kernel_ratio ratio(inputs, smoothing_ * widths[best - scores.begin()]);
    result.values = ratio.values();
    for (std::size_t e = 0; e < inputs.points.size(); ++e) result.without_own.push_back(ratio.without(e));
    return result;
  }

  void find_own_parts(const sample& background) {
    own_parts_.resize(background.weights.size());
    for (std::size_t e = 0, weighted = 0; e < own_parts_.size(); ++e) {
      if (background.weights[e] == 0) continue;
      double with = 1;
      double without = 1;
      for (const factor& f : factors_) {
        with *= f.at(f.point(background, e));
        without *= f.without_own[weighted];
      }
      own_parts_[e] = (with - without) / static_cast<double>(exchanges_.size());
      ++weighted;
    }
  }

  void add(factor f, sample& mc) {
    if (f.values.empty()) return;
    for (std::size_t e = 0; e < mc.weights.size(); ++e) mc.weights[e] *= f.at(f.point(mc, e));
    factors_.push_back(std::move(f));
  }

  factor remove_first(sample& mc) {
    factor f = std::move(factors_.front());
    factors_.erase(factors_.begin());
    for (std::size_t e = 0; e < mc.weights.size(); ++e) mc.weights[e] /= f.at(f.point(mc, e));
    return f;
  }

  reaction process_;
  std::vector<exchange> exchanges_;
  double smoothing_;
  std::vector<invariant> variables_;
  std::vector<factor> factors_;
  std::vector<double> own_parts_;
};

}  // namespace amp::detail
