// Part of amp::compiled.
#include <amp/core/compute_device.ipp>
#include <amp/core/input_record.ipp>
#include <amp/core/measurement.ipp>
#include <amp/core/parameter_table.ipp>
#include <amp/language/helicity_paths.ipp>
#include <amp/model/amplitude_model.ipp>
#include <amp/model/angular_functions.ipp>
#include <amp/model/chain_algebra.ipp>
#include <amp/model/conjugation.ipp>
#include <amp/model/describe.ipp>
#include <amp/model/evaluation_plan.ipp>
#include <amp/model/model_checks.ipp>
#include <amp/model/model_state.ipp>
#include <amp/model/product_program.ipp>
#include <amp/model/term_states.ipp>
#include <amp/model/width_setup.ipp>
