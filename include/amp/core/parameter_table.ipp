#pragma once

#include <cmath>

#include <fmt/format.h>

#include <amp/core/parameter_table.hpp>

namespace amp::detail {

AMP_INLINE parameter checked(parameter p) {
  if (!std::isfinite(p.value)) throw input_error(fmt::format("the value of '{}' is not a finite number", p.name));
  if (!(p.low < p.high)) throw input_error(fmt::format("the range {}:{} of '{}' is empty", p.low, p.high, p.name));
  if (p.constraint && !(p.constraint->sigma > 0 && std::isfinite(p.constraint->mean + p.constraint->sigma))) {
    throw input_error(fmt::format("the constraint on '{}' needs a finite mean and a positive sigma", p.name));
  }
  if (p.low == 0 && p.high == unbounded && p.value < 0 && p.role != parameter_role::phase) {
    throw input_error(fmt::format("'{}' cannot be negative, and is {}", p.name, p.value));
  }
  return p;
}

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
