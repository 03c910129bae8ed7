// The floor of weight_floor.hpp, for data with further columns. The density gets δ q more, where q is flat in the
// momenta but for the efficiency, and in each fitted column has bins that hold equally many of the data. So it also
// holds up the tails of a time or a mass.
//
// Each event of the data gets a companion that is drawn from q, with its conditional columns and δ times its weight.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <boost/random/discrete_distribution.hpp>

#include <amp/amplitude/sample.hpp>
#include <amp/columns/tilts.hpp>

namespace amp::detail {

class column_floor {
 public:
  column_floor(const column_plan& plan, const loaded_events& data) {
    constexpr std::size_t bins = 32;
    for (const std::string& name : plan.columns) {
      if (!plan.is_fitted(name)) continue;
      real_vector edges = quantiles_of(data.table[name], bins - 1);
      const auto [least, greatest] = std::ranges::minmax(data.table[name]);
      edges.insert(edges.begin(), least);
      edges.push_back(greatest);
      edges.erase(std::ranges::unique(edges).begin(), edges.end());
      if (edges.size() < 2) throw input_error(data.name + ": the column '" + name + "' is fitted, and never changes");
      edges_.push_back({name, edges});
    }
  }

  /// q. It is valid while this lives.
  [[nodiscard]] block_inputs density() const {
    return {1, [this](const event_block& block, column* out) {
              out->lanes.fill(1);
              for (const auto& [name, edges] : edges_) {
                const column& values = block[name];
                for (std::size_t lane = 0; lane < block_size; ++lane) {
                  const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1, values.lanes[lane]);
                  out->lanes[lane] /= static_cast<double>(edges.size() - 1) * (*above - *(above - 1));
                }
              }
            }};
  }

  /// Row for row with the data, and with their weights. The sample is loaded.
  [[nodiscard]] event_source companions(const sample& group) const {
    const loaded_events& data = *group.data.loaded;
    const loaded_events& mc = *group.mc.loaded;
    real_vector chances(mc.size());
    for (std::size_t e = 0; e < mc.size(); ++e) chances[e] = std::max(mc.weight(e), 0.0);
    const boost::random::discrete_distribution<std::size_t> draw(chances);
    random_stream random(data.size(), random_purpose::background_generation, 0);
    std::vector<std::size_t> rows(data.size());
    std::ranges::generate(rows, [&] { return draw(random); });
    loaded_events made{"the floor of " + data.name, data.table};
    made.table.momenta = mc.chosen(rows).table.momenta;
    for (const auto& [name, edges] : edges_) {
      for (double& value : made.table.columns[index_in(made.table.columns, name, &data_column::name)].values) {
        const double place = random.uniform() * static_cast<double>(edges.size() - 1);
        const auto bin = static_cast<std::size_t>(place);
        value = std::lerp(edges[bin], edges[bin + 1], place - static_cast<double>(bin));
      }
    }
    return source_of(std::move(made));
  }

 private:
  std::vector<data_column> edges_;
};

}  // namespace amp::detail
