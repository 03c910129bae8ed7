#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <boost/random/discrete_distribution.hpp>

#include <amp/amplitude/pair_loading.hpp>
#include <amp/core/random.hpp>
#include <amp/model/flavour_amplitudes.hpp>

namespace amp::detail {

/// The same events. Throws if one has a negative weight.
inline std::shared_ptr<const loaded_events> drawable(std::shared_ptr<const loaded_events> mc) {
  for (std::size_t e = 0; e < mc->size(); ++e) {
    if (mc->weight(e) < 0)
      throw error_at_row(mc->name, mc->row(e), "toys cannot be drawn from events of negative weight");
  }
  return mc;
}

/// Draws the tags of a toy of correlated pairs from the tags' Monte Carlo events, given the signal decays.
class partner_maker {
 public:
  /// The sample is loaded with its columns.
  partner_maker(const amplitude_model& model, const sample& group, thread_team& team)
      : acceptance_(model, group.pair_state), mc_(drawable(tag_side(group, model).mc.loaded)) {
    const amplitude_model own = group.conjugate ? model.conjugate() : model;
    of_signal_ = flavour_amplitudes_at(*group.mc.loaded, own, team);
    of_tags_ = flavour_amplitudes_at(*mc_, model_of_tag(own, model.tag_named(group.tag).declared), team);
    const bool flat = !is_column(tag_side(group, model).background);
    std::vector<double> either;
    std::vector<double> background;
    for (std::size_t e = 0; e < mc_->size(); ++e) {
      either.push_back(mc_->weight(e) * of_tags_[e].either());
      background.push_back(mc_->weight(e) * (flat ? 1 : mc_->background(e)));
    }
    either_ = {either.begin(), either.end()};
    background_ = {background.begin(), background.end()};
  }

  [[nodiscard]] std::size_t beside_signal(std::size_t event, random_stream& random) const {
    while (true) {
      const std::size_t e = either_(random);
      if (random.uniform() < acceptance_(of_signal_[event], of_tags_[e])) return e;
    }
  }

  [[nodiscard]] std::size_t beside_background(random_stream& random) const { return background_(random); }

  [[nodiscard]] const loaded_events& monte_carlo() const { return *mc_; }

  [[nodiscard]] event_source events(const std::vector<std::size_t>& drawn) const {
    loaded_events toy = mc_->chosen(drawn);
    toy.table.weights.clear();
    toy.notes.clear();
    return source_of(std::move(toy));
  }

 private:
  pair_acceptance acceptance_;
  std::shared_ptr<const loaded_events> mc_;
  std::vector<flavour_amplitudes> of_signal_;
  std::vector<flavour_amplitudes> of_tags_;
  boost::random::discrete_distribution<std::size_t> either_;
  boost::random::discrete_distribution<std::size_t> background_;
};

}  // namespace amp::detail
