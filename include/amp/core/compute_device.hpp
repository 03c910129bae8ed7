#pragma once

#include <memory>
#include <string>
#include <vector>

#include <amp/core/accelerator.hpp>
#include <amp/core/config.hpp>
#include <amp/core/process_group.hpp>

namespace amp {

namespace detail {
class device_queue;
}

/// Where a likelihood makes its sums over events: by default the CPU. Copies are the same device.
class compute_device {
 public:
  compute_device() = default;
  /// "cpu", "opencl:N" for device N of `devices()`, or "opencl" for the first card. Of several processes on one machine
  /// each then takes the next card. Throws an input_error if there is no such device, or it has no double precision.
  AMP_INLINE compute_device(const std::string& name, const process_group& processes = {});
  compute_device(const char* name) : compute_device(std::string(name)) {}
  AMP_INLINE compute_device(std::unique_ptr<detail::accelerator> own, const std::string& name);

  /// Whether it is other than the CPU.
  explicit operator bool() const { return queue_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<detail::device_queue>& queue() const { return queue_; }

 private:
  std::shared_ptr<detail::device_queue> queue_;
};

/// The OpenCL devices of this machine. Throws an input_error if amp has no OpenCL back end here.
AMP_INLINE std::vector<device_description> devices();

namespace detail {

AMP_INLINE std::vector<std::unique_ptr<accelerator>> accelerators();

/// The one of these that a name other than "cpu" stands for, on the process with this number on its machine.
AMP_INLINE std::size_t chosen_device(const std::string& name, const std::vector<device_description>& all,
                                     std::size_t local_rank);

/// For the command `devices`.
AMP_INLINE std::string devices_text();

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/core/compute_device.ipp>
#endif
