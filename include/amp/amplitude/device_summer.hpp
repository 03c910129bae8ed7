// The loop over events on a device. A sample goes there at its first sum, and a kernel is written at its first use.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/amplitude/event_symbols.hpp>
#include <amp/core/compute_device.hpp>
#include <amp/core/device_queue.hpp>

namespace amp::detail {

/// One thread at a time uses it. Copies share their kernels, and so must have the same bases and graphs.
class device_summer {
 public:
  /// What a kernel depends on beside its basis and its events' layout: any graph, and some choices.
  using variant = std::pair<const void*, std::vector<std::size_t>>;

  compute_device device;

  /// The first floating factor that no polynomial can stand for, or null.
  static const model_factor* beyond_polynomials(const amplitude_basis& basis) {
    const auto& factors = basis.shapes().factors();
    const auto found =
        std::ranges::find_if(factors, [&](const auto& each) { return !factor_grid::mass_of(each, basis.shapes()); });
    return found != factors.end() ? &*found : nullptr;
  }

  /// Whether the CPU has no polynomials for this basis: with spin, or where a piece floats in several masses.
  static bool needs_own_grid(const amplitude_basis& basis) {
    const factor_set& shapes = basis.shapes();
    return basis.spin() != nullptr || std::ranges::any_of(basis.products().pieces(), [&](const auto& piece) {
             const auto mass = [&](std::size_t f) { return factor_grid::mass_of(shapes.factors()[f], shapes); };
             return std::ranges::adjacent_find(piece.floating, std::not_equal_to{}, mass) != piece.floating.end();
           });
  }

  /// The request as the device makes it. None if it is left to the CPU.
  ///
  /// A device knows no lineshape, and takes the polynomials that the request has. It gets its own where the basis needs
  /// that, or where the CPU's sum is `always_exact`.
  std::optional<device_request> taken(const sum_request& request, const event_cache& events,
                                      bool always_exact = false) {
    if (!device || events.blocks.empty()) return {};
    if (!request.basis->has_floating_shapes()) return device_request{request};
    if (request.interpolated != nullptr) return device_request{request, segments_of(*request.interpolated)};
    if (!always_exact && !needs_own_grid(*request.basis)) return {};
    auto factors = own_grids_[request.basis].follow(request.basis->shapes(), events.ranges, *request.shapes);
    if (!factors) return {};
    return device_request{request, *std::move(factors)};
  }

  /// Of a request that it has taken.
  event_sums sum(const device_request& request, const event_cache& events, thread_team& team) const {
    real_vector given;
    symbolic_sums::give(given, request);
    const derivative_order order = request.shapes->order;
    const auto write = [&](kernel_writer& writer, const device_layout& layout) {
      const event_symbols event(writer, request, layout);
      symbolic_sums(writer, request).write(event, event.weight);
    };
    const std::vector flags{request.density.has_value(), request.by_purity, request.squared_weights,
                            order == derivative_order::hessian && scores_give_hermitian(request)};
    std::vector<std::size_t> choices(flags.begin(), flags.end());
    choices.push_back(static_cast<std::size_t>(order));
    result_reader results = run(request, {nullptr, choices}, write, events, std::move(given), team);
    return symbolic_sums::read(results, request);
  }

  /// Over some blocks, by the kernel that `write` gives unless this variant has one.
  result_reader run(const device_request& request, variant kind,
                    const std::function<void(kernel_writer&, const device_layout&)>& write, const event_cache& events,
                    real_vector given, thread_team& team) const {
    device_queue& queue = *device.queue();
    const amplitude_basis& basis = *request.basis;
    given = event_symbols::with_shapes(request.floating, given);
    kind.second.push_back(request.interpolated != nullptr ? 1 : 0);
    const device_layout layout(basis, events);
    std::unique_lock lock(kernels_->mutex);
    auto& known = kernels_->built[{device.queue(), &basis, layout.has_background, std::move(kind)}];
    if (!known) {
      kernel_writer writer;
      write(writer, layout);
      known = queue.build(writer.finish());
    }
    auto kernel = known;
    lock.unlock();
    auto columns = events.on_device.of(device.queue(), [&] {
      return queue.upload(events.blocks.size(), layout.width,
                          [&](std::size_t b, std::span<column> to) { layout.fill(events.blocks[b], to); });
    });
    return queue.sum(std::move(kernel), std::move(columns), std::move(given), team);
  }

 private:
  static piecewise_functions segments_of(const node_functions& shapes) {
    piecewise_functions all{shapes.grid->panel_sets()};
    for (const node_grid::segment& part : shapes.segments) {
      all.masses.push_back(shapes.grid->groups()[part.group].mass);
      all.polynomials.emplace_back(shapes.of(part).begin(), shapes.of(part).end());
    }
    return all;
  }

  struct kernel_store {
    std::mutex mutex;
    std::map<std::tuple<std::shared_ptr<device_queue>, const amplitude_basis*, bool, variant>,
             std::shared_ptr<const built_kernel>>
        built;
  };

  std::shared_ptr<kernel_store> kernels_ = std::make_shared<kernel_store>();
  std::map<const amplitude_basis*, moving_grid> own_grids_;
};

}  // namespace amp::detail
