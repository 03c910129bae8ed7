// One pass of a density over a sample, on threads or on a device, and the chain rule on its sums.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <amp/columns/column_sums.hpp>
#include <amp/columns/column_symbols.hpp>

namespace amp::detail {

/// −Σ w ln p over this process's share, by all parameters.
inline evaluation chained(const column_sums& sums, const column_request_at& request) {
  const std::size_t size = request.chain.cols();
  const bool with_hessian = request.order() == derivative_order::hessian;
  evaluation total = evaluation::zero(size, request.order());
  total.value = -static_cast<double>(sums.value);
  if (with_hessian) {
    real_matrix local = sums.scores;
    as_eigen(local) -= as_eigen(sums.curvature) + as_eigen(sums.curvature).transpose();
    total.hessian = congruence(local, request.chain);
    total.information = congruence(sums.scores, request.chain);
  }
  for (std::size_t v = 0; const jet* scalar : request.bound.moving)
    scalar->add_to(-sums.by_scalar[v++], scalar->indices, total.gradient, total.hessian.data());
  for (std::size_t k = 0; k < sums.forms.size(); ++k) {
    const quadratic_form form(with_hessian ? request.mixtures[k] : *request.point, sums.forms[k]);
    add_scaled(total.gradient, -1, form.gradient);
    for (std::size_t c = 0; c < form.hessian.cols(); ++c) add_scaled(total.hessian.col(c), -1, form.hessian.col(c));
  }
  return total;
}

inline column_sums thread_sums(const column_request_at& request, const event_cache& events, thread_team& team) {
  const auto runs = runs_of(events, 256);
  std::vector<column_sums> parts(runs.size());
  std::vector<std::optional<column_summer>> summers(team.size());
  const std::size_t bytes =
      events.blocks.size() * request.point->expansion->basis.stored_columns() * sizeof(complex_column);
  (bytes > shared_passes::least_bytes ? shared_passes::pass : for_each_index)(
      team, runs.size(), [&](std::size_t worker, std::size_t r) {
        parts[r] = (summers[worker] ? *summers[worker] : summers[worker].emplace(request)).sum(runs[r]);
      });
  for (std::size_t r = 1; r < parts.size(); ++r) parts[0] += parts[r];
  return std::move(parts[0]);
}

/// Adds `scale` times −Σ w ln p over the events of all processes.
inline void add_sum(evaluation& total, const column_request_at& request, const event_cache& events, double scale,
                    thread_team& team, device_summer* summer = nullptr) {
  const auto taken = summer != nullptr ? summer->taken(request_at(*request.point), events, true) : std::nullopt;
  evaluation own = chained(
      taken ? device_sums(request, *taken, events, *summer, team) : thread_sums(request, events, team), request);
  const auto spans_of = [](evaluation& at) {
    return std::array{std::span(&at.value, 1), std::span(at.gradient),
                      std::span(at.hessian.data(), at.hessian.entries().size()),
                      std::span(at.information.data(), at.information.entries().size())};
  };
  std::vector<long double> all;
  for (const std::span<double> part : spans_of(own)) {
    for (const double entry : part) all.push_back(entry * events.scale);
  }
  events.processes.sum(all);
  for (auto next = all.begin(); const std::span<double> part : spans_of(total)) {
    for (double& entry : part) entry += scale * static_cast<double>(*next++);
  }
}

}  // namespace amp::detail
