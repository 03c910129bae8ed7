#pragma once

#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <amp/analysis/pulls.hpp>
#include <amp/core/complex.hpp>
#include <amp/core/error.hpp>

namespace amp {
namespace detail {

inline std::pair<double, double> mean_and_spread(const real_vector& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += square(value - mean);
  return {mean, values.size() > 1 ? std::sqrt(squares / (count - 1)) : NAN};
}

inline void summarise(pull_summary& entry) {
  const real_vector pulls = entry.pulls();
  std::tie(entry.mean, entry.width) = mean_and_spread(pulls);
  entry.mean_error = entry.width / std::sqrt(pulls.size());
  entry.width_error = entry.mean_error / std::numbers::sqrt2;
  std::tie(entry.bias, entry.spread) = mean_and_spread(entry.values);
  entry.bias -= entry.truth;
}

}  // namespace detail

AMP_INLINE real_vector pull_summary::pulls() const {
  real_vector all;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (errors[k] > 1e-12 * std::abs(values[k])) all.push_back((values[k] - truth) / errors[k]);
  }
  return all;
}

AMP_INLINE const pull_summary& pull_study::operator[](const std::string& name) const {
  return detail::entry_named(name, "floating parameter or term", {&parameters, &fractions, &derived});
}

AMP_INLINE void pull_study::collect(const std::vector<real_vector>& records) {
  for (std::size_t toy = 0; toy < records.size(); ++toy) {
    if (records[toy].empty()) failed.push_back(toy);
  }
  std::size_t place = 0;
  for (auto* list : {&parameters, &fractions, &derived}) {
    for (pull_summary& entry : *list) {
      for (const auto& record : records) {
        if (record.empty()) continue;
        entry.values.push_back(record.at(place));
        entry.errors.push_back(record.at(place + 1));
      }
      place += 2;
      detail::summarise(entry);
      if (const std::size_t held = entry.values.size() - entry.pulls().size(); held > 0) {
        notes.push_back(fmt::format("{} has an error of 0 in {} toys, which have no pull", entry.name, held));
      }
    }
  }
  if (!failed.empty())
    notes.push_back(fmt::format("{} of {} fits did not converge, and are not in the pulls", failed.size(), count));
}

}  // namespace amp
