// Part of amp::compiled. Samples, and the likelihoods of amplitudes and further columns.
#include <amp/amplitude/background.ipp>
#include <amp/amplitude/event_function.ipp>
#include <amp/amplitude/intensity.ipp>
#include <amp/amplitude/likelihood.ipp>
#include <amp/amplitude/sample.ipp>
#include <amp/analysis/efficiency.ipp>
#include <amp/columns/declaration.ipp>
