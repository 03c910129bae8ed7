#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include <amp/yields/shape_kernel.hpp>

namespace amp::detail {

/// The kernels of one toy's simulated samples, each made when it is first needed. Several threads may use it.
class redrawn_samples {
 public:
  explicit redrawn_samples(std::uint64_t seed) : seed_(seed) {}

  const shape_kernel& stand_in(const shape_kernel& original,
                               const std::function<shape_pointer(std::uint64_t seed)>& make) const {
    const std::scoped_lock lock(mutex_);
    shape_pointer& kept = made_[&original];
    if (!kept) kept = make(seed_);
    return *kept;
  }

 private:
  std::uint64_t seed_;
  mutable std::mutex mutex_;
  mutable std::map<const shape_kernel*, shape_pointer> made_;
};

}  // namespace amp::detail
