#pragma once

#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/physics/bin_rows.hpp>
#include <amp/yields/binned_phases.hpp>

namespace amp {
namespace detail {

/// c² + s² may come out above 1, as a yield may come out negative. The sum over the rows does not fall with it.
inline counts with_background(counts part, const binned_sample& sample) {
  part.may_cross_zero = true;
  if (!sample.background.empty() && sample.background.size() != part.expected.size()) {
    throw input_error(fmt::format("'{}' has {} rows, and its background {}", part.name, part.expected.size(),
                                  sample.background.size()));
  }
  for (std::size_t k = 0; k < sample.background.size(); ++k)
    part.expected[k].value = part.expected[k].value + sample.background[k];
  return part;
}

inline quantity quantity_of(const parameter& p) { return p.name.empty() ? quantity(p.value) : quantity(p); }

}  // namespace detail

AMP_INLINE binned_phases::binned_phases(const std::vector<bin_start>& start, const std::string& prefix)
    : prefix_(prefix) {
  double total = 0;
  for (const bin_start& bin : start) total += bin.F > 0 && bin.F_mirror > 0 ? bin.F + bin.F_mirror : NAN;
  if (!(total > 0)) throw input_error("binned phases need at least one bin, and a positive F and F_mirror in each");
  const auto floating = [&](const char* name, std::size_t bin, double value) {
    return param(fmt::format("{}{}_{}", prefix, name, bin + 1), value).floating();
  };
  std::vector<quantity> shares;
  for (std::size_t bin = 0; bin < start.size(); ++bin) {
    if (bin > 0) shares.emplace_back(floating("F", bin, start[bin].F / total).bounded(0, 1));
    shares.emplace_back(floating("F_mirror", bin, start[bin].F_mirror / total).bounded(0, 1));
  }
  shares.insert(shares.begin(), 1 - sum_of(shares));
  for (std::size_t bin = 0; bin < start.size(); ++bin) {
    const quantity& share = shares[2 * bin];
    const quantity& mirror_share = shares[2 * bin + 1];
    const quantity size = function_of([](auto a, auto b) { return sqrt(a * b); }, share, mirror_share);
    const quantity cosine = size * floating("c", bin, start[bin].c);
    const quantity sine = size * floating("s", bin, start[bin].s);
    rows_.insert(rows_.end(), {{share, mirror_share, cosine, sine}, {mirror_share, share, cosine, -1 * sine}});
  }
}

AMP_INLINE std::vector<binned_phases::row> binned_phases::seen_rows(const real_matrix& efficiency) const {
  if (efficiency.entries().empty()) return rows_;
  if (efficiency.rows() != rows_.size() || efficiency.cols() != rows_.size() ||
      !std::ranges::all_of(efficiency.entries(), [](double p) { return p >= 0 && p <= 1; }))
    throw input_error(fmt::format("the efficiency of these bins is a {0} × {0} matrix of probabilities", rows_.size()));
  std::vector<row> seen;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const auto folded = [&](quantity row::* part) {
      std::vector<quantity> terms{0};
      for (std::size_t j = 0; j < rows_.size(); ++j) {
        if (efficiency(i, j) > 0) terms.push_back(efficiency(i, j) * rows_[j].*part);
      }
      return sum_of(terms);
    };
    seen.push_back({folded(&row::share), folded(&row::mirror_share), folded(&row::cosine), folded(&row::sine)});
  }
  return seen;
}

AMP_INLINE std::vector<binned_phases::form> binned_phases::forms_beside(const std::vector<row>& others,
                                                                        const binned_sample& sample) {
  const double parity = static_cast<int>(sample.pair_state);
  if (!sample.mixing) return detail::mapped(others, [&](const row& each) { return form_beside(each, parity); });
  const auto [x, y] = detail::completed(*sample.mixing);
  const detail::pair_rates<quantity> rates(x, y, parity);
  return detail::mapped(others, [&](const row& each) { return rates.beside(each); });
}

AMP_INLINE counts binned_phases::beside(const std::string& name, const quantity& h, const tag& seen,
                                        const binned_sample& sample) const {
  using detail::quantity_of;
  if (seen.type == tag::kind::self_conjugate) throw input_error("the tag '" + seen.name + "' has bins of its own");
  if (seen.type == tag::kind::b_decay) throw input_error("the tag '" + seen.name + "' is a B decay, and makes no pair");
  const quantity r = quantity_of(seen.r);
  const quantity size =
      r * (seen.type == tag::kind::cp ? 2 * quantity_of(seen.coherence) - 1 : quantity_of(seen.coherence));
  const quantity delta = quantity_of(seen.delta);
  // The whole tag is like one bin, in which the other flavour's amplitude is the favoured one.
  const row whole{r * r, 1, size * function_of([](auto x) { return cos(x); }, delta),
                  size * function_of([](auto x) { return -sin(x); }, delta)};
  const form beside_tag = forms_beside({whole}, sample).front();
  counts part{name, {}};
  for (const row& each : seen_rows(sample.efficiency))
    part.expected.push_back({detail::row_name(part.expected.size()), h.as_yield() * beside_tag.rate(each)});
  return detail::with_background(part, sample);
}

AMP_INLINE counts binned_phases::pairs(const std::string& name, const quantity& h, const binned_sample& sample) const {
  if (!sample.tag_efficiency.entries().empty())
    throw input_error("'" + name + "' has one decay, and so one efficiency");
  const std::vector<row> seen = seen_rows(sample.efficiency);
  const std::vector<form> forms = forms_beside(seen, sample);
  counts part{name, {}};
  for (std::size_t i = 0; i < seen.size(); ++i) {
    for (std::size_t j = i; j < seen.size(); ++j) {
      part.expected.push_back({detail::row_name(i, j), (i == j ? 1 : 2) * h.as_yield() * forms[j].rate(seen[i])});
    }
  }
  return detail::with_background(part, sample);
}

AMP_INLINE counts binned_phases::pairs_with(const binned_phases& other, const std::string& name, const quantity& h,
                                            const binned_sample& sample) const {
  if (other.prefix_ == prefix_) throw input_error("the two decays of '" + name + "' need different prefixes");
  const std::vector<row> first = seen_rows(sample.efficiency);
  const std::vector<form> second = forms_beside(other.seen_rows(sample.tag_efficiency), sample);
  counts part{name, {}};
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size(); ++j)
      part.expected.push_back({detail::row_name(i, j), h.as_yield() * second[j].rate(first[i])});
  }
  return detail::with_background(part, sample);
}

}  // namespace amp
