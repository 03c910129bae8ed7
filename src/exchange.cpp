// Part of amp::compiled.
#include <amp/analysis/run_serialised.ipp>
#include <amp/exchange/parsed_lineshape.ipp>
#include <amp/exchange/read_serialised.ipp>
#include <amp/exchange/write_serialised.ipp>

namespace amp::detail {
AMP_KERNEL_INSTANCE(pair_frame, parsed_formula)
}
