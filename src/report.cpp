// Part of amp::compiled.
#include <amp/analysis/amplitude_results.ipp>
#include <amp/report/report.ipp>
#include <amp/report/results.ipp>
#include <amp/report/section.ipp>
#include <amp/yields/yield_results.ipp>
