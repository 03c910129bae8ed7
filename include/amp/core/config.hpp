// How the model-independent code is built.
//
// Its declarations stand in `.hpp` files and its definitions in `.ipp` files. By default each header includes its
// definitions as inline functions. The target amp::compiled defines AMP_COMPILED, and builds them once instead.
#pragma once

#include <string_view>

#ifdef AMP_COMPILED
#define AMP_INLINE
#else
#define AMP_INLINE inline
#endif

/// All public names. The particles, the shapes of yield fits and the variations have namespaces inside it.
namespace amp {

/// Of the library.
inline constexpr std::string_view version = "0.1.0";

/// The value of the key "format" in a result. It changes only if a key that exists changes its meaning.
inline constexpr int result_format = 1;

}  // namespace amp
