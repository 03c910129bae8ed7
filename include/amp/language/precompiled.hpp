// The kernels that amp::compiled holds ready, so that a model's file compiles only its own.
#pragma once

#include <amp/language/formula_kernel.hpp>
#include <amp/physics/breit_wigner.hpp>
#include <amp/physics/bugg.hpp>
#include <amp/physics/flatte.hpp>
#include <amp/physics/gounaris_sakurai.hpp>
#include <amp/physics/lass.hpp>
#include <amp/physics/tabulated_width.hpp>

#define AMP_PRECOMPILED_KERNELS(X)        \
  X(pair_frame, breit_wigner_formula)     \
  X(cascade_frame, breit_wigner_formula)  \
  X(pair_frame, tabulated_width_formula)  \
  X(pair_frame, gounaris_sakurai_formula) \
  X(pair_frame, flatte_formula)           \
  X(pair_frame, bugg_formula)             \
  X(pair_frame, lass_formula)             \
  X(pair_frame, lass_babar_formula)

#define AMP_KERNEL_INSTANCE(frame, formula) template kernel_pointer make_kernel<frame, formula>(const formula&);

#ifdef AMP_COMPILED
namespace amp::detail {
#define AMP_DECLARE_KERNEL(frame, formula) extern AMP_KERNEL_INSTANCE(frame, formula)
AMP_PRECOMPILED_KERNELS(AMP_DECLARE_KERNEL)
#undef AMP_DECLARE_KERNEL
}  // namespace amp::detail
#endif
