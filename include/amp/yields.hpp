// Yield fits and branching fractions, with their studies, report and command line. It includes no amplitude model.
#pragma once

#include <amp/events/table_file.hpp>
#include <amp/inference/checkpoint_file.hpp>
#include <amp/inference/joint_problem.hpp>
#include <amp/inference/simple_problem.hpp>
#include <amp/physics/catalogue.hpp>
#include <amp/yields/analytic_shapes.hpp>
#include <amp/yields/binned_phases.hpp>
#include <amp/yields/double_tag.hpp>
#include <amp/yields/global_fit.hpp>
#include <amp/yields/leptonic_rates.hpp>
#include <amp/yields/run_yields.hpp>
#include <amp/yields/simulated_shapes.hpp>
#include <amp/yields/y_cp.hpp>
#include <amp/yields/yield_projections.hpp>
