// The loop over events on a device. A sample goes there at its first sum, and a kernel is written at its first use.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/amplitude/event_symbols.hpp>
#include <amp/core/compute_device.hpp>
#include <amp/core/device_queue.hpp>

namespace amp::detail {

/// Copies share their kernels, and so must have the same bases and graphs.
class device_summer {
 public:
  /// What a kernel depends on beside its basis and its events' layout: any graph, and some choices.
  using variant = std::pair<const void*, std::vector<std::size_t>>;

  compute_device device;

  /// Not where floating shapes must be evaluated at each event.
  [[nodiscard]] bool takes(const sum_request& request, const event_cache& events) const {
    return device && !events.blocks.empty() &&
           (request.interpolated != nullptr || !request.basis->has_floating_shapes());
  }

  event_sums sum(const sum_request& request, const event_cache& events, thread_team& team) const {
    real_vector given;
    symbolic_sums::give(given, request);
    if (request.interpolated != nullptr) event_symbols::give_shapes(given, *request.interpolated);
    const derivative_order order = request.shapes->order;
    const auto write = [&](kernel_writer& writer, const device_layout& layout) {
      symbolic_sums sums(writer, request);
      event_symbols event(writer, *request.basis, layout, order);
      if (request.interpolated != nullptr) event.write_shapes(*request.interpolated);
      sums.write(event, event.weight);
    };
    const std::vector<std::size_t> choices{static_cast<std::size_t>(order), request.density.has_value(),
                                           request.by_purity, request.squared_weights,
                                           order == derivative_order::hessian && scores_give_hermitian(request)};
    result_reader results = run(*request.basis, {nullptr, choices}, write, events, std::move(given), team);
    return symbolic_sums::read(results, request);
  }

  /// Over some blocks, by the kernel that `write` gives unless this variant has one.
  result_reader run(const amplitude_basis& basis, variant kind,
                    const std::function<void(kernel_writer&, const device_layout&)>& write, const event_cache& events,
                    real_vector given, thread_team& team) const {
    device_queue& queue = *device.queue();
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
};

}  // namespace amp::detail
