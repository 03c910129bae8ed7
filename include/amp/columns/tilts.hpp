// The functions φ by which a component's share may change with the conditional columns: see composition.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <boost/math/special_functions/legendre.hpp>

#include <amp/columns/column_plan.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// So many values, evenly spaced in rank.
inline real_vector quantiles_of(const real_vector& values, std::size_t count) {
  real_vector some;
  for (std::size_t e = 0; e < values.size(); e += 1 + values.size() / 20'000) some.push_back(values[e]);
  std::ranges::sort(some);
  real_vector found(count);
  for (std::size_t k = 0; k < count; ++k) found[k] = some[(2 * k + 1) * some.size() / (2 * count)];
  return found;
}

/// The φ of one column, by its level. They tell all values of a discrete column apart. Any other has fine bins, and
/// Legendre polynomials in the bin's number. The bins of an error are even in its logarithm.
class column_levels {
 public:
  column_levels(conditional_column column, const loaded_events& data) : column_(std::move(column)) {
    if (is_discrete()) return;
    const real_vector ranks = quantiles_of(data.table[column_.name], 250);
    const bool is_error = column_.name == "time_error";
    const int bins = is_error ? 64 : 24;
    for (int edge = 1; edge < bins; ++edge) {
      const double share = static_cast<double>(edge) / bins;
      edges_.push_back(is_error ? ranks.front() * std::pow(ranks.back() / ranks.front(), share)
                                : std::lerp(ranks.front(), ranks.back(), share));
    }
  }

  [[nodiscard]] const std::string& name() const { return column_.name; }
  [[nodiscard]] std::size_t count() const { return 1 + (is_discrete() ? column_.functions : edges_.size()); }

  [[nodiscard]] std::size_t of(double value) const {
    if (is_discrete()) return static_cast<std::size_t>(name() == "flavour" ? value + 1 : value);
    return std::ranges::upper_bound(edges_, value) - edges_.begin();
  }

  void append_functions(real_vector& all, std::size_t level) const {
    const auto place = static_cast<double>(level);
    for (std::size_t j = 1; j <= column_.functions; ++j) {
      if (name() == "flavour") {
        all.push_back(j == 1 ? place - 1 : 1 - square(place - 1));  // the tag, and whether there is none
      } else if (name() == "category") {
        all.push_back(level == j ? 1 : 0);
      } else {
        all.push_back(boost::math::legendre_p(static_cast<int>(j), (2 * place + 1) / static_cast<double>(count()) - 1));
      }
    }
  }

 private:
  [[nodiscard]] bool is_discrete() const { return name() == "flavour" || name() == "category"; }

  conditional_column column_;
  real_vector edges_;
};

/// The φ of all columns, and lastly the constant 1. A cell is one level of each column.
class tilt_functions {
 public:
  tilt_functions(const std::vector<conditional_column>& columns, const loaded_events& data)
      : levels_(mapped(columns, [&](const conditional_column& each) { return column_levels(each, data); })) {
    std::size_t cells = 1;
    for (const column_levels& each : levels_) cells *= each.count();
    functions_.resize(cells);
    for (std::size_t cell = 0; cell < cells; ++cell) {
      for (std::size_t rest = cell; const column_levels& each : levels_)
        each.append_functions(functions_[cell], std::exchange(rest, rest / each.count()) % each.count());
      functions_[cell].push_back(1);
    }
    shares_.resize(cells);
    const auto values = mapped(levels_, [&](const column_levels& each) { return &data.table[each.name()]; });
    double total = 0;
    for (std::size_t e = 0; e < data.size(); ++e) {
      shares_[cell_of([&](std::size_t c) { return (*values[c])[e]; })] += data.weight(e);
      total += data.weight(e);
    }
    for (double& share : shares_) share /= total;
  }

  /// They are valid while this lives.
  [[nodiscard]] block_inputs inputs() const {
    return {functions_[0].size(), [this](const event_block& block, column* out) {
              const auto values = mapped(levels_, [&](const column_levels& each) { return &block[each.name()]; });
              for (std::size_t lane = 0; lane < block_size; ++lane) {
                const real_vector& own = functions_[cell_of([&](std::size_t c) { return values[c]->lanes[lane]; })];
                for (std::size_t j = 0; j < own.size(); ++j) out[j].lanes[lane] = own[j];
              }
            }};
  }

  /// The local jet of the data's mean of u_k, where u_j = e^{t_j}/D. The arguments are the yields of `count`
  /// components, and then each background's tilts. With g = ∂t_k − ∂D/D, ∂u = u g and ∂²u = u (g g + ∂D ∂D/D² − ∂²D/D).
  [[nodiscard]] real_vector mean_odds(std::size_t k, std::size_t count, const jet_request& request) const {
    const std::size_t size = functions_[0].size();
    const real_span given(request.values);
    const auto owner = mapped(request.moving, [&](std::size_t a) { return a < count ? a : 1 + (a - count) / size; });
    real_vector jet(request.size());
    real_vector u(count);
    real_vector phi(owner.size());
    real_vector of_total(owner.size());
    real_vector g(owner.size());
    for (std::size_t cell = 0; cell < shares_.size(); ++cell) {
      if (shares_[cell] == 0) continue;
      fill_odds(u, request.values, cell);
      const double value = shares_[cell] * u[k];
      jet[0] += value;
      for (std::size_t i = 0; i < owner.size(); ++i) {
        const bool is_yield = request.moving[i] < count;
        phi[i] = is_yield ? 0 : functions_[cell][(request.moving[i] - count) % size];
        of_total[i] = u[owner[i]] * (is_yield ? 1 : given[owner[i]] * phi[i]);
        g[i] = (owner[i] == k ? phi[i] : 0) - of_total[i];
        jet[jet_request::first(i)] += value * g[i];
        for (std::size_t j = 0; request.with_second && j <= i; ++j)
          jet[request.second(i, j)] +=
              value * (g[i] * g[j] + of_total[j] * (of_total[i] - (owner[i] == owner[j] ? phi[i] : 0)));
      }
    }
    return jet;
  }

 private:
  /// Each component's u in a cell.
  void fill_odds(real_vector& u, real_span arguments, std::size_t cell) const {
    const real_vector& phi = functions_[cell];
    for (std::size_t j = 0; j < u.size(); ++j)
      u[j] = j == 0 ? 1 : std::exp(inner(arguments.subspan(u.size() + (j - 1) * phi.size(), phi.size()), phi));
    const double total = inner(u, arguments.first(u.size()));
    for (double& each : u) each /= total;
  }

  /// `value(c)` is that of column c.
  [[nodiscard]] std::size_t cell_of(const std::invocable<std::size_t> auto& value) const {
    std::size_t cell = 0;
    for (std::size_t c = levels_.size(); c-- > 0;) cell = cell * levels_[c].count() + levels_[c].of(value(c));
    return cell;
  }

  std::vector<column_levels> levels_;
  std::vector<real_vector> functions_;  // by cell
  real_vector shares_;                  // of the data, likewise
};

}  // namespace amp::detail
