// Yield fits and branching fractions.
#pragma once

#include <amp/branching/double_tag.hpp>
#include <amp/branching/global_fit.hpp>
#include <amp/branching/leptonic_rates.hpp>
#include <amp/cli/run_yields.hpp>
#include <amp/io/table_file.hpp>
#include <amp/particle/catalogue.hpp>
#include <amp/phases/binned_phases.hpp>
#include <amp/report/yield_report.hpp>
#include <amp/spectrum/analytic_shapes.hpp>
#include <amp/spectrum/simulated_shapes.hpp>
#include <amp/yields/simulation.hpp>
#include <amp/yields/yield_projections.hpp>
#include <amp/yields/yield_studies.hpp>
