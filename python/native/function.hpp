// The likelihood as a function of a Python sequence or of separate numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"

namespace amp::python {

using numpy_array = nb::ndarray<nb::numpy, double>;

/// It takes the numbers over.
inline numpy_array array_of(std::vector<double> numbers, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<std::vector<double>>(std::move(numbers));
  double* const first = owned->data();
  const nb::capsule owner(owned.release(), [](void* kept) noexcept {
    const std::unique_ptr<std::vector<double>> freed(static_cast<std::vector<double>*>(kept));
  });
  return {first, shape, owner};
}

class function {
 public:
  /// `made` has run the command "likelihood", and outlives this.
  explicit function(call& made) : call_(&made), objective_(made.hosted().likelihood()) {
    if (objective_ == nullptr) throw nb::value_error("this call has made no likelihood");
    floating = made.hosted().floating();
  }

  std::vector<parameter> floating;

  [[nodiscard]] double unit() const { return objective_->unit(); }

  /// All is NaN at a point that is not finite, to which a minimiser may stray.
  [[nodiscard]] evaluation at(const nb::args& given, derivative_order order) const {
    const real_vector x = point_in(given);
    if (std::ranges::all_of(x, [](double each) { return std::isfinite(each); }))
      return call_->briefly([&] { return objective_->evaluate(x, order); });
    return {NAN, real_vector(x.size(), NAN), real_matrix(x.size(), x.size(), NAN)};
  }

  [[nodiscard]] numpy_array gradient_of(evaluation found) const {
    found.gradient.resize(floating.size(), NAN);
    return array_of(std::move(found.gradient), {floating.size()});
  }

  [[nodiscard]] numpy_array hessian_of(const evaluation& found) const {
    std::vector<double> entries(found.hessian.entries().begin(), found.hessian.entries().end());
    entries.resize(floating.size() * floating.size(), NAN);
    return array_of(std::move(entries), {floating.size(), floating.size()});
  }

 private:
  /// The fast way in, for a contiguous array of doubles.
  static bool copy_doubles(nb::handle array, real_vector& x) {
    Py_buffer buffer;
    if (PyObject_CheckBuffer(array.ptr()) == 0) return false;
    if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
      return false;
    }
    const bool suits = buffer.ndim == 1 && std::strcmp(buffer.format, "d") == 0;
    if (suits) {
      x.resize(*buffer.shape);
      std::memcpy(x.data(), buffer.buf, buffer.len);
    }
    PyBuffer_Release(&buffer);
    return suits;
  }

  /// For a dict or a Series whose keys are text. It may have other names too.
  bool copy_by_name(nb::handle values, real_vector& x) const {
    if (!nb::hasattr(values, "keys")) return false;
    const nb::list keys(values.attr("keys")());
    if (nb::len(keys) == 0 || !nb::isinstance<nb::str>(keys[0])) return false;
    for (const parameter& p : floating) x.push_back(nb::cast<double>(nb::float_(values[p.name.c_str()])));
    return true;
  }

  [[nodiscard]] real_vector point_in(const nb::args& given) const {
    real_vector x;
    const bool is_one_sequence =
        given.size() == 1 && (copy_doubles(given[0], x) || copy_by_name(given[0], x) || nb::try_cast(given[0], x));
    if (!is_one_sequence && !nb::try_cast(given, x))
      throw nb::type_error("the likelihood takes real numbers, as one sequence or one by one, in the order of `names`");
    if (x.size() != floating.size())
      throw nb::value_error(
          fmt::format("the likelihood has {} parameters, and got {} values", floating.size(), x.size()).c_str());
    return x;
  }

  call* call_;
  objective* objective_;
};

}  // namespace amp::python
