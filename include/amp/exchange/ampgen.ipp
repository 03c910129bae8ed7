#pragma once

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <ostream>
#include <string>
#include <system_error>
#include <vector>

#include <CLI/CLI.hpp>

#include <amp/cli/parser.hpp>
#include <amp/core/output_file.hpp>
#include <amp/exchange/ampgen.hpp>
#include <amp/exchange/ampgen_program.hpp>

namespace amp {
namespace detail::ampgen {

inline std::filesystem::path table_for(const std::filesystem::path& options, const std::filesystem::path& given) {
  std::error_code ignored;
  if (!given.empty() && !is_directory(given, ignored)) return absolute(given);
  std::vector<std::filesystem::path> folders{given};
  if (given.empty()) {
    folders.clear();
    if (const char* root = std::getenv("AMPGENROOT")) folders.emplace_back(root);
    const std::filesystem::path own = absolute(options, ignored).parent_path();
    append(folders, {own, own / "..", own / "../.."});
  }
  for (const auto& folder : folders) {
    for (const auto& file : {folder / "mass_width.csv", folder / "options/mass_width.csv"}) {
      if (is_regular_file(file, ignored)) return canonical(file);
    }
  }
  throw input_error(given.empty()
                        ? "AmpGen's table of particles, mass_width.csv, was not found; name it, or set $AMPGENROOT"
                        : "there is no mass_width.csv in " + given.string());
}

}  // namespace detail::ampgen

AMP_INLINE std::string source_from_ampgen(const std::filesystem::path& options, const std::filesystem::path& table,
                                          const std::string& event_type, std::vector<std::string>* notes) {
  namespace ampgen = detail::ampgen;
  const ampgen::options given(options, ampgen::table_for(options, table));
  const ampgen::line* own = given.setting("EventType");
  ampgen::line chosen{"the event type", {"EventType"}};
  ampgen::add_words(chosen, event_type);
  if (event_type.empty() && own == nullptr)
    throw input_error(options.string() + ": there is no EventType; add that line, or name the event type to convert");
  ampgen::program_writer writer(given, event_type.empty() ? *own : chosen);
  std::string source = writer.text(options.filename().string());
  if (notes != nullptr) *notes = writer.notes();
  return source;
}

AMP_INLINE int run_from_ampgen(int argc, const char* const* argv, std::ostream& out, std::ostream& errors) {
  std::string options;
  std::string table;
  std::string event_type;
  std::string file;
  CLI::App app("Converts AmpGen's options to the C++ source of a model with the same amplitudes", "amp from-ampgen");
  app.add_option("OPTIONS", options, "AmpGen's options file")->required()->type_name("");
  app.add_option("--particles", table, "AmpGen's mass_width.csv, or its folder; by default that of $AMPGENROOT")
      ->type_name("TABLE");
  app.add_option("--event-type", event_type, "Such as \"D0 K- pi+ pi0\", in place of the file's EventType")
      ->type_name("TYPE");
  app.add_option("--out", file, "Where the source goes; by default it is printed")->type_name("FILE");
  try {
    if (!detail::parse_words(app, {argv, argv + argc}, out)) return 0;
    // It could be one of the inputs, or a model that has been edited since.
    if (std::error_code ignored;
        std::filesystem::is_regular_file(file, ignored) && std::filesystem::file_size(file) > 0)
      throw input_error("--out would replace " + file + "; remove that first, or choose another name");
    std::vector<std::string> notes;
    const std::string source = source_from_ampgen(options, table, event_type, &notes);
    errors << detail::notes_text(notes);
    if (!file.empty()) detail::write_whole(file, source);
    if (file.empty() && !(out << source << std::flush)) throw input_error("cannot write the source");
    return 0;
  } catch (const std::exception& error) {
    errors << "error: " << error.what() << '\n' << std::flush;
    return 2;
  }
}

}  // namespace amp
