#pragma once

#include <string>
#include <vector>

#include <amp/likelihood/sample.hpp>

namespace amp {

/// One channel of a joint fit, with its events.
struct decay_mode {
  std::string name;
  amplitude_model model;
  std::vector<sample> samples;
  std::vector<std::string> own = {};  ///< Further parameters that it shares with no other mode.
};

}  // namespace amp
