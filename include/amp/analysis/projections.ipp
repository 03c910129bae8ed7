#pragma once

#include <algorithm>
#include <cmath>

#include <boost/histogram/accumulators/weighted_sum.hpp>
#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/make_histogram.hpp>
#include <boost/math/special_functions/legendre.hpp>

#include <amp/analysis/dalitz_axes.hpp>
#include <amp/analysis/model_angles.hpp>
#include <amp/analysis/point_cloud.hpp>
#include <amp/analysis/prediction.hpp>
#include <amp/analysis/projections.hpp>
#include <amp/events/decay_angles.hpp>

namespace amp {
namespace detail {

/// A histogram over the ranges of one or two invariants. Reconstructed events just beyond them go into the outer bins.
class invariant_histogram {
 public:
  using axis = boost::histogram::axis::regular<double, boost::use_default, boost::histogram::axis::null_type,
                                               boost::histogram::axis::option::none_t>;

  invariant_histogram(const axis& x, const axis& y) : counts_(boost::histogram::make_weighted_histogram(x, y)) {}
  explicit invariant_histogram(const axis& x) : invariant_histogram(x, axis(1, -1, 1)) {}

  void fill(double weight, double x, double y = 0) {
    counts_(inside(counts_.axis<0>(), x), inside(counts_.axis<1>(), y), boost::histogram::weight(weight));
  }

  [[nodiscard]] real_vector contents(bool variances = false) const {
    real_vector all;
    for (int i = 0; i < counts_.axis<0>().size(); ++i) {
      for (int j = 0; j < counts_.axis<1>().size(); ++j)
        all.push_back(variances ? counts_.at(i, j).variance() : counts_.at(i, j).value());
    }
    return all;
  }

  static real_vector edges_of(const axis& own) {
    real_vector edges;
    for (int i = 0; i <= own.size(); ++i) edges.push_back(own.value(i));
    return edges;
  }

 private:
  static double inside(const axis& own, double x) { return std::clamp(x, own.value(0.5), own.value(own.size() - 0.5)); }

  boost::histogram::histogram<std::tuple<axis, axis>, boost::histogram::weight_storage> counts_;
};

class projector {
 public:
  projector(const amplitude_model& model, std::vector<prediction> samples)
      : model_(model), samples_(std::move(samples)) {
    double squares = 0;
    for (const prediction& group : samples_) {
      events_ += group.events;
      for (std::size_t e = 0; e < group.data->size(); ++e) squares += square(group.data->weight(e));
    }
    weight_ratio_ = squares / events_;
  }

  /// Where an event goes, and what its weight is multiplied by.
  struct entry {
    double x;
    double factor = 1;
  };
  using event_variable = std::function<entry(const event_table&, std::size_t e, bool is_conjugate)>;

  [[nodiscard]] mass_projection mass(const invariant& variable) const {
    return onto(variable.name(), round_axis(variable, bins()),
                mapped(variable.equivalents(model_.process()), plain<invariant>));
  }

  /// Its cosine, or its azimuth.
  [[nodiscard]] mass_projection angle(const shown_vertex& vertex, bool is_azimuth) const {
    const double end = is_azimuth ? std::numbers::pi : 1;
    const auto of = [=](const helicity_angles& angles) -> event_variable {
      return [=](const event_table& events, std::size_t e, bool is_conjugate) {
        return entry{angles(events, e, is_conjugate)[is_azimuth ? 1 : 0]};
      };
    };
    return onto((is_azimuth ? "phi" : "cos") + vertex.combinations[0].suffix(),
                invariant_histogram::axis(static_cast<unsigned>(bins() / 2), -end, end),
                mapped(vertex.combinations, of));
  }

  [[nodiscard]] mass_projection moment(const shown_vertex& vertex, unsigned degree) const {
    const auto of = [=](const helicity_angles& angles) -> event_variable {
      return [=](const event_table& events, std::size_t e, bool is_conjugate) {
        const double cosine = std::clamp(angles(events, e, is_conjugate)[0], -1.0, 1.0);
        return entry{invariant{angles.mother()}(events, e), boost::math::legendre_p(static_cast<int>(degree), cosine)};
      };
    };
    const invariant variable{vertex.combinations[0].mother()};
    mass_projection result = onto(variable.name(), round_axis(variable, bins() / 2), mapped(vertex.combinations, of));
    result.angle = "cos" + vertex.combinations[0].suffix();
    result.degree = degree;
    return result;
  }

  /// q², and the angles that the decay has.
  [[nodiscard]] std::vector<mass_projection> semileptonic(const decay_angles& angles) const {
    const auto over = [&](const char* name, double low, double high, auto member) {
      return onto(name, invariant_histogram::axis(static_cast<unsigned>(bins() / 2), low, high),
                  {plain(std::bind_front(member, angles))});
    };
    particle_set leptons = model_.process().all();
    for (const std::size_t k : angles.hadrons()) leptons &= ~only_particle(k);
    std::vector all{over("q2", 0, square(model_.process().limit(leptons)), &decay_angles::q2),
                    over("cos_lepton", -1, 1, &decay_angles::lepton_cosine)};
    if (angles.hadrons().size() == 1) return all;
    all.push_back(over("cos_hadron", -1, 1, &decay_angles::hadron_cosine));
    all.push_back(over("chi", -std::numbers::pi, std::numbers::pi, &decay_angles::chi));
    return all;
  }

  /// An event has an entry for each of the combinations.
  [[nodiscard]] mass_projection onto(const std::string& name, const invariant_histogram::axis& axis,
                                     const std::vector<event_variable>& combinations) const {
    invariant_histogram data(axis);
    invariant_histogram entries(axis);
    invariant_histogram fit(axis);
    invariant_histogram background(axis);
    invariant_histogram squares(axis);  // what the fit expects of the data's variance
    std::vector terms(samples_.front().terms.size(), fit);
    for (const prediction& group : samples_) {
      for (const event_variable& each : combinations) {
        for (std::size_t e = 0; e < group.data->size(); ++e) {
          const auto [x, factor] = each(group.data->table, e, group.conjugate);
          data.fill(factor * group.data->weight(e), x);
          entries.fill(group.data->weight(e) / weight_ratio_, x);
        }
        for (std::size_t e = 0; e < group.mc->size(); ++e) {
          const auto [x, factor] = each(group.mc->table, e, group.conjugate);
          fit.fill(factor * group.expected(e), x);
          squares.fill(square(factor) * group.expected(e), x);
          background.fill(factor * group.events * (1 - group.purity) * group.background[e], x);
          for (std::size_t t = 0; t < terms.size(); ++t)
            terms[t].fill(factor * group.events * group.purity * group.terms[t][e], x);
        }
      }
    }
    mass_projection result{
        name,           combinations.size(),  invariant_histogram::edges_of(axis), data.contents(), data.contents(true),
        fit.contents(), background.contents()};
    for (auto term = terms.begin(); const std::size_t t : model_.active_terms())
      result.components.push_back({model_.structure().terms[t].name, term++->contents()});
    add_pulls(result, entries.contents(), squares.contents(), fit.contents(true));
    return result;
  }

  [[nodiscard]] dalitz_plot plane(const std::array<invariant, 2>& axes) const {
    constexpr std::size_t most_dots = 5000;
    const reaction& process = model_.process();
    const bool has_outline = square_plot::exists_for(process);
    point_cloud data{2};
    point_cloud fit{2};
    std::vector<std::array<invariant, 2>> combinations;
    for (const auto& indices : exchanges_of(process))
      find_or_add(combinations, {axes[0].after(indices), axes[1].after(indices)});
    for (const prediction& group : samples_) {
      for (const auto& [x, y] : combinations) {
        for (std::size_t e = 0; e < group.data->size(); ++e)
          data.add(std::array{x(group.data->table, e), y(group.data->table, e)}, group.data->weight(e));
        for (std::size_t e = 0; e < group.mc->size(); ++e)
          fit.add(std::array{x(group.mc->table, e), y(group.mc->table, e)}, group.expected(e));
      }
    }
    const auto cells = static_cast<unsigned>(std::clamp(std::sqrt(fit.effective_size() / 8), 30.0, 70.0));
    const auto axis_of = [&](const invariant& v) {
      return invariant_histogram::axis(cells, v.low(process), v.high(process));
    };
    const auto counts_of = [&](const point_cloud& cloud) {
      invariant_histogram counts(axis_of(axes[0]), axis_of(axes[1]));
      for (std::size_t e = 0; e < cloud.size(); ++e) counts.fill(cloud.weights[e], cloud[e][0], cloud[e][1]);
      return counts.contents();
    };
    dalitz_plot result{
        {axes[0].name(), axes[1].name()},
        {invariant_histogram::edges_of(axis_of(axes[0])), invariant_histogram::edges_of(axis_of(axes[1]))},
        counts_of(data),
        counts_of(fit)};
    const adaptive_bins boxes(data, fit);
    for (const auto& bin : boxes.bins()) {
      const auto side = [&](std::size_t a) {
        if (!has_outline && !bin.extent.empty()) return bin.extent[a];

        return std::array{std::max(bin.low[a], result.edges[a].front()), std::min(bin.high[a], result.edges[a].back())};
      };
      result.pulls.push_back({side(0), side(1), bin.pull});
    }
    const bool as_dots = data.size() <= most_dots && std::ranges::count(data.weights, 1) == std::ssize(data.weights);
    for (std::size_t e = 0; as_dots && e < data.size(); ++e) result.events.push_back({data[e][0], data[e][1]});
    if (has_outline && !axes[0].plot) result.boundary = dalitz_boundary(process, axes);
    return result;
  }

 private:
  template <std::invocable<event_table, std::size_t> Variable>
  static event_variable plain(const Variable& variable) {
    return [variable](const event_table& events, std::size_t e, bool /*is_conjugate*/) {
      return entry{variable(events, e)};
    };
  }

  [[nodiscard]] double bins() const { return std::clamp(5 * std::cbrt(events_ / weight_ratio_), 25.0, 130.0); }

  /// About this many bins, of a round width.
  [[nodiscard]] invariant_histogram::axis round_axis(const invariant& variable, double count) const {
    const double low = variable.low(model_.process());
    const double high = variable.high(model_.process());
    const double wanted = (high - low) / count;
    const double decade = std::pow(10, std::floor(std::log10(wanted)));
    const double width = decade * std::ranges::min({1.0, 2.0, 2.5, 4.0, 5.0, 10.0}, {},
                                                   [&](double k) { return std::abs(std::log(k * decade / wanted)); });
    const double first = std::floor(low / width);
    const double last = std::ceil(high / width);
    // NOLINTNEXTLINE(modernize-return-braced-init-list): the constructor is explicit in recent Boost
    return invariant_histogram::axis(static_cast<unsigned>(last - first), first * width, last * width);
  }

  /// `entries` are effective data events. What is left at the end joins the bin before.
  void add_pulls(mass_projection& result, const real_vector& entries, const real_vector& squares,
                 const real_vector& fit_variance) const {
    constexpr double least_entries = 10 - 1e-9;
    std::vector<std::size_t> cuts{0};
    double merged = 0;
    for (std::size_t bin = 0; bin < entries.size(); ++bin) {
      merged += entries[bin];
      if (merged < least_entries) continue;
      cuts.push_back(bin + 1);
      merged = 0;
    }
    if (cuts.size() == 1) cuts.push_back(0);
    cuts.back() = entries.size();
    for (std::size_t k = 0; k + 1 < cuts.size(); ++k) {
      const auto sum = [&](const real_vector& bins) {
        return std::accumulate(bins.data() + cuts[k], bins.data() + cuts[k + 1], 0.0);
      };
      result.pulls.push_back({{result.edges[cuts[k]], result.edges[cuts[k + 1]]},
                              {},
                              (sum(result.data) - sum(result.fit)) /
                                  std::sqrt(std::max(sum(squares), 0.0) * weight_ratio_ + sum(fit_variance))});
    }
  }

  const amplitude_model& model_;
  std::vector<prediction> samples_;
  double events_ = 0;
  double weight_ratio_ = 1;
};

/// The pair of the square plot that the samples use, or else the usual one, or nothing.
inline std::string shown_square(const reaction& process, const std::vector<sample>& samples) {
  const auto of_events = [](const event_source& source) { return source.loaded ? source.loaded->square_pair : ""; };
  for (const sample& group : samples) {
    for (const std::string& pair :
         {square_pair_of(group.background), group.efficiency.square_pair(), group.origin.efficiency.square_pair(),
          of_events(group.mc), of_events(group.data), group.selection.square_pair()}) {
      if (!pair.empty()) return pair;
    }
  }
  return square_plot::is_usual_for(process) && !decay_angles::of(process) ? "12" : "";
}

AMP_INLINE fit_projections projections_of(const amplitude_model& fitted, std::vector<prediction> samples,
                                          const std::string& square_pair, thread_team& team) {
  const projector source(fitted, std::move(samples));
  const auto angles = decay_angles::of(fitted.process());
  auto variables = invariant::all_of(fitted.process(), false);
  std::erase_if(variables, [&](const invariant& v) {
    // Of a semileptonic decay only the hadrons' masses are shown.
    particle_set shown = angles ? 0 : fitted.process().all();
    for (const std::size_t k : angles ? angles->hadrons() : std::vector<std::size_t>{}) shown |= only_particle(k);
    return (v.particles & ~shown) != 0 ||
           std::ranges::min(v.equivalents(fitted.process()), {}, &invariant::particles) != v;
  });
  std::optional<dalitz_plot> square;
  if (!square_pair.empty()) {
    const square_plot plot = square_plot::named(square_pair, fitted.process());
    const std::array axes{invariant::of_square(plot, false), invariant::of_square(plot, true)};
    variables.insert(variables.end(), axes.begin(), axes.end());
    square = source.plane(axes);
  }
  std::vector<std::function<mass_projection()>> wanted;
  for (const invariant& variable : variables) wanted.emplace_back([&, variable] { return source.mass(variable); });
  for (const shown_vertex& vertex : shown_vertices(fitted)) {
    for (const bool is_azimuth : {false, true})
      wanted.emplace_back([&, vertex, is_azimuth] { return source.angle(vertex, is_azimuth); });
    const particle_set mother = vertex.combinations[0].mother();
    const bool has_moments = mother != fitted.process().all() && !fitted.process().has_fixed_mass(mother);
    for (unsigned degree = 1; has_moments && degree <= 2 * vertex.spin; ++degree)
      wanted.emplace_back([&, vertex, degree] { return source.moment(vertex, degree); });
  }
  std::vector<mass_projection> found(wanted.size());
  for_each_index(team, wanted.size(), [&](std::size_t /*worker*/, std::size_t k) { found[k] = wanted[k](); });
  fit_projections result{{}, source.plane(dalitz_axes(fitted)), {}, std::move(square)};
  for (mass_projection& each : found) (each.degree > 0 ? result.moments : result.masses).push_back(std::move(each));
  if (angles) std::ranges::move(source.semileptonic(*angles), std::back_inserter(result.masses));
  return result;
}

}  // namespace detail

AMP_INLINE fit_projections project(const amplitude_model& fitted, const std::vector<sample>& samples,
                                   std::size_t threads) {
  detail::thread_team team(threads);
  return detail::projections_of(fitted, detail::predictions(fitted, samples, team, true),
                                detail::shown_square(fitted.process(), samples), team);
}

}  // namespace amp
