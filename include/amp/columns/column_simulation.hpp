// Draws the columns of simulated events. The times come from the amplitudes g₊ A + (q/p) g₋ Ā themselves, and so share
// no formula with the likelihood.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <boost/random/discrete_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

#include <amp/columns/composition.hpp>
#include <amp/columns/mistag_range.hpp>
#include <amp/columns/time_density.hpp>
#include <amp/model/flavour_amplitudes.hpp>
#include <amp/yields/event_sampler.hpp>

namespace amp::detail {

/// Points of phase space that follow |A|² + |Ā|².
struct point_source {
  std::function<flavour_amplitudes()> next;
  std::function<void()> keep_last;
};

/// What one event's time is conditional on.
struct time_conditions {
  double error = 0;
  double flavour = 0;
  double mistag = 0;
  std::size_t category = 0;
};

/// The measured times of one component, at given parameters.
class time_sampler {
 public:
  time_sampler(const decay_times& times, const planned_component& own, quantity_values& values)
      : two_sided_(times.two_sided), range_(*times.range) {
    const auto of = [&](const quantity& q) { return values(kept_.emplace_back(q)).value; };
    const std::vector<time_gaussian>& resolution = own.times ? *own.times->resolution : times.resolution;
    for (std::size_t g = 0; const auto& [scale, width, bias, bias_scale, share] : resolution)
      gaussians_.push_back({of(share_of(resolution, g++)), of(scale.value_or(0)), of(width.value_or(0)), of(bias),
                            of(bias_scale.value_or(0))});
    if (own.times) {
      least_rate_ = own.times->lifetime ? 1 / of(*own.times->lifetime) : HUGE_VAL;
      prompt_share_ = of(own.times->prompt_share.value_or(0));
      return;
    }
    const mixing_rates rates(times.mixing);
    gamma_ = of(rates.gamma);
    splitting_ = {of(rates.difference), of(rates.frequency)};
    least_rate_ = gamma_ - std::abs(splitting_.real());
    ratio_ = std::polar(of(times.mixing.q_over_p), of(times.mixing.phi));
    production_ = of(times.production_asymmetry);
    take_mistags(times, of);
    if (times.acceptance.knots.empty()) return;
    acceptance_.emplace(times.acceptance.knots, mapped(times.acceptance.values, of));
    for (int k = 0; k <= 4096; ++k)
      highest_ = std::max(highest_, 1.001 * (*acceptance_)(std::lerp(range_.first, range_.second, k / 4096.0)));
  }

  double of_background(const time_conditions& given, random_stream& random) const {
    return accepted([&]() -> std::optional<double> {
      return measured(random.uniform() < prompt_share_ ? 0 : true_time(random), given, random);
    });
  }

  /// It keeps the event's point. `is_mirrored` says that the points' own amplitude is the P̄⁰'s.
  double of_signal(const time_conditions& given, const point_source& points, bool is_mirrored,
                   random_stream& random) const {
    const double share = share_of_particles(given);
    const double ceiling = std::max(std::norm(ratio_), 1 / std::norm(ratio_));
    return accepted([&]() -> std::optional<double> {
      const double t = true_time(random);
      const std::optional<double> seen = measured(t, given, random);
      if (!seen) return {};
      auto [a, a_bar] = points.next();
      if (is_mirrored) std::swap(a, a_bar);
      // Over the root of the exponential that t was drawn from.
      const auto evolved = [&](double sign) {
        return std::exp(-0.5 * ((gamma_ - least_rate_) * std::abs(t) + sign * splitting_ * t));
      };
      const std::complex<double> stays = (evolved(1) + evolved(-1)) / 2.0;
      const std::complex<double> turns = (evolved(1) - evolved(-1)) / 2.0;
      const auto amplitude =
          random.uniform() < share ? stays * a + ratio_ * turns * a_bar : stays * a_bar + turns * a / ratio_;
      if (random.uniform() * ceiling * (std::norm(a) + std::norm(a_bar)) >= std::norm(amplitude)) return {};
      points.keep_last();
      return seen;
    });
  }

 private:
  struct gaussian {
    double share;
    double scale;
    double width;
    double bias;
    double bias_scale;
  };

  void take_mistags(const decay_times& times, const std::invocable<quantity> auto& of) {
    if (const auto* calibration = std::get_if<calibrated_mistag>(&times.mistag)) {
      slopes_ = {of(calibration->p1), of(calibration->delta_p1)};
      mistags_ = {{of(calibration->p0) - slopes_[0] * calibration->mean,
                   of(calibration->delta_p0) - slopes_[1] * calibration->mean}};
      return;
    }
    const auto& [mistags, differences] = std::get<category_mistags>(times.mistag);
    for (std::size_t c = 0; c < mistags.size(); ++c) mistags_.push_back({of(mistags[c]), of(differences[c])});
  }

  /// Of the mesons with this tag, those that were a P⁰ at the time 0.
  [[nodiscard]] double share_of_particles(const time_conditions& given) const {
    const double mistag = mistags_[given.category][0] + slopes_[0] * given.mistag;
    const double difference = mistags_[given.category][1] + slopes_[1] * given.mistag;
    const auto chance_if = [&](double truth) {
      const double wrong = mistag + truth * difference / 2;
      if (given.flavour == 0) return 0.5;
      if (std::abs(mistag_excess(wrong)) > mistag_tolerance)
        throw input_error(fmt::format(
            "the mistag of a true {:+} is {:.3g} at a simulated event, and must lie between 0 and 1", truth, wrong));
      return std::clamp(given.flavour == truth ? 1 - wrong : wrong, 0.0, 1.0);
    };
    const double particle = (1 - production_) * chance_if(two_sided_ ? -1 : 1);
    return particle / (particle + (1 + production_) * chance_if(two_sided_ ? 1 : -1));
  }

  double true_time(random_stream& random) const {
    return (two_sided_ && random.uniform() < 0.5 ? 1 : -1) * std::log(random.uniform()) / least_rate_;
  }

  /// None if it is not accepted.
  std::optional<double> measured(double t, const time_conditions& given, random_stream& random) const {
    double left = random.uniform();
    for (const auto& [share, scale, width, bias, bias_scale] : gaussians_) {
      left -= share;
      if (left > 0) continue;
      t = boost::random::normal_distribution<>(t + bias + bias_scale * given.error,
                                               width + scale * given.error)(random);
      break;
    }
    if (t < range_.first || t > range_.second || (acceptance_ && random.uniform() * highest_ > (*acceptance_)(t)))
      return {};
    return t;
  }

  static double accepted(const std::invocable auto& attempt) {
    for (int tries = 0; tries < 10'000'000; ++tries) {
      if (const std::optional<double> time = attempt()) return *time;
    }
    throw input_error("all but no decay has a time within the range and the acceptance");
  }

  std::deque<quantity> kept_;  // the values know them by their addresses
  bool two_sided_;
  std::pair<double, double> range_;
  std::vector<gaussian> gaussians_;
  double least_rate_ = 0;
  double prompt_share_ = 0;
  double gamma_ = 0;
  std::complex<double> splitting_;  // (y + ix) Γ
  std::complex<double> ratio_;
  double production_ = 0;
  std::vector<std::array<double, 2>> mistags_;  // each with its difference
  std::array<double, 2> slopes_{};
  std::optional<cubic_spline> acceptance_;
  double highest_ = 0;
};

/// The columns of each component's events. Several threads may use it, and the plan outlives it.
class column_sampler {
 public:
  /// The conditional columns are drawn from these rows of data, by the weights of each component. Without data they are
  /// drawn as the model declares.
  column_sampler(const column_plan& plan, const amplitude_model& model, std::shared_ptr<const loaded_events> data = {},
                 std::vector<real_vector> weights = {})
      : plan_(&plan), values_(plan.values_at(model, model.values())), data_(std::move(data)) {
    for (std::size_t k = 0; const planned_component& each : plan.components) {
      samplers& own = components_.emplace_back();
      if (each.shape) add_sampler(own, *each.shape);
      if (plan.times && (k == 0 || each.times)) own.times.emplace(*plan.times, each, values_);
      if (data_) {
        for (double& weight : weights[k]) weight = std::max(weight, 1e-300);
        own.rows = boost::random::discrete_distribution<std::size_t>(weights[k]);
      } else {
        add_declared(own, each);
      }
      ++k;
    }
  }

  /// Those of the plan, for so many events of component k. A signal that mixes needs points, and keeps one an event.
  std::vector<data_column> operator()(std::size_t k, std::size_t count, random_stream& random,
                                      const point_source& points = {}, bool is_mirrored = false) const {
    const samplers& own = components_[k];
    data_table table{
        mapped(plan_->columns, [&](const std::string& name) { return data_column{name, real_vector(count)}; })};
    const auto column = [&](const std::string& name) -> real_vector& {
      return table.columns[index_in(plan_->columns, name)].values;
    };
    std::vector<std::size_t> rows(data_ ? count : 0);
    std::ranges::generate(rows, [&] { return own.rows(random); });
    for (auto& [name, values] : table.columns) {
      if (!plan_->is_fitted(name))
        values = data_ ? entries_at(data_->table[name], rows) : declared(name, k, count, random);
    }
    for (const auto& [names, draw] : own.shapes) {
      for (std::size_t a = 0; data_column & drawn : (*draw)(count, random).columns)
        column(names[a++]) = std::move(drawn.values);
    }
    if (!own.times) return std::move(table.columns);
    const auto reader = [&](const char* name) {
      return [values = table.has(name) ? &table[name] : nullptr](std::size_t e) {
        return values != nullptr ? (*values)[e] : 0;
      };
    };
    const std::array read{reader("time_error"), reader("flavour"), reader("mistag"), reader("category")};
    for (std::size_t e = 0; double& time : column("time")) {
      const time_conditions given{read[0](e), read[1](e), read[2](e), static_cast<std::size_t>(read[3](e))};
      time =
          k == 0 ? own.times->of_signal(given, points, is_mirrored, random) : own.times->of_background(given, random);
      ++e;
    }
    return std::move(table.columns);
  }

 private:
  struct samplers {
    /// Each with the columns that it fills.
    std::vector<std::pair<std::vector<std::string>, std::unique_ptr<const event_sampler>>> shapes;
    std::optional<time_sampler> times;
    boost::random::discrete_distribution<std::size_t> rows;
  };

  void add_sampler(samplers& own, const shape& form, const std::string& column = "") const {
    own.shapes.emplace_back(column.empty() ? names_in<observable>(form.axes()) : std::vector{column},
                            std::make_unique<const event_sampler>(spectrum("simulated", quantity(1) * form), values_));
  }

  void add_declared(samplers& own, const planned_component& component) const {
    for (const auto& [name, functions] : plan_->conditionals) {
      if (name != "time_error" && name != "mistag") continue;
      const std::optional<shape>& form = name == "mistag" ? component.simulated.mistag : component.simulated.time_error;
      if (!form || form->axes().size() != 1)
        throw input_error(fmt::format(
            "events without data need a shape of the column '{0}' alone: give the times .simulated = {{.{0} = …}}",
            name));
      add_sampler(own, *form, name);
    }
  }

  /// A signal probability is uniform over all events.
  real_vector declared(const std::string& name, std::size_t k, std::size_t count, random_stream& random) const {
    const simulated_columns& given = plan_->components[k].simulated;
    real_vector shares = given.categories;
    if (name == "category")
      shares.resize(std::get<category_mistags>(plan_->times->mistag).mistags.size(), shares.empty() ? 1 : 0);
    if (name == "flavour") shares = {(1 - given.untagged) / 2, given.untagged, (1 - given.untagged) / 2};
    const boost::random::discrete_distribution<int> draw(shares);
    real_vector values(count);
    for (double& value : values) {
      if (name == plan_->request.probability)
        value = k == 0 ? std::sqrt(random.uniform()) : 1 - std::sqrt(random.uniform());
      if (name == "category" || name == "flavour") value = draw(random) - (name == "flavour" ? 1 : 0);
    }
    return values;
  }

  const column_plan* plan_;
  quantity_values values_;
  std::shared_ptr<const loaded_events> data_;
  std::deque<samplers> components_;
};

}  // namespace amp::detail
