#pragma once

#include <vector>

#include <amp/language/vertex_formulas.hpp>
#include <amp/model/structure.hpp>
#include <amp/physics/breit_wigner.hpp>
#include <amp/physics/fixed_width.hpp>
#include <amp/physics/flatte.hpp>
#include <amp/physics/gounaris_sakurai.hpp>
#include <amp/physics/lass.hpp>

namespace amp::detail {

template <class... Formulas>
bool is_one_of(const formula_part& part) {
  return ((part.as<Formulas>() != nullptr) || ...);
}

/// Whether its formula costs less at an event than a piecewise polynomial does.
inline bool is_plain(const model_factor& factor) {
  std::vector<formula_part> parts;
  factor.kernel->list_parts(parts);
  return !factor.width && parts.size() == 1 &&
         is_one_of<barrier_formula, damping_formula, breit_wigner_formula, fixed_width_formula, flatte_formula,
                   gounaris_sakurai_formula, lass_formula, lass_babar_formula>(parts[0]);
}

}  // namespace amp::detail
