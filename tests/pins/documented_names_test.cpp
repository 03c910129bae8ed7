// The names, commands and options that the manual of release 0.1.0 has. This file does not compile if a name is gone.
// catalogue_test.cpp has the particles.
#include <regex>
#include <sstream>

#include <amp/amp.hpp>
#include <amp/yields.hpp>

#include "support/programs.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace released {
using amp::D_wave, amp::F_wave, amp::P_wave, amp::S_wave, amp::a0_flatte, amp::a0_flatte_neutral, amp::abs,
    amp::all_processes, amp::amplitude_model, amp::arg, amp::asymmetric_errors, amp::atan2, amp::average,
    amp::background_function, amp::background_histogram, amp::barrier, amp::barrier_polynomial, amp::benchmark,
    amp::binned_map, amp::binned_phases, amp::branching_fraction, amp::breakup_momentum2, amp::breit_wigner, amp::bugg,
    amp::channel, amp::checkpoint_file, amp::coherence_of, amp::complex_pole, amp::complex_sqrt, amp::component,
    amp::conj, amp::correlation, amp::cos, amp::count_in_bins, amp::counts, amp::coupling, amp::covariance,
    amp::cp_asymmetry, amp::cp_tag, amp::decay_constant_times_V, amp::decay_mode, amp::derived, amp::describe, amp::dot,
    amp::effective_tags, amp::efficiency, amp::epsilon, amp::erf, amp::evaluate, amp::event_arrays, amp::event_columns,
    amp::event_file, amp::event_format, amp::event_function, amp::event_matrix, amp::event_source, amp::event_table,
    amp::exp, amp::exponential, amp::factor, amp::fit, amp::fit_result, amp::fit_together, amp::fixed_width,
    amp::flatte, amp::flavour_tag, amp::fraction, amp::fraction_table, amp::fractions, amp::function_of,
    amp::gaussian_values, amp::generate, amp::generate_pairs, amp::global_fit, amp::goodness, amp::goodness_of_fit,
    amp::gounaris_sakurai, amp::imag, amp::input_error, amp::intensity, amp::intermediate_branching_fractions,
    amp::interval, amp::joint_fit, amp::k_matrix, amp::kernel_estimate, amp::knot, amp::lass, amp::learnt_efficiency,
    amp::leptonic_width, amp::likelihood, amp::lineshape, amp::load, amp::log, amp::make_report, amp::map_file,
    amp::mass2, amp::matrix, amp::max, amp::mean_efficiency, amp::measured, amp::measurement, amp::measurement_sheet,
    amp::min, amp::modified_pole, amp::named_quantity, amp::nonresonant, amp::norm, amp::observable, amp::param,
    amp::parameter, amp::particle, amp::phase_space, amp::pipi_s_wave, amp::polar, amp::pole_daughters,
    amp::pole_outside, amp::polynomial, amp::pow, amp::process_group, amp::project, amp::quantity, amp::radius,
    amp::read_events, amp::read_tags, amp::real, amp::real_vector, amp::record_of, amp::report_files, amp::restore,
    amp::result_parts, amp::rho_omega, amp::run, amp::sample, amp::scan, amp::scan_result, amp::search_result,
    amp::select, amp::self_conjugate_tag, amp::semileptonic_rates, amp::shape, amp::significance,
    amp::significance_table, amp::sin, amp::single_pole, amp::spectrum, amp::spin_formalism, amp::spline_wave,
    amp::sqrt, amp::square, amp::stepwise_search, amp::strong_phases, amp::sum_of, amp::summary, amp::sweights,
    amp::symmetrisation, amp::systematic_factor, amp::systematic_factors, amp::systematics, amp::systematics_table,
    amp::table_file, amp::tag, amp::term, amp::to_json, amp::total_spin, amp::toy_study, amp::toys, amp::transverse,
    amp::triangle_loop, amp::unbounded, amp::upper_limit, amp::variation, amp::variation_group, amp::veto,
    amp::with_integrated_width, amp::write_events, amp::write_report, amp::yield_terms, amp::z_series;
}

namespace released::vary_names {
using amp::vary::adding, amp::vary::background, amp::vary::kernel_variables, amp::vary::largest_of, amp::vary::model,
    amp::vary::monte_carlo_weights, amp::vary::parameter, amp::vary::purities, amp::vary::removing,
    amp::vary::replacing, amp::vary::smoothing, amp::vary::toy_bias;
}

namespace released::shapes_names {
using amp::shapes::argus, amp::shapes::chebyshev, amp::shapes::crystal_ball, amp::shapes::double_gaussian,
    amp::shapes::exponential, amp::shapes::formula, amp::shapes::gaussian, amp::shapes::histogram,
    amp::shapes::kernel_estimate, amp::shapes::sum;
}

namespace released::form_factors_names {
using amp::form_factors::axial, amp::form_factors::scalar, amp::form_factors::tensor, amp::form_factors::vector;
}

// NOLINTEND(misc-unused-using-decls)

namespace {

void check_help(const std::string& program, const std::string& commands, const std::string& options) {
  std::string help;
  std::istringstream words(commands);
  for (std::string command; words >> command;) help += support::run_example(program, command + " --help");
  words = std::istringstream(options);
  for (std::string option; words >> option;) {
    INFO(program << " --" << option);
    CHECK(std::regex_search(help, std::regex("--" + option + "[^a-z-]")));
  }
}

}  // namespace

TEST_CASE("the released commands and options are there", "[pins]") {
  check_help(
      "ds_to_kpipi",
      "describe eval read fractions generate fit significance scan toys systematics analyse phases count merge bench",
      "asymmetric background-cut background-histogram background-sample binning bins columns conjugate "
      "constrain cut data draws efficiency events fix flat flat-background float from generated "
      "generated-columns generated-cut generated-particles generated-rename generated-tree goodness group "
      "kernel-variables mass-constraint mc mc-cut mc-particles out pair-state particles phases "
      "plain-weights points purity rename report seed set shard sideband smoothing starts stepwise tag "
      "tag-columns tag-cut tag-data tag-mc tag-out tag-particles tag-rename tag-tree threads threshold toys "
      "tree veto weights weights-column with without ");
  check_help("double_tag", "--help", "out report");
  check_help("d0_to_klnu_rates",
             "describe generate fit significance limit scan toys systematics sweights merge analyse",
             "asymmetric columns confidence constrain cut data fix float from out part points rename report seed "
             "set shard starts systematic threads toys tree ");
}
