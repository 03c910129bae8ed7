// The program `amp`: every command for a serialised model, and the tools that need no model.
#include <array>
#include <iostream>
#include <string_view>

#include <fmt/format.h>

#include <amp/analysis/run_serialised.hpp>
#include <amp/core/compute_device.hpp>
#include <amp/core/config.hpp>
#include <amp/exchange/ampgen.hpp>

namespace {

struct tool {
  std::string_view name;
  std::string_view arguments;
  std::string_view help;
  /// argv[0] is the tool's name. It gives the exit status.
  int (*run)(int argc, const char* const* argv, std::ostream& out, std::ostream& errors);
};

int list_devices(int /*argc*/, const char* const* /*argv*/, std::ostream& out, std::ostream& /*errors*/) {
  out << amp::detail::devices_text();
  return 0;
}

constexpr std::array tools{
    tool{"verify", "MODEL.json", "List its distributions, and compute its checksums", amp::run_verify},
    tool{"from-ampgen", "OPTIONS [--out MODEL.cpp]", "Convert AmpGen's options to a model's source",
         amp::run_from_ampgen},
    tool{"devices", "", "List the devices that can make the sums over events", list_devices},
};

void print_usage(std::ostream& out) {
  const auto line = [&](std::string_view name, std::string_view arguments, std::string_view help) {
    out << fmt::format("  amp {:<48} {}\n", fmt::format("{} {}", name, arguments), help);
  };
  out << "Amplitude analysis of models in the amplitude-serialization format\nUsage:\n";
  line("MODEL.json", "[--distribution NAME] COMMAND ...", "Run a command, such as describe, generate or fit");
  line("MODEL.json", "--help", "List the commands");
  for (const tool& each : tools) line(each.name, each.arguments, each.help);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  for (const tool& each : tools) {
    if (first == each.name) return each.run(argc - 1, argv + 1, std::cout, std::cerr);
  }
  if (first == "--version") {
    std::cout << "amp " << amp::version << '\n';
    return 0;
  }
  const std::string_view second = argc > 2 ? argv[2] : "";
  const bool is_out_of_order = first.ends_with(".opt") || second.ends_with(".json") || second == "verify";
  if (!first.empty() && !first.starts_with('-') && !is_out_of_order) return amp::run_serialised(argc, argv);
  const bool is_asked = first == "--help" || first == "-h";
  print_usage(is_asked ? std::cout : std::cerr);
  return is_asked ? 0 : 2;
}
