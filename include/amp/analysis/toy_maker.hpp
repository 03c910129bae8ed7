#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>

#include <amp/analysis/partner_maker.hpp>
#include <amp/analysis/prediction.hpp>
#include <amp/core/random.hpp>
#include <amp/likelihood/likelihood.hpp>

namespace amp::detail {

/// Draws the toys of one sample.
class toy_maker {
 public:
  /// `weights` are those of weighted data, which the toys' events take in turn.
  toy_maker(const prediction& expected, std::size_t events, double sideband, std::vector<double> weights,
            std::optional<partner_maker> partners)
      : mc_(drawable(expected.mc)),
        partners_(std::move(partners)),
        purity_(expected.purity),
        events_(events),
        sideband_(sideband),
        weights_(std::move(weights)),
        signal_(expected.signal),
        background_(expected.background) {}

  [[nodiscard]] std::size_t events() const { return events_; }

  sample_data operator()(random_stream& random) const {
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
      drawn.push_back(is_signal ? signal_(random) : background_(random));
      if (partners_)
        tags.push_back(is_signal ? partners_->beside_signal(drawn.back(), random)
                                 : partners_->beside_background(random));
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
      const auto place = static_cast<std::size_t>(random.uniform() * static_cast<double>(drawn.size() + 1));
      draw(false);
      weights.push_back(-1 / sideband_);
      std::swap(drawn.back(), drawn[place]);
      std::swap(weights.back(), weights[place]);
      if (partners_) std::swap(tags.back(), tags[place]);
    }
    held_events toy = mc_->chosen(drawn);
    toy.table.weights = std::move(weights);
    toy.notes.clear();
    return {source_of(std::move(toy)), partners_ ? partners_->events(tags) : event_source{}};
  }

 private:
  std::shared_ptr<const held_events> mc_;
  std::optional<partner_maker> partners_;
  double purity_;
  std::size_t events_;
  double sideband_;
  std::vector<double> weights_;
  boost::random::discrete_distribution<std::size_t> signal_;
  boost::random::discrete_distribution<std::size_t> background_;
};

}  // namespace amp::detail
