#pragma once

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <amp/core/named_files.hpp>
#include <amp/exchange/read_serialised.hpp>
#include <amp/exchange/serialised_file.hpp>
#include <amp/exchange/strongest_reference.hpp>

namespace amp {
namespace detail {

/// What `use` makes of a file. Every fault names it.
auto from_serialised(const std::filesystem::path& path, const std::invocable<serialised_file&> auto& use) {
  try {
    std::ifstream in(path, std::ios::binary);
    std::string text;
    for (std::array<char, 4096> part{}; in && text.size() <= limits::serialised_bytes;)
      text.append(part.data(), in.read(part.data(), part.size()).gcount());
    if (!in.is_open() || in.bad()) throw input_error(std::generic_category().message(errno));
    if (in) throw input_error(fmt::format("it has over {} bytes", limits::serialised_bytes));
    serialised_file file(text);
    return use(file);
  } catch (const input_error& error) {
    throw input_error(path.string() + ": " + error.what());
  }
}

/// `run` shows the notes.
inline amplitude_model noted_model(serialised_file& file, const std::string& distribution, const std::string& prefix) {
  amplitude_model model = with_strongest_reference(file.model_of(distribution));
  for (const std::string& note : file.notes) named_files::add_note(prefix + note);
  return model;
}

}  // namespace detail

AMP_INLINE amplitude_model read_serialised(const std::filesystem::path& file, const std::string& distribution) {
  amplitude_model model = detail::from_serialised(
      file, [&](detail::serialised_file& own) { return noted_model(own, distribution, file.string() + ": "); });
  detail::named_files::add(file.string());
  return model;
}

AMP_INLINE amplitude_model read_serialised_text(std::string_view text, const std::string& distribution) {
  detail::serialised_file file(text);
  return noted_model(file, distribution, "");
}

AMP_INLINE serialised_contents inspect_serialised(const std::filesystem::path& file) {
  return detail::from_serialised(file, [](const detail::serialised_file& own) {
    return serialised_contents{own.distributions(), own.checksums, own.notes};
  });
}

}  // namespace amp
