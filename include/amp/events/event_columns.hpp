// Events in the caller's own arrays, in any layout that a file may have. They are read in place, and must outlive the
// source.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/events/event_format.hpp>
#include <amp/events/event_source.hpp>

namespace amp {

/// One number for each event, as doubles or floats.
struct event_column {
  std::string name;
  std::variant<const double*, const float*> first;
  std::size_t size;
  std::ptrdiff_t stride = 1;

  /// A span, a named vector, or anything else that is contiguous and not about to end.
  template <std::ranges::contiguous_range Values>
    requires std::ranges::borrowed_range<Values>
  event_column(std::string called, Values&& values)
      : name(std::move(called)), first(std::ranges::data(values)), size(std::ranges::size(values)) {}

  event_column(decltype(first) start, std::size_t count, std::ptrdiff_t step)
      : first(start), size(count), stride(step) {}
};

/// `event_columns({{"K_E", K_E}, {"K_px", K_px}, …, {"weight", weights}})`.
AMP_INLINE event_source event_columns(const std::vector<event_column>& columns, const event_format& format = {});

/// An Eigen matrix, array, map or block, in either storage order.
template <class Matrix>
concept strided_matrix = requires(const Matrix& m) {
  { m.data() + m.rowStride() + m.colStride() + m.rows() + m.cols() };
};

/// A row for each event. `format.columns` may name the columns.
template <class Matrix>
  requires strided_matrix<std::remove_cvref_t<Matrix>>
event_source event_matrix(Matrix&& events, const event_format& format = {}) {
  using plain = std::remove_cvref_t<Matrix>;
  static_assert(std::is_lvalue_reference_v<Matrix> || !std::same_as<plain, typename plain::PlainObject>,
                "amp: a temporary matrix would be gone before its events are read; give it a name");
  std::vector<event_column> columns;
  for (decltype(events.cols()) c = 0; c < events.cols(); ++c)
    columns.emplace_back(events.data() + c * events.colStride(), events.rows(), events.rowStride());
  return event_columns(columns, format);
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/events/event_columns.ipp>
#endif
