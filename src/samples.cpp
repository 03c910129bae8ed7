// Part of amp::compiled.
#include <amp/amplitude/background.ipp>
#include <amp/amplitude/event_function.ipp>
#include <amp/amplitude/intensity.ipp>
#include <amp/amplitude/sample.ipp>
#include <amp/analysis/efficiency.ipp>
