// Part of amp::compiled.
#include <amp/branching/efficiency.ipp>
#include <amp/density/background.ipp>
#include <amp/density/event_function.ipp>
#include <amp/density/intensity.ipp>
#include <amp/likelihood/sample.ipp>
