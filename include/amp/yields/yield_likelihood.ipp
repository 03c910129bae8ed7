#pragma once

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <amp/yields/count_parts.hpp>
#include <amp/yields/moving_shapes.hpp>
#include <amp/yields/shape_walls.hpp>
#include <amp/yields/spectrum_part.hpp>
#include <amp/yields/yield_likelihood.hpp>

namespace amp {
namespace detail {

inline std::vector<data_table> tables_for(const yield_model& model, const std::vector<table_source>& data) {
  if (data.size() != model.parts().size()) {
    throw input_error(fmt::format("the model needs data for {}, and {} {} given", joined(part_names(model), ", "),
                                  data.size(), data.size() == 1 ? "was" : "were"));
  }
  std::vector<data_table> tables;
  for (const fitted_part& part : model.parts()) tables.push_back(data[tables.size()].read(columns_of(part)));
  return tables;
}

}  // namespace detail

struct yield_likelihood::loaded {
  std::shared_ptr<const std::vector<data_table>> tables;
  std::vector<std::shared_ptr<const detail::likelihood_part>> parts;
  std::vector<part_summary> summaries;
  detail::data_totals totals;  ///< Of the spectra.
  std::vector<detail::shape_wall> walls;
};

AMP_INLINE yield_likelihood::yield_likelihood(const yield_model& model, const std::vector<table_source>& data,
                                              std::size_t threads)
    : yield_likelihood(model, detail::tables_for(model, data), threads) {}

AMP_INLINE yield_likelihood::yield_likelihood(const yield_model& model, std::vector<data_table> tables,
                                              std::size_t threads)
    : model_(model), team_(std::make_shared<detail::thread_team>(threads)) {
  using namespace detail;
  loaded all;
  for (const fitted_part& part : model.parts()) {
    data_table& table = tables.at(all.parts.size());
    data_totals own{static_cast<double>(table.size()), static_cast<double>(table.size())};
    if (const auto* events = std::get_if<spectrum>(&part)) {
      const auto made = std::make_shared<const spectrum_part>(*events, spectrum_data(*events, table));
      own = made->totals();
      all.totals = {all.totals.events + own.events, all.totals.weight + own.weight, all.totals.variance + own.variance};
      if (own.events > 0 && !(own.weight > 0))
        throw input_error(table.source + ": the sum of the weights is not positive");
      all.parts.push_back(made);
      add_walls(all.walls, *events, own.weight);
    } else if (const auto* cells = std::get_if<counts>(&part)) {
      table = in_order_of(cells->expected, table);
      all.parts.push_back(std::make_shared<const poisson_part>(*cells, table));
    } else {
      table = in_order_of(expected_of(part), table);
      all.parts.push_back(std::make_shared<const gaussian_part>(std::get<gaussian_values>(part), table));
    }
    all.summaries.push_back({name_of(part), table.source, own.events, own.weight, own.left_out});
  }
  all.tables = std::make_shared<const std::vector<data_table>>(std::move(tables));
  data_ = std::make_shared<const loaded>(std::move(all));
}

AMP_INLINE const std::vector<data_table>& yield_likelihood::tables() const { return *data_->tables; }
AMP_INLINE const std::vector<part_summary>& yield_likelihood::summaries() const { return data_->summaries; }

AMP_INLINE std::vector<parameter> yield_likelihood::parameters() const {
  std::vector<parameter> floating;
  for (const std::size_t p : model_.floating_parameters()) floating.push_back(model_.parameters()[p]);
  return floating;
}

AMP_INLINE std::unique_ptr<fit_function> yield_likelihood::clone(std::size_t count) const {
  return std::make_unique<yield_likelihood>(copy(count));
}

AMP_INLINE std::vector<std::string> yield_likelihood::notes() const {
  std::vector<std::string> all;
  for (const data_table& table : tables()) detail::append(all, table.notes);
  return all;
}

AMP_INLINE std::vector<input_effect> yield_likelihood::input_effects(const real_vector& x) {
  return detail::mapped(model_.sources(), [&](const error_source& source) {
    input_effect effect{source, real_vector(x.size())};
    for (const double side : {-1, 1})
      detail::add_scaled(effect.gradient_shift, side / 2,
                         evaluate(x, derivative_order::gradient, {source, side}, false).gradient);
    return effect;
  });
}

AMP_INLINE bool yield_likelihood::has_weighted_data() const {
  return data_->totals.weight != data_->totals.events || data_->totals.variance != data_->totals.events;
}

AMP_INLINE double yield_likelihood::data_weight() const { return data_->totals.weight; }

AMP_INLINE double yield_likelihood::unit() const {
  return has_weighted_data() ? data_->totals.variance / data_->totals.weight : 1;
}

AMP_INLINE evaluation yield_likelihood::evaluate(const real_vector& x, derivative_order order,
                                                 const detail::source_offset& offset, bool with_variances) {
  const std::vector<parameter> floating = parameters();
  if (x.size() != floating.size()) throw input_error("a likelihood takes one number for each floating parameter");
  detail::quantity_values values = model_.at(x, order, offset);
  evaluation total = evaluation::zero(x.size(), order);
  for (const auto& part : data_->parts) part->add_to(total, {values, *team_, with_variances});
  const auto add = [&](const quantity& term) {
    total.value += values(term).value;
    detail::add_derivatives(total, 1, values(term));
  };
  for (const detail::shape_wall& wall : data_->walls) {
    if (has_walls_ && wall.applies_to(model_)) add(wall.penalty);
  }
  if (tilt_) add(*tilt_);
  total.add_constraints(floating, x, with_variances ? square(unit()) : unit());
  return total;
}

AMP_INLINE yield_likelihood yield_likelihood::with(const yield_model& model, std::size_t threads) const {
  yield_likelihood other = *this;
  other.model_ = model;
  other.team_ = std::make_shared<detail::thread_team>(threads);
  return other;
}

AMP_INLINE yield_likelihood yield_likelihood::tilted(std::optional<quantity> term) const {
  yield_likelihood other = copy(threads());
  other.tilt_ = std::move(term);
  return other;
}

AMP_INLINE evaluation yield_likelihood::without_walls(const real_vector& x) {
  yield_likelihood other = tilted({});
  other.has_walls_ = false;
  return other.evaluate(x, derivative_order::hessian);
}

AMP_INLINE std::vector<parameter_traits> yield_likelihood::traits(const real_vector& x) const {
  std::vector<parameter_traits> all(x.size(), {.is_known = true});
  const yield_model there = detail::moved_to(model_, x);
  const std::vector<detail::moving_shape> shapes = detail::unsampled_moving_shapes(there);
  for (const detail::moving_shape& each : shapes) {
    for (const std::size_t i : each.indices) all[i].events += each.yield_at(model_, x);
  }
  for (const detail::moving_shape& each : shapes) {
    for (const std::size_t i : each.indices) {
      // With so many events, a template's parameters stay well within its resolution.
      const bool stays_smooth = each.hides_its_steps && all[i].events > 5000 * unit();
      all[i].may_have_kinks |= each.may_have_kinks && !stays_smooth;
      all[i].moves_steps |= each.has_template;
    }
  }
  return all;
}

AMP_INLINE std::vector<std::string> yield_likelihood::walled_shapes(const real_vector& x) const {
  std::vector<std::string> names;
  detail::quantity_values values = model_.at(x, derivative_order::value);
  for (const detail::shape_wall& wall : data_->walls) {
    if (wall.applies_to(model_) && values(wall.penalty).value > 1e-12 * unit()) names.push_back(wall.component);
  }
  return names;
}

AMP_INLINE std::size_t yield_likelihood::data_events() const {
  double all = 0;
  for (std::size_t k = 0; k < summaries().size(); ++k) {
    const auto* events = std::get_if<spectrum>(&model_.parts()[k]);
    all += events != nullptr && events->bins().empty() ? summaries()[k].events : 0;
  }
  return static_cast<std::size_t>(all);
}

AMP_INLINE std::optional<yield_likelihood> yield_likelihood::subsampled(std::size_t events, std::size_t offset) const {
  const std::size_t events_kept = std::max<std::size_t>(events, 20'000);  // a peak may be a small part of them
  loaded rough = *data_;
  for (std::size_t k = 0; k < rough.parts.size(); ++k) {
    const auto* part = std::get_if<spectrum>(&model_.parts()[k]);
    const std::size_t stride = static_cast<std::size_t>(summaries()[k].events) / events_kept;
    if (part != nullptr && part->bins().empty() && stride >= 5)
      rough.parts[k] = std::make_shared<const detail::spectrum_part>(
          *part, detail::spectrum_data(*part, tables()[k], stride, offset % stride));
  }
  if (rough.parts == data_->parts) return {};
  yield_likelihood other = with(model_);
  other.data_ = std::make_shared<const loaded>(std::move(rough));
  return other;
}

}  // namespace amp
