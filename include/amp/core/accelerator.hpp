// What amp needs of a device that runs OpenCL C. The library libamp-opencl provides it, and is loaded only when a
// device is asked for, so a program also starts where OpenCL is not installed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace amp {

/// One OpenCL device.
struct device_description {
  std::string name = {};
  std::string platform = {};
  std::size_t memory = 0;  ///< In bytes, as is the next.
  std::size_t largest_buffer = 0;
  std::size_t compute_units = 0;
  bool has_doubles = false;
  bool is_cpu = false;
};

namespace detail {

/// A buffer or a kernel.
using device_object = std::shared_ptr<void>;
/// A buffer, or a `ulong`.
using kernel_argument = std::variant<device_object, std::uint64_t>;

/// Its commands are carried out in order. One thread at a time uses it, and each fault is a std::runtime_error.
class accelerator {
 public:
  static constexpr std::size_t group_size = 64;

  accelerator() = default;
  accelerator(const accelerator&) = delete;
  accelerator& operator=(const accelerator&) = delete;
  virtual ~accelerator() = default;

  [[nodiscard]] virtual device_description description() const = 0;
  /// Sizes and offsets count doubles.
  virtual device_object allocate(std::size_t size) = 0;
  /// These two wait until they are done.
  virtual void write(const device_object& buffer, std::size_t offset, std::span<const double> numbers) = 0;
  virtual void read(const device_object& buffer, std::span<double> numbers) = 0;
  /// The source has one kernel.
  virtual device_object build(const std::string& source) = 0;
  virtual void launch(const device_object& kernel, std::size_t groups,
                      const std::vector<kernel_argument>& arguments) = 0;
};

/// What that library has under the name "amp_open_accelerators". Each is set up at its first use.
using accelerator_opener = void (*)(std::vector<std::unique_ptr<accelerator>>& all);

}  // namespace detail
}  // namespace amp
