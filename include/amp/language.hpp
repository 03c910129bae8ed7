// Everything that a model is written with. It needs no library at link time.
#pragma once

#include <amp/decay/channel.hpp>
#include <amp/lineshape/a0_flatte.hpp>
#include <amp/lineshape/breit_wigner.hpp>
#include <amp/lineshape/bugg.hpp>
#include <amp/lineshape/exponential.hpp>
#include <amp/lineshape/fixed_width.hpp>
#include <amp/lineshape/flatte.hpp>
#include <amp/lineshape/gounaris_sakurai.hpp>
#include <amp/lineshape/k_matrix.hpp>
#include <amp/lineshape/lass.hpp>
#include <amp/lineshape/pipi_s_wave.hpp>
#include <amp/lineshape/pole.hpp>
#include <amp/lineshape/polynomial.hpp>
#include <amp/lineshape/rho_omega.hpp>
#include <amp/lineshape/spline_wave.hpp>
#include <amp/lineshape/triangle_loop.hpp>
#include <amp/lineshape/user.hpp>
#include <amp/particle/catalogue.hpp>
#include <amp/semileptonic/channel.hpp>
