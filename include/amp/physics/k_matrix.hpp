// A K-matrix with a production vector (Aitchison's P-vector), in GeV. The lineshape is one element of
//
//   F = (1 − i K ρ)⁻¹ P
//   K_ij = [Σ_α g_αi g_αj / (m_α² − s) + f_ij (1 − s_K)/(s − s_K)] · adler(s)
//   P_j  =  Σ_α β_α g_αj / (m_α² − s) + f_j (1 − s_P)/(s − s_P)
//
// with ρ diagonal. F is linear in the β_α and f_j, which are couplings. Each m_α² may have an imaginary part ε.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/physics/lineshape_sum.hpp>
#include <amp/physics/scattering_channel.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {

/// adler(s) = (1 − pole)(s − zero)/(s − pole).
struct adler_zero {
  double zero;
  double pole;
};

/// Holds a place in a production_vector. It adds no term and no parameter.
inline const coupling not_produced = coupling(0, 0).fixed().named("not produced");

/// How the channels of a K-matrix are produced. A list may stop early: the rest is 0.
struct production_vector {
  std::vector<coupling> poles = {};     ///< β, called RESONANCE_beta1 and so on unless they have names.
  std::vector<coupling> channels = {};  ///< f_j, called RESONANCE_f_prod1 and so on.
  parameter s_production = -0.07;       ///< s_P.
  std::size_t observed = 0;             ///< The channel in which the resonance is seen, from 0.
};

namespace detail {

/// One β or f_j's share of F. Its parameters are s_K, s_P, then each pole's mass and couplings, then the f_ij.
struct k_matrix_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool needs_double = true;
  static constexpr std::size_t most_channels = 8;

  struct layout {
    std::vector<scattering_channel> channels;
    std::size_t poles;
    std::vector<std::array<std::size_t, 2>> scattering;  ///< The (i, j) of each f_ij.
    std::optional<adler_zero> adler;
    std::size_t observed;
    double epsilon;
  };

  std::shared_ptr<const layout> matrix;
  std::size_t source;  ///< A pole, or the number of poles plus a channel.

  [[nodiscard]] std::size_t cache_size() const { return 2 * matrix->channels.size(); }

  template <class... Inlined>
  void fill_cache(const any_vertex_point auto& x, any_cache auto cache) const {
    for (std::size_t c = 0; c < matrix->channels.size(); ++c)
      cache.set_complex(2 * c, matrix->channels[c].at<Inlined...>(x.s));
  }

  /// See kernel_family.
  [[nodiscard]] std::pair<const void*, std::size_t> family() const { return {matrix.get(), source}; }

  template <class Parameter>
  struct bound {
    const k_matrix_formula* formula;
    std::span<const Parameter> values;

    [[nodiscard]] auto common_part(const any_vertex_point auto& x, any_cache auto cache) const {
      return formula->observed_row(values, x.s, cache);
    }
    [[nodiscard]] auto member(std::size_t of, const any_vertex_point auto& x, const auto& row) const {
      return formula->share(values, of, x.s, row);
    }
    auto operator()(const any_vertex_point auto& x, any_cache auto cache) const {
      return member(formula->source, x, common_part(x, cache));
    }
  };

  template <class Parameter>
  [[nodiscard]] bound<Parameter> bind(const auto& /*vertex*/, std::span<const Parameter> values) const {
    return {this, values};
  }

 private:
  template <class T>
  using square_array = std::array<std::array<T, most_channels + 1>, most_channels>;

  /// 1/(m² − s). F is finite on a pole, but K is not: s is kept 1e-8 off it, which costs as much as rounding.
  static auto propagator(const real_number auto& mass, const real_number auto& s) {
    const auto distance = square(mass) - s;
    return 1.0 / (distance + select(abs(distance) < 1e-8, 1e-8 - value_of(distance), 0.0));
  }

  /// 1/(m² + iε − s).
  template <real_number Parameter, real_number Number, class T = common_number<Parameter, Number>>
  [[nodiscard]] complex<T> shifted_propagator(const Parameter& mass, const Number& s) const {
    const T distance = square(mass) - s;
    const T inverse_norm = 1.0 / (square(distance) + square(matrix->epsilon));
    return {distance * inverse_norm, -matrix->epsilon * inverse_norm};
  }

  /// Its real part, or the imaginary part that ε gives it.
  template <class Parameter, real_number Number, class T = common_number<Parameter, Number>>
  [[nodiscard]] square_array<T> k_of(std::span<const Parameter> values, const Number& s, bool is_imaginary) const {
    const std::size_t n = matrix->channels.size();
    const Number adler =
        matrix->adler ? (1 - matrix->adler->pole) * (s - matrix->adler->zero) / (s - matrix->adler->pole) : Number(1.0);
    const auto of_pole = [&](const Parameter& mass) -> T {
      if (matrix->epsilon == 0) return propagator(mass, s);
      const complex<T> shifted = shifted_propagator(mass, s);
      return is_imaginary ? shifted.im : shifted.re;
    };
    square_array<T> k;
    for (std::size_t i = 0; i < n; ++i) std::fill_n(k[i].begin(), n, T(0.0));
    for (std::size_t pole = 0; pole < matrix->poles; ++pole) {
      const auto g = values.subspan(3 + pole * (n + 1), n);
      const T strength = adler * of_pole(values[2 + pole * (n + 1)]);
      for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j <= i; ++j) k[i][j] = k[j][i] = k[i][j] + g[i] * g[j] * strength;
      }
    }
    if (is_imaginary) return k;
    const T smooth = adler * (1.0 - values[0]) / (s - values[0]);
    for (std::size_t next = 2 + matrix->poles * (n + 1); const auto& [i, j] : matrix->scattering) {
      k[i][j] = k[j][i] = k[i][j] + values[next++] * smooth;
    }
    return k;
  }

  /// Adds ρ Im K to 1 − iρK.
  template <class T, class Parameter, real_number Number>
  void add_imaginary_k(square_array<complex<T>>& system, std::span<const Parameter> values, const Number& s,
                       any_cache auto cache) const {
    const square_array<T> k = k_of(values, s, true);
    for (std::size_t i = 0; i < matrix->channels.size(); ++i) {
      for (std::size_t j = 0; j < matrix->channels.size(); ++j)
        system[i][j] = system[i][j] + k[i][j] * complex(cache[2 * i], cache[2 * i + 1]);
    }
  }

  /// That of (1 − iKρ)⁻¹, from (1 − iρK) R = e. The first open channels go first, which keeps the pivots off zero.
  template <class Parameter, real_number Number, class T = common_number<Parameter, Number>>
  [[nodiscard, gnu::noinline, gnu::flatten]] std::array<complex<T>, most_channels> observed_row(
      std::span<const Parameter> values, const Number& s, any_cache auto cache) const {
    const std::size_t n = matrix->channels.size();
    const square_array<T> k = k_of(values, s, false);
    square_array<complex<T>> system;
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j)
        system[i][j] = k[i][j] * complex(cache[2 * i + 1], -cache[2 * i]) + (i == j ? 1.0 : 0.0);
      system[i][n] = i == matrix->observed ? 1.0 : 0.0;
    }
    if (matrix->epsilon != 0) add_imaginary_k(system, values, s, cache);
    for (std::size_t p = 0; p < n; ++p) {
      const complex<T> inverse = 1.0 / system[p][p];
      for (std::size_t j = p + 1; j <= n; ++j) system[p][j] = system[p][j] * inverse;
      for (std::size_t i = p + 1; i < n; ++i) {
        for (std::size_t j = p + 1; j <= n; ++j) system[i][j] = system[i][j] - system[i][p] * system[p][j];
      }
    }
    std::array<complex<T>, most_channels> row;
    for (std::size_t i = n; i-- > 0;) {
      row[i] = system[i][n];
      for (std::size_t j = i + 1; j < n; ++j) row[i] = row[i] - system[i][j] * row[j];
    }
    return row;
  }

  /// That row times the part of P that comes from one source.
  template <class Parameter, real_number Number, class T>
  [[nodiscard]] complex<T> share(std::span<const Parameter> values, std::size_t of, const Number& s,
                                 const std::array<complex<T>, most_channels>& row) const {
    const std::size_t n = matrix->channels.size();
    if (of >= matrix->poles) return row[of - matrix->poles] * ((1.0 - values[1]) / (s - values[1]));
    const auto pole = values.subspan(2 + of * (n + 1), n + 1);
    complex<T> sum = 0.0;
    for (std::size_t i = 0; i < n; ++i) sum = sum + row[i] * pole[1 + i];
    return matrix->epsilon == 0 ? sum * propagator(pole[0], s) : sum * shifted_propagator(pole[0], s);
  }
};

/// The same, where the types of the channels that are lambdas are known.
template <class... Functions>
struct inlined_k_matrix_formula : k_matrix_formula {
  void fill_cache(const any_vertex_point auto& x, any_cache auto cache) const {
    k_matrix_formula::fill_cache<Functions...>(x, cache);
  }
};

}  // namespace detail

/// The constants become fixed parameters of their resonance: mass1, g1_2, f1_2, s_scattering, s_production.
struct k_matrix {
  /// A bare pole of K.
  struct pole {
    parameter mass;
    std::vector<parameter> couplings;  ///< g, to each channel.
  };

  /// ρ(s) of each channel, lightest first: `phase_space(pi_plus, pi_minus)`, or a lambda of s.
  std::vector<scattering_channel> channels;
  std::vector<pole> poles;
  /// Row i holds f_ii, f_i(i+1) and so on, as far as they are not 0.
  std::vector<std::vector<parameter>> scattering = {};
  parameter s_scattering = -1.0;  ///< s_K.
  std::optional<adler_zero> adler = {};
  double epsilon = 0;  ///< The imaginary part of each m_α², in GeV². AmpGen has 1e-6.

  /// The lineshape. The production couplings set its size and phase, so fix the coupling of its term.
  lineshape_sum<detail::k_matrix_formula> operator()(const production_vector& production) const {
    return shares_as<detail::k_matrix_formula>(production);
  }

  /// The same matrix, for a bound model to inline these lambdas among its channels.
  template <channel_function... Functions>
  [[nodiscard]] auto inlining(const Functions&... /*lambdas*/) const {
    if (!(std::ranges::any_of(channels, &scattering_channel::is<std::decay_t<Functions>>) && ...))
      throw input_error("inlining() was given a function that is no channel of this K-matrix");
    return [matrix = *this](const production_vector& production) {
      return matrix.shares_as<detail::inlined_k_matrix_formula<std::decay_t<Functions>...>>(production);
    };
  }

 private:
  template <std::derived_from<detail::k_matrix_formula> Formula>
  [[nodiscard]] lineshape_sum<Formula> shares_as(const production_vector& production) const {
    check(production);
    auto shared = std::make_shared<detail::k_matrix_formula::layout>(
        detail::k_matrix_formula::layout{channels, poles.size(), {}, adler, production.observed, epsilon});
    std::vector<parameter> constants;
    const auto add = [&](const std::string& name, const parameter& given) {
      constants.push_back(detail::in_place_of(param(name, 0), given));
    };
    const auto number = [](std::size_t k) { return std::to_string(k + 1); };
    add("s_scattering", s_scattering);
    add("s_production", production.s_production);
    for (std::size_t a = 0; a < poles.size(); ++a) {
      add("mass" + number(a), poles[a].mass);
      for (std::size_t i = 0; i < channels.size(); ++i) add("g" + number(a) + "_" + number(i), poles[a].couplings[i]);
    }
    for (std::size_t i = 0; i < scattering.size(); ++i) {
      for (std::size_t j = i; j < i + scattering[i].size(); ++j) {
        add("f" + number(i) + "_" + number(j), scattering[i][j - i]);
        shared->scattering.push_back({i, j});
      }
    }
    std::vector<weighted_lineshape<Formula>> shares;
    const auto add_share = [&](const coupling& weight, std::size_t source, const std::string& origin) {
      if (weight.name() == not_produced.name()) return;
      const Formula formula{detail::k_matrix_formula{{}, shared, source}};
      const lineshape_expression<Formula> shape{formula, constants, "K-matrix from " + origin};
      shares.push_back({weight, shape});
    };
    for (std::size_t a = 0; a < production.poles.size(); ++a) {
      add_share(production.poles[a].named_by_default("_beta" + number(a)), a, "pole " + number(a));
    }
    for (std::size_t j = 0; j < production.channels.size(); ++j) {
      add_share(production.channels[j].named_by_default("_f_prod" + number(j)), poles.size() + j,
                "channel " + number(j));
    }
    return detail::sum_of_list(std::move(shares));
  }

  void check(const production_vector& production) const {
    const std::size_t n = channels.size();
    const auto require = [](bool holds, const std::string& rule) {
      if (!holds) throw input_error("a K-matrix needs " + rule);
    };
    require(n > 0 && n <= detail::k_matrix_formula::most_channels, "1 to 8 channels");
    for (const auto& p : poles) require(p.couplings.size() == n, "one coupling of each pole to each channel");
    for (std::size_t i = 0; i < scattering.size(); ++i)
      require(i + scattering[i].size() <= n, "its f_ij from the diagonal on");
    require(production.poles.size() <= poles.size() && production.channels.size() <= n,
            "no more production couplings than poles and channels");
    const auto has_coupling = [](const std::vector<coupling>& list) {
      return std::ranges::any_of(list, [](const coupling& c) { return c.name() != not_produced.name(); });
    };
    require(has_coupling(production.poles) || has_coupling(production.channels), "a production coupling");
    require(production.observed < n, "the observed channel among its channels");
  }
};

}  // namespace amp
