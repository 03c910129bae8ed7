// Part of amp::compiled.
#include <amp/analysis/phase_bins.ipp>
#include <amp/analysis/strong_phases.ipp>
#include <amp/yields/binned_phases.ipp>
