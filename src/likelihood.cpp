// Part of amp::compiled.
#include <amp/amplitude/fit.ipp>
#include <amp/amplitude/likelihood.ipp>
