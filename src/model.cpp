// Part of amp::compiled.
#include <amp/model/amplitude_model.ipp>
#include <amp/model/integrated_width.ipp>
