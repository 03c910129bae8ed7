#pragma once

#include <amp/exchange/expression_parser.hpp>
#include <amp/exchange/parsed_lineshape.hpp>

namespace amp {

AMP_INLINE lineshape_expression<detail::parsed_formula> parsed_lineshape(const std::string& text,
                                                                         const std::vector<parameter>& parameters) {
  using namespace detail;
  const auto own_name = [](const parameter& p) { return p.name.substr(p.name.rfind('.') + 1); };
  try {
    auto program =
        std::make_shared<const expression_program>(expression_parser::parse(text, mapped(parameters, own_name)));
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      if (!contains(program->mentions, k, &expression_program::mention::parameter))
        throw input_error("it does not use the parameter '" + parameters[k].name + "'");
    }
    return {{{}, std::move(program)}, parameters, users_lineshape};
  } catch (const input_error& error) {
    throw input_error(fmt::format("the lineshape '{:.60}': {}", text, error.what()));
  }
}

}  // namespace amp
