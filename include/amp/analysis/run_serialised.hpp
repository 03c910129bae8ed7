// The programs of serialised models, which need no compiler.
#pragma once

#include <iostream>

#include <amp/cli/cpu_check.hpp>
#include <amp/core/config.hpp>

namespace amp {

/// `PROGRAM MODEL.json [--distribution NAME] COMMAND …`, with all that `run` has, and its exit status.
AMP_INLINE int run_serialised(int argc, const char* const* argv, std::ostream& out = std::cout,
                              std::ostream& errors = std::cerr);

/// `PROGRAM MODEL.json` lists its distributions and checksums. The exit status is 2 unless they all hold.
AMP_INLINE int run_verify(int argc, const char* const* argv, std::ostream& out = std::cout,
                          std::ostream& errors = std::cerr);

namespace detail {

/// A `main` for a host. argv[1] is the file, and argv[2] the distribution if there is one. It lets exceptions out.
AMP_INLINE int serialised_main(int argc, char** argv);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/run_serialised.ipp>
#endif
