// The seam for a density that depends on columns beside the momenta, such as a decay time or a mass. A model carries
// one, and so brings its code. The room `columns` implements it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <amp/amplitude/pair_code.hpp>
#include <amp/core/local_jet.hpp>
#include <amp/core/random.hpp>
#include <amp/core/thread_team.hpp>
#include <amp/events/event_source.hpp>
#include <amp/inference/objective.hpp>

namespace amp {

struct column_projection;
struct generate_options;

namespace detail {

/// The events of the two means in kernel_correction.hpp, or none.
using correction_events = std::array<event_source, 2>;

}  // namespace detail

/// The events of a sample, and those of their tags if they are pairs.
struct sample_data {
  event_source events;
  event_source tags = {};
  /// For each background. Where there are none, those of the earlier data stay.
  std::vector<detail::correction_events> corrections = {};
  std::shared_ptr<const detail::redrawn_samples> templates = {};  ///< In place of those of the model's shapes.
};

namespace detail {

/// Draws the toys of one sample.
struct toy_source {
  std::size_t events;
  /// `half` chooses the half of the Monte Carlo events that stands for nature. The samples of one toy have the same.
  std::function<sample_data(random_stream&, std::uint64_t half)> draw;
};

/// A sample_term of such a density, at one point.
struct term_at {
  sample_term& term;
  const model_point& point;
  parallel_summer& summer;
};

/// A penalty that keeps a density physical, where it is not 0.
struct holding_wall {
  std::string note;
  evaluation penalty;
};

/// One sample's part of the likelihood, in place of that of sample_term.hpp. Several threads may use it.
class column_term {
 public:
  column_term() = default;
  column_term(const column_term&) = delete;
  column_term& operator=(const column_term&) = delete;
  virtual ~column_term() = default;

  /// What its caches keep of each fitted event, and of each Monte Carlo event.
  [[nodiscard]] virtual block_inputs data_inputs() const = 0;
  [[nodiscard]] virtual block_inputs mc_inputs() const = 0;
  /// The lists of each background's estimate, with all the columns that the data have.
  [[nodiscard]] virtual std::vector<correction_events> corrections(const sample& group) const = 0;
  [[nodiscard]] virtual event_source representatives(const sample& group, std::size_t background) const = 0;
  /// Those that stand for its floor, if it has one.
  [[nodiscard]] virtual event_source floor_events(const sample& group) const = 0;

  [[nodiscard]] virtual bool suits_a_device() const = 0;
  virtual void add_to(evaluation& total, const term_at& at) const = 0;
  [[nodiscard]] virtual real_matrix gradient_covariance(const term_at& at) const = 0;
  /// As sample_influence::add_to. The point has the Hessian's order.
  virtual void add_influences(std::vector<influence_list>& lists, const term_at& at, std::size_t size,
                              std::size_t own) const = 0;
  /// As fit_function::sparseness, of its templates. The point has the gradient's order.
  [[nodiscard]] virtual std::string sparseness(const term_at& at) const = 0;
  /// Of the signal and then of each background, with the gradients if the point has any.
  [[nodiscard]] virtual std::vector<evaluation> yields(const model_point& point) const = 0;
  /// Those that add_to has added. The point has derivatives.
  [[nodiscard]] virtual std::vector<holding_wall> walls(const model_point& point) const = 0;
};

class column_density {
 public:
  column_density() = default;
  column_density(const column_density&) = delete;
  column_density& operator=(const column_density&) = delete;
  virtual ~column_density() = default;

  /// Whether the yields are parameters.
  [[nodiscard]] virtual bool is_extended() const = 0;
  [[nodiscard]] virtual bool has_backgrounds() const = 0;
  /// See problem::is_private.
  [[nodiscard]] virtual bool is_private(const std::string& name) const = 0;
  /// See fit_function::preferred_point.
  virtual void to_preferred_form(amplitude_model& model) const = 0;
  /// See fit_function::conventional_side.
  virtual void to_conventional_side(amplitude_model& model) const = 0;
  /// On the values of a fit that has converged.
  [[nodiscard]] virtual std::vector<std::string> notes_on(const fit_summary& fit) const = 0;

  /// Throws for samples that it cannot describe, before they are read.
  virtual void check(const std::vector<sample>& samples) const = 0;
  /// With those of its loaded data that are within the columns' ranges. Throws for a value that cannot be meant.
  [[nodiscard]] virtual sample selected(sample group, const amplitude_model& model) const = 0;
  /// A loaded sample with a column for each background's shape.
  [[nodiscard]] virtual sample with_backgrounds(sample loaded, const amplitude_model& model,
                                                std::size_t threads) const = 0;
  /// Of a sample that has those, and all its data.
  [[nodiscard]] virtual std::shared_ptr<const column_term> term(const sample& group,
                                                                const amplitude_model& model) const = 0;

  /// The same sample as one of the momenta alone: with a purity, and its backgrounds as one column.
  [[nodiscard]] virtual sample integrated(sample group, const amplitude_model& model, thread_team& team) const = 0;
  [[nodiscard]] virtual std::vector<column_projection> projections(const std::vector<sample>& samples,
                                                                   const amplitude_model& model,
                                                                   thread_team& team) const = 0;
  [[nodiscard]] virtual event_table generate(const amplitude_model& model, std::size_t count,
                                             const generate_options& options) const = 0;
  /// Loads the samples, which need no data, and leaves them as the toys' fits see them.
  [[nodiscard]] virtual std::vector<toy_source> toys(const amplitude_model& truth, std::vector<sample>& samples,
                                                     std::size_t events, thread_team& team) const = 0;
};

}  // namespace detail
}  // namespace amp
