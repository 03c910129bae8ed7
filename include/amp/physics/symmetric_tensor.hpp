// A symmetric Lorentz tensor of rank N, stored as the polynomial T(u) = T^{μ…ν} u_μ … u_ν.
//
// Then the symmetrised product is the product of polynomials, and fixing an index is a derivative. Rank 3 has 20
// coefficients in place of 64 components. Every loop runs over a constant table and unrolls.
#pragma once

#include <array>
#include <cstddef>

#include <amp/physics/four_vector.hpp>

namespace amp::detail {

/// g_{μμ}.
constexpr double metric(std::size_t mu) { return mu == 0 ? 1.0 : -1.0; }

/// The powers of u_0 to u_3 in a monomial.
using exponents = std::array<std::size_t, 4>;

/// A monomial's index among those of its degree.
constexpr std::size_t monomial_index(const exponents& e) {
  const std::size_t a = e[1] + e[2] + e[3];
  const std::size_t b = e[2] + e[3];
  return a * (a + 1) * (a + 2) / 6 + b * (b + 1) / 2 + e[3];
}

constexpr std::size_t monomial_count(int rank) { return (rank + 1) * (rank + 2) * (rank + 3) / 6; }

template <int Rank>
inline constexpr auto monomials = [] {
  std::array<exponents, monomial_count(Rank)> all{};
  for (std::size_t a = 0; a <= std::size_t{Rank}; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      for (std::size_t c = 0; c <= b; ++c) {
        const exponents e{Rank - a, a - b, b - c, c};
        all[monomial_index(e)] = e;
      }
    }
  }
  return all;
}();

/// product_index<M, N>[i][j] is the index of monomial i of degree M times monomial j of degree N.
template <int M, int N>
inline constexpr auto product_index = [] {
  std::array<std::array<std::size_t, monomial_count(N)>, monomial_count(M)> table{};
  for (std::size_t i = 0; i < monomial_count(M); ++i) {
    for (std::size_t j = 0; j < monomial_count(N); ++j) {
      exponents e = monomials<M>[i];
      for (std::size_t mu = 0; mu < 4; ++mu) e[mu] += monomials<N>[j][mu];
      table[i][j] = monomial_index(e);
    }
  }
  return table;
}();

template <real_number T, int Rank>
struct symmetric_tensor {
  static constexpr std::size_t size = monomial_count(Rank);

  std::array<T, size> c{};

  friend symmetric_tensor operator+(symmetric_tensor x, const symmetric_tensor& y) {
#pragma GCC unroll 20
    for (std::size_t i = 0; i < size; ++i) x.c[i] = x.c[i] + y.c[i];
    return x;
  }

  friend symmetric_tensor operator*(const T& scale, symmetric_tensor x) {
#pragma GCC unroll 20
    for (std::size_t i = 0; i < size; ++i) x.c[i] = scale * x.c[i];
    return x;
  }
};

template <real_number T>
symmetric_tensor<T, 1> as_tensor(const four_vector<T>& v) {
  return {{v.E, v.px, v.py, v.pz}};
}

/// The symmetrised outer product.
template <class T, int M, int N>
symmetric_tensor<T, M + N> operator*(const symmetric_tensor<T, M>& x, const symmetric_tensor<T, N>& y) {
  if constexpr (M == 0) {
    return x.c[0] * y;
  } else if constexpr (N == 0) {
    return y.c[0] * x;
  } else {
    symmetric_tensor<T, M + N> product;
#pragma GCC unroll 10
    for (std::size_t i = 0; i < x.size; ++i) {
#pragma GCC unroll 10
      for (std::size_t j = 0; j < y.size; ++j) {
        T& sum = product.c[product_index<M, N>[i][j]];
        sum = sum + x.c[i] * y.c[j];
      }
    }
    return product;
  }
}

/// T^{μ…} with its first index fixed to Mu: (∂T/∂u_μ) / N.
template <std::size_t Mu, class T, int N>
symmetric_tensor<T, N - 1> slice(const symmetric_tensor<T, N>& x) {
  symmetric_tensor<T, N - 1> result;
#pragma GCC unroll 20
  for (std::size_t i = 0; i < result.size; ++i) {
    result.c[i] = (static_cast<double>(monomials<N - 1>[i][Mu] + 1) / N) * x.c[product_index<N - 1, 1>[i][Mu]];
  }
  return result;
}

/// Contracts `Pairs` indices of x with as many of y, and symmetrises the rest.
template <int Pairs, class T, int M, int N>
symmetric_tensor<T, M + N - 2 * Pairs> contract(const symmetric_tensor<T, M>& x, const symmetric_tensor<T, N>& y) {
  if constexpr (Pairs == 0) {
    return x * y;
  } else {
    return contract<Pairs - 1>(slice<0>(x), slice<0>(y)) +
           T(-1.0) * (contract<Pairs - 1>(slice<1>(x), slice<1>(y)) + contract<Pairs - 1>(slice<2>(x), slice<2>(y)) +
                      contract<Pairs - 1>(slice<3>(x), slice<3>(y)));
  }
}

/// g_{μν} T^{μν…}.
template <class T, int N>
symmetric_tensor<T, N - 2> trace(const symmetric_tensor<T, N>& x) {
  return slice<0>(slice<0>(x)) + T(-1.0) * (slice<1>(slice<1>(x)) + slice<2>(slice<2>(x)) + slice<3>(slice<3>(x)));
}

/// ε^{αμβγ} p_α x_{β…} y_{γ…} with ε^{0123} = +1, with `Pairs` more pairs contracted and the rest symmetrised.
template <int Pairs, class T, int M, int N>
symmetric_tensor<T, M + N - 2 * Pairs - 1> cross(const four_vector<T>& p, const symmetric_tensor<T, M>& x,
                                                 const symmetric_tensor<T, N>& y) {
  const std::array xs{slice<0>(x), slice<1>(x), slice<2>(x), slice<3>(x)};
  const std::array ys{slice<0>(y), slice<1>(y), slice<2>(y), slice<3>(y)};
  // Each row is an even permutation (α, μ, β, γ). Its term stands for the four that exchange α with μ and β with γ.
  constexpr std::array<exponents, 6> even{
      {{0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2}, {2, 3, 0, 1}, {3, 1, 0, 2}, {1, 2, 0, 3}}};
  symmetric_tensor<T, M + N - 2 * Pairs - 1> sum;
#pragma GCC unroll 6
  for (const auto& [a, m, b, g] : even) {
    const auto wedge = contract<Pairs>(xs[b], ys[g]) + T(-1.0) * contract<Pairs>(xs[g], ys[b]);
    const T with_u_m = metric(b) * metric(g) * metric(a) * p[a];
    const T with_u_a = metric(b) * metric(g) * metric(m) * p[m];
#pragma GCC unroll 10
    for (std::size_t i = 0; i < wedge.size; ++i) {
      const auto& times_u = product_index<M + N - 2 * Pairs - 2, 1>[i];
      sum.c[times_u[m]] += with_u_m * wedge.c[i];
      sum.c[times_u[a]] -= with_u_a * wedge.c[i];
    }
  }
  return sum;
}

}  // namespace amp::detail
