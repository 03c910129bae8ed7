// A model at some values of its parameters, as a function of events. docs/events-one-by-one.md has examples.
#pragma once

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/model/conjugation.hpp>
#include <amp/model/differentiated_model.hpp>
#include <amp/model/inlined_kinds.hpp>

namespace amp {

/// What `model.bind()` gives. Calls with events allocate nothing, and several threads may make them at once. They throw
/// an input_error for an event that lacks the channel's masses. Copies are cheap.
template <class Kinds, std::size_t Size>
class bound_model {
  using evaluator = detail::bound_evaluator<Kinds, Size>;

 public:
  explicit bound_model(std::shared_ptr<const evaluator> ready) : own_(std::move(ready)) {}

  /// M, as a std::complex<double>; as an amp::complex for packs, and a std::complex of Jets for Jets. A model of
  /// several coherent sums has no one M, and throws.
  template <any_event Event>
  auto operator()(const Event& p) const {
    detail::require_one_sum(*own_->plan);
    const auto of_momenta = [this](auto&& momenta) { return this->amplitude_of(momenta); };
    if constexpr (jet_number<detail::component_of<Event>>) {
      return detail::through_jets<Size>(p, own_->size(), of_momenta);
    } else {
      return detail::as_result(of_momenta(detail::momenta_of<Size>(p, own_->size())));
    }
  }

  /// |M|², summed over the incoherent parts.
  template <any_event Event>
  [[nodiscard]] auto intensity(const Event& p) const {
    const auto of_momenta = [this](auto&& momenta) { return this->intensity_of(momenta); };
    if constexpr (jet_number<detail::component_of<Event>>) {
      return detail::through_jets<Size>(p, own_->size(), of_momenta).real();
    } else {
      return of_momenta(detail::momenta_of<Size>(p, own_->size()));
    }
  }

  /// @{
  /// M of each event, on vector instructions. Results that are floats are computed in single precision where that is
  /// safe, and twice as many at once.
  void operator()(const event_list auto& events, std::span<std::complex<double>> results) const {
    fill_amplitudes(events, results);
  }
  void operator()(const event_list auto& events, std::span<std::complex<float>> results) const {
    fill_amplitudes(events, results);
  }
  /// @}

  /// @{
  /// The same for |M|².
  void intensity(const event_list auto& events, std::span<double> results) const {
    fill<double>(events, results, [this](auto& p) { return this->intensity_of(p); });
  }
  void intensity(const event_list auto& events, std::span<float> results) const {
    fill<float>(events, results, [this](auto& p) { return this->intensity_of(p); });
  }
  /// @}

  /// Those that are on. A semileptonic term is followed by TERM_flipped, with the lepton's other helicity. With spin, a
  /// term has one for each spin state, such as TERM_p12_m12.
  [[nodiscard]] const std::vector<std::string>& term_names() const& { return own_->plan->names; }
  [[nodiscard]] std::vector<std::string> term_names() const&& { return own_->plan->names; }

  /// Each of those without its coupling, as `eval` gives them.
  template <any_event Event, class T = detail::working_number<detail::component_of<Event>>>
  void terms(const Event& p, std::span<detail::complex_result<std::type_identity_t<T>>> results) const {
    detail::require_size(results.size(), term_names().size(), "places for terms");
    own_->template evaluated<T>(detail::momenta_of<Size>(p, own_->size()), [&](const detail::event_values<T>& event) {
      std::ranges::fill(results, 0.0);
      for (std::size_t k = 0; const auto& piece : own_->plan->pieces)
        results[piece.name] += detail::as_result(own_->bare[k++] * event(piece));
    });
  }

  /// The number of parts that do not interfere: incoherent terms and sums, and spin states.
  [[nodiscard]] std::size_t coherent_sums() const { return own_->plan->sums; }

  /// The M of each of those, in the order of their first terms.
  template <any_event Event, class T = detail::working_number<detail::component_of<Event>>>
  void sums(const Event& p, std::span<detail::complex_result<std::type_identity_t<T>>> results) const {
    detail::require_size(results.size(), coherent_sums(), "places for coherent sums");
    own_->template evaluated<T>(detail::momenta_of<Size>(p, own_->size()), [&](const detail::event_values<T>& event) {
      own_->for_each_sum(event, [&](std::size_t k, const complex<T>& sum) { results[k] = detail::as_result(sum); });
    });
  }

  [[nodiscard]] const reaction& process() const& { return own_->state.structure->process(); }
  [[nodiscard]] reaction process() const&& { return own_->state.structure->process(); }
  /// All of them, with the values that it is bound to.
  [[nodiscard]] const std::vector<parameter>& parameters() const& { return own_->state.parameters; }
  [[nodiscard]] std::vector<parameter> parameters() const&& { return own_->state.parameters; }
  /// Those that float in the terms that are on, in the order of a gradient and of `at`.
  [[nodiscard]] std::vector<parameter> floating() const {
    return detail::entries_at(parameters(), own_->state.floating);
  }

  // The members below bind anew, and so allocate.

  /// One term or group alone, with its couplings. It has the same floating parameters and the same widths.
  [[nodiscard]] bound_model only(const std::string& term) const {
    detail::model_state state = own_->state;
    state.keep_only(term);
    return bound_model(std::make_shared<const evaluator>(std::move(state)));
  }

  /// That of the CP-conjugate decay, with the same parameters.
  [[nodiscard]] bound_model conjugate() const {
    detail::model_state state = own_->state;
    state.structure = std::make_shared<const detail::model_structure>(detail::conjugated(*state.structure));
    return bound_model(std::make_shared<const evaluator>(std::move(state)));
  }

  /// With other values for some parameters, floating or not.
  [[nodiscard]] bound_model with(const std::vector<named_value>& values) const {
    detail::model_state state = own_->state;
    state.set(values);
    return bound_model(std::make_shared<const evaluator>(std::move(state), own_->plan));
  }

  /// With these values of all the floating parameters. They are not checked, since a minimiser may try any.
  [[nodiscard]] bound_model at(std::span<const double> x) const {
    detail::require_size(x.size(), own_->state.floating.size(), "values of floating parameters");
    detail::model_state state = own_->state;
    for (std::size_t i = 0; i < x.size(); ++i) state.parameters[state.floating[i]].value = x[i];
    return bound_model(std::make_shared<const evaluator>(std::move(state), own_->plan));
  }

  /// The same for Jets, whose derivatives its results then carry.
  template <jet_number Jet>
  [[nodiscard]] jet_model<Jet, Kinds, Size> at(std::span<const Jet> x) const {
    std::vector<double> values;
    for (const Jet& each : x) values.push_back(each.a);
    return {at(values).with_gradient(), {x.begin(), x.end()}};
  }

  /// The same from the first of those values, as a Ceres functor gets them.
  template <class T>
  [[nodiscard]] auto at(const T* x) const {
    return at(std::span(x, own_->state.floating.size()));
  }

  /// The same model, with the factors of these terms, sums and lineshapes inlined too. They are those that its type
  /// lacks: of a term that came by `+=`, or a form factor's shape.
  template <class... Examples>
  [[nodiscard]] auto inlining(const Examples&... /*examples*/) const {
    using more = detail::inlined_kinds<Size, Kinds, typename detail::kinds_in<Examples>::type...>;
    return bound_model<more, Size>(std::make_shared<const detail::bound_evaluator<more, Size>>(own_->state));
  }

  /// The same model, with its derivatives by the floating parameters.
  [[nodiscard]] differentiated_model<Kinds, Size> with_gradient() const {
    return differentiated_model<Kinds, Size>(own_);
  }

 private:
  template <std::floating_point Real>
  void fill_amplitudes(const event_list auto& events, std::span<std::complex<Real>> results) const {
    detail::require_one_sum(*own_->plan);
    fill<Real>(events, results, [this](auto& p) { return this->amplitude_of(p); });
  }

  /// value_at(momenta) gives the results of a pack.
  template <std::floating_point Real, class Result>
  void fill(const event_list auto& events, std::span<Result> results, const auto& value_at) const {
    using namespace detail;
    require_places(events, own_->size(), results.size());
    const auto checked_value = [&](auto& p, std::size_t first) {
      try {
        return value_at(p);
      } catch (const event_error& cause) {
        refuse_in_pack(first, cause);
      }
    };
    const auto in_double = [&](std::size_t begin, std::size_t end) {
      for_each_pack<double, Size>(events, own_->size(), begin, end,
                                  [&](auto&& p, std::size_t first, std::size_t count) {
                                    store_lanes(checked_value(p, first), results.subspan(first, count));
                                  });
    };
    if constexpr (std::same_as<Real, double> || inlined_factors<double, Kinds>::needs_double) {
      in_double(0, results.size());
    } else {
      if (!own_->takes_floats()) return in_double(0, results.size());
      for_each_pack<float, Size>(events, own_->size(), 0, results.size(),
                                 [&](auto&& p, std::size_t first, std::size_t count) {
                                   if (own_->are_slow(p)) {
                                     const auto value = checked_value(p, first);
                                     const complex<float_pack> z = value;
                                     if (all(abs(z.re) + abs(z.im) < HUGE_VAL))
                                       return store_lanes(value, results.subspan(first, count));
                                   }
                                   in_double(first, first + count);  // or a step left the range of floats
                                 });
    }
  }

  template <real_number T, std::size_t Capacity>
  [[nodiscard]] complex<T> amplitude_of(std::array<four_vector<T>, Capacity>& p) const {
    return own_->template evaluated<T>(std::move(p), [&](const detail::event_values<T>& event) {
      complex<T> result = 0.0;
      own_->for_each_sum(event, [&](std::size_t /*k*/, const complex<T>& sum) { result = sum; });
      return result;
    });
  }

  template <real_number T, std::size_t Capacity>
  [[nodiscard]] T intensity_of(std::array<four_vector<T>, Capacity>& p) const {
    return own_->template evaluated<T>(std::move(p),
                                       [&](const detail::event_values<T>& event) { return own_->intensity(event); });
  }

  std::shared_ptr<const evaluator> own_;
};

}  // namespace amp
