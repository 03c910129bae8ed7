// Part of amp::compiled.
#include <amp/report/describe.ipp>
#include <amp/report/report.ipp>
#include <amp/report/summary.ipp>
