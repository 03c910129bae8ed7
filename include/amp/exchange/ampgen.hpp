// From AmpGen's options to the source of a model with the same amplitudes. docs/translation.md says what is carried
// over.
#pragma once

#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include <amp/core/config.hpp>

namespace amp {

/// The C++ source of a model's program. What has no counterpart is an input_error that names it and its line.
///
/// `table` is AmpGen's mass_width.csv, or its folder. By default it is looked for under $AMPGENROOT, and then beside
/// and above the options. `event_type`, such as "D0 K- pi+ pi0", replaces the options' own. `notes` gets what is as in
/// AmpGen and yet may not be meant, such as a decay that is left out.
AMP_INLINE std::string source_from_ampgen(const std::filesystem::path& options, const std::filesystem::path& table = {},
                                          const std::string& event_type = {},
                                          std::vector<std::string>* notes = nullptr);

/// `from-ampgen OPTIONS [--particles TABLE] [--event-type TYPE] [--out FILE]`, where argv[0] is that command's name.
/// It gives the exit status, which is 2 for bad input.
AMP_INLINE int run_from_ampgen(int argc, const char* const* argv, std::ostream& out = std::cout,
                               std::ostream& errors = std::cerr);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/exchange/ampgen.ipp>
#endif
