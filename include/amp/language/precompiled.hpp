// The block code that amp::compiled holds ready, so that a model's file compiles only its own.
#pragma once

#include <amp/language/block_code.hpp>
#include <amp/language/vertex_formulas.hpp>
#include <amp/physics/breit_wigner.hpp>
#include <amp/physics/bugg.hpp>
#include <amp/physics/fixed_width.hpp>
#include <amp/physics/flatte.hpp>
#include <amp/physics/gounaris_sakurai.hpp>
#include <amp/physics/lass.hpp>
#include <amp/physics/q2_formulas.hpp>
#include <amp/physics/tabulated_width.hpp>

#define AMP_PRECOMPILED_KERNELS(X)        \
  X(pair_frame, breit_wigner_formula)     \
  X(cascade_frame, breit_wigner_formula)  \
  X(pair_frame, tabulated_width_formula)  \
  X(pair_frame, gounaris_sakurai_formula) \
  X(pair_frame, flatte_formula)           \
  X(pair_frame, bugg_formula)             \
  X(pair_frame, lass_formula)             \
  X(pair_frame, lass_babar_formula)       \
  X(pair_frame, fixed_width_formula)      \
  X(pair_frame, single_pole_formula)      \
  X(pair_frame, modified_pole_formula)    \
  X(pair_frame, series_formula)           \
  X(momenta_frame, covariant_formula<spin_leaf>)

#define AMP_KERNEL_INSTANCE(frame, formula) template const block_code& block_code_of<frame, formula>();

#ifdef AMP_COMPILED
namespace amp::detail {
#define AMP_DECLARE_KERNEL(frame, formula) extern AMP_KERNEL_INSTANCE(frame, formula)
AMP_PRECOMPILED_KERNELS(AMP_DECLARE_KERNEL)
#undef AMP_DECLARE_KERNEL
}  // namespace amp::detail
#endif
