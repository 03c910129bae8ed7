// Everything that a model is written with. It needs no library at link time.
#pragma once

#include <amp/decay/channel.hpp>
#include <amp/lineshape/breit_wigner.hpp>
#include <amp/lineshape/bugg.hpp>
#include <amp/lineshape/flatte.hpp>
#include <amp/lineshape/gounaris_sakurai.hpp>
#include <amp/lineshape/lass.hpp>
#include <amp/lineshape/user.hpp>
#include <amp/particle/catalogue.hpp>
