// Part of amp::compiled.
#include <amp/branching/leptonic_rates.ipp>
#include <amp/spectrum/analytic_shapes.ipp>
#include <amp/spectrum/quantity.ipp>
#include <amp/spectrum/shape.ipp>
#include <amp/spectrum/simulated_shapes.ipp>
