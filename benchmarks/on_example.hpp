// Included ahead of an example's source, so that a benchmark gets the example's model in place of amp::run.
#pragma once

#include <amp/amp.hpp>

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv);

/// That of the example, if it has one.
inline amp::analysis_setup example_setup;

inline int run_benchmark(const amp::amplitude_model& model, const amp::analysis_setup& setup, int argc, char** argv) {
  example_setup = setup;
  return run_benchmark(model, argc, argv);
}

#define run run_benchmark
