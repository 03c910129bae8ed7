// The one place that calls Ceres: BFGS with a Wolfe line search, from the origin, on a function that is already
// whitened. Ceres' own tests of convergence are off, and its verdict is not used (docs/design.md says why).
#pragma once

#include <cmath>
#include <exception>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>

// Ceres brings in glog, whose CHECK would replace that of a user's test framework.
#ifdef CHECK
#pragma push_macro("CHECK")
#undef CHECK
#define AMP_RESTORE_CHECK
#endif
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>
#include <ceres/version.h>
#ifdef AMP_RESTORE_CHECK
#pragma pop_macro("CHECK")
#undef AMP_RESTORE_CHECK
#endif

#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

struct descent_task {
  int dimensions;
  /// Returns the value at z, and sets the gradient, whose length at the origin is 1.
  std::function<double(const real_vector& z, real_vector& gradient)> function;
  std::function<bool(double value, double gradient_length)> is_done;
  int most_iterations;
};

/// Keeps the lowest point that it was asked about, whatever Ceres makes of it.
class descent_function final : public ceres::FirstOrderFunction, public ceres::IterationCallback {
 public:
  struct record {
    real_vector z;
    double value = HUGE_VAL;
    double gradient_norm = HUGE_VAL;
    std::exception_ptr error = {};
    real_vector last_z = {};
    real_vector last_slope = {};
    bool is_straight = false;
  };

  descent_function(const descent_task& task, record& best) : task_(&task), best_(&best) {}

  [[nodiscard]] int NumParameters() const override { return task_->dimensions; }

  bool Evaluate(const double* parameters, double* cost, double* gradient) const override {
    // Ceres answers a failure with a shorter step. After an error that would wait for processes that have left.
    if (best_->error || best_->is_straight) return false;
    const real_vector z(parameters, parameters + task_->dimensions);
    real_vector slope;
    try {
      *cost = task_->function(z, slope);
    } catch (...) {  // no exception may pass through Ceres
      best_->error = std::current_exception();
      return false;
    }
    if (!std::isfinite(*cost) || !all_finite(slope)) return false;
    if (gradient != nullptr) std::ranges::copy(slope, gradient);
    if (*cost < best_->value)
      std::tie(best_->z, best_->value, best_->gradient_norm) = std::tuple(z, *cost, length(slope));
    // Ceres cannot interpolate a straight line, and says so on the terminal whatever its options say.
    real_vector step = z;
    add_scaled(step, -1, std::exchange(best_->last_z, z));
    const real_vector before = std::exchange(best_->last_slope, slope);
    best_->is_straight =
        !before.empty() && std::abs(inner(step, slope) - inner(step, before)) < 1e-12 * std::abs(inner(step, slope));
    return !best_->is_straight;
  }

  /// A long line search or a soaring gradient means that the whitening no longer fits. Going on would ruin the BFGS
  /// matrix, which Ceres reports on the terminal whatever its options say.
  ceres::CallbackReturnType operator()(const ceres::IterationSummary& summary) override {
    const bool lost = summary.line_search_function_evaluations > 4 || summary.gradient_norm > 30;
    const bool done = lost || task_->is_done(best_->value, best_->gradient_norm) || best_->error || best_->is_straight;
    return done ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }

 private:
  const descent_task* task_;
  record* best_;
};

inline real_vector descend(const descent_task& task) {
  real_vector z(task.dimensions);
  descent_function::record best{z};
  auto function = std::make_unique<descent_function>(task, best);

  ceres::GradientProblemSolver::Options options;
  options.line_search_direction_type = ceres::BFGS;
  options.max_num_iterations = task.most_iterations;
  options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = 0;
  options.max_num_line_search_direction_restarts = 0;
  options.logging_type = ceres::SILENT;
  options.callbacks = {function.get()};
#if CERES_VERSION_MAJOR > 2 || CERES_VERSION_MINOR >= 3
  const ceres::GradientProblem problem(std::move(function));
#else
  const ceres::GradientProblem problem(function.release());
#endif
  ceres::GradientProblemSolver::Summary summary;
  ceres::Solve(options, problem, z.data(), &summary);
  if (best.error) std::rethrow_exception(best.error);
  return best.z;
}

}  // namespace amp::detail
