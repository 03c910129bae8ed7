// Part of amp::compiled. Models, their files, and the readers of events.
#include <amp/amplitude/map_file.ipp>
#include <amp/core/compute_device.ipp>
#include <amp/core/input_record.ipp>
#include <amp/core/measurement.ipp>
#include <amp/core/parameter_table.ipp>
#include <amp/events/event_columns.ipp>
#include <amp/events/event_file.ipp>
#include <amp/events/row_cut.ipp>
#include <amp/events/table_file.ipp>
#include <amp/exchange/ampgen.ipp>
#include <amp/exchange/parsed_lineshape.ipp>
#include <amp/exchange/read_serialised.ipp>
#include <amp/exchange/write_serialised.ipp>
#include <amp/language/helicity_paths.ipp>
#include <amp/language/precompiled.hpp>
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

namespace amp::detail {
AMP_PRECOMPILED_KERNELS(AMP_KERNEL_INSTANCE)
AMP_KERNEL_INSTANCE(pair_frame, parsed_formula)
}  // namespace amp::detail
