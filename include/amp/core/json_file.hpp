#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <system_error>

#include <nlohmann/json.hpp>

#include <amp/core/limits.hpp>

namespace amp::detail {

using json = nlohmann::ordered_json;

/// Parses a file, or else `text` under its name, and hands it to `use`. Every fault names the file; `kind` is what it
/// should have been.
inline void read_json(const std::filesystem::path& path, const std::string& kind,
                      const std::function<void(const json&)>& use, const std::string* text = nullptr) {
  std::ifstream file(path);
  if (!file && text == nullptr) throw input_error(path.string() + ": " + std::generic_category().message(errno));
  try {
    std::error_code no_size;
    if (is_regular_file(path, no_size)) limits::require(file_size(path), limits::json_bytes, "bytes");
    use(text != nullptr ? json::parse(*text) : json::parse(file));
  } catch (const input_error& error) {
    throw input_error(path.string() + ": " + error.what());
  } catch (const std::exception& error) {
    throw input_error(path.string() + ": this is not " + kind + " (" + error.what() + ")");
  }
}

}  // namespace amp::detail
