// Part of amp::compiled.
#include <amp/fit/fit.ipp>
