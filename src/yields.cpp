// Part of amp::compiled.
#include <amp/yields/double_tag.ipp>
#include <amp/yields/global_fit.ipp>
#include <amp/yields/parts.ipp>
#include <amp/yields/simulation.ipp>
#include <amp/yields/y_cp.ipp>
#include <amp/yields/yield_fit.ipp>
#include <amp/yields/yield_likelihood.ipp>
#include <amp/yields/yield_model.ipp>
#include <amp/yields/yield_problem.ipp>
#include <amp/yields/yield_projections.ipp>
#include <amp/yields/yield_studies.ipp>
