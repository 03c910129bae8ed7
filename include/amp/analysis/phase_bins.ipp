#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include <amp/amplitude/pair_loading.hpp>
#include <amp/analysis/bin_numberer.hpp>
#include <amp/analysis/phase_bins.hpp>
#include <amp/model/flavour_amplitudes.hpp>
#include <amp/physics/bin_rows.hpp>

namespace amp {
namespace detail {

inline std::vector<int> bins_of(const loaded_events& events, const event_function::bound& numbers, thread_team& team) {
  std::vector<int> bins(events.size());
  events.for_each_block(team, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
    const column found = numbers(block);
    for (std::size_t lane = 0; lane < block.size; ++lane) {
      if (std::isnan(found.lanes[lane]))
        throw error_at_row(events.name, events.row(first + lane), "the model is not finite");
      bins[first + lane] = static_cast<int>(found.lanes[lane]);
    }
  });
  return bins;
}

}  // namespace detail

AMP_INLINE event_function bin_numbers(const amplitude_model& model, const phase_binning& binning) {
  auto numbers = [of = detail::bin_numberer(model, binning),
                  flavours = std::make_shared<const detail::fixed_flavours>(model)](const detail::event_block& block) {
    detail::block_evaluator evaluator = flavours->both.evaluator();
    const auto [own, other] = (*flavours)(evaluator(block));
    return of(block, own, other);
  };
  return event_function::of_blocks([numbers, own = model.process().text()](const reaction& process) {
    if (process.text() != own) throw input_error("the bins are those of " + own + ", and not of " + process.text());
    return numbers;
  });
}

AMP_INLINE data_table count_in_bins(const amplitude_model& model, const event_source& events,
                                    const phase_binning& binning, std::size_t threads) {
  using namespace detail;
  const auto numbers = bin_numbers(model, binning).bind(model.process());
  thread_team team(threads);
  const auto loaded = loaded_events::of(events, model.process(), {.weight = true}, team);
  data_table table{{{"count", real_vector(2 * binning.count)}}};
  for (std::size_t row = 0; row < 2 * binning.count; ++row) table.labels.push_back(row_name(row));
  for (std::size_t e = 0; const int bin : bins_of(*loaded, numbers, team)) {
    if (bin != 0) table.columns[0].values[row_of_bin(bin)] += loaded->weight(e);
    ++e;
  }
  return table;
}

AMP_INLINE data_table count_in_bins(const amplitude_model& model, const event_source& events, const event_source& tags,
                                    const phase_binning& binning, std::size_t threads) {
  using namespace detail;
  const auto numbers = bin_numbers(model, binning).bind(model.process());
  thread_team team(threads);
  sample signal{.data = events, .plain_weights = true};
  sample other{.data = tags};
  select_pairs(signal, model.process(), other, model.process(), team);
  const auto first = bins_of(*signal.data.loaded, numbers, team);
  const auto second = bins_of(*other.data.loaded, numbers, team);
  real_matrix counts(2 * binning.count, 2 * binning.count);
  for (std::size_t e = 0; e < first.size(); ++e) {
    if (first[e] == 0 || second[e] == 0) continue;
    const auto [low, high] = std::minmax({row_of_bin(first[e]), row_of_bin(second[e])});
    counts(low, high) += signal.data.loaded->weight(e);
  }
  data_table table{{{"count", {}}}};
  for (std::size_t i = 0; i < counts.rows(); ++i) {
    for (std::size_t j = i; j < counts.rows(); ++j) {
      table.labels.push_back(row_name(i, j));
      table.columns[0].values.push_back(counts(i, j));
    }
  }
  return table;
}

}  // namespace amp
