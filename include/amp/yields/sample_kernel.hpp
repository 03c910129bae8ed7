// A simulated sample's density, convolved with a Gaussian along each axis if it has arguments: a shift and a width for
// each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <amp/yields/redrawn_samples.hpp>
#include <amp/yields/sample_density.hpp>
#include <amp/yields/smeared_table.hpp>

namespace amp::detail {

/// It reads its sample when it is first asked.
class lazy_density {
 public:
  using reader = std::function<std::unique_ptr<const density_estimator>()>;
  using method = std::function<sample_density(const density_estimator&)>;

  lazy_density(reader read, method estimate) : read_(std::move(read)), estimate_(std::move(estimate)) {}

  const sample_density& get() const {
    const std::scoped_lock lock(mutex_);
    if (!events_) events_ = read_();
    if (!made_) made_ = estimate_(*events_);
    return *made_;
  }

  /// What another simulation of the same size might have given. This one outlives it.
  [[nodiscard]] std::shared_ptr<const lazy_density> redrawn(std::uint64_t seed) const {
    get();
    return std::make_shared<const lazy_density>(
        [this, seed] { return std::make_unique<const density_estimator>(*events_, seed); }, estimate_);
  }

 private:
  reader read_;
  method estimate_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const density_estimator> events_;
  mutable std::optional<sample_density> made_;
};

class sample_kernel final : public shape_kernel {
 public:
  sample_kernel(observables of, std::shared_ptr<const lazy_density> density)
      : shape_kernel(std::move(of)), density_(std::move(density)) {}

  [[nodiscard]] bound_shape bind(const jet_request& request) const override {
    if (request.redrawn != nullptr)
      return stand_in(request).bind({request.values, request.moving, request.with_second});
    return tables_.bind(request, [&] {
      const sample_density& density = density_->get();
      if (density.steps && request.values.empty()) return density.steps;
      return smeared_table([&](std::size_t /*entry*/) -> const mirrored_series& { return density.series; },
                           axes().size(), request, 0);
    });
  }

  [[nodiscard]] shape_hazards hazards() const override { return {.kinks = true}; }

  [[nodiscard]] std::vector<placed_sample> samples(const jet_request& request) const override {
    if (request.redrawn != nullptr) {
      std::vector<placed_sample> drawn = stand_in(request).samples({request.values});
      drawn.front().original = this;
      return drawn;
    }
    return {{&density_->get().cells, &axes(), request.values.empty() ? real_vector(4) : request.values, this}};
  }

 private:
  [[nodiscard]] const shape_kernel& stand_in(const jet_request& request) const {
    return request.redrawn->stand_in(*this, [&](std::uint64_t seed) {
      return std::make_shared<const sample_kernel>(axes(), density_->redrawn(seed));
    });
  }

  std::shared_ptr<const lazy_density> density_;
  mutable recent_tables tables_;
};

}  // namespace amp::detail
