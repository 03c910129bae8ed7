// Everything for an amplitude analysis: the language, the fits and their studies, the report and the command line.
// yields.hpp has the fits of mass peaks, and branching fractions.
#pragma once

#include <amp/analysis/amplitude_results.hpp>
#include <amp/analysis/run_amplitudes.hpp>
#include <amp/fit.hpp>
