// Amplitude fits and their studies as calls, with the files of events that they read. amp.hpp adds the JSON, the report
// and the command line.
#pragma once

#include <amp/amplitude/intensity.hpp>
#include <amp/amplitude/map_file.hpp>
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/benchmark.hpp>
#include <amp/analysis/column_projection.hpp>
#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/efficiency.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/joint_fit.hpp>
#include <amp/analysis/projections.hpp>
#include <amp/analysis/strong_phases.hpp>
#include <amp/analysis/studies.hpp>
#include <amp/events/event_columns.hpp>
#include <amp/events/event_file.hpp>
#include <amp/events/table_file.hpp>
#include <amp/inference/checkpoint_file.hpp>
#include <amp/inference/simple_problem.hpp>
#include <amp/language.hpp>
#include <amp/model/describe.hpp>
