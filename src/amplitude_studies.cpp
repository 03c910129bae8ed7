// Part of amp::compiled.
#include <amp/analysis/amplitude_problem.ipp>
#include <amp/analysis/goodness.ipp>
#include <amp/analysis/projections.ipp>
#include <amp/analysis/variations.ipp>
