// Part of amp::compiled.
#include <amp/model/amplitude_model.ipp>
