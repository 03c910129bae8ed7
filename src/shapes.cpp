// Part of amp::compiled.
#include <amp/yields/analytic_shapes.ipp>
#include <amp/yields/leptonic_rates.ipp>
#include <amp/yields/quantity.ipp>
#include <amp/yields/shape.ipp>
#include <amp/yields/simulated_shapes.ipp>
