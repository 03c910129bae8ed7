// The sums of sum_request.hpp for a device: what one event adds to each, in symbols. Beside each `write`, a `give`
// lists the numbers that it was promised, and a `read` takes its results, in the same order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <amp/amplitude/factor_grid.hpp>
#include <amp/amplitude/spin_summer.hpp>
#include <amp/amplitude/sum_request.hpp>
#include <amp/core/event_kernel.hpp>
#include <amp/model/gram.hpp>

namespace amp::detail {

using complex_symbols = std::vector<complex<symbol>>;

/// A block on the device has the stored columns, the kinematic ones, the weight, any background, and then the inputs.
struct device_layout {
  std::size_t kinematics;
  std::size_t weight;
  bool has_background;
  std::size_t inputs;
  std::size_t width;

  /// The cache has some blocks.
  device_layout(const amplitude_basis& basis, const event_cache& events)
      : kinematics(2 * basis.stored_columns()),
        weight(kinematics + basis.kinematic_columns()),
        has_background(events.blocks.front().background != nullptr),
        inputs(weight + (has_background ? 2 : 1)),
        width(inputs + events.blocks.front().inputs.size()) {}

  void fill(const cached_block& block, std::span<column> columns) const {
    for (std::size_t c = 0; c < kinematics; ++c)
      columns[c] = c % 2 == 0 ? block.stored[c / 2].re : block.stored[c / 2].im;
    std::copy_n(block.kinematics, weight - kinematics, &columns[kinematics]);
    block.weight != nullptr ? static_cast<void>(columns[weight] = *block.weight) : columns[weight].lanes.fill(1);
    if (has_background) columns[weight + 1] = *block.background;
    std::ranges::copy(block.inputs, columns.subspan(inputs).begin());
  }
};

/// With the floating shapes as polynomials: the segments of `interpolated`, or else the jets of the factors.
struct device_request : sum_request {
  piecewise_functions floating = {};
};

/// One event's columns, and the functions of its basis.
class event_symbols {
 public:
  /// Any floating shapes are interpolated, and take the first of the given numbers: see with_shapes.
  event_symbols(kernel_writer& to, const device_request& request, const device_layout& layout)
      : writer(&to),
        basis(request.basis),
        weight(to.column(layout.weight)),
        background(layout.has_background ? to.column(layout.weight + 1) : 1.0),
        radial(basis->products().layout().size(request.shapes->order), 0.0),
        layout_(layout),
        first_order_(std::min(request.shapes->order, derivative_order::gradient)) {
    for (const amplitude_basis::piece& piece : basis->products().pieces()) {
      if (piece.floating.empty()) radial[piece.component] = fixed_part(piece);
    }
    for (std::size_t c = 2 * basis->products().stored_columns(); c < layout.kinematics; c += 2)
      rotations.push_back(to.complex_column(c));
    const complex_symbols shapes = interpolated(request.floating);
    request.interpolated != nullptr ? add_segments(*request.interpolated, shapes)
                                    : add_pieces(request.shapes->order, shapes);
  }

  kernel_writer* writer;
  const amplitude_basis* basis;
  symbol weight;
  symbol background;
  complex_symbols radial;  ///< Without spin, the functions themselves.
  complex_symbols rotations;

  /// All the given numbers: where the tables are, then the `others`, and then the tables, whose size varies.
  static real_vector with_shapes(const piecewise_functions& shapes, const real_vector& others) {
    real_vector given;
    const std::vector<panel_set>& sets = shapes.panel_sets;
    const std::size_t first = 4 * sets.size() + shapes.masses.size() + others.size();
    real_vector tables;
    const auto next_place = [&] { return static_cast<double>(first + tables.size()); };
    for (const panel_set& set : sets) {
      given.insert(given.end(), {set.s_min(), set.scale(), static_cast<double>(set.size() - 1), next_place()});
      append(tables, set.edges());
    }
    for (const std::vector<panel_polynomial>& function : shapes.polynomials) {
      given.push_back(next_place());
      for (const auto& [re, im] : function) {
        tables.insert(tables.end(), re.begin(), re.end());
        tables.insert(tables.end(), im.begin(), im.end());
      }
    }
    append(given, others);
    append(given, tables);
    return given;
  }

  /// Those up to the first order, for each spin state.
  [[nodiscard]] std::vector<complex_symbols> by_state() const {
    const spin_basis* spin = basis->spin();
    if (spin == nullptr) return {radial};
    std::vector all(basis->states(), complex_symbols(basis->layout().size(first_order_), 0.0));
    complex_symbols slots(spin->angular().slots());
    spin->angular().fill_slots([&](std::size_t c) { return rotations[c]; }, slots.data());
    for (const spin_basis::summand& part : spin->summands(first_order_)) {
      for (std::size_t state = 0; const auto& [slot, factor] : spin->angular_values(part))
        all[state++][part.function] += radial[part.radial] * slots[slot] * (part.sign * factor);
    }
    return all;
  }

 private:
  [[nodiscard]] complex_symbols interpolated(const piecewise_functions& shapes) const {
    std::vector<std::array<symbol, 2>> places;
    while (places.size() < shapes.panel_sets.size())
      places.push_back(locate(writer->column(layout_.kinematics + places.size())));
    return mapped(shapes.masses, [&](std::size_t mass) {
      const auto& [panel, x] = places[mass];
      const symbol first = writer->next_given() + 2.0 * panel_nodes * panel;
      complex<symbol> value = 0.0;
      for (std::size_t power = panel_nodes; power-- > 0;)
        value = value * x +
                complex(kernel_writer::given_at(first, power), kernel_writer::given_at(first, panel_nodes + power));
      return value;
    });
  }

  void add_segments(const node_functions& shapes, const complex_symbols& values) {
    for (std::size_t k = 0; const node_grid::segment& part : shapes.segments)
      radial[part.function] += fixed_part(*shapes.grid->groups()[part.group].piece) * values[k++];
  }

  void add_pieces(derivative_order order, complex_symbols jets) {
    const product_basis& products = basis->products();
    jets.resize(products.partials().columns(), 0.0);
    products.partials().for_each_step(order, [&](const partial_products::step& each) {
      for (const monomial& term : each.terms) jets[each.target] += jets[term[0]] * jets[term[1]];
    });
    for (const product_basis::summand& part : products.summands(order))
      radial[part.function] += fixed_part(products.pieces()[part.piece]) * jets[part.jet];
  }

  [[nodiscard]] complex<symbol> fixed_part(const amplitude_basis::piece& piece) const {
    return piece.is_real ? writer->column(layout_.kinematics + piece.column) : writer->complex_column(2 * piece.column);
  }

  /// The panel, by bisection, and the x in it.
  [[nodiscard]] std::array<symbol, 2> locate(const symbol& s) const {
    const auto [s_min, scale, last, edges] =
        std::array{writer->next_given(), writer->next_given(), writer->next_given(), writer->next_given()};
    const symbol t = sqrt((s - s_min) * scale);
    symbol panel = 0.0;
    for (std::size_t step = std::bit_floor(node_grid::most_panels); step > 0; step /= 2) {
      const symbol further = min(panel + static_cast<double>(step), last);
      panel = select(t < kernel_writer::given_at(edges + further), panel, further);
    }
    const symbol low = kernel_writer::given_at(edges + panel);
    const symbol width = kernel_writer::given_at(edges + panel, 1) - low;
    return {panel, (t - (low + 0.5 * width)) * (2.0 / width)};
  }

  device_layout layout_;
  derivative_order first_order_;
};

/// The event_sums of one request.
class symbolic_sums {
 public:
  /// It takes the request's numbers from those that are given.
  symbolic_sums(kernel_writer& writer, const sum_request& request)
      : request_(request), coefficients_(writer.next_given(request.coefficients.size())) {
    if (!request.density) return;
    for (symbol* number : {&signal_, &background_, &purity_, &background_norm_}) *number = writer.next_given();
  }

  static void give(real_vector& given, const sum_request& request) {
    append_parts(given, request.coefficients);
    if (const auto& mix = request.density)
      given.insert(given.end(), {mix->signal, mix->background(), mix->purity, mix->background_norm});
  }

  void write(const event_symbols& event, const symbol& weight) {
    kernel_writer& writer = *event.writer;
    const derivative_order order = request_.shapes->order;
    const symbol m2 = intensity(event);
    const symbol p = signal_ * m2 + background_ * event.background;
    writer.add_result(weight * (request_.density ? log(p) : m2));
    if (order == derivative_order::value) return;
    const symbol slope = request_.density ? signal_ / p : 1.0;
    const symbol u = slope * weight;
    const symbol by_purity = request_.by_purity ? (1.0 - background_norm_ * event.background / p) / purity_ : 0.0;
    writer.add_result(u * m2);
    writer.add_result(weight * by_purity);
    const bool with_scores = order == derivative_order::hessian && request_.density;
    const complex_symbols scores = passed_back(event, with_scores ? slope : u);
    for (std::size_t c = 0; c < scores.size(); ++c) {
      const complex<symbol> overlap = scores[c] * (with_scores ? weight : 1.0);
      for (const symbol& part : {overlap.re, overlap.im}) writer.add_result(c < request_.first_overlap ? 0.0 : part);
    }
    if (with_scores) {
      complex_symbols columns(scores.begin(), scores.begin() + first_order(request_));
      if (request_.by_purity) columns.emplace_back(by_purity, 1.0);
      writer.add_symmetric(2 * columns.size(), [&](std::size_t r, std::size_t c) {
        return product_sums{
            {{request_.squared_weights ? weight * weight : weight, part_of(columns, r), part_of(columns, c)}}};
      });
    }
    if (order == derivative_order::hessian && !scores_give_hermitian(request_)) write_hermitian(event, u);
  }

  static event_sums read(result_reader& results, const sum_request& request) {
    const derivative_order order = request.shapes->order;
    event_sums sums{results.next(), 0, {}, {}, {}};
    if (order == derivative_order::value) return sums;
    sums.intensity = results.next();
    sums.purity_score = results.next();
    while (sums.overlaps.size() < request.basis->layout().size(order)) sums.overlaps.push_back(results.next_complex());
    if (order != derivative_order::hessian) return sums;
    const std::size_t size = 2 * first_order(request);
    if (request.density) sums.scores = results.next_symmetric(size + (request.by_purity ? 2 : 0));
    sums.hermitian = hermitian_part(scores_give_hermitian(request) ? sums.scores : results.next_symmetric(size));
    return sums;
  }

 private:
  static std::size_t first_order(const sum_request& request) {
    return request.basis->layout().size(derivative_order::gradient);
  }
  static const symbol& part_of(const complex_symbols& all, std::size_t r) {
    return r % 2 == 0 ? all[r / 2].re : all[r / 2].im;
  }

  symbol intensity(const event_symbols& event) {
    if (event.basis->spin() != nullptr) {
      return spin_.emplace(*event.basis)
          .intensity([&](std::size_t k, double factor) { return coefficients_[k] * factor; },
                     [&](std::size_t r) { return event.radial[r]; }, [&](std::size_t c) { return event.rotations[c]; });
    }
    amplitudes_.assign(event.basis->coherent_sums(), 0.0);
    for (std::size_t k = 0; k < coefficients_.size(); ++k) {
      complex<symbol>& sum = amplitudes_[event.basis->sum_of(k)];
      sum = multiply_add(coefficients_[k], event.radial[k], sum);
    }
    symbol total;
    for (const complex<symbol>& each : amplitudes_) total += norm(each);
    return total;
  }

  /// After that: scale · conj(M) f_c for each function.
  complex_symbols passed_back(const event_symbols& event, const symbol& scale) {
    const derivative_order order = request_.shapes->order;
    complex_symbols all(event.basis->layout().size(order), 0.0);
    if (spin_) {
      spin_->pass_back(
          scale, order, [&](std::size_t r) { return event.radial[r]; },
          [&](std::size_t c, const complex<symbol>& z) { all[c] += z; });
    }
    for (std::size_t c = 0; !spin_ && c < all.size(); ++c)
      all[c] = conj(amplitudes_[event.basis->sum_of(c)]) * scale * event.radial[c];
    return all;
  }

  /// Functions that do not interfere get no product.
  void write_hermitian(const event_symbols& event, const symbol& u) const {
    const std::vector<complex_symbols> states = event.by_state();
    event.writer->add_symmetric(2 * first_order(request_), [&](std::size_t r, std::size_t c) {
      product_sums sums;
      for (const complex_symbols& functions : states) {
        if (event.basis->sum_of(r / 2) == event.basis->sum_of(c / 2))
          sums.products.push_back({u, part_of(functions, r), part_of(functions, c)});
      }
      return sums;
    });
  }

  sum_request request_;
  complex_symbols coefficients_;
  symbol signal_ = 1.0;
  symbol background_;
  symbol purity_;
  symbol background_norm_;
  complex_symbols amplitudes_;  // of each coherent sum
  std::optional<spin_summer<symbol>> spin_;
};

}  // namespace amp::detail
