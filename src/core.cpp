// Part of amp::compiled.
#include <amp/core/compute_device.ipp>
#include <amp/core/input_record.ipp>
#include <amp/core/measurement.ipp>
#include <amp/core/parameter_table.ipp>
#include <amp/model/amplitude_model.ipp>
#include <amp/model/describe.ipp>
#include <amp/model/width_setup.ipp>
