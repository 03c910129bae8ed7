// A parent's decay, a term (a coupling times such a decay), and a model (a sum of terms).
#pragma once

#include <concepts>
#include <string>
#include <utility>

#include <amp/core/error.hpp>
#include <amp/language/chain.hpp>

namespace amp {
namespace detail {

template <class Terms>
Terms grouped(Terms terms, const std::string& name) {
  for (auto& each : terms.declaration.terms) each.groups.push_back(name);
  return terms;
}

template <class Terms>
Terms with_coherence(Terms terms, const coherence& chosen) {
  for (auto& each : terms.declaration.terms) each.coherence = chosen;
  return terms;
}

}  // namespace detail

/// One term of a channel. Until it has a coupling it cannot join a model.
template <class Channel, bool Coupled>
struct term {
  using channel_type = Channel;

  detail::model_declaration declaration;  ///< Of this term alone.

  [[nodiscard]] term named(std::string name) const {
    term copy = *this;
    copy.declaration.terms.front().name = std::move(name);
    return copy;
  }

  [[nodiscard]] term group(const std::string& name) const { return detail::grouped(*this, name); }

  /// It interferes with no other term or, given a name, only with the terms of the coherent sum of that name.
  [[nodiscard]] term incoherent(const std::string& sum = {}) const { return detail::with_coherence(*this, {sum}); }

  /// Incoherent, and no part of the signal that the fit fractions refer to.
  [[nodiscard]] term background() const { return detail::with_coherence(*this, {"", true}); }

  /// A candidate: it stays out of the sum until it is switched on.
  [[nodiscard]] term off() const {
    term copy = *this;
    copy.declaration.terms.front().on = false;
    return copy;
  }
};

/// A model as it is written: the sum of some terms of one channel.
template <class Channel>
struct term_sum {
  using channel_type = Channel;

  detail::model_declaration declaration;

  /// Adds these terms to a named group, whose coherent sum gets a fraction of its own.
  [[nodiscard]] term_sum group(const std::string& name) const { return detail::grouped(*this, name); }

  /// These terms interfere only within the coherent sum of this name.
  [[nodiscard]] term_sum incoherent(const std::string& sum) const { return detail::with_coherence(*this, {sum}); }
};

/// A term, or a sum of terms.
template <class T>
concept model_expression = requires(T x) {
  typename T::channel_type;
  { x.declaration } -> std::same_as<detail::model_declaration&>;
};

namespace detail {

template <class T>
inline constexpr bool has_couplings = true;
template <class Channel>
inline constexpr bool has_couplings<term<Channel, false>> = false;

inline model_declaration concatenated(model_declaration a, const model_declaration& b) {
  if (!a.channel.agrees_with(b.channel)) {
    throw input_error("the terms of a model must come from channels with the same masses and conventions");
  }
  a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
  return a;
}

}  // namespace detail

/// A term times a coupling or a constant.
template <coupling_or_constant Weight, class Channel, bool Coupled>
term<Channel, Coupled || any_coupling<Weight>> operator*(const Weight& weight, term<Channel, Coupled> t) {
  t.declaration.terms.front().weight *= weight;
  return {std::move(t.declaration)};
}

/// A term times a factor of your own.
template <class Formula, class Channel, bool Coupled>
term<Channel, Coupled> operator*(const expression<detail::momenta_domain, Formula>& f, term<Channel, Coupled> t) {
  detail::multiply_paths(t.declaration.terms.front().paths, f);
  return t;
}

/// `coupling * factor`, on its way to a decay.
template <class Factor>
struct weighted_factor {
  coupling_product weight;
  Factor factor;

  template <class Next>
  auto operator*(const Next& next) const {
    return weight * (factor * next);
  }
};

/// A coupling times a factor, which a decay must follow.
template <any_coupling Weight, class Formula>
auto operator*(const Weight& weight, const expression<detail::momenta_domain, Formula>& f) {
  return weighted_factor<expression<detail::momenta_domain, Formula>>{weight, f};
}

/// A coupling or a factor may also follow its decay.
template <class Channel, bool Coupled, class Multiplier>
  requires(coupling_or_constant<Multiplier> || detail::is_expression_of<Multiplier, detail::momenta_domain>)
auto operator*(const term<Channel, Coupled>& t, const Multiplier& multiplier) {
  return multiplier * t;
}

/// The sum of terms of one channel. Each needs a coupling.
template <model_expression A, model_expression B>
auto operator+(A a, const B& b) {
  using detail::grammar_fault;
  using channel = A::channel_type;
  if constexpr (detail::require<(detail::has_couplings<A> && detail::has_couplings<B>), grammar_fault::no_coupling> &&
                detail::require<std::same_as<channel, typename B::channel_type>, grammar_fault::different_channels>) {
    return term_sum<channel>{detail::concatenated(std::move(a.declaration), b.declaration)};
  } else {
    return detail::mistake{};
  }
}

/// For a model that is put together in a loop.
template <class Channel, model_expression More>
term_sum<Channel>& operator+=(term_sum<Channel>& sum, const More& more) {
  return sum = sum + more;
}

/// The same, with the sign of the last term changed.
template <model_expression A, class Channel, bool Coupled>
auto operator-(A a, const term<Channel, Coupled>& t) {
  return std::move(a) + -1 * t;
}

}  // namespace amp
