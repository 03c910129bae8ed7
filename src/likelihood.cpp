// Part of amp::compiled.
#include <amp/likelihood/likelihood.ipp>
