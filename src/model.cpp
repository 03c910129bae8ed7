// Part of amp::compiled.
#include <amp/core/parameter_table.ipp>
#include <amp/model/amplitude_model.ipp>
