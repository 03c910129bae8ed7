// Part of amp::compiled.
#include <amp/cli/run.ipp>
#include <amp/cli/run_yields.ipp>
