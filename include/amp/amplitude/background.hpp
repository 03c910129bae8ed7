// The shape B of a background, as the likelihood needs it: divided by the efficiency and by the density of phase space,
// in any normalisation.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/square_dalitz.hpp>
#include <amp/core/thread_team.hpp>
#include <amp/events/event_source.hpp>

namespace amp {

class amplitude_model;
struct kernel_estimate;
struct background_histogram;

namespace detail {

struct histogram_noise;

struct background_estimate {
  event_function shape;
  /// Those of a kernel estimate. As its background, each has the estimate that the other events give there.
  std::shared_ptr<const loaded_events> events = {};
  std::shared_ptr<const histogram_noise> histogram = {};
};

/// @{
/// Only the two types below name these, so a program without either compiles none of their code.
AMP_INLINE background_estimate estimate_by_kernels(const kernel_estimate& estimate, const reaction& process,
                                                   const loaded_events& mc, thread_team& team);
AMP_INLINE background_estimate estimate_by_bins(const background_histogram& histogram, const reaction& process,
                                                const loaded_events& mc, double sensitivity);
/// As `counts_or_shape` gives them, after any vetoes.
AMP_INLINE binned_map selected_counts(const binned_map& given, const event_function& selection,
                                      const amplitude_model& model, thread_team& team);
/// @}

struct histogram_code {
  decltype(&estimate_by_bins) estimate = estimate_by_bins;
  decltype(&selected_counts) selected = selected_counts;
};

}  // namespace detail

/// An adaptive Gaussian kernel estimate. docs/backgrounds.md has the method.
struct kernel_estimate {
  event_source events;  ///< Background events that passed the data's selection. Their weights may not be negative.
  /// The invariants that the shape depends on, such as "s13" and "s23". By default every invariant mass.
  std::vector<std::string> variables = {};
  double smoothing = 1;  ///< Multiplies the kernels' widths, which cross-validation chooses.
  decltype(&detail::estimate_by_kernels) code = detail::estimate_by_kernels;  ///< Leave it as it is.
};

/// Counts of background events as they were observed. Each is divided by its bin's share of the accepted Monte Carlo,
/// and the shape is interpolated within the bins.
struct background_histogram {
  binned_map counts;
  detail::histogram_code code = {};  ///< Leave it as it is.
};

/// By default the events' column `background`. A function is B itself, so 1 is a flat background.
using background_shape =
    std::variant<std::monostate, event_function, kernel_estimate, background_histogram, square_dalitz>;

namespace detail {

/// Whether it is the default.
inline bool is_column(const background_shape& shape) { return std::holds_alternative<std::monostate>(shape); }

/// The pair of a square Dalitz plot that it is written in, or nothing.
AMP_INLINE std::string square_pair_of(const background_shape& shape);

/// A histogram is taken as exact, unless it is given a `sensitivity`: see histogram_shape::with_noise.
AMP_INLINE background_estimate estimate_background(const background_shape& shape, const reaction& process,
                                                   const event_source& accepted, thread_team& team,
                                                   double sensitivity = 0);

}  // namespace detail

/// B for a shape that is not the default. `accepted` represents flat phase space times the efficiency.
AMP_INLINE event_function background_function(const background_shape& shape, const reaction& process,
                                              const event_source& accepted, std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/background.ipp>
#endif
