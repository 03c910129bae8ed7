// Reads models in the amplitude-serialization format. docs/exchange.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <amp/exchange/checksum.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

/// What a serialised model's file has.
struct serialised_contents {
  std::vector<std::string> distributions;
  std::vector<checksum> checksums;  ///< Whether they hold or not.
  std::vector<std::string> notes;
};

/// The model of a file, with each chain's weight as a coupling. They float, but for the strongest chain's. Of several
/// distributions one must be chosen, by its name or its number from 1. It throws input_error for any fault, and if any
/// checksum of the file fails.
AMP_INLINE amplitude_model read_serialised(const std::filesystem::path& file, const std::string& distribution = {});

/// The same from the JSON itself.
AMP_INLINE amplitude_model read_serialised_text(std::string_view text, const std::string& distribution = {});

/// Computes every checksum of a file. One that fails is no error here.
AMP_INLINE serialised_contents inspect_serialised(const std::filesystem::path& file);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/exchange/read_serialised.ipp>
#endif
