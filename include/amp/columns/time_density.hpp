// The densities in the decay time, given an event's tag and its error. With E₁,₂ = e^{−(1 ± y)t/τ}, E = e^{−(1 +
// ix)t/τ} and A₁,₂ = A ± (q/p) Ā, the rates of a P⁰ and of a P̄⁰ are
//
//   even + odd   and   |p/q|² (even − odd),   where even = E₁|A₁|² + E₂|A₂|² and odd = 2 Re(E A₁ conj(A₂)).
//
// Each exponential is smeared by the resolution. The normalisation is the same formula, of the exponentials' integrals
// and the products' means. Where those integrals depend on the event's error they are interpolated in it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <vector>

#include <amp/columns/column_plan.hpp>
#include <amp/columns/event_graph.hpp>
#include <amp/columns/time_window.hpp>

namespace amp::detail {

/// The mixing in one form, whichever it was given in.
struct mixing_rates {
  quantity gamma;
  quantity frequency = 0;   ///< x Γ
  quantity difference = 0;  ///< y Γ
  bool has_one_width;

  explicit mixing_rates(const meson_mixing& given)
      : gamma(1 / quantity(given.lifetime)), has_one_width(!given.y && !given.delta_gamma) {
    if (given.x) frequency = gamma * *given.x;
    if (given.y) difference = gamma * *given.y;
    if (given.delta_m) frequency = -1 * quantity(*given.delta_m);
    if (given.delta_gamma) difference = 0.5 * quantity(*given.delta_gamma);
  }
};

/// The share of Gaussian g.
inline quantity share_of(const std::vector<time_gaussian>& resolution, std::size_t g) {
  if (g > 0) return *resolution[g].share;
  quantity rest = 1;
  for (std::size_t other = 1; other < resolution.size(); ++other) rest = rest - *resolution[other].share;
  return rest;
}

/// Whether the model's own amplitude is that of the P̄⁰.
inline bool is_antiparticle(const reaction& process) {
  return process.parent.name.find("bar") != std::string_view::npos;
}

/// The errors at which the normalisation is known, and each one's weight at any other. They are Chebyshev's points in
/// asinh(error/typical), which is linear for small errors and follows a long tail.
class error_nodes {
 public:
  error_nodes() = default;

  error_nodes(double least, double typical, double greatest) : typical_(typical) {
    const double low = std::asinh(least / typical);
    const double high = std::asinh(greatest / typical);
    points_.resize(high > low + 1e-9 ? static_cast<std::size_t>(8 + 4 * (high - low)) : 1);
    for (std::size_t n = 0; n < points_.size(); ++n)
      points_[n] = std::lerp(
          low, high, (1 - std::cos(std::numbers::pi * static_cast<double>(n) / std::max<double>(size() - 1, 1))) / 2);
  }

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] double error(std::size_t n) const { return typical_ * std::sinh(points_[n]); }

  /// By the barycentric formula.
  void fill(const column& errors, column* weights) const {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack ratio = errors.load(i) / typical_;
      const pack x = min(max(log(ratio + sqrt(1.0 + ratio * ratio)), points_.front()), points_.back());
      pack total = 0.0;
      for (std::size_t n = 0; n < size(); ++n) {
        const double sign = (n % 2 == 0 ? 1 : -1) * (n == 0 || n + 1 == size() ? 0.5 : 1);
        weights[n].store(i, sign / select(abs(x - points_[n]) > 1e-30, x - points_[n], 1e-30));
        total += weights[n].load(i);
      }
      for (std::size_t n = 0; n < size(); ++n) weights[n].store(i, weights[n].load(i) / total);
    }
  }

 private:
  double typical_ = 0;
  real_vector points_{0};
};

class time_density {
 public:
  /// The graph and the declaration outlive it.
  time_density(event_graph& graph, const decay_times& times, error_nodes nodes)
      : graph_(graph), times_(times), nodes_(std::move(nodes)) {}

  struct ratio {
    graph_value density;
    graph_value integral;
  };

  /// From |A|², |Ā|², and the real and imaginary parts of conj(A) Ā, at the event and as means over the accepted ones.
  ratio of_signal(const std::array<graph_value, 4>& products, const std::array<quantity, 4>& means) {
    const meson_mixing& mixing = times_.mixing;
    const quantity r = mixing.q_over_p;
    const std::array lambda{r * r, function_of([](auto size, auto phi) { return size * cos(phi); }, r, mixing.phi),
                            function_of([](auto size, auto phi) { return size * sin(phi); }, r, mixing.phi)};
    const std::array<std::vector<decay_law>, 3> laws = laws_of(mixing_rates(mixing));
    const auto [oscillating_re, oscillating_im] = smeared(laws[2], times_.resolution);
    const graph_value first = smeared(laws[0], times_.resolution)[0];
    const graph_value second = laws[1].empty() ? first : smeared(laws[1], times_.resolution)[0];
    const auto [even, odd] = even_and_odd<graph_value>(products, {first, second, oscillating_re, oscillating_im},
                                                       {graph_(lambda[0]), graph_(lambda[1]), graph_(lambda[2])});

    const time_window window(*times_.range, times_.acceptance);
    const auto [even_integral, odd_integral] = interpolated<2>(window, [&](double error) {
      const auto of = [&](std::size_t k, bool imaginary) {
        return integral(window, laws[k], times_.resolution, error, imaginary);
      };
      const quantity of_first = of(0, false);
      return even_and_odd<quantity>(
          means, {of_first, laws[1].empty() ? of_first : of(1, false), of(2, false), of(2, true)}, lambda);
    });
    const auto [particle, antiparticle] = flavour_weights(lambda[0]);
    const graph_value total = (particle + antiparticle) * even_integral + (particle - antiparticle) * odd_integral;
    const graph_value rate = (particle + antiparticle) * even + (particle - antiparticle) * odd;
    return {acceptance(window) * rate * reciprocal(total), total};
  }

  graph_value of_background(const background_times& given) {
    const std::vector<time_gaussian>& resolution = *given.resolution;
    const time_window window(*times_.range, {});
    const quantity prompt = given.prompt_share ? quantity(*given.prompt_share) : quantity(given.lifetime ? 0 : 1);
    std::vector<std::pair<quantity, std::vector<decay_law>>> parts;
    if (given.prompt_share || !given.lifetime) parts.emplace_back(prompt, std::vector<decay_law>(1));
    if (given.lifetime) {
      const quantity rate = 1 / quantity(*given.lifetime);
      parts.emplace_back((1 - prompt) * rate * (times_.two_sided ? 0.5 : 1), on_its_sides({rate}, {rate}));
    }
    graph_value density;
    for (const auto& [weight, laws] : parts) density = density + graph_(weight) * smeared(laws, resolution)[0];
    if (window.is_whole()) return density;
    const auto [total] = interpolated<1>(window, [&](double error) {
      return std::array{sum_of(mapped(parts, [&](const auto& part) {
        return part.first * integral(window, part.second, resolution, error, false);
      }))};
    });
    return density * reciprocal(total);
  }

 private:
  /// `decays` are E₁, E₂, and the two parts of E. `lambda` has |q/p|², and the two parts of q/p.
  template <class T>
  static std::array<T, 2> even_and_odd(const std::array<T, 4>& products, const std::array<T, 4>& decays,
                                       const std::array<T, 3>& lambda) {
    const T other = lambda[0] * products[1];
    const T re = lambda[1] * products[2] - lambda[2] * products[3];
    const T im = lambda[1] * products[3] + lambda[2] * products[2];
    return {(decays[0] + decays[1]) * (products[0] + other) + T(2) * ((decays[0] - decays[1]) * re),
            T(2) * (decays[2] * (products[0] - other)) - T(4) * (decays[3] * im)};
  }

  [[nodiscard]] std::vector<decay_law> on_its_sides(const decay_law& later, decay_law earlier) const {
    earlier.side = -1;
    return times_.two_sided ? std::vector{later, earlier} : std::vector{later};
  }

  /// Those of E₁, E₂ and E. Before the time 0, x and y change their signs. With one width E₂ has none.
  [[nodiscard]] std::array<std::vector<decay_law>, 3> laws_of(const mixing_rates& rates) const {
    const decay_law first{rates.gamma + rates.difference};
    const decay_law second{rates.gamma - rates.difference};
    return {on_its_sides(first, second), rates.has_one_width ? std::vector<decay_law>{} : on_its_sides(second, first),
            on_its_sides({rates.gamma, rates.frequency}, {rates.gamma, -1 * rates.frequency})};
  }

  /// The real and the imaginary part of the sum of these laws.
  std::array<graph_value, 2> smeared(const std::vector<decay_law>& laws, const std::vector<time_gaussian>& resolution) {
    std::array<graph_value, 2> sum;
    for (std::size_t g = 0; g < std::max<std::size_t>(resolution.size(), 1); ++g) {
      graph_value offset = graph_.input("time");
      graph_value width;
      if (!resolution.empty()) {
        offset = offset - graph_(resolution[g].bias);
        if (resolution[g].bias_scale) offset = offset - graph_(*resolution[g].bias_scale) * graph_.input("time_error");
        if (resolution[g].width) width = graph_(*resolution[g].width);
        if (resolution[g].scale) width = width + graph_(*resolution[g].scale) * graph_.input("time_error");
      }
      const graph_value share = resolution.size() > 1 ? graph_(share_of(resolution, g)) : 1;
      for (const decay_law& law : laws) {
        for (std::size_t k = 0; const graph_value& part : smeared(law, law.side * offset, width)) {
          sum[k] = sum[k] + share * part;
          ++k;
        }
      }
    }
    return sum;
  }

  /// The width has no terms if there is no resolution.
  std::vector<graph_value> smeared(const decay_law& law, const graph_value& offset, const graph_value& width) {
    if (!law.rate) {
      const graph_value inverse = reciprocal(width);
      const graph_value pull = offset * inverse;
      return {gaussian_height * (inverse * exponential_of(-0.5 * (pull * pull)))};
    }
    const bool is_sharp = width.terms.empty();
    const std::vector<graph_value> arguments{graph_(*law.rate), law.frequency ? graph_(*law.frequency) : 1, offset,
                                             is_sharp ? 1 : width};
    const bool oscillates = law.frequency.has_value();
    const auto nodes = mapped(arguments, [&](const graph_value& each) { return graph_.node_of(each); });
    const auto bind = [=](const jet_request& request) -> node_kernel {
      return [=](std::span<const column* const> values, column* out) {
        const column& u = *values[nodes[2]];
        const column* s = is_sharp ? nullptr : values[nodes[3]];
        oscillates ? fill_jets(complex<pack>(request.values[0], request.values[1]), u, s, request, out)
                   : fill_jets(pack(request.values[0]), u, s, request, out);
      };
    };
    const auto write = [=](const jet_request& request, std::span<const symbol* const> values, symbol* out) {
      const auto with_rate = [&]<class T>(const T& r) {
        const decay_jet<T> jet(r, *values[nodes[2]], is_sharp ? 0.0 : *values[nodes[3]], is_sharp, request.with_second);
        for_each_entry(jet, request, [&](std::size_t entry, const symbol& value) { out[entry] = value; });
      };
      oscillates ? with_rate(complex(*values[nodes[0]], *values[nodes[1]])) : with_rate(*values[nodes[0]]);
    };
    return graph_.add_function(arguments, oscillates ? 2 : 1, bind, write);
  }

  template <plain_or_complex T>
  [[gnu::flatten]] static void fill_jets(const T& r, const column& u, const column* s, const jet_request& request,
                                         column* out) {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const decay_jet<T> jet(r, u.load(i), s != nullptr ? s->load(i) : 0.0, s == nullptr, request.with_second);
      for_each_entry(jet, request, [&](std::size_t entry, pack value) { out[entry].store(i, value); });
    }
  }

  /// Of the local jets by Re r, Im r, u and s. A derivative by Im r is i times that by r.
  template <plain_or_complex T>
  static void for_each_entry(const decay_jet<T>& jet, const jet_request& request,
                             const std::invocable<std::size_t, typename decay_jet<T>::Real> auto& take) {
    const auto place = [&](std::size_t k) { return std::max<std::size_t>(request.moving[k], 1) - 1; };
    const auto store = [&](std::size_t entry, T value, int turns) {
      if constexpr (is_complex<T>) {
        for (; turns > 0; --turns) value = {-value.im, value.re};
        take(request.size() + entry, value.im);
      }
      take(entry, real_part(value));
    };
    store(0, jet.value, 0);
    for (std::size_t a = 0; a < request.moving.size(); ++a) {
      const int turns = request.moving[a] == 1 ? 1 : 0;
      store(jet_request::first(a), jet.first[place(a)], turns);
      for (std::size_t b = 0; request.with_second && b <= a; ++b)
        store(request.second(a, b), jet.second[place(a)][place(b)], turns + (request.moving[b] == 1 ? 1 : 0));
    }
  }

  static quantity integral(const time_window& window, const std::vector<decay_law>& laws,
                           const std::vector<time_gaussian>& resolution, double error, bool imaginary) {
    const bool is_smeared = !resolution.empty() && !window.is_whole();
    std::vector<quantity> parts;
    for (const decay_law& law : laws) {
      if (!is_smeared) parts.push_back(window.integral(law, 0, 0, imaginary));
      for (std::size_t g = 0; is_smeared && g < resolution.size(); ++g) {
        const quantity width =
            quantity(resolution[g].width.value_or(0)) + error * quantity(resolution[g].scale.value_or(0));
        const quantity bias = quantity(resolution[g].bias) + error * quantity(resolution[g].bias_scale.value_or(0));
        parts.push_back(share_of(resolution, g) * window.integral(law, bias, width, imaginary));
      }
    }
    return sum_of(parts);
  }

  /// Some quantities at each event's error.
  template <std::size_t Count>
  std::array<graph_value, Count> interpolated(const time_window& window,
                                              const std::function<std::array<quantity, Count>(double)>& at) {
    const bool varies = !window.is_whole() && nodes_.size() > 1;
    if (varies && weights_.empty())
      weights_ = graph_.add_inputs({nodes_.size(), [nodes = nodes_](const event_block& block, column* out) {
                                      nodes.fill(block["time_error"], out);
                                    }});
    std::array<graph_value, Count> sums;
    for (std::size_t n = 0; n < (varies ? nodes_.size() : 1); ++n) {
      const std::array<quantity, Count> values = at(nodes_.error(n));
      for (std::size_t k = 0; k < Count; ++k) sums[k] = sums[k] + (varies ? weights_[n] : 1) * graph_(values[k]);
    }
    return sums;
  }

  graph_value acceptance(const time_window& window) {
    if (window.splines().empty()) return 1;
    const auto fill = [splines = window.splines()](const event_block& block, column* out) {
      const column& times = block["time"];
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        const auto pieces = splines[0].locate(times.load(i));
        for (std::size_t j = 0; j < splines.size(); ++j) out[j].store(i, splines[j].in_pieces(pieces, times.load(i)));
      }
    };
    graph_value sum;
    for (std::size_t j = 0; const graph_value& spline : graph_.add_inputs({window.splines().size(), fill}))
      sum = sum + spline * graph_(window.values()[j++]);
    return sum;
  }

  /// The tag q, and the mistag and its difference as sums of coefficient · q · function of the event.
  struct tag_term {
    quantity mistag;
    quantity difference;
    graph_value function;
  };

  std::vector<tag_term> tag_terms(const graph_value& tag) {
    if (const auto* calibration = std::get_if<calibrated_mistag>(&times_.mistag)) {
      return {{calibration->p0, calibration->delta_p0, tag},
              {calibration->p1, calibration->delta_p1, tag * (graph_.input("mistag") - calibration->mean)}};
    }
    const auto& [mistags, differences] = std::get<category_mistags>(times_.mistag);
    if (mistags.size() == 1) return {{mistags[0], differences[0], tag}};
    const auto fill = [count = mistags.size()](const event_block& block, column* out) {
      std::fill_n(out, count, column{});
      for (std::size_t lane = 0; lane < block_size; ++lane)
        out[static_cast<std::size_t>(block["category"].lanes[lane])].lanes[lane] = block["flavour"].lanes[lane];
    };
    std::vector<tag_term> terms;
    for (const graph_value& own : graph_.add_inputs({mistags.size(), fill}))
      terms.push_back({mistags[terms.size()], differences[terms.size()], own});
    return terms;
  }

  /// Of even + odd and of even − odd. A true ±1 gives the tag q with a chance that goes as 1 ± q (1 − 2 ω±).
  std::array<graph_value, 2> flavour_weights(const quantity& squared_ratio) {
    const graph_value tag = graph_.input("flavour");
    const std::vector<tag_term> terms = tag_terms(tag);
    std::array<graph_value, 2> weights;
    for (const double flavour : {1, -1}) {
      const double sign = times_.two_sided ? -flavour : flavour;
      const quantity produced =
          (1 - flavour * quantity(times_.production_asymmetry)) / (flavour > 0 ? 1 : squared_ratio);
      graph_value& weight = weights[flavour > 0 ? 0 : 1] = graph_(produced) + sign * (graph_(produced) * tag);
      for (const auto& [mistag, difference, function] : terms)
        weight = weight - graph_(produced * (2 * sign * mistag + difference)) * function;
      weight = {&graph_, graph_.node_of(weight)};
    }
    return weights;
  }

  event_graph& graph_;
  const decay_times& times_;
  error_nodes nodes_;
  std::vector<graph_value> weights_;
};

}  // namespace amp::detail
