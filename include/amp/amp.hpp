// Amplitude analysis. yields.hpp has the fits of mass peaks, and branching fractions.
#pragma once

#include <amp/analysis/benchmark.hpp>
#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/branching/efficiency.hpp>
#include <amp/cli/run.hpp>
#include <amp/density/intensity.hpp>
#include <amp/fit/fit.hpp>
#include <amp/fit/joint_fit.hpp>
#include <amp/io/checkpoint_file.hpp>
#include <amp/io/describe.hpp>
#include <amp/io/event_columns.hpp>
#include <amp/io/event_file.hpp>
#include <amp/io/map_file.hpp>
#include <amp/io/result_file.hpp>
#include <amp/io/table_file.hpp>
#include <amp/language.hpp>
#include <amp/model/integrated_width.hpp>
#include <amp/phases/strong_phases.hpp>
#include <amp/report/report.hpp>
#include <amp/report/summary.hpp>
