// Part of amp::compiled.
#include <amp/analysis/benchmark.ipp>
#include <amp/analysis/cp_asymmetries.ipp>
#include <amp/analysis/evaluate.ipp>
#include <amp/analysis/fractions.ipp>
#include <amp/analysis/generate.ipp>
