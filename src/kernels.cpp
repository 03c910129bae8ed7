// Part of amp::compiled.
#include <amp/language/precompiled.hpp>

namespace amp::detail {
AMP_PRECOMPILED_KERNELS(AMP_KERNEL_INSTANCE)
}  // namespace amp::detail
