// Covariant spin factors for any tree of two-body vertices (Zou and Bugg, Eur. Phys. J. A 16, 537).
//
// For a state of momentum p = p_a + p_b, P_1 = g − pp/p², and P_J projects on the symmetric, traceless tensors of rank
// J that are transverse to p. The orbital tensor is t_L = P_L r…r with r = p_a − p_b.
//
// (x ⊗ y)_J contracts ⌊(j_x + j_y − J)/2⌋ pairs of indices, merges one more of each into ε^{αμβγ} p_α x_β y_γ if that
// number is not whole, and projects with P_J. A state of spin J whose daughters have the tensors a and b has the tensor
// (t_L ⊗ φ)_J, where φ = (a ⊗ b)_S if both carry spin, and the plain product otherwise. A final particle has 1.
#pragma once

#include <cstddef>

#include <amp/physics/symmetric_tensor.hpp>

namespace amp::detail {

/// Σ_k C(N, k) (−p/p²)^k (p·)^k x, which applies P_1 to every index. Horner's scheme, from term K on.
template <int K = 0, class T, int Rank>
symmetric_tensor<T, Rank> transverse_part(const symmetric_tensor<T, Rank>& x, const four_vector<T>& p) {
  if constexpr (Rank == 0) {
    return x;
  } else {
    const auto along = as_tensor((-static_cast<double>(Rank) / (K + 1) / mass2(p)) * p);
    return x + along * transverse_part<K + 1>(contract<1>(as_tensor(p), x), p);
  }
}

/// P_1 as a tensor of rank 2.
template <class T>
symmetric_tensor<T, 2> transverse_metric(const four_vector<T>& p) {
  auto result = as_tensor((-1.0 / mass2(p)) * p) * as_tensor(p);
  for (std::size_t mu = 0; mu < 4; ++mu) {
    T& diagonal = result.c[product_index<1, 1>[mu][mu]];
    diagonal = diagonal + metric(mu);
  }
  return result;
}

/// Removes the traces of a transverse tensor of rank J. Horner's scheme, from term K on, of the series
/// Σ_k (−P_1)^k J!/(J − 2k)! tr^k x / (2^k k! (2J − 1)(2J − 3)…(2J − 2k + 1)).
template <int J, int K = 0, class T, int Rank>
symmetric_tensor<T, Rank> traceless_part(const symmetric_tensor<T, Rank>& x, const four_vector<T>& p) {
  if constexpr (Rank < 2) {
    return x;
  } else {
    constexpr double ratio = -Rank * (Rank - 1.0) / (2.0 * (K + 1) * (2 * J - 2 * K - 1));
    return x + transverse_metric(p) * (T(ratio) * traceless_part<J, K + 1>(trace(x), p));
  }
}

template <int N, class T>
symmetric_tensor<T, N> outer_power(const symmetric_tensor<T, 1>& v) {
  if constexpr (N == 0) {
    return {{T(1.0)}};
  } else {
    return outer_power<N - 1>(v) * v;
  }
}

/// t_L for daughters of momenta a and b.
template <int L, class T>
symmetric_tensor<T, L> orbital_tensor(const four_vector<T>& a, const four_vector<T>& b) {
  const auto p = a + b;
  return traceless_part<L>(outer_power<L>(as_tensor(transverse(a - b, p))), p);
}

/// (x ⊗ y)_J.
template <int J, class T, int M, int N>
symmetric_tensor<T, J> couple(const symmetric_tensor<T, M>& x, const symmetric_tensor<T, N>& y,
                              const four_vector<T>& p) {
  constexpr int excess = M + N - J;
  if constexpr (excess % 2 == 0) {
    return traceless_part<J>(transverse_part(contract<excess / 2>(x, y), p), p);
  } else {
    return traceless_part<J>(transverse_part(cross<excess / 2>(p, x, y), p), p);
  }
}

template <class T, int J>
struct spin_state {
  four_vector<T> momentum;
  symmetric_tensor<T, J> tensor;
};

/// The spins of a decay tree, without its particles: trees that differ only in those share their code.
struct spin_leaf {
  static constexpr std::size_t leaves = 1;
  static constexpr int spin = 0;
  static constexpr bool is_one = true;  ///< Whatever the momenta are.

  /// momentum[k] is that of the k-th final particle, as the tree is written.
  template <class T>
  static spin_state<T, 0> state(const auto& momentum, std::size_t first) {
    return {momentum[first], {{T(1.0)}}};
  }
};

template <int J, int L, int S, class First, class Second>
struct spin_tree {
  static constexpr std::size_t leaves = First::leaves + Second::leaves;
  static constexpr int spin = J;
  static constexpr bool is_one = J == 0 && L == 0 && First::is_one && Second::is_one;
  static constexpr bool both_have_spin = First::spin > 0 && Second::spin > 0;

  template <class T>
  static spin_state<T, J> state(const auto& momentum, std::size_t first) {
    return join<T>(First::template state<T>(momentum, first),
                   Second::template state<T>(momentum, first + First::leaves));
  }

  /// Only the part in which the first daughter has helicity 0, and so, if J = 0, the second too.
  template <class T>
  static spin_state<T, J> longitudinal_state(const auto& momentum, std::size_t first) {
    auto a = First::template state<T>(momentum, first);
    const auto b = Second::template state<T>(momentum, first + First::leaves);
    constexpr int rank = First::spin;
    const auto axis =
        traceless_part<rank>(outer_power<rank>(as_tensor(transverse(b.momentum, a.momentum))), a.momentum);
    const T length2 = contract<rank>(axis, axis).c[0];  // 0 on the boundary, where no axis is defined
    a.tensor = select(abs(length2) > 0.0, contract<rank>(axis, a.tensor).c[0] / length2, 0.0) * axis;
    return join<T>(a, b);
  }

 private:
  template <class T>
  static spin_state<T, J> join(const auto& a, const auto& b) {
    const auto p = a.momentum + b.momentum;
    const auto orbital = orbital_tensor<L>(a.momentum, b.momentum);

    if constexpr (First::spin == 0 && Second::spin == 0) {
      return {p, orbital * (a.tensor * b.tensor)};  // t_L is projected already
    } else if constexpr (!both_have_spin) {
      return {p, couple<J>(orbital, a.tensor * b.tensor, p)};
    } else {
      return {p, couple<J>(orbital, couple<S>(a.tensor, b.tensor, p), p)};
    }
  }
};

}  // namespace amp::detail
