// Everything that a model is written with, and its amplitude at one event. It needs no library at link time.
#pragma once

#include <amp/language/channel.hpp>
#include <amp/language/helicity_channel.hpp>
#include <amp/language/integrated_width.hpp>
#include <amp/language/semileptonic_channel.hpp>
#include <amp/model/binding.hpp>
#include <amp/physics/a0_flatte.hpp>
#include <amp/physics/baryons.hpp>
#include <amp/physics/breit_wigner.hpp>
#include <amp/physics/bugg.hpp>
#include <amp/physics/catalogue.hpp>
#include <amp/physics/charmonia.hpp>
#include <amp/physics/exponential.hpp>
#include <amp/physics/fixed_width.hpp>
#include <amp/physics/flatte.hpp>
#include <amp/physics/gounaris_sakurai.hpp>
#include <amp/physics/k_matrix.hpp>
#include <amp/physics/lass.hpp>
#include <amp/physics/pipi_s_wave.hpp>
#include <amp/physics/pole.hpp>
#include <amp/physics/polynomial.hpp>
#include <amp/physics/rho_omega.hpp>
#include <amp/physics/spline_wave.hpp>
#include <amp/physics/triangle_loop.hpp>
#include <amp/physics/user_formula.hpp>
