// Included ahead of an example's source, so that its model is bound and checked in place of amp::run.
#pragma once

#include <cstdlib>
#include <iostream>

#include <amp/amp.hpp>

#include "support/bound_errors.hpp"

namespace amp {

int check_bound(const model_expression auto& terms, const analysis_setup& /*setup*/, int /*argc*/, char** /*argv*/) {
  const amplitude_model opened = support::opened_up(terms);
  bool agrees = true;
  for (const auto& [values, floats, gradient, parameters] :
       {support::errors_of(terms.bind(), terms), support::errors_of(terms.bind(opened), opened)}) {
    std::cout << "values " << values << ", in floats " << floats << ", gradient by " << parameters << " parameters "
              << gradient << '\n';
    agrees = agrees && values < 1e-12 && floats < 1e-4 && gradient < 1e-6;
  }
  return agrees ? 0 : 1;
}

int check_bound(const model_expression auto& terms, int argc, char** argv) {
  return check_bound(terms, {}, argc, argv);
}

/// Each mode of a joint fit is checked as it is named, and counts its failures.
int check_mode(const char* /*name*/, const model_expression auto& terms) { return check_bound(terms, 0, nullptr); }
inline int check_bound(int failures, const std::vector<variation_group>& /*systematics*/, int /*argc*/,
                       char** /*argv*/) {
  return failures;
}

}  // namespace amp

#define run check_bound
#define mode check_mode
