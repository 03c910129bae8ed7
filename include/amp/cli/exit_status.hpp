#pragma once

#include <concepts>
#include <exception>
#include <new>
#include <ostream>

namespace amp::detail {

enum class exit_status { success = 0, not_converged = 1, bad_input = 2 };

/// `work` gives an exit status, or throws for bad input.
int reporting_errors(std::ostream& errors, const std::invocable auto& work) {
  try {
    return static_cast<int>(work());
  } catch (const std::bad_alloc&) {
    errors << "error: there is not enough memory for this many events\n";
  } catch (const std::exception& error) {
    errors << "error: " << error.what() << '\n';
  }
  return static_cast<int>(exit_status::bad_input);
}

}  // namespace amp::detail
