// The named parameters of a model of any kind.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/error.hpp>
#include <amp/core/parameter.hpp>

namespace amp {
namespace detail {

/// A heading, and a line for each.
AMP_INLINE std::string parameters_text(const std::vector<parameter>& all);

}  // namespace detail

/// An unknown name is an input_error that suggests the nearest one.
class parameter_table {
 public:
  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const parameter& operator[](const std::string& name) const {
    return detail::entry_named(name, "parameter", {&parameters_});
  }
  [[nodiscard]] bool has_parameter(const std::string& name) const {
    return std::ranges::count(parameters_, name, &parameter::name) != 0;
  }
  /// Its index in parameters().
  [[nodiscard]] std::size_t index_of(const std::string& name) const { return &(*this)[name] - parameters_.data(); }

  [[nodiscard]] std::vector<double> values() const { return detail::mapped(parameters_, &parameter::value); }

 protected:
  std::vector<parameter> parameters_;  // NOLINT(*-non-private-member-variables-in-classes)
};

/// The changes that a model takes. They return the model, so that they chain.
template <class Model>
class editable_parameters : public parameter_table {
 public:
  Model& set(const std::string& name, double value) {
    parameter changed = (*this)[name];
    changed.value = value;
    return replace(changed);
  }

  Model& fix(const std::string& name) {
    parameter changed = (*this)[name];
    changed.is_floating = changed.is_chosen_reference = false;
    return replace(changed);
  }
  Model& fix(const std::string& name, double value) { return set(name, value).fix(name); }

  /// Lets a parameter float, within the bounds that it has or within new ones.
  Model& release(const std::string& name) { return replace((*this)[name].floating()); }
  Model& release(const std::string& name, double low, double high) {
    return replace((*this)[name].floating(low, high));
  }

  /// Lets a parameter float under a Gaussian constraint.
  Model& constrain(const std::string& name, double mean, double sigma) {
    return replace((*this)[name].constrained(mean, sigma));
  }

  /// As parameter::blinded. It comes before the fit.
  Model& blind(const std::string& name, const std::string& phrase, double scale) {
    return replace((*this)[name].blinded(phrase, scale));
  }
  /// Lifts the blinding of every parameter.
  Model& unblind() {
    for (parameter& p : parameters_) p.blind.reset();
    return static_cast<Model&>(*this);
  }

  /// Replaces the parameter of the same name.
  Model& replace(const parameter& changed) {
    parameters_[index_of(changed.name)] = detail::checked(changed);
    return static_cast<Model&>(*this);
  }

  /// The same for each of these. Those that the model lacks are passed over.
  Model& take_states(const std::vector<parameter>& states) {
    for (std::size_t k = 0; k < states.size(); ++k) {
      const bool is_in_order = k < parameters_.size() && parameters_[k].name == states[k].name;
      const std::size_t own = is_in_order ? k : detail::index_in(parameters_, states[k].name, &parameter::name);
      if (own < parameters_.size()) parameters_[own] = states[k];
    }
    return static_cast<Model&>(*this);
  }

 private:
  friend Model;
  editable_parameters() = default;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/core/parameter_table.ipp>
#endif
