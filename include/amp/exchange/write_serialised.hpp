// Writes three-body models in the amplitude-serialization format. docs/exchange.md says which it can hold.
#pragma once

#include <filesystem>
#include <string>

#include <amp/model/amplitude_model.hpp>

namespace amp {

/// The JSON of the terms that are on, at the current parameters, with checksums. It is read back and compared with the
/// model. It throws input_error for a term that the format cannot hold, for a polarised parent and for a blind value.
AMP_INLINE std::string serialised_text(const amplitude_model& model);

/// The same as a file, which appears whole or not at all.
AMP_INLINE void write_serialised(const std::filesystem::path& file, const amplitude_model& model);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/exchange/write_serialised.ipp>
#endif
