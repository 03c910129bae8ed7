#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/sample.hpp>
#include <amp/analysis/run_amplitudes.hpp>
#include <amp/analysis/run_serialised.hpp>
#include <amp/core/named_files.hpp>
#include <amp/core/text_table.hpp>
#include <amp/exchange/read_serialised.hpp>
#include <amp/report/section.hpp>

namespace amp {

AMP_INLINE int run_serialised(int argc, const char* const* argv, std::ostream& out, std::ostream& errors) {
  constexpr std::string_view option = "--distribution";
  const std::string file = argc > 1 ? argv[1] : "";
  const std::string program = argv[0] + (" " + file);
  std::vector<const char*> words{program.c_str()};
  std::vector<std::string> chosen;
  for (int k = 2; k < argc; ++k) {
    const std::string_view word = argv[k];
    if (word == option) {
      chosen.emplace_back(++k < argc ? argv[k] : "");
    } else if (word.starts_with(std::string(option) + '=')) {
      chosen.emplace_back(word.substr(option.size() + 1));
    } else {
      words.push_back(argv[k]);
    }
  }
  const auto read = [&] {
    if (file.empty()) throw input_error("a serialised model's file is needed");
    if (chosen.size() > 1 || detail::contains(chosen, "")) throw input_error("--distribution takes one name or number");
    if (chosen.empty() && words.size() > 1 && std::string_view(words.back()) == "--help")
      return read_serialised(file, "1");
    amplitude_model model = read_serialised(file, chosen.empty() ? "" : chosen[0]);
    out << detail::notes_text(detail::named_files::take_notes());
    return model;
  };
  return detail::run_frontend(detail::frontend_of(read, {}), static_cast<int>(words.size()), words.data(), out, errors);
}

AMP_INLINE int run_verify(int argc, const char* const* argv, std::ostream& out, std::ostream& errors) {
  try {
    const std::string file = argc == 2 ? argv[1] : "";
    if (file == "--help" || file == "-h") {
      out << "Lists the distributions of a serialised model, and computes its checksums\nUsage: amp verify "
             "MODEL.json\n";
      return 0;
    }
    if (file.empty()) throw input_error("verify takes one serialised model's file");
    const serialised_contents contents = inspect_serialised(file);
    out << "Distributions\n";
    for (std::size_t k = 0; const std::string& name : contents.distributions)
      out << fmt::format("  {}  {}\n", ++k, name);
    detail::text_table table;
    table.add({"Checksum of", "at", "relative error"});
    for (const checksum& each : contents.checksums)
      table.add({"  " + each.of, each.point, fmt::format("{:.1e}{}", each.error(), each.holds() ? "" : " fails")});
    const auto held = static_cast<std::size_t>(std::ranges::count_if(contents.checksums, &checksum::holds));
    if (!contents.checksums.empty()) out << '\n' << table.text();
    out << detail::notes_text(contents.notes);
    if (contents.checksums.empty()) throw input_error(file + ": it has no checksum to verify");
    if (held < contents.checksums.size())
      throw input_error(fmt::format("{}: {} of its {} checksums fail", file, contents.checksums.size() - held,
                                    contents.checksums.size()));
    out << fmt::format("\nAll {} checksums hold\n", held);
    return 0;
  } catch (const std::exception& error) {
    errors << "error: " << detail::message_of(error) << '\n';
    return 2;
  }
}

AMP_INLINE int detail::serialised_main(int argc, char** argv) {
  if (argc < 2 || argc > 3) throw input_error("a serialised model's file is needed, and at most one distribution");
  return run(read_serialised(argv[1], argc > 2 ? argv[2] : ""), 1, argv);
}

}  // namespace amp
