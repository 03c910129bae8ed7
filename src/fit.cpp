// Part of amp::compiled.
#include <amp/analysis/profile_scan.ipp>
#include <amp/analysis/pulls.ipp>
#include <amp/core/measurement.ipp>
#include <amp/fit/fit.ipp>
#include <amp/fit/fit_summary.ipp>
#include <amp/fit/joint_fit.ipp>
