// ROOT only prints its errors, and goes on. They are kept here instead.
#pragma once

#include <cstdlib>
#include <string>
#include <utility>

#include <TError.h>

#include "table_server.hpp"

namespace amp::helpers {

inline std::string first_error;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// ROOT counts on never returning from a fatal one.
inline void keep_error(int level, bool is_fatal, const char* /*location*/, const char* text) {
  if (level >= kError && first_error.empty()) first_error = text;
  if (!is_fatal && level < kFatal) return;
  send(protocol::kind::fault, ": the file is damaged: ROOT cannot unpack a part of it");
  std::_Exit(0);
}

/// The first since the last call, or nothing.
inline std::string take_error() { return std::exchange(first_error, {}); }

}  // namespace amp::helpers
