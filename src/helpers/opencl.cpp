// libamp-opencl: the accelerators of core/accelerator.hpp, on Khronos' C++ bindings.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120

#include <concepts>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <type_traits>

#include <CL/opencl.hpp>
#include <unistd.h>

#include <amp/core/accelerator.hpp>

namespace {

using amp::detail::device_object;

/// A message goes on from the device's name.
auto explained(const std::invocable auto& work) {
  try {
    return work();
  } catch (const cl::BuildError& error) {
    constexpr std::size_t most = 600;
    const auto logs = error.getBuildLog();
    throw std::runtime_error("cannot build amp's kernel: " + (logs.empty() ? "" : logs[0].second.substr(0, most)));
  } catch (const cl::Error& error) {
    const bool is_memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_INVALID_BUFFER_SIZE ||
                           error.err() == CL_OUT_OF_RESOURCES || error.err() == CL_OUT_OF_HOST_MEMORY;
    throw std::runtime_error(std::string(is_memory ? "has too little free memory: " : "has failed: ") + error.what() +
                             " gave OpenCL's error " + std::to_string(error.err()));
  }
}

/// What the whole process keeps of a device, since a context and a program each take long to make.
class shared_context {
 public:
  /// It is never destroyed: a driver may have ended before the program's statics do.
  static shared_context& of(const cl::Device& device) {
    static std::mutex mutex;
    static auto& all = *new std::map<cl_device_id, shared_context>;  // NOLINT(*-owning-memory,*-non-const-global-*)
    const std::scoped_lock lock(mutex);
    return all.try_emplace(device(), device).first->second;
  }

  explicit shared_context(const cl::Device& device) : context(device) {}

  cl::Program program(const std::string& source) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = programs_.find(source); known != programs_.end()) return known->second;
    const cl::Program made(context, source);
    made.build("-w");
    return programs_[source] = made;
  }

  cl::Context context;

 private:
  std::mutex mutex_;
  std::map<std::string, cl::Program> programs_;
};

class opencl_accelerator final : public amp::detail::accelerator {
 public:
  opencl_accelerator(const cl::Platform& platform, const cl::Device& device)
      : device_(device),
        description_{device.getInfo<CL_DEVICE_NAME>(),
                     platform.getInfo<CL_PLATFORM_NAME>(),
                     device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                     device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                     device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                     device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos,
                     (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0} {}

  [[nodiscard]] amp::device_description description() const override { return description_; }

  device_object allocate(std::size_t size) override {
    return explained(
        [&] { return std::make_shared<cl::Buffer>(shared().context, CL_MEM_READ_WRITE, size * sizeof(double)); });
  }

  void write(const device_object& buffer, std::size_t offset, std::span<const double> numbers) override {
    explained([&] {
      queue().enqueueWriteBuffer(buffer_in(buffer), CL_TRUE, offset * sizeof(double), numbers.size_bytes(),
                                 numbers.data());
    });
  }

  void read(const device_object& buffer, std::span<double> numbers) override {
    explained([&] { queue().enqueueReadBuffer(buffer_in(buffer), CL_TRUE, 0, numbers.size_bytes(), numbers.data()); });
  }

  device_object build(const std::string& source) override {
    return explained([&] {
      std::vector<cl::Kernel> kernels;
      shared().program(source).createKernels(&kernels);
      return std::make_shared<cl::Kernel>(kernels.at(0));
    });
  }

  void launch(const device_object& kernel, std::size_t groups,
              const std::vector<amp::detail::kernel_argument>& arguments) override {
    explained([&] {
      auto& own = *static_cast<cl::Kernel*>(kernel.get());
      for (cl_uint k = 0; const auto& each : arguments) {
        const auto* buffer = std::get_if<device_object>(&each);
        buffer != nullptr ? own.setArg(k, buffer_in(*buffer)) : own.setArg(k, cl_ulong{std::get<std::uint64_t>(each)});
        ++k;
      }
      queue().enqueueNDRangeKernel(own, cl::NullRange, groups * group_size, group_size);
    });
  }

 private:
  static const cl::Buffer& buffer_in(const device_object& object) { return *static_cast<cl::Buffer*>(object.get()); }

  shared_context& shared() { return shared_context::of(device_); }
  cl::CommandQueue& queue() { return queue_ ? *queue_ : queue_.emplace(shared().context, device_); }

  cl::Device device_;
  amp::device_description description_;
  std::optional<cl::CommandQueue> queue_;
};

/// OpenCL takes it for an error that there is none.
template <class Item>
std::vector<Item> listed(const std::invocable<std::vector<Item>*> auto& fill) {
  std::vector<Item> all;
  try {
    fill(&all);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR && error.err() != CL_DEVICE_NOT_FOUND) throw;
  }
  return all;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void amp_open_accelerators(
    std::vector<std::unique_ptr<amp::detail::accelerator>>& all) {
  static std::mutex one_at_a_time;  // PoCL sets itself up in the first call
  const std::scoped_lock lock(one_at_a_time);
  static const pid_t first_user = getpid();
  if (getpid() != first_user) {
    throw std::runtime_error(
        "OpenCL was used before this process was forked, and its threads are gone; start new processes instead, as "
        "Python's multiprocessing does with 'spawn'");
  }
  explained([&] {
    for (const cl::Platform& platform : listed<cl::Platform>([](auto* to) { cl::Platform::get(to); })) {
      for (const cl::Device& device :
           listed<cl::Device>([&](auto* to) { platform.getDevices(CL_DEVICE_TYPE_ALL, to); }))
        all.push_back(std::make_unique<opencl_accelerator>(platform, device));
    }
  });
}

static_assert(std::is_same_v<decltype(&amp_open_accelerators), amp::detail::accelerator_opener>);
