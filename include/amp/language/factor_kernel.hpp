// The boundary between templates and the fitter.
//
// An amplitude is a product of factors: a spin factor, barriers, lineshapes, a user's own. Each is one inlined kernel
// over a block of events, behind this interface. Nothing past it depends on a model's type.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <typeinfo>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/derivative_order.hpp>
#include <amp/physics/reaction.hpp>
#include <amp/physics/vertex.hpp>

namespace amp::detail {

struct kernel_outputs {
  std::array<complex_column*, 6> columns{};  ///< The value, then the derivatives that are asked for, as in dual::d.
  const column* scale = nullptr;             ///< If there is one, it multiplies them all.
  std::size_t packs = packs_per_block;       ///< Only so many are evaluated.
  std::size_t member = 0;                    ///< See kernel_family.
};

struct kernel_arguments {
  derivative_order order = derivative_order::value;
  std::size_t inputs = 0;  ///< The number of input columns.
  std::vector<double> values;
  std::vector<std::array<double, 2>> seeds;  ///< Each value's derivatives along the two directions.
};

/// Kernels that have most of their work in common, as the shares of one K-matrix do. Any of them can evaluate all.
struct kernel_family {
  const void* identity = nullptr;  ///< Null for a kernel that stands alone.
  std::size_t member = 0;
};

/// Evaluates one block. `columns` holds the kernel's inputs, and its cache after them. There is one set of outputs for
/// each member of its family that is wanted.
using bound_kernel = std::function<void(const column* columns, std::span<const kernel_outputs>)>;

/// A formula, for those who know its type. One that combines two is followed by the parts of the left, then the right.
struct formula_part {
  const std::type_info* type;       ///< Of the formula, or of the operation that combines two.
  const void* formula = nullptr;    ///< Null for an operation.
  std::size_t left_parameters = 0;  ///< Of an operation.

  /// Null if it is of another type.
  template <class Formula>
  [[nodiscard]] const Formula* as() const {
    return *type == typeid(Formula) ? static_cast<const Formula*>(formula) : nullptr;
  }
};

class factor_kernel;

/// What evaluates one kind of formula on blocks. It is compiled only for a model that a fit may use: see kinds.hpp.
struct block_code {
  const std::type_info* type;  ///< Of the kernels that it serves.
  bool is_real;
  void (*fill_cache)(const factor_kernel&, const vertex_setting&, column* columns, std::size_t inputs,
                     std::size_t packs);
  bound_kernel (*bind)(const factor_kernel&, const vertex_setting&, const kernel_arguments&);
};

class factor_kernel {
 public:
  factor_kernel(const factor_kernel&) = delete;
  factor_kernel& operator=(const factor_kernel&) = delete;
  virtual ~factor_kernel() = default;

  /// For a channel whose final particles have other masses than the catalogue's. Null if that changes nothing.
  [[nodiscard]] virtual std::shared_ptr<const factor_kernel> with_masses(const reaction& process) const = 0;
  [[nodiscard]] virtual std::size_t cache_size() const = 0;
  [[nodiscard]] virtual kernel_family family() const = 0;
  /// Adds those of its formula, which are valid while it lives.
  virtual void list_parts(std::vector<formula_part>& parts) const { parts.push_back({&typeid(*this), this}); }

  /// The members below need it. Kernels are shared, and every model attaches the same.
  void attach(const block_code& code) const { code_ = &code; }

  [[nodiscard]] bool is_real() const { return ready().is_real; }
  void fill_cache(const vertex_setting& setting, column* columns, std::size_t inputs,
                  std::size_t packs = packs_per_block) const {
    ready().fill_cache(*this, setting, columns, inputs, packs);
  }
  /// The result is valid while this kernel lives, and may be called from several threads at once.
  [[nodiscard]] bound_kernel bind(const vertex_setting& setting, const kernel_arguments& arguments) const {
    return ready().bind(*this, setting, arguments);
  }

 protected:
  explicit factor_kernel(const block_code* code) : code_(code) {}
  [[nodiscard]] const block_code* code() const { return code_; }

 private:
  [[nodiscard]] const block_code& ready() const {
    const block_code* known = code_;
    return known != nullptr ? *known : throw std::logic_error("a kernel lacks its block code");
  }

  mutable std::atomic<const block_code*> code_;
};

using kernel_pointer = std::shared_ptr<const factor_kernel>;

/// Takes a new kernel. std::make_shared would compile a class of its own for each kind of formula.
[[gnu::noinline]] inline kernel_pointer owned(const factor_kernel* kernel) { return kernel_pointer(kernel); }

}  // namespace amp::detail
