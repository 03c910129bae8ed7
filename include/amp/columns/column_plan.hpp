// A declaration of columns after its names are resolved and its parts checked against each other.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <fmt/format.h>

#include <amp/columns/declaration.hpp>
#include <amp/events/invariant.hpp>
#include <amp/model/model_point.hpp>
#include <amp/yields/model_checks.hpp>
#include <amp/yields/quantity_values.hpp>

namespace amp::detail {

/// As the user gave it.
struct column_request {
  std::optional<decay_times> times = {};
  std::optional<signal_component> signal = {};  ///< If the fit is extended.
  std::vector<background_component> backgrounds = {};
  std::string probability = {};  ///< The column of the signal's, if there is one.
};

/// A column that the densities take as given, and whose own distribution may differ from component to component.
struct conditional_column {
  std::string name;
  std::size_t functions;  ///< That describe such a difference: see tilts.hpp.
};

/// Component 0 is the signal, and the backgrounds follow.
struct planned_component {
  std::string name;
  std::optional<parameter> yield = {};
  std::optional<parameter> cp_asymmetry = {};
  std::optional<amp::shape> shape = {};
  background_shape phase_space = {};
  std::optional<background_times> times = {};  ///< With its resolution filled in.
  simulated_columns simulated = {};
  std::vector<parameter> tilts = {};  ///< Of its distribution in the conditional columns.
};

class column_plan {
 public:
  column_plan(column_request given, const reaction& process) : request(std::move(given)), times(request.times) {
    if (times) plan_times(*times);
    add_component({"signal", {}, {}, request.signal ? request.signal->shape : std::nullopt});
    if (request.signal) add_yield(request.signal->yield, request.signal->cp_asymmetry, process);
    for (const background_component& each : request.backgrounds) add_background(each, process);
    require_distinct(names_in(components), "components");
    plan_observables();
    plan_conditionals();
    if (!request.probability.empty()) find_or_add(columns, request.probability);
  }

  column_request request;
  std::optional<decay_times> times;  ///< With names, a range, and no plain mistag.
  std::vector<planned_component> components;
  observables axes;  ///< Of the components' shapes, without the time.
  std::vector<conditional_column> conditionals;
  std::vector<std::string> columns;  ///< All that the data need.
  std::vector<std::string> private_names;

  [[nodiscard]] const std::vector<parameter>& parameters() const { return leaves_.parameters; }
  [[nodiscard]] bool is_extended() const { return request.signal.has_value(); }
  [[nodiscard]] bool has_time_errors() const { return contains(columns, "time_error"); }
  /// Whether the densities are normalised over its range.
  [[nodiscard]] bool is_fitted(const std::string& column) const {
    return (times && column == "time") || contains<observable>(axes, column, &observable::name);
  }

  /// Its quantities at these values of the model's parameters. `floating` says by which they have derivatives.
  [[nodiscard]] quantity_values values_at(const parameter_table& model, const real_vector& values,
                                          const floating_set& floating = {},
                                          derivative_order order = derivative_order::value,
                                          const redrawn_samples* redrawn = nullptr) const {
    std::unordered_map<std::string, parameter_value> known;
    for (const parameter& p : parameters()) {
      const std::size_t index = model.index_of(p.name);
      const int place = floating.index_of(index);
      known[p.name] = {values[index], place < 0 ? std::nullopt : std::optional<std::size_t>(place)};
    }
    return {std::move(known), order, {}, redrawn};
  }

  /// Throws for a parameter of the model that has been set beyond what it can mean.
  void check_values(const parameter_table& model) const {
    for (const parameter& declared : limited_) {
      const double value = model[declared.name].value;
      const bool needs_size = declared.name.ends_with("lifetime") || declared.name.ends_with("q_over_p");
      if (!(value >= declared.low && value <= declared.high) || (needs_size && value == 0))
        throw input_error(fmt::format("'{}' is {}, and must lie between {} and {}", declared.name, value, declared.low,
                                      declared.high));
    }
  }

 private:
  /// Names it, and keeps it within its physical range.
  void declare(parameter& p, const std::string& name, double low = -unbounded, double high = unbounded) {
    if (p.name.empty()) p.name = name;
    limited_.push_back(param(p.name, p.value).bounded(low, high));
    p.role = name.ends_with(".yield") ? parameter_role::yield : parameter_role::shape;
    leaves_.add_parameter(p = narrowed(p, low, high));
  }

  void declare(std::optional<parameter>& p, const std::string& name, double low = -unbounded, double high = unbounded) {
    if (p) declare(*p, name, low, high);
  }

  void plan_times(decay_times& own) {
    meson_mixing& mixing = own.mixing;
    if ((mixing.x || mixing.y) && (mixing.delta_m || mixing.delta_gamma))
      throw input_error("the mixing takes x and y, or delta_m and delta_gamma, and not some of each");
    require_radians(mixing.phi.value, "mixing.phi");
    declare(mixing.x, "mixing.x");
    declare(mixing.y, "mixing.y", -1, 1);
    declare(mixing.delta_m, "mixing.delta_m", 0);
    declare(mixing.delta_gamma, "mixing.delta_gamma");
    declare(mixing.lifetime, "mixing.lifetime", 0);
    declare(mixing.q_over_p, "mixing.q_over_p", 0);
    declare(mixing.phi, "mixing.phi");
    columns = {"time"};
    plan_resolution(own.resolution, "resolution");
    columns.emplace_back("flavour");
    plan_mistag(own);
    declare(own.production_asymmetry, "production.asymmetry", -1, 1);
    plan_range(own);
  }

  void plan_resolution(std::vector<time_gaussian>& gaussians, const std::string& name) {
    for (std::size_t g = 0; g < gaussians.size(); ++g) {
      auto& [scale, width, bias, bias_scale, share] = gaussians[g];
      const std::string own = g == 0 ? name : fmt::format("{}{}", name, g + 1);
      if (!(scale.value_or(0).value + width.value_or(0).value > 0))
        throw input_error("'" + own + "' needs a positive scale or width");
      if (share.has_value() == (g == 0))
        throw input_error("each Gaussian of '" + name + "' needs a share, but for the first, which has the rest");
      declare(scale, own + ".scale", 0);
      declare(width, own + ".width", 0);
      declare(bias, own + ".bias");
      declare(bias_scale, own + ".bias_scale");
      declare(share, own + ".share", 0, 1);
      if (scale || bias_scale) find_or_add<std::string>(columns, "time_error");
    }
  }

  void plan_mistag(decay_times& own) {
    if (const auto* plain = std::get_if<parameter>(&own.mistag)) own.mistag = category_mistags{{*plain}};
    if (auto* calibration = std::get_if<calibrated_mistag>(&own.mistag)) {
      declare(calibration->p0, "tagging.p0");
      declare(calibration->p1, "tagging.p1");
      declare(calibration->delta_p0, "tagging.delta_p0");
      declare(calibration->delta_p1, "tagging.delta_p1");
      columns.emplace_back("mistag");
      return;
    }
    auto& [mistags, differences] = std::get<category_mistags>(own.mistag);
    if (mistags.empty() || (!differences.empty() && differences.size() != mistags.size()))
      throw input_error("the categories need a mistag each, and a difference each or none");
    differences.resize(mistags.size(), 0);
    for (std::size_t c = 0; c < mistags.size(); ++c) {
      const std::string suffix = mistags.size() == 1 ? "" : fmt::format("_{}", c);
      declare(mistags[c], "tagging.mistag" + suffix, 0, 1);
      declare(differences[c], "tagging.difference" + suffix, -1, 1);
    }
    if (mistags.size() > 1) columns.emplace_back("category");
  }

  void plan_range(decay_times& own) {
    auto& [knots, values] = own.acceptance;
    if (knots.size() != values.size() || knots.size() == 1 ||
        std::ranges::adjacent_find(knots, std::not_fn(std::less{})) != knots.end())
      throw input_error("an acceptance needs two or more knots in ascending order, and a value at each");
    for (std::size_t k = 0; k < values.size(); ++k) declare(values[k], fmt::format("acceptance.{}", k + 1), 0);
    const auto widest = knots.empty() ? std::pair(-unbounded, unbounded) : std::pair(knots.front(), knots.back());
    const auto [low, high] = *(own.range = own.range.value_or(widest));
    if (!(low < high && low >= widest.first && high <= widest.second))
      throw input_error(
          fmt::format("the range {}:{} of the time is empty, or leaves the acceptance's knots", low, high));
  }

  void add_component(planned_component made) {
    for (const shape_term& term : made.shape ? made.shape->terms() : std::vector<shape_term>{}) {
      leaves_.add(term.weight);
      for (const quantity& each : term.arguments) leaves_.add(each);
    }
    if (times) made.simulated = times->simulated;
    components.push_back(std::move(made));
  }

  /// To the last component.
  void add_yield(const parameter& yield, const parameter& asymmetry, const reaction& process) {
    planned_component& own = components.back();
    if (!(yield.value > 0 || (yield.value == 0 && components.size() > 1 && !yield.is_floating && !yield.name.empty())))
      throw input_error("'" + own.name + "' needs a positive yield to start from, as in param(1000).floating()");
    if (yield.name.empty()) private_names.push_back(own.name + ".yield");
    declare(own.yield = yield, own.name + ".yield", 0);
    const bool has_flavours = !process.parent.antiparticle.empty() && !(times && conjugate_indices(process));
    if (!has_flavours) return;
    own.cp_asymmetry = asymmetry;
    // That ending keeps it out of a fit of one flavour.
    if (!asymmetry.name.ends_with(".cp_asymmetry"))
      private_names.push_back(own.cp_asymmetry->name = own.name + ".cp_asymmetry");
    declare(own.cp_asymmetry, "", -1, 1);
  }

  void add_background(const background_component& given, const reaction& process) {
    add_component({given.name, {}, {}, given.shape, given.phase_space, given.times});
    planned_component& own = components.back();
    if (is_extended()) add_yield(given.yield, given.cp_asymmetry, process);
    const auto* function = std::get_if<event_function>(&own.phase_space);
    if (is_column(own.phase_space) || (function != nullptr && !function->columns().empty()))
      throw input_error("the phase_space of '" + own.name +
                        "' is a shape in the momenta alone; give any other as .shape");
    const bool has_shape_in_time = own.shape && contains<observable>(own.shape->axes(), "time", &observable::name);
    if (!times || !own.times) {
      if (times && !has_shape_in_time) throw input_error("'" + own.name + "' needs its .times, or a shape in the time");
      return;
    }
    auto& [lifetime, prompt_share, resolution, simulated] = *own.times;
    if (resolution) plan_resolution(*resolution, own.name + ".resolution");
    resolution = resolution.value_or(times->resolution);
    own.simulated = simulated.value_or(own.simulated);
    if (has_shape_in_time || (resolution->empty() && (prompt_share || !lifetime)) || (prompt_share && !lifetime))
      throw input_error("the times of '" + own.name +
                        "' take the place of a shape in the time; their prompt part needs a resolution, and a share "
                        "only beside a lifetime");
    declare(lifetime, own.name + ".lifetime", 0);
    declare(prompt_share, own.name + ".prompt_share", 0, 1);
  }

  /// All components have the signal's observables.
  void plan_observables() {
    if (components[0].shape) axes = components[0].shape->axes();
    if (times && contains<observable>(axes, "time", &observable::name))
      throw input_error("the signal's times follow from its mixing, so its shape cannot be one in the time");
    for (const planned_component& each : components) {
      observables wanted = axes;
      if (times && !each.times && &each != components.data())
        wanted.push_back({"time", times->range->first, times->range->second});
      if (each.shape || !wanted.empty()) {
        const std::string whose = "'" + each.name + "' needs a shape in ";
        if (wanted.empty() || !each.shape) throw input_error(whose + "just the signal's observables");
        const auto is_same = [](const observable& a, const observable& b) {
          return a.name == b.name && a.low == b.low && a.high == b.high;
        };
        if (!std::ranges::is_permutation(each.shape->axes(), wanted, is_same))
          throw input_error(whose + joined(mapped<observable>(wanted, range_text), " and "));
        check_part(spectrum(each.name, (quantity(1) * *each.shape).named(each.name)));
      }
    }
    for (const observable& axis : axes) find_or_add(columns, axis.name);
  }

  static std::string range_text(const observable& axis) {
    return fmt::format("{} from {} to {}", axis.name, axis.low, axis.high);
  }

  /// The tilts are held only loosely, so that one on which no event bears leaves the fit alone.
  void plan_conditionals() {
    constexpr std::size_t degree = 4;
    constexpr double loosely = 30;
    for (const std::string& name : times ? columns : std::vector<std::string>{}) {
      if (is_fitted(name)) continue;
      conditionals.push_back({name, name == "flavour" ? 2 : degree});
      if (name == "category")
        conditionals.back().functions = std::get<category_mistags>(times->mistag).mistags.size() - 1;
    }
    for (std::size_t k = 1; k < components.size() && times; ++k) {
      const auto add = [&, &own = components[k]](const std::string& name) {
        private_names.push_back(own.name + ".tilt." + name);
        declare(own.tilts.emplace_back(param(0).constrained(0, loosely)), private_names.back());
      };
      for (const auto& [name, functions] : conditionals) {
        for (std::size_t j = 1; j <= functions; ++j) add(fmt::format("{}_{}", name, j));
      }
      add("odds");
    }
  }

  quantity_leaves leaves_;
  std::vector<parameter> limited_;  // with their physical ranges alone
};

/// The column in which a sample keeps the shape B of component k.
inline std::string shape_column(std::size_t k) { return fmt::format("shape {}", k); }

}  // namespace amp::detail
