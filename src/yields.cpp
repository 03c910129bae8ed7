// Part of amp::compiled.
#include <amp/branching/double_tag.ipp>
#include <amp/branching/global_fit.ipp>
#include <amp/yields/parts.ipp>
#include <amp/yields/simulation.ipp>
#include <amp/yields/yield_fit.ipp>
#include <amp/yields/yield_likelihood.ipp>
#include <amp/yields/yield_model.ipp>
#include <amp/yields/yield_projections.ipp>
#include <amp/yields/yield_studies.ipp>
