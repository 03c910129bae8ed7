// A parent's decay, a term (a coupling times such a decay), and a model (a sum of terms).
#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <vector>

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

/// A parameter's name and a value for it.
using named_value = std::pair<std::string, double>;

/// What holds an amplitude_model as its member `model`, as the result of a fit does.
template <class T>
concept result_with_model = requires(const T& result) { result.model.structure(); };

/// What terms and their sums can do. Its members are defined in model/binding.hpp.
template <class Terms>
struct bindable {
  /// The amplitude as a function of one event. This does all the work on the parameters, with these in place of their
  /// declared values.
  [[nodiscard]] auto bind(const std::vector<named_value>& values = {}) const { return bound_terms(self(), values); }
  /// These terms as a model with the same names stands at run time: with its parameters, and its terms on or off.
  template <class Model>
    requires requires(const Model& model) { model.structure(); }
  [[nodiscard]] auto bind(const Model& model) const {
    return bound_terms(self(), model);
  }
  /// The same for a fit's result.
  [[nodiscard]] auto bind(const result_with_model auto& result) const { return bind(result.model); }

 private:
  [[nodiscard]] const Terms& self() const { return static_cast<const Terms&>(*this); }
};

/// One term of a channel. Until it has a coupling it cannot join a model. Kinds lists the kinds of factor in it.
template <class Channel, bool Coupled, class Kinds = detail::kind_list<>>
struct term : bindable<term<Channel, Coupled, Kinds>> {
  using channel_type = Channel;
  using kinds = Kinds;

  detail::model_declaration declaration;  ///< Of this term alone.

  explicit term(detail::model_declaration own) : declaration(std::move(own)) {}
  /// So that a variable or a list can take any term of the channel.
  template <class Other>
  term(const term<Channel, Coupled, Other>& other) : declaration(detail::for_kinds<Kinds, Other>(other.declaration)) {}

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

  /// With the chain that charge conjugation makes of it, by the same couplings and with the sign that C demands. It is
  /// for the helicity formalism.
  [[nodiscard]] term with_conjugate() const {
    if (declaration.channel.helicity_paths == nullptr)
      throw input_error("with_conjugate() is for a channel with spin, or one that is .by_helicities()");
    term copy = *this;
    copy.declaration.terms.front().adds_conjugate = true;
    return copy;
  }

  /// A candidate: it stays out of the sum until it is switched on.
  [[nodiscard]] term off() const {
    term copy = *this;
    copy.declaration.terms.front().on = false;
    return copy;
  }
};

/// A model as it is written: the sum of some terms of one channel.
template <class Channel, class Kinds = detail::kind_list<>>
struct term_sum : bindable<term_sum<Channel, Kinds>> {
  using channel_type = Channel;
  using kinds = Kinds;

  detail::model_declaration declaration;

  explicit term_sum(detail::model_declaration all) : declaration(std::move(all)) {}
  /// So that a variable can take any sum of the channel.
  template <class Other>
  term_sum(const term_sum<Channel, Other>& other) : declaration(detail::for_kinds<Kinds, Other>(other.declaration)) {}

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
template <class Channel, class Kinds>
inline constexpr bool has_couplings<term<Channel, false, Kinds>> = false;

/// Its declaration, with every kernel ready for blocks.
template <model_expression Terms>
const model_declaration& for_blocks(const Terms& terms) {
  return for_kinds<kind_list<>, typename Terms::kinds>(terms.declaration);
}

[[gnu::cold, gnu::noinline]] inline model_declaration concatenated(model_declaration a, const model_declaration& b) {
  if (!a.channel.agrees_with(b.channel)) {
    throw input_error(
        "the terms of a model must come from channels with the same masses and conventions, and one spin state");
  }
  for (const declared_term& each : b.terms) a.terms.push_back(each);
  return a;
}

}  // namespace detail

/// A term times a coupling or a constant.
template <coupling_or_constant Weight, class Channel, bool Coupled, class Kinds>
auto operator*(const Weight& weight, term<Channel, Coupled, Kinds> t) {
  t.declaration.terms.front().weight *= weight;
  return term < Channel, Coupled || any_coupling<Weight>, Kinds > (std::move(t.declaration));
}

/// A term times a factor of your own.
template <class Formula, class Channel, bool Coupled, class Kinds>
auto operator*(const expression<detail::momenta_domain, Formula>& f, term<Channel, Coupled, Kinds> t) {
  detail::multiply_paths(t.declaration.terms.front().paths, f);
  return term<Channel, Coupled, detail::with_factor<Kinds, Formula>>(std::move(t.declaration));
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
template <class Channel, bool Coupled, class Kinds, class Multiplier>
  requires(coupling_or_constant<Multiplier> || detail::is_expression_of<Multiplier, detail::momenta_domain>)
auto operator*(const term<Channel, Coupled, Kinds>& t, const Multiplier& multiplier) {
  return multiplier * t;
}

/// The sum of terms of one channel. Each needs a coupling.
template <model_expression A, model_expression B>
auto operator+(A a, const B& b) {
  using detail::grammar_fault;
  using channel = A::channel_type;
  if constexpr (detail::require<(detail::has_couplings<A> && detail::has_couplings<B>), grammar_fault::no_coupling> &&
                detail::require<std::same_as<channel, typename B::channel_type>, grammar_fault::different_channels>) {
    return term_sum<channel, detail::kinds_of<typename A::kinds, typename B::kinds>>(
        detail::concatenated(std::move(a.declaration), b.declaration));
  } else {
    return detail::mistake{};
  }
}

/// Terms of one channel as a vector, whatever their lineshapes and spins.
template <class Channel, bool Coupled, class... Kinds>
auto list_of(const term<Channel, Coupled, Kinds>&... terms) {
  return std::vector<term<Channel, Coupled, detail::kinds_of<Kinds...>>>{terms...};
}

/// For a model that is put together in a loop.
template <class Channel, class Kinds, model_expression More>
term_sum<Channel, Kinds>& operator+=(term_sum<Channel, Kinds>& sum, const More& more) {
  if constexpr (!detail::any_mistake<decltype(sum + more)>)
    sum.declaration =
        detail::concatenated(sum.declaration, detail::for_kinds<Kinds, typename More::kinds>(more.declaration));
  return sum;
}

/// The same, with the sign of the last term changed.
template <model_expression A, class Channel, bool Coupled, class Kinds>
auto operator-(A a, const term<Channel, Coupled, Kinds>& t) {
  return std::move(a) + -1 * t;
}

}  // namespace amp
