// [all]
#include <amp/catch2.hpp>

#include "d0_to_kpipi0.hpp"

AMP_BENCHMARK("D0 -> K- pi+ pi0", d0_to_kpipi0())
// [all]
