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

/// Returns `p` if its numbers make sense.
AMP_INLINE parameter checked(parameter p);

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
  /// Its place in parameters().
  [[nodiscard]] std::size_t index_of(const std::string& name) const { return &(*this)[name] - parameters_.data(); }

  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> all(parameters_.size());
    std::ranges::transform(parameters_, all.begin(), &parameter::value);
    return all;
  }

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

 private:
  friend Model;
  editable_parameters() = default;

  Model& replace(const parameter& changed) {
    parameters_[index_of(changed.name)] = detail::checked(changed);
    return static_cast<Model&>(*this);
  }
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/core/parameter_table.ipp>
#endif
