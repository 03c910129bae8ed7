// The boundary between templates and the fitter.
//
// An amplitude is a product of factors: a spin factor, barriers, lineshapes, a user's own. Each is one inlined kernel
// over a block of events, behind this interface. Nothing past it depends on a model's type.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/derivative_order.hpp>
#include <amp/physics/reaction.hpp>
#include <amp/physics/vertex.hpp>

namespace amp::detail {

struct kernel_outputs {
  std::array<complex_column*, 6> columns{};  ///< The value, then the derivatives that are asked for, as in dual::d.
  const column* scale = nullptr;             ///< If there is one, it multiplies them all.
};

struct kernel_arguments {
  derivative_order order = derivative_order::value;
  std::size_t inputs = 0;  ///< The number of input columns.
  std::vector<double> values;
  std::vector<std::array<double, 2>> seeds;  ///< Each value's derivatives along the two directions.
};

/// Evaluates one block. `columns` holds the kernel's inputs, and its cache after them. `next` is the same of the
/// following block, which is fetched meanwhile, or null.
using bound_kernel = std::function<void(const column* columns, const column* next, const kernel_outputs&)>;

class factor_kernel {
 public:
  factor_kernel() = default;
  factor_kernel(const factor_kernel&) = delete;
  factor_kernel& operator=(const factor_kernel&) = delete;
  virtual ~factor_kernel() = default;

  /// For a channel whose final particles have other masses than the catalogue's. Null if that changes nothing.
  [[nodiscard]] virtual std::shared_ptr<const factor_kernel> with_masses(const reaction& process) const = 0;

  [[nodiscard]] virtual bool is_real() const = 0;
  [[nodiscard]] virtual std::size_t cache_size() const = 0;
  virtual void fill_cache(const vertex_setting& setting, column* columns, std::size_t inputs) const = 0;
  /// The result is valid while this kernel lives, and may be called from several threads at once.
  [[nodiscard]] virtual bound_kernel bind(const vertex_setting& setting, const kernel_arguments& arguments) const = 0;
};

using kernel_pointer = std::shared_ptr<const factor_kernel>;

}  // namespace amp::detail
