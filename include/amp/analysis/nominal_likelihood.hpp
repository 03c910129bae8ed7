// Refits that leave out a term take their caches and sums from the likelihood of the whole model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <amp/amplitude/likelihood.hpp>
#include <amp/model/expansion.hpp>

namespace amp::detail {

/// Several threads may use it. It reads the events only once a refit can gain by that.
class nominal_likelihood {
 public:
  explicit nominal_likelihood(amplitude_model model) : model_(std::move(model)) {}

  /// None unless likelihood::with_fewer_terms serves. The samples are the same in every call.
  [[nodiscard]] std::optional<likelihood> of(const amplitude_model& refit, const std::vector<sample>& samples,
                                             std::size_t threads) const {
    const auto has_tag = [](const sample& group) { return !group.tag.empty(); };
    if (refit.active_terms().size() >= model_.active_terms().size() || &refit.structure() != &model_.structure() ||
        std::ranges::any_of(samples, has_tag) || model_.structure().by_helicities() || model_.process().mixes)
      return {};
    std::unique_lock lock(mutex_);
    if (!std::exchange(was_asked_, true) &&
        !model_expansion(model_, model_.floating_parameters()).basis.has_floating_shapes())
      whole_.emplace(model_, samples, likelihood_options{.threads = threads});
    if (!whole_) return {};
    const likelihood& whole = *whole_;
    lock.unlock();
    return whole.with_fewer_terms(refit, threads);
  }

 private:
  amplitude_model model_;
  mutable std::mutex mutex_;
  mutable bool was_asked_ = false;
  mutable std::optional<likelihood> whole_;
};

}  // namespace amp::detail
