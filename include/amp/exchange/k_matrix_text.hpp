// One share of a K-matrix in closed form, by Cramer's rule.
//
// A pole's part of K has rank 1, so both determinants are linear in each x_α = 1/(m_α² − s). They are multiplied out
// here, where the higher powers cancel exactly. The expression then keeps its digits beside a pole.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/exchange/kinematics_text.hpp>
#include <amp/physics/k_matrix.hpp>

namespace amp::detail {

class k_matrix_text {
 public:
  /// `lowest` is the least mass in the events.
  static formula_text of(const k_matrix_formula& formula, std::span<const double> values, double lowest) {
    const k_matrix_text own(formula, values, lowest);
    const formula_text s = formula_text::s();
    const formula_text smooth = formula.source < own.poles_ ? 1.0 : (1 - values[1]) / (s - values[1]);
    return smooth * own.written(own.determinant(true)) / own.written(own.determinant(false));
  }

 private:
  /// The power of each −i adler(s) ρ_j, then of each x_α, and last of (1 − s_K)/(s − s_K).
  using monomial = std::vector<int>;
  using polynomial = std::map<monomial, double>;

  k_matrix_text(const k_matrix_formula& formula, std::span<const double> values, double lowest)
      : matrix_(*formula.matrix),
        source_(formula.source),
        values_(values),
        size_(matrix_.channels.size()),
        poles_(matrix_.poles) {
    if (size_ + poles_ > 14)
      throw input_error("has a K-matrix of over 14 channels and poles, whose expression is too long");
    const formula_text s = formula_text::s();
    const auto& zero = matrix_.adler;
    const formula_text adler = zero ? (1 - zero->pole) * (s - zero->zero) / (s - zero->pole) : 1.0;
    for (const scattering_channel& channel : matrix_.channels) {
      if (channel.density() == nullptr) throw input_error("has a K-matrix with a channel that is a lambda");
      formula_text rho = phase_space_text(*channel.density(), lowest);
      formula_text below = 0.0;
      for (std::size_t k = channel.series().size(); k-- > 0;) below = channel.series()[k] + s * below;
      if (!channel.series().empty()) rho = step(s - 1) * rho + (1 - step(s - 1)) * below / s.to_the(2);
      variables_.push_back(-1_i * adler * rho);
    }
    for (std::size_t pole = 0; pole < poles_; ++pole)
      variables_.push_back(1 / (complex(square(values[2 + pole * (size_ + 1)]), matrix_.epsilon) - s));
    variables_.push_back((1 - values[0]) / (s - values[0]));
  }

  [[nodiscard]] double g(std::size_t pole, std::size_t channel) const {
    return values_[3 + pole * (size_ + 1) + channel];
  }

  [[nodiscard]] monomial product_of(const std::vector<std::size_t>& variables) const {
    monomial powers(variables_.size());
    for (const std::size_t k : variables) ++powers[k];
    return powers;
  }

  /// Of 1 − iKρ. In the numerator the observed channel's column is P.
  [[nodiscard]] polynomial entry(std::size_t i, std::size_t j, bool is_numerator) const {
    if (is_numerator && j == matrix_.observed) {
      if (source_ < poles_) return {{product_of({size_ + source_}), g(source_, i)}};
      return {{product_of({}), i == source_ - poles_ ? 1 : 0}};
    }
    polynomial sum{{product_of({}), i == j ? 1 : 0}};
    for (std::size_t pole = 0; pole < poles_; ++pole) sum[product_of({j, size_ + pole})] = g(pole, i) * g(pole, j);
    for (std::size_t next = 2 + poles_ * (size_ + 1); const auto& pair : matrix_.scattering) {
      if (pair == std::array{i, j} || pair == std::array{j, i}) sum[product_of({j, size_ + poles_})] += values_[next];
      ++next;
    }
    return sum;
  }

  void add_product(polynomial& sum, double sign, const polynomial& a, const polynomial& b) const {
    for (const auto& [first, x] : a) {
      for (const auto& [second, y] : b) {
        monomial powers = first;
        for (std::size_t k = 0; k < powers.size(); ++k) powers[k] += second[k];
        if (x * y != 0 && std::ranges::count(std::span(powers).subspan(size_, poles_), 2) == 0)
          sum[powers] += sign * x * y;
      }
    }
  }

  /// By Laplace's expansion. minors[rows] is that of those rows in the first columns.
  [[nodiscard]] polynomial determinant(bool is_numerator) const {
    std::vector<polynomial> minors(std::size_t{1} << size_);
    minors[0] = {{product_of({}), 1}};
    for (std::size_t rows = 1; rows < minors.size(); ++rows) {
      for (std::size_t i = 0; i < size_; ++i) {
        if ((rows >> i) % 2 == 0) continue;
        add_product(minors[rows], std::popcount(rows >> i) % 2 == 1 ? 1 : -1,
                    entry(i, std::popcount(rows) - 1, is_numerator), minors[rows - (std::size_t{1} << i)]);
      }
    }
    return minors.back();
  }

  /// In Horner's form, from variable k on.
  [[nodiscard]] formula_text written(const polynomial& terms, std::size_t k = 0) const {
    if (terms.empty() || k == variables_.size()) return terms.empty() ? 0 : terms.begin()->second;
    std::vector<polynomial> by_power(size_ + 1);
    for (const auto& term : terms) by_power[term.first[k]].insert(term);
    formula_text sum = 0.0;
    for (std::size_t power = by_power.size(); power-- > 0;) sum = written(by_power[power], k + 1) + variables_[k] * sum;
    return sum;
  }

  const k_matrix_formula::layout& matrix_;
  std::size_t source_;
  std::span<const double> values_;
  std::size_t size_;
  std::size_t poles_;
  std::vector<formula_text> variables_;
};

}  // namespace amp::detail
