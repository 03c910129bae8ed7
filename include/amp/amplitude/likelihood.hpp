// The negative log-likelihood of several samples (BESIII, JHEP 08 (2022) 196, Eqs. 7–10):
//
//   NLL = −Σ_samples Σ_events w ln[ω |M|²/⟨|M|²⟩ + (1 − ω) B/⟨B⟩] + Σ_constraints ½ u ((θ − mean)/σ)²
//
// u = Σw²/Σw is 1 without weights, ω is the sample's purity, and ⟨ ⟩ the weighted mean over its Monte Carlo events.
// Data with negative weights and no background get a floor (weight_floor.hpp), and a kernel estimate of B gets a
// correction (kernel_correction.hpp). A tagged sample has the |M|² that is seen beside its tag (model/flavours.hpp), or
// that of pairs (pair_term.hpp). A model of further columns has a density of its own (column_density.hpp).
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <amp/amplitude/sample.hpp>
#include <amp/inference/objective.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

/// A sample as it was read.
struct sample_summary {
  std::string data;
  std::string mc;
  std::size_t events;
  double weight;  ///< Their sum.
  std::size_t mc_events;
  parameter purity;
  bool has_background_shape;  ///< Otherwise any background is flat.
  bool conjugate;
  std::string tag = {};
  c_parity pair_state = c_parity::odd;
  double squared_weight = 0;                   ///< Of the data.
  std::optional<double> mean_efficiency = {};  ///< Over flat phase space, if the efficiency is a function.
  bool is_extended = false;                    ///< Its yields are parameters.
};

/// How a likelihood does its sums.
struct likelihood_options {
  std::size_t threads = 0;  ///< 0 for every CPU that the process may use. No result depends on it.
  bool compress = true;     ///< False evaluates floating shapes at every event of every step.
  /// Each keeps a share of the events. They must then make the same calls in the same order, from one thread each.
  process_group processes = {};
  compute_device device = {};  ///< Where the sums over events are made.
};

/// A function of the model's floating parameters; the others keep their values. `copy` gives another that shares its
/// caches.
class likelihood final : public fit_function {
 public:
  /// Reads and checks the events. Throws an input_error that names the source, the row and the cause.
  AMP_INLINE likelihood(const amplitude_model& model, const std::vector<sample>& samples,
                        const likelihood_options& options = {});
  AMP_INLINE likelihood(likelihood&& other) noexcept;
  AMP_INLINE likelihood& operator=(likelihood&& other) noexcept;
  AMP_INLINE ~likelihood() override;

  /// With the samples' floating purities among its parameters.
  [[nodiscard]] AMP_INLINE const amplitude_model& model() const;
  [[nodiscard]] AMP_INLINE std::vector<std::string> notes() const override;
  [[nodiscard]] AMP_INLINE std::vector<sample_summary> samples() const;
  [[nodiscard]] AMP_INLINE std::vector<parameter> parameters() const override;
  [[nodiscard]] AMP_INLINE std::size_t data_events() const override;
  [[nodiscard]] AMP_INLINE double data_weight() const override;
  [[nodiscard]] AMP_INLINE std::size_t threads() const override;
  [[nodiscard]] AMP_INLINE process_group processes() const override;
  [[nodiscard]] AMP_INLINE bool has_weighted_data() const override;
  /// Whether the floating shapes of any sample are interpolated.
  [[nodiscard]] AMP_INLINE bool is_compressed() const;

  /// From now on the sums over events are made there, in copies too. They are compared with the CPU's now, and in each
  /// `confirm`. Throws an input_error if they differ, or if a device cannot make them.
  AMP_INLINE void use(const compute_device& device);
  [[nodiscard]] AMP_INLINE bool is_on_device() const override;

  /// How each sample is normalised now, in words.
  [[nodiscard]] AMP_INLINE std::vector<std::string> normalisations() const;

  AMP_INLINE evaluation evaluate(const real_vector& x, derivative_order order) override;
  AMP_INLINE bool confirm(const real_vector& x) override;
  AMP_INLINE void centre_on(const real_vector& x) override;
  AMP_INLINE void tolerate(double error) override;
  AMP_INLINE bool thin(bool is_on) override;
  [[nodiscard]] AMP_INLINE bool is_dear() const override;
  [[nodiscard]] AMP_INLINE double unit() const override;

  /// ⟨|M|²⟩ over each sample's Monte Carlo events, averaged.
  AMP_INLINE double mean_intensity(const real_vector& x);
  /// That of each sample, with its gradient. NaN for pairs.
  AMP_INLINE std::vector<evaluation> mean_intensities(const real_vector& x);
  /// Of each sample, with its gradient.
  AMP_INLINE std::vector<evaluation> signal_events(const real_vector& x);
  AMP_INLINE real_matrix gradient_covariance(const real_vector& x) override;

  AMP_INLINE real_matrix monte_carlo_covariance(const real_vector& x) override;
  /// The same for the gradient followed by each sample's ln ⟨|M|²⟩.
  AMP_INLINE real_matrix covariance_with_intensities(const real_vector& x);
  /// Many copies will work near the start, so finer tables repay their making.
  AMP_INLINE void refine_tables();
  /// Near the start, the Monte Carlo's covariance and the Hessian that guides a descent are from now on those at the
  /// start, in copies too. For toys so large that their data hardly change them.
  AMP_INLINE void keep_curvatures();
  [[nodiscard]] AMP_INLINE const evaluation* known_near(const real_vector& x) const override;
  AMP_INLINE std::string sparseness(const real_vector& x, const std::vector<std::string>& rough) override;
  /// A kernel estimate's correction follows a free purity.
  AMP_INLINE bool settle(const real_vector& x, bool is_final) override;
  AMP_INLINE bool settles() override;
  AMP_INLINE std::unique_ptr<detail::start_plan> starts(const fit_options& options) override;
  /// With CP asymmetries of at most 1 in size, and their phases within π/2.
  [[nodiscard]] AMP_INLINE real_vector preferred_point(const real_vector& x) const override;
  /// With mistags below ½.
  [[nodiscard]] AMP_INLINE real_vector conventional_side(const real_vector& x) const override;
  /// A note for each penalty that keeps a mistag or a shape in a column physical at x.
  [[nodiscard]] AMP_INLINE std::vector<std::string> notes_on_walls(const real_vector& x) const;
  [[nodiscard]] bool is_on_a_wall(const real_vector& x) const override { return !notes_on_walls(x).empty(); }
  AMP_INLINE evaluation without_walls(const real_vector& x) override;
  /// With positive magnitudes, and phases in [0, 2π).
  [[nodiscard]] AMP_INLINE real_vector standard_form(const real_vector& x) const override;

  [[nodiscard]] AMP_INLINE likelihood copy(std::size_t threads) const;
  [[nodiscard]] std::unique_ptr<fit_function> clone(std::size_t count) const override {
    return std::make_unique<likelihood>(copy(count));
  }
  /// With other data for each sample and the same normalisations, on one thread. `model` may differ from this one's
  /// only in the starting values and the constraints of its floating parameters.
  [[nodiscard]] AMP_INLINE likelihood with_data(const amplitude_model& model,
                                                const std::vector<sample_data>& data) const;
  /// That of `fewer`, from this one's caches and sums. None unless that is this model with some terms switched off and
  /// no fixed parameter changed, no shape floats, and no sample has a tag.
  [[nodiscard]] AMP_INLINE std::optional<likelihood> with_fewer_terms(const amplitude_model& fewer,
                                                                      std::size_t threads) const;
  /// A function of the couplings alone, with the shapes fixed as in x. No lineshape is evaluated again. If any
  /// floated, it has no `monte_carlo_covariance`.
  [[nodiscard]] AMP_INLINE likelihood with_shapes_fixed(const real_vector& x) const;

  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> subsample(std::size_t events,
                                                                   std::size_t offset) const override;
  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> of_couplings(const real_vector& x) const override;
  [[nodiscard]] AMP_INLINE bool condenses() const override;
  [[nodiscard]] AMP_INLINE std::unique_ptr<fit_function> condensed_at(const real_vector& x) const override;
  [[nodiscard]] bool is_screened() const override { return true; }

 private:
  struct state;
  AMP_INLINE explicit likelihood(std::unique_ptr<state> ready);
  AMP_INLINE void check_device(const real_vector& x) const;

  std::unique_ptr<state> state_;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/likelihood.ipp>
#endif
