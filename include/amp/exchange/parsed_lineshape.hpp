#pragma once

#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/exchange/expression_program.hpp>

namespace amp {

/// A lineshape of your own that a serialised model can hold, as a lambda cannot:
/// `parsed_lineshape("1/(mass^2 - s - i*mass*width)", {param("mass", 0.98), param("width", 0.05)})`.
AMP_INLINE lineshape_expression<detail::parsed_formula> parsed_lineshape(const std::string& text,
                                                                         const std::vector<parameter>& parameters = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/exchange/parsed_lineshape.ipp>
#endif
