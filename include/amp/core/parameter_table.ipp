#pragma once

#include <cmath>

#include <fmt/format.h>

#include <amp/core/parameter_table.hpp>

namespace amp::detail {

AMP_INLINE std::string parameters_text(const std::vector<parameter>& all) {
  std::string text = "Parameters\n";
  for (const parameter& p : all) {
    text += fmt::format("  {} = {:.6g}, {}", p.name, p.value, p.is_floating ? "floating" : "fixed");
    if (p.is_floating && (p.low > -unbounded || p.high < unbounded))
      text += fmt::format(" from {} to {}", p.low, p.high);
    if (p.is_floating && p.constraint)
      text += fmt::format(", constrained to {} ± {}", p.constraint->mean, p.constraint->sigma);
    text += '\n';
  }
  return text;
}

}  // namespace amp::detail
