// A program that was built for wider vectors than its processor has says so before `main`, and ends with status 2.
#pragma once

#if defined(__x86_64__) && defined(__SSE4_2__) && !defined(AMP_NO_CPU_CHECK)

#include <cstdio>
#include <cstdlib>

namespace amp::detail {

// Each unit has a copy for its own flags. It runs before other initialisers, on the instructions of any x86-64.
// NOLINTNEXTLINE(readability-function-cognitive-complexity)
[[gnu::constructor(101), gnu::target("no-sse3,no-avx,no-bmi,no-bmi2")]] static void require_own_instructions() {
  __builtin_cpu_init();
  const char* lacking = nullptr;
#define AMP_REQUIRE(feature) \
  if (lacking == nullptr && !__builtin_cpu_supports(feature)) lacking = (feature);
  AMP_REQUIRE("sse4.2")
#ifdef __AVX__
  AMP_REQUIRE("avx")
#endif
#ifdef __AVX2__
  AMP_REQUIRE("avx2")
#endif
#ifdef __FMA__
  AMP_REQUIRE("fma")
#endif
#ifdef __BMI2__
  AMP_REQUIRE("bmi2")
#endif
#ifdef __AVX512F__
  AMP_REQUIRE("avx512f")
#endif
#ifdef __AVX512DQ__
  AMP_REQUIRE("avx512dq")
#endif
#ifdef __AVX512BW__
  AMP_REQUIRE("avx512bw")
#endif
#ifdef __AVX512VL__
  AMP_REQUIRE("avx512vl")
#endif
#ifdef __AVX512VBMI__
  AMP_REQUIRE("avx512vbmi")
#endif
#ifdef __AVX512VBMI2__
  AMP_REQUIRE("avx512vbmi2")
#endif
#ifdef __GFNI__
  AMP_REQUIRE("gfni")
#endif
#undef AMP_REQUIRE
  if (lacking == nullptr) return;
  static_cast<void>(std::fputs("error: this program was built for processors with ", stderr));
  static_cast<void>(std::fputs(lacking, stderr));
  static_cast<void>(std::fputs(
      ", which this one lacks; build it for the oldest node, as with -DAMP_ARCH=x86-64-v3 or x86-64-v2\n", stderr));
  std::_Exit(2);
}

}  // namespace amp::detail

#endif
