// Results as JSON. docs/command-line.md lists the keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <amp/io/result_parts.hpp>

namespace amp {

AMP_INLINE std::string to_json(const amplitude_model& model, const result_parts& parts = {});

/// Gives the model the values of an earlier result, its terms that were on, its groups, and what that run fixed,
/// released or constrained against the model's file. Returns a note for each way in which the two models differ.
AMP_INLINE std::vector<std::string> restore(amplitude_model& model, const std::filesystem::path& result);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/io/result_file.ipp>
#endif
