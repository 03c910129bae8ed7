// Part of amp::compiled.
#include <amp/cli/run.ipp>
