// Part of amp::compiled.
#include <amp/analysis/goodness.ipp>
#include <amp/analysis/projections.ipp>
#include <amp/analysis/scan.ipp>
#include <amp/analysis/significance.ipp>
#include <amp/analysis/systematics.ipp>
#include <amp/analysis/toys.ipp>
#include <amp/analysis/variations.ipp>
