#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>

#include <amp/amplitude/kernel_correction.hpp>
#include <amp/amplitude/likelihood.hpp>
#include <amp/analysis/partner_maker.hpp>
#include <amp/analysis/prediction.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/random.hpp>

namespace amp::detail {

/// The samples beside its data that a toy draws anew.
struct toy_inputs {
  bool monte_carlo = true;
  double kernel_events = 0;  ///< Of the background sample; 0 without a kernel estimate.
  correction_sizes sizes = {};
  std::shared_ptr<const histogram_noise> histogram = {};
};

/// Draws the toys of one sample.
class toy_maker {
 public:
  /// `weights` are those of weighted data, which the toys' events take in turn.
  toy_maker(const prediction& expected, std::size_t events, double sideband, std::vector<double> weights,
            std::optional<partner_maker> partners, toy_inputs inputs)
      : mc_(drawable(expected.mc)),
        partners_(std::move(partners)),
        inputs_(std::move(inputs)),
        identities_(inputs_.monte_carlo ? identities_of(*mc_) : real_vector{}),
        tag_identities_(inputs_.monte_carlo && partners_ ? identities_of(partners_->monte_carlo()) : real_vector{}),
        purity_(expected.purity),
        events_(events),
        sideband_(sideband),
        weights_(std::move(weights)),
        signal_(expected.signal),
        background_(expected.background) {}

  [[nodiscard]] std::size_t events() const { return events_; }

  /// `half` chooses the half of the Monte Carlo events that stands for nature, or all of them if it is 0. The samples
  /// of one toy have the same.
  sample_data operator()(random_stream& random, std::uint64_t half) const {
    const real_vector chances = bin_chances(half);
    const auto total = static_cast<double>(events_);
    const auto poisson = [&](double mean) {
      return mean > 0 ? boost::random::poisson_distribution<long>(mean)(random) : 0;
    };
    // A subtraction's errors are those of Poisson counts.
    const long background =
        sideband_ > 0 ? poisson((1 - purity_) * total)
                      : boost::random::binomial_distribution<long>(static_cast<long>(events_), 1 - purity_)(random);
    const long signal = sideband_ > 0 ? poisson(purity_ * total) : static_cast<long>(events_) - background;
    std::vector<std::size_t> drawn;
    std::vector<std::size_t> tags;
    const auto draw = [&](bool is_signal) {
      const auto [event, tag] = draw_event(is_signal, random, half, is_signal ? real_span{} : chances);
      drawn.push_back(event);
      if (partners_) tags.push_back(tag);
    };
    for (long left = signal + background, signal_left = signal; left > 0; --left) {
      const bool is_signal = random.uniform() * static_cast<double>(left) < static_cast<double>(signal_left);
      signal_left -= is_signal ? 1 : 0;
      draw(is_signal);
    }
    std::vector<double> weights(sideband_ > 0 || !weights_.empty() ? drawn.size() : 0, 1);
    for (std::size_t e = 0; !weights_.empty() && e < weights.size(); ++e) weights[e] = weights_[e % weights_.size()];
    for (long left = poisson(sideband_ * (1 - purity_) * total); left > 0; --left) {
      // A fit starts on some blocks of its events, so the sideband is spread among them.
      const auto index = static_cast<std::size_t>(random.uniform() * static_cast<double>(drawn.size() + 1));
      draw(false);
      weights.push_back(-1 / sideband_);
      std::swap(drawn.back(), drawn[index]);
      std::swap(weights.back(), weights[index]);
      if (partners_) std::swap(tags.back(), tags[index]);
    }
    loaded_events toy = mc_->chosen(drawn);
    toy.table.weights = std::move(weights);
    toy.notes.clear();
    return {source_of(std::move(toy)), partners_ ? partners_->events(tags) : event_source{},
            draw_correction(random, half)};
  }

 private:
  /// What nature has in each bin of a background's histogram, over what was counted; and last that of the empty bins.
  /// They are scaled to at most 1.
  [[nodiscard]] real_vector bin_chances(std::uint64_t half) const {
    if (!inputs_.histogram || half == 0) return {};
    random_stream random(half, random_purpose::toy, 0);
    real_vector chances;
    for (const double count : inputs_.histogram->counts)
      chances.push_back(boost::random::gamma_distribution<>(std::max(count, 1.0))(random) / std::max(count, 1.0));
    chances.push_back(1);
    const double greatest = std::ranges::max(chances);
    for (double& chance : chances) chance /= greatest;
    return chances;
  }

  /// Its index among the Monte Carlo events, and that of its tag.
  std::pair<std::size_t, std::size_t> draw_event(bool is_signal, random_stream& random, std::uint64_t half,
                                                 real_span chances = {}) const {
    constexpr int most_tries = 200;  // a half of a few events may be empty
    const auto is_in_half = [&](const real_vector& identities, std::size_t e) {
      return half == 0 || identities.empty() || lot_of(identities[e], half) < 0.5;
    };
    const auto draw_background = [&] {
      for (int tries = 1;; ++tries) {
        const std::size_t event = background_(random);
        if (tries == most_tries || chances.empty() ||
            random.uniform() <= chances[std::min(inputs_.histogram->bins[event], chances.size() - 1)])
          return event;
      }
    };
    const auto tag_beside = [&](std::size_t event) {
      if (is_signal) return partners_->beside_signal(event, random);
      return &partners_->monte_carlo() == mc_.get() ? draw_background() : partners_->beside_background(random);
    };
    for (int tries = 1;; ++tries) {
      const std::size_t event = is_signal ? signal_(random) : draw_background();
      const std::size_t tag = partners_ ? tag_beside(event) : 0;
      if (tries == most_tries || (is_in_half(identities_, event) && is_in_half(tag_identities_, tag)))
        return {event, tag};
    }
  }

  /// From a new background sample. The estimate itself can stay, since the corrected fit does not depend on it.
  correction_events draw_correction(random_stream& random, std::uint64_t half) const {
    if (inputs_.kernel_events == 0) return {};
    const double count = std::min(inputs_.kernel_events, inputs_.sizes.most);
    std::vector<std::size_t> drawn(static_cast<std::size_t>(std::ceil(count)));
    for (std::size_t& event : drawn) event = draw_event(false, random, half).first;
    loaded_events observed = mc_->chosen(drawn);
    observed.table.weights.clear();
    const double wanted = std::clamp(static_cast<double>(observed.size()), inputs_.sizes.least, inputs_.sizes.most);
    if (10 * wanted > static_cast<double>(mc_->size()))
      return correction_from(observed, *mc_, inputs_.sizes, random.bits() | 1U);
    // Few among many are drawn with replacement, which spares a pass over all of them.
    drawn.resize(static_cast<std::size_t>(wanted));
    for (std::size_t& event : drawn) event = background_(random);
    loaded_events expected = mc_->chosen(drawn);
    observed.table.weights.assign(observed.size(), -1 / static_cast<double>(observed.size()));
    expected.table.weights.assign(expected.size(), 1 / static_cast<double>(expected.size()));
    return {source_of(std::move(observed)), source_of(std::move(expected))};
  }

  std::shared_ptr<const loaded_events> mc_;
  std::optional<partner_maker> partners_;
  toy_inputs inputs_;
  real_vector identities_;
  real_vector tag_identities_;
  double purity_;
  std::size_t events_;
  double sideband_;
  std::vector<double> weights_;
  boost::random::discrete_distribution<std::size_t> signal_;
  boost::random::discrete_distribution<std::size_t> background_;
};

}  // namespace amp::detail
