#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <amp/core/data_table.hpp>
#include <amp/core/parameter_table.hpp>
#include <amp/yields/parts.hpp>

namespace amp {
namespace detail {
class quantity_values;
}  // namespace detail

/// The parts of a yield fit, and the state of their parameters. Copies are independent and cheap.
class yield_model : public editable_parameters<yield_model> {
 public:
  /// Throws an input_error for a fault in the declaration.
  AMP_INLINE yield_model(const yield_terms& terms);
  template <std::convertible_to<fitted_part> Part>
  yield_model(const Part& part) : yield_model(yield_terms(part)) {}

  [[nodiscard]] const std::vector<fitted_part>& parts() const { return structure_->terms.parts; }
  [[nodiscard]] const std::vector<derived>& results() const { return structure_->terms.results; }
  /// Indices in parameters(). One that only a derived quantity uses is not fitted.
  [[nodiscard]] AMP_INLINE std::vector<std::size_t> floating_parameters() const;
  /// A quantity at the current parameters.
  [[nodiscard]] AMP_INLINE double value_of(const quantity& q) const;
  /// The floating parameters with which all yields and expected counts that depend on them rise.
  [[nodiscard]] AMP_INLINE std::vector<std::string> yield_parameters() const;

  /// Takes from `other` the state of each parameter that both declare alike.
  AMP_INLINE yield_model& continue_from(const yield_model& other);

  // For the layers below.
  [[nodiscard]] const std::vector<parameter>& declared() const { return structure_->parameters; }
  /// Those of the measurements among its inputs.
  [[nodiscard]] const std::vector<error_source>& sources() const { return structure_->sources; }
  /// With the floating parameters at x, or as they stand if it is empty.
  [[nodiscard]] AMP_INLINE detail::quantity_values at(const real_vector& x, detail::derivative_order order,
                                                      const detail::source_offset& offset = {}) const;
  /// With each simulated sample drawn anew from its own events.
  [[nodiscard]] AMP_INLINE yield_model with_samples_redrawn(std::uint64_t seed) const;

 private:
  struct structure {
    yield_terms terms;
    std::vector<parameter> parameters = {};
    std::size_t fitted_parameters = 0;  ///< They come first.
    std::vector<error_source> sources = {};
  };

  std::shared_ptr<const structure> structure_;
  std::shared_ptr<const detail::redrawn_samples> redrawn_;
};

/// The parts, their shapes and the parameters, as text.
AMP_INLINE std::string describe(const yield_model& model);

namespace detail {

AMP_INLINE std::vector<std::string> part_names(const yield_model& model);
/// What a part's data need.
AMP_INLINE wanted_columns columns_of(const fitted_part& part);
/// The yields of a spectrum, or the expected values.
AMP_INLINE std::vector<named_quantity> expected_of(const fitted_part& part);
/// Those of the measurements that a quantity depends on.
AMP_INLINE std::vector<error_source> sources_of(const quantity& q);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_model.ipp>
#endif
