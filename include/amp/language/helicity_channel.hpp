// A channel whose parent or final particles have spin. Its amplitudes are those of the helicity formalism.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/language/channel.hpp>
#include <amp/language/helicity_paths.hpp>
#include <amp/physics/spin_density.hpp>

namespace amp {
namespace detail {

/// Those of the density_elements, for ρ given as a function of its row and column.
inline std::vector<parameter> density_parameters(double spin,
                                                 const std::invocable<std::size_t, std::size_t> auto& rho) {
  std::vector<parameter> all;
  for (const density_element& element : density_elements(spin)) {
    const auto& [row, column, slope] = element.entries[0];
    double value = (complex<double>(rho(row, column)) / slope).re;
    if (row == column) {
      const auto& other = element.entries[1];
      value = (rho(row, row) + (other.row == row ? 0 : 2 * other.slope.re) * rho(other.row, other.row)).real();
    }
    all.push_back(param(element.name, value).bounded(element.name.starts_with("density.share") ? 0 : -1, 1));
  }
  return all;
}

[[gnu::cold]] inline std::vector<parameter> spin_parameters(const particle_properties& parent,
                                                            standard_spin_state state) {
  if (state == standard_spin_state::unstated && parent.spin == 1 && parent.parity < 0 && parent.C < 0)
    throw error_saying(
        {"say how the ", parent.name,
         " is produced: end its channel with .from_beams() for e+e- collisions along z, or with .unpolarised()"});
  return density_parameters(parent.spin, [&](std::size_t r, std::size_t c) -> std::complex<double> {
    if (state == standard_spin_state::from_beams) return r == c && r != 1 ? 0.5 : 0;
    return r == c ? 1 / (2 * parent.spin + 1) : 0;
  });
}

inline std::vector<parameter> spin_parameters(const particle_properties& /*parent*/, std::vector<parameter> given) {
  return given;
}

[[gnu::cold]] inline std::vector<parameter> density_from(const particle_properties& parent,
                                                         const std::vector<std::vector<std::complex<double>>>& rows) {
  const std::size_t size = multiplicity(parent.spin);
  const auto refuse = [&](const std::string& fault) {
    return error_saying({"the density matrix of ", parent.name, " ", fault});
  };
  if (rows.size() != size || std::ranges::any_of(rows, [&](const auto& row) { return row.size() != size; }))
    throw refuse("needs " + std::to_string(size) + " rows and columns");
  double trace = 0;
  for (std::size_t r = 0; r < size; ++r) {
    trace += rows[r][r].real();
    for (std::size_t c = 0; c <= r; ++c) {
      if (!(std::abs(rows[r][c] - std::conj(rows[c][r])) < 1e-9)) throw refuse("is not Hermitian");
    }
  }
  if (!(std::abs(trace - 1) < 1e-3)) throw refuse("has the trace " + number_text(trace) + ", and needs 1");
  return density_parameters(parent.spin, [&](std::size_t r, std::size_t c) { return rows[r][c] / trace; });
}

}  // namespace detail

/// What `channel(…).to(…)` gives where a particle has spin. State is how it holds the parent's spin state.
template <class State, any_particle Parent, any_particle... Final>
class helicity_channel {
  using plain_channel = decay_channel<Parent, Final...>;
  using standard_channel = helicity_channel<detail::standard_spin_state, Parent, Final...>;
  using stated_channel = helicity_channel<std::vector<parameter>, Parent, Final...>;

 public:
  using particle = Parent;
  static constexpr bool has_lineshape = false;
  static constexpr std::size_t size = sizeof...(Final);  ///< Of the final state.

  constexpr explicit helicity_channel(const plain_channel& plain = {}, State state = {})
      : plain_(plain), state_(std::move(state)) {}

  /// @{
  /// As for any channel.
  [[nodiscard]] constexpr helicity_channel with(const conventions& choices) const {
    return helicity_channel(plain_.with(choices), state_);
  }
  [[nodiscard]] constexpr helicity_channel with_masses(double parent, const std::array<double, size>& final) const {
    return helicity_channel(plain_.with_masses(parent, final), state_);
  }
  [[nodiscard]] constexpr helicity_channel with_mass_range(double low, double high) const {
    return helicity_channel(plain_.with_mass_range(low, high), state_);
  }
  /// @}

  /// The default, but for a vector that e⁺e⁻ collisions can make.
  [[nodiscard]] constexpr standard_channel unpolarised() const {
    return standard_channel(plain_, detail::standard_spin_state::unpolarised);
  }

  /// A vector from unpolarised e⁺e⁻ beams along z.
  [[nodiscard]] constexpr standard_channel from_beams() const {
    static_cast<void>(detail::require < Parent::properties.spin == 1, detail::grammar_fault::beams_without_vector,
                      Parent >);
    return standard_channel(plain_, detail::standard_spin_state::from_beams);
  }

  /// A parent of spin ½. Its parameters are "polarisation.x", ".y" and ".z".
  [[nodiscard]] stated_channel polarised(const parameter& x, const parameter& y, const parameter& z) const {
    static_cast<void>(detail::require < Parent::properties.spin == 0.5, detail::grammar_fault::vector_without_half,
                      Parent >);
    std::vector all{x, y, z};
    for (std::size_t k = 0; const detail::density_element& element : detail::density_elements(0.5)) {
      all[k] = detail::narrowed(all[k], -1, 1);
      all[k++].name = element.name;
    }
    return stated_channel(plain_, all);
  }

  /// Its rows and columns run from m = +J down.
  [[nodiscard]] stated_channel with_density(const std::vector<std::vector<std::complex<double>>>& rows) const {
    return stated_channel(plain_, detail::density_from(Parent::properties, rows));
  }

  auto operator[](const auto& option) const { return detail::vertex_builder<helicity_channel>{*this}[option]; }
  auto operator()(const auto&... daughters) const {
    return detail::vertex_builder<helicity_channel>{*this}(daughters...);
  }

 private:
  template <class, int, int, class, bool>
  friend struct detail::vertex_builder;

  template <class Kinds, class... Trees>
  [[nodiscard]] auto finish(std::vector<detail::decay_path> paths) const {
    using namespace detail;
    // NOLINTNEXTLINE(bugprone-branch-clone): only the first mistake is reported
    if constexpr (!are_allowed<true, Trees...>()) {
      return mistake{};
    } else if constexpr (!require<(ends_in<Trees, Final...> && ...), grammar_fault::wrong_final_state, Final...>) {
      return mistake{};
    } else {
      declared_channel declared = plain_.declared();
      declared.helicity_paths = helicity_paths;
      declared.spin_state = spin_parameters(Parent::properties, state_);
      return term<standard_channel, true, kinds_of<Kinds, spin_kind>>(
          declaration_of(std::move(declared), std::move(paths)));
    }
  }

  plain_channel plain_;
  State state_;
};

}  // namespace amp
