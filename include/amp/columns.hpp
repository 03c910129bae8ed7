// Amplitude fits with further columns: decay times and mixing, and masses or classifiers with their yields.
#pragma once

#include <amp/amp.hpp>
#include <amp/columns/declaration.hpp>
#include <amp/yields/analytic_shapes.hpp>
#include <amp/yields/simulated_shapes.hpp>
