// Models that travel: those in the amplitude-serialization format and those of AmpGen, beside all of amp.hpp.
#pragma once

#include <amp/amp.hpp>
#include <amp/analysis/run_serialised.hpp>
#include <amp/exchange/ampgen.hpp>
#include <amp/exchange/parsed_lineshape.hpp>
#include <amp/exchange/read_serialised.hpp>
#include <amp/exchange/write_serialised.hpp>
