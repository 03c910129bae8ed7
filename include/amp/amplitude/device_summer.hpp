// The loop over events on a device. A sample goes there at its first sum, and a kernel is written at its first use.
#pragma once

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

  /// The request as the device makes it, until the next call. None if it is left to the CPU.
  ///
  /// A device knows no lineshape, and takes the polynomials that the request has. Where the CPU has none, as with spin
  /// or `always_exact`, it gets its own on panels so fine that only rounding is left.
  std::optional<sum_request> taken(sum_request request, const event_cache& events, bool always_exact = false) {
    if (!device || events.blocks.empty()) return {};
    if (request.interpolated != nullptr || !request.basis->has_floating_shapes()) return request;
    if (!always_exact && request.basis->spin() == nullptr) return {};
    constexpr double tolerance = 1e-11;  // of an estimate that is far too high
    constexpr double headroom = 30;
    auto& [grid, ranges] = fine_grids_[request.basis];
    followed_ = grid && grid->covers(events.ranges) ? std::optional(grid->functions(*request.shapes)) : std::nullopt;
    if (!followed_ || !(followed_->error < headroom * tolerance)) {
      auto adapted = node_grid::adapt(*request.basis, ranges += events.ranges, *request.shapes, tolerance);
      if (!adapted) return {};
      grid = std::make_shared<const node_grid>(std::move(*adapted));
      followed_ = grid->functions(*request.shapes);
    }
    request.interpolated = &*followed_;
    return request;
  }

  /// Of a request that it has taken.
  event_sums sum(const sum_request& request, const event_cache& events, thread_team& team) const {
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
  result_reader run(const sum_request& request, variant kind,
                    const std::function<void(kernel_writer&, const device_layout&)>& write, const event_cache& events,
                    real_vector given, thread_team& team) const {
    device_queue& queue = *device.queue();
    const amplitude_basis& basis = *request.basis;
    if (request.interpolated != nullptr) given = event_symbols::with_shapes(*request.interpolated, given);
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
  struct kernel_store {
    std::mutex mutex;
    std::map<std::tuple<std::shared_ptr<device_queue>, const amplitude_basis*, bool, variant>,
             std::shared_ptr<const built_kernel>>
        built;
  };

  std::shared_ptr<kernel_store> kernels_ = std::make_shared<kernel_store>();
  std::map<const amplitude_basis*, std::pair<std::shared_ptr<const node_grid>, mass_ranges>> fine_grids_;
  std::optional<node_functions> followed_;
};

}  // namespace amp::detail
