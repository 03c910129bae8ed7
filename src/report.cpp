// Part of amp::compiled.
#include <amp/report/report.ipp>
#include <amp/report/summary.ipp>
#include <amp/report/yield_report.ipp>
