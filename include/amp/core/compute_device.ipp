#pragma once

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <dlfcn.h>
#include <fmt/format.h>

#include <amp/core/compute_device.hpp>
#include <amp/core/cpu_shares.hpp>
#include <amp/core/device_queue.hpp>

namespace amp {
namespace detail {

/// That of the variable, or else the one that was built, or else the one that the loader finds.
inline std::string opencl_library() {
  if (const char* chosen = std::getenv("AMP_OPENCL_LIBRARY")) return chosen;  // NOLINT(concurrency-mt-unsafe)
#ifdef AMP_OPENCL_LIBRARY
  if (access(AMP_OPENCL_LIBRARY, R_OK) == 0) return AMP_OPENCL_LIBRARY;
#endif
  return "libamp-opencl.so";
}

AMP_INLINE std::vector<std::unique_ptr<accelerator>> accelerators() {
  void* const library = dlopen(opencl_library().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? dlsym(library, "amp_open_accelerators") : nullptr;
  if (entry == nullptr) {
    throw input_error(fmt::format(
        "amp has no OpenCL back end here ({}). Install Debian's ocl-icd-opencl-dev and opencl-clhpp-headers, or "
        "conda-forge's ocl-icd and clhpp, and build again",
        dlerror()));  // NOLINT(concurrency-mt-unsafe): it is per thread
  }
  std::vector<std::unique_ptr<accelerator>> all;
  try {
    reinterpret_cast<accelerator_opener>(entry)(all);
  } catch (const std::runtime_error& error) {
    throw input_error(std::string("the OpenCL devices cannot be listed: ") + error.what());
  }
  return all;
}

inline std::vector<device_description> descriptions_of(const std::vector<std::unique_ptr<accelerator>>& all) {
  return mapped(all, [](const auto& each) { return each->description(); });
}

AMP_INLINE std::size_t chosen_device(const std::string& name, const std::vector<device_description>& all,
                                     std::size_t local_rank) {
  if (all.empty())
    throw input_error("there is no OpenCL device on this machine; is the card's OpenCL driver installed?");
  if (name != "opencl") {
    std::size_t index = 0;
    const auto [end, fault] = std::from_chars(name.data() + name.find(':') + 1, name.data() + name.size(), index);
    if (fault != std::errc{} || end != name.data() + name.size() || index >= all.size())
      throw input_error(fmt::format("there is no device '{}'; the last is opencl:{}", name, all.size() - 1));
    return index;
  }
  const auto merit = [](const device_description& each) { return std::pair(each.has_doubles, !each.is_cpu); };
  const device_description& best = *std::ranges::max_element(all, {}, merit);
  std::vector<std::size_t> alike;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (merit(all[k]) == merit(best) && all[k].platform == best.platform) alike.push_back(k);
  }
  return alike[local_rank % alike.size()];
}

AMP_INLINE std::string devices_text() {
  std::string text = fmt::format("{:<10}the default, with {} threads\n", "cpu", allowed_cpus());
  try {
    const std::vector<device_description> all = devices();
    for (std::size_t k = 0; const device_description& each : all) {
      text += fmt::format("opencl:{:<3}{} ({}): {:.1f} GB{}\n", k++, each.name, each.platform,
                          static_cast<double>(each.memory) / 1e9, each.has_doubles ? "" : ", no double precision");
    }
    return all.empty() ? text + "There is no OpenCL device on this machine.\n" : text;
  } catch (const input_error& error) {
    return text + error.what() + ".\n";
  }
}

}  // namespace detail

AMP_INLINE std::vector<device_description> devices() { return detail::descriptions_of(detail::accelerators()); }

AMP_INLINE compute_device::compute_device(const std::string& name, const process_group& processes) {
  if (name == "cpu") return;
  if (name != "opencl" && !name.starts_with("opencl:"))
    throw input_error("there is no device '" + name + "'; write cpu, opencl or opencl:N");
  const std::size_t rank = detail::local_rank(processes);
  auto all = detail::accelerators();
  const std::size_t index = detail::chosen_device(name, detail::descriptions_of(all), rank);
  *this = {std::move(all[index]), fmt::format("opencl:{}", index)};
}

AMP_INLINE compute_device::compute_device(std::unique_ptr<detail::accelerator> own, const std::string& name)
    : queue_(std::make_shared<detail::device_queue>(std::move(own), name)) {}

}  // namespace amp
