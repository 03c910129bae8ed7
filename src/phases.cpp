// Part of amp::compiled.
#include <amp/phases/binned_phases.ipp>
#include <amp/phases/phase_bins.ipp>
#include <amp/phases/strong_phases.ipp>
