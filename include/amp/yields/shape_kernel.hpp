// The boundary between the templates of real shapes and the fitter: a shape that is not normalised, over a block of
// events or of bins.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/local_jet.hpp>
#include <amp/core/observable.hpp>
#include <amp/yields/sample_cells.hpp>

namespace amp::detail {

inline constexpr std::size_t most_observables = 3;

/// A column for each observable.
using axis_values = std::array<const column*, most_observables>;

/// Both write a local jet, a column for each entry, and several threads may call them.
struct bound_shape {
  std::function<void(const axis_values& x, column* out)> density;
  /// Over the first `count` boxes. The other lanes must hold boxes too, and their results are undefined.
  std::function<void(const axis_values& low, const axis_values& high, std::size_t count, column* out)> integral;
};

/// What a fit must be ready for when a kernel's arguments float.
struct shape_hazards {
  bool negative = false;
  bool kinks = false;  ///< Edges or steps, which put a kink in the likelihood whenever they pass an event.
};

class shape_kernel {
 public:
  explicit shape_kernel(observables of) : axes_(std::move(of)) {}
  shape_kernel(const shape_kernel&) = delete;
  shape_kernel& operator=(const shape_kernel&) = delete;
  virtual ~shape_kernel() = default;

  [[nodiscard]] const observables& axes() const { return axes_; }
  /// The result is valid while this kernel lives.
  [[nodiscard]] virtual bound_shape bind(const jet_request& request) const = 0;
  [[nodiscard]] virtual shape_hazards hazards() const = 0;
  /// The simulated samples that it is made from. They are valid while this kernel and `request.redrawn` live.
  [[nodiscard]] virtual std::vector<placed_sample> samples(const jet_request& /*request*/) const { return {}; }

 private:
  observables axes_;
};

using shape_pointer = std::shared_ptr<const shape_kernel>;

/// Picks the columns of some observables from those of all.
class axis_choice {
 public:
  axis_choice(const observables& some, const observables& all) {
    for (std::size_t k = 0; k < std::min(some.size(), most_observables); ++k)
      indices_[k] = std::ranges::find(all, some[k].name, &observable::name) - all.begin();
  }

  axis_values operator()(const axis_values& all) const {
    return {all[indices_[0]], all[indices_[1]], all[indices_[2]]};
  }

 private:
  std::array<std::size_t, most_observables> indices_{};
};

/// Columns that own their numbers.
struct coordinate_block {
  std::array<column, most_observables> columns{};

  operator axis_values() const { return {columns.data(), &columns[1], &columns[2]}; }
};

}  // namespace amp::detail
