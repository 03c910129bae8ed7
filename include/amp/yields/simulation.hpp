// Simulated data for a yield fit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <amp/core/random.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp {

/// A table for each part, at the current parameters. The numbers of events fluctuate as Poisson counts. A binned
/// spectrum gives a histogram. Models that differ in anything give independent samples under one seed.
AMP_INLINE std::vector<data_table> generate(const yield_model& model, std::uint64_t seed = 1);

/// Exactly this many events of a shape, at the declared values of its parameters.
AMP_INLINE data_table generate(const shape& form, std::size_t count, std::uint64_t seed = 1);

namespace detail {

/// Several threads may call it.
using simulator = std::function<std::vector<data_table>(random_stream&)>;

/// With the errors and the sidebands' backgrounds of some data, if there are any.
AMP_INLINE simulator simulator_of(const yield_model& model, const std::vector<data_table>& like = {});

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/simulation.ipp>
#endif
