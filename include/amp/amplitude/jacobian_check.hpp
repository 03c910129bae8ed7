// Monte Carlo events that are flat in a square Dalitz plot need its Jacobian J as their weight, once, and others not at
// all. J spans orders of magnitude, far more than an efficiency does, so the first events show a mistake.
//
// In the well-filled cells of each square plot, the events and their weights are compared with powers of J. The measure
// is the scatter of a logarithm about its median, which the few cells that a cut divides hardly move.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/core/process_group.hpp>
#include <amp/physics/square_plot.hpp>

namespace amp::detail {

class jacobian_check {
 public:
  /// One that is not `wanted` sees nothing.
  jacobian_check(const reaction& process, bool wanted) {
    if (!wanted || !square_plot::exists_for(process)) return;
    for (const square_plot& plot : square_plot::all_of(process)) plots_.push_back(plot);
    cells_.resize(plots_.size() * side * side);
  }

  /// Several threads may call it.
  void add(const event_chunk& chunk) {
    if (chunk.index >= surveyed_chunks) return;
    const auto index_of = [](double x) { return std::min(static_cast<std::size_t>(x * side), side - 1); };
    const std::scoped_lock lock(mutex_);
    for (std::size_t p = 0; p < plots_.size(); ++p) {
      for (const event_block& block : chunk.blocks) {
        const column masses = plots_[p].coordinate(false, block);
        const column angles = plots_[p].coordinate(true, block);
        for (std::size_t lane = 0; lane < block.size; ++lane) {
          cell& own = cells_[(p * side + index_of(masses.lanes[lane])) * side + index_of(angles.lanes[lane])];
          own = own + cell{1, block.weight.lanes[lane]};
        }
      }
    }
  }

  /// Throws only where the events are decisive.
  void require_once(const std::string& name, const process_group& processes) const {
    if (plots_.empty()) return;
    const std::vector<cell> all = processes.added(cells_);
    std::vector<std::vector<logarithms>> filled;
    for (std::size_t p = 0; p < plots_.size(); ++p) filled.push_back(filled_cells(plots_[p], &all[p * side * side]));
    for (std::size_t p = 0; p < plots_.size(); ++p) {
      const std::string pair = plots_[p].name();
      const std::string fault = fault_in(filled[p], pair);
      if (!fault.empty()) throw input_error(fmt::format("{}: {}", name, fault));
      if (std::ranges::any_of(filled, [&](const auto& other) { return has_jacobian_of(other, filled[p]); }))
        throw input_error(
            fmt::format("{0}: its events are flat in the square Dalitz plot {1}, and have the Jacobian of another "
                        "pair; give --mc-square {1}",
                        name, pair));
    }
  }

 private:
  static constexpr std::size_t side = 16;
  static constexpr std::size_t fewest_cells = 90;
  static constexpr std::size_t surveyed_chunks = 8;

  struct cell {
    double events = 0;
    double weight = 0;

    cell operator+(const cell& other) const { return {events + other.events, weight + other.weight}; }
    cell& operator+=(const cell& other) { return *this = *this + other; }
  };

  /// Of a cell's events, of their mean weight, and of J.
  struct logarithms {
    double events;
    double weight;
    double jacobian;
  };

  static std::vector<logarithms> filled_cells(const square_plot& plot, const cell* cells) {
    constexpr double fewest_events = 8;
    const auto centre = [](std::size_t index) { return (static_cast<double>(index) + 0.5) / side; };
    std::vector<logarithms> filled;
    for (std::size_t c = 0; c < side * side; ++c) {
      if (cells[c].events >= fewest_events && cells[c].weight > 0)
        filled.push_back({std::log(cells[c].events), std::log(cells[c].weight / cells[c].events),
                          std::log(plot.jacobian(centre(c / side), centre(c % side)))});
    }
    return filled;
  }

  /// Of the product of these powers.
  static double scatter_of(const std::vector<logarithms>& cells, const logarithms& powers) {
    std::vector<double> values;
    for (const auto& [events, weight, jacobian] : cells)
      values.push_back(powers.events * events + powers.weight * weight + powers.jacobian * jacobian);
    std::ranges::sort(values);
    double sum = 0;
    for (const double value : values) sum += std::abs(value - values[values.size() / 2]);
    return sum / static_cast<double>(values.size());
  }

  /// Whether the weights are the J of one plot, while the events are far flatter in another.
  static bool has_jacobian_of(const std::vector<logarithms>& weighted, const std::vector<logarithms>& flat) {
    return std::min(weighted.size(), flat.size()) >= fewest_cells &&
           scatter_of(weighted, {0, 1, -1}) < 0.15 * scatter_of(weighted, {0, 0, 1}) &&
           scatter_of(flat, {1, 0, 0}) < 0.5 * std::min(scatter_of(weighted, {1, 0, 0}), scatter_of(flat, {1, 0, -1}));
  }

  static std::string fault_in(const std::vector<logarithms>& cells, const std::string& pair) {
    if (cells.size() < fewest_cells) return {};
    const auto scatter = [&](double events, double weight, double jacobian) {
      return scatter_of(cells, {events, weight, jacobian});
    };
    const double of_jacobian = scatter(0, 0, 1);
    if (of_jacobian < 0.4 || scatter(1, 1, -1) < 0.6 * of_jacobian) return {};
    if (scatter(0, 1, -1) < 0.3 * of_jacobian && scatter(1, 0, -1) < 0.4 * scatter(1, 0, 0))
      return "its events are flat in phase space, and yet weighted by the Jacobian of the square Dalitz plot " + pair +
             "; leave out --mc-square, or that weight";
    if (scatter(1, 0, 0) > 0.5 * scatter(1, 0, -1) || scatter(0, 1, -1) < 0.5 * of_jacobian) return {};
    if (scatter(0, 1, -2) < scatter(0, 1, -1))
      return "its events have the Jacobian of the square Dalitz plot " + pair +
             " twice; their own weights or genPdf hold it already, so leave out --mc-square";
    return fmt::format(
        "its events are flat in the square Dalitz plot {0}, and their weights lack its Jacobian; give --mc-square {0} "
        "(in C++ the format's flat_in_square)",
        pair);
  }

  std::vector<square_plot> plots_;
  std::vector<cell> cells_;
  std::mutex mutex_;
};

}  // namespace amp::detail
