#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>

#include <amp/amplitude/kernel_correction.hpp>
#include <amp/amplitude/likelihood.hpp>
#include <amp/analysis/event_lottery.hpp>
#include <amp/analysis/partner_maker.hpp>
#include <amp/analysis/prediction.hpp>
#include <amp/core/bucket_sort.hpp>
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
        tag_identities_(inputs_.monte_carlo && partners_ ? identities_of(partners_->monte_carlo()) : real_vector{}),
        purity_(expected.purity),
        events_(events),
        sideband_(sideband),
        weights_(std::move(weights)),
        signal_(expected.signal, identities_for_halves()),
        background_(expected.background, identities_for_halves()) {}

  [[nodiscard]] std::size_t events() const { return events_; }

  /// `half` chooses the half of the Monte Carlo events that stands for nature. The samples of one toy have the same.
  sample_data operator()(random_stream& random, std::uint64_t half) const {
    // A whole correction cancels what the half does to the background. Beside a thinned one the half is left out.
    const double share = correction_share();
    draws from{random, half, bin_chances(half), event_lottery::drawer(signal_, random, half),
               event_lottery::drawer(background_, random, share < 1 ? 0 : half)};
    drawn_data drawn = data_from(from);
    // They are then fetched in the order of the memory.
    if (drawn.weights.empty() && !partners_ && events_ > mc_->size() / 64)
      sort_by_bucket(drawn.events, mc_->size() / 64 + 1, [](std::size_t e) { return e / 64; });
    return {source_of_rows(mc_, std::move(drawn.events), std::move(drawn.weights)),
            tags_of(drawn),
            {draw_correction(from, share)}};
  }

  /// So many events of the background alone, and the correction of its estimate.
  [[nodiscard]] std::pair<std::vector<std::size_t>, correction_events> background(std::size_t count,
                                                                                  random_stream& random,
                                                                                  std::uint64_t half) const {
    draws from{random, half, bin_chances(half), {}, event_lottery::drawer(background_, random, half)};
    std::vector<std::size_t> drawn(count);
    std::ranges::generate(drawn, [&] { return draw_event(false, from).first; });
    return {drawn, draw_correction(from, 1)};
  }

  /// From all the Monte Carlo events. Shards and checkpoints of format 1 know their model by this toy's NLL, so it must
  /// be drawn in just this way.
  [[nodiscard]] sample_data first_toy(const prediction& expected, random_stream& random) const {
    const auto by = [&](const real_vector& weights) {
      return [&random, draw = boost::random::discrete_distribution<std::size_t>(weights)] { return draw(random); };
    };
    draws from{random, 0, {}, by(expected.signal), by(expected.background)};
    drawn_data drawn = data_from(from);
    loaded_events toy = mc_->chosen(drawn.events);
    toy.table.weights = std::move(drawn.weights);
    toy.notes.clear();
    return {source_of(std::move(toy)), tags_of(drawn)};
  }

 private:
  /// The state of one toy.
  struct draws {
    random_stream& random;
    std::uint64_t half;
    real_vector chances;  ///< See bin_chances.
    std::function<std::size_t()> signal;
    std::function<std::size_t()> background;
  };

  /// The events and their tags are indices of Monte Carlo events.
  struct drawn_data {
    std::vector<std::size_t> events;
    std::vector<std::size_t> tags;
    real_vector weights;
  };

  [[nodiscard]] event_source tags_of(const drawn_data& drawn) const {
    return partners_ ? partners_->events(drawn.tags) : event_source{};
  }

  drawn_data data_from(draws& from) const {
    random_stream& random = from.random;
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
      const auto [event, tag] = draw_event(is_signal, from);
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
    return {std::move(drawn), std::move(tags), std::move(weights)};
  }

  [[nodiscard]] real_vector identities_for_halves() const {
    return inputs_.monte_carlo ? identities_of(*mc_) : real_vector{};
  }

  /// What nature has in each bin of a background's histogram, over what was counted; and last that of the empty bins.
  /// They are scaled to at most 1.
  [[nodiscard]] real_vector bin_chances(std::uint64_t half) const {
    if (!inputs_.histogram) return {};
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
  std::pair<std::size_t, std::size_t> draw_event(bool is_signal, draws& from) const {
    constexpr int most_tries = 200;  // a half of a few events may be empty
    const auto draw_background = [&] {
      for (int tries = 1;; ++tries) {
        const std::size_t event = from.background();
        if (tries == most_tries || from.chances.empty() ||
            from.random.uniform() <= from.chances[std::min(inputs_.histogram->bins[event], from.chances.size() - 1)])
          return event;
      }
    };
    for (int tries = 1;; ++tries) {
      const std::size_t event = is_signal ? from.signal() : draw_background();
      if (!partners_) return {event, 0};
      if (!is_signal && &partners_->monte_carlo() == mc_.get()) return {event, draw_background()};
      const std::size_t tag =
          is_signal ? partners_->beside_signal(event, from.random) : partners_->beside_background(from.random);
      if (tries == most_tries || tag_identities_.empty() || is_in_half(ticket_of(tag_identities_[tag]), from.half))
        return {event, tag};
    }
  }

  /// Of the correction's two means.
  [[nodiscard]] std::array<double, 2> correction_counts() const {
    const double observed = std::min(inputs_.kernel_events, inputs_.sizes.most);
    return {observed, inputs_.sizes.beside(observed)};
  }

  /// In a toy both means are of one distribution, so their difference is only noise. A share f of their events, with
  /// weights that sum to √f, gives the same noise. It is 1 for a small correction.
  [[nodiscard]] double correction_share() const {
    const auto [observed, wanted] = correction_counts();
    const double enough = std::max(8000.0, static_cast<double>(events_) / 10);
    return partners_ || inputs_.kernel_events == 0 ? 1 : std::min(enough / (observed + wanted), 1.0);
  }

  /// From a new background sample. The estimate itself can stay, since the corrected fit does not depend on it.
  correction_events draw_correction(draws& from, double share) const {
    if (inputs_.kernel_events == 0) return {};
    const auto mean_of = [&](double count, double sign, const auto& draw) {
      std::vector<std::size_t> drawn(static_cast<std::size_t>(std::ceil(share * count)));
      std::ranges::generate(drawn, draw);
      loaded_events events = mc_->chosen(drawn);
      events.table.weights.assign(events.size(), sign * std::sqrt(share) / static_cast<double>(events.size()));
      return source_of(std::move(events));
    };
    const auto [count, wanted] = correction_counts();
    const event_source observed = mean_of(count, -1, [&] { return draw_event(false, from).first; });
    if (10 * share * wanted > static_cast<double>(mc_->size()))
      return {observed, drawn_from_estimate(*mc_, share * wanted, from.random.bits() | 1U, std::sqrt(share))};
    // Few among many are drawn with replacement, which spares a pass over all of them.
    event_lottery::drawer from_all(background_, from.random, 0);
    return {observed, mean_of(wanted, 1, std::ref(from_all))};
  }

  std::shared_ptr<const loaded_events> mc_;
  std::optional<partner_maker> partners_;
  toy_inputs inputs_;
  real_vector tag_identities_;
  double purity_;
  std::size_t events_;
  double sideband_;
  std::vector<double> weights_;
  event_lottery signal_;
  event_lottery background_;
};

}  // namespace amp::detail
