// Part of amp::compiled.
#include <amp/core/parameter_table.ipp>
#include <amp/model/amplitude_model.ipp>
#include <amp/model/integrated_width.ipp>
