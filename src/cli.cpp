// Part of amp::compiled.
#include <amp/analysis/run_amplitudes.ipp>
#include <amp/cli/hosted.ipp>
#include <amp/cli/run.ipp>
#include <amp/yields/run_yields.ipp>
