// A libFuzzer harness for the parsers that amp has of its own; scripts/fuzz runs it. An input's first byte chooses the
// reader and its options. Anything but events or an input_error is a finding.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include <unistd.h>

#include <amp/events/loaded_events.hpp>
#include <amp/events/table_stream.hpp>
#include <amp/inference/checkpoint_file.hpp>
#include <amp/model/labels.hpp>
#include <amp/physics/catalogue.hpp>
#include <amp/report/escaping.hpp>

using namespace amp;
using namespace amp::detail;

namespace {

reaction channel_for(unsigned choice) {
  using namespace particles;
  if (choice % 4 == 0)
    return {D0.properties, {K_minus.properties, pi_plus.properties, pi_plus.properties, pi_minus.properties}};
  if (choice % 4 == 1) return {D0.properties, {K_S.properties, pi_plus.properties, pi_minus.properties}, {{1.0, 2.5}}};
  return {Ds_plus.properties, {K_plus.properties, pi_plus.properties, pi_minus.properties}};
}

void read_as_events(const std::string& bytes, unsigned choice) {
  event_format format{.renamed_may_be_absent = true, .mass_constraint = (choice & 4U) != 0};
  if ((choice & 8U) != 0) format.renamed = {{"a", "weight"}, {"b", "s13"}};
  if ((choice & 48U) == 16) format.columns = {"px", "py", "pz", "_"};
  if ((choice & 48U) == 32) format.particles = {"1", "3", "2"};
  const auto open = [&](const reaction& process, const optional_columns& wanted) {
    const auto rows = [&](std::size_t /*table*/) {
      return rows_of(std::make_unique<std::istringstream>(bytes), "input", process, format);
    };
    return table_stream::of({"input"}, rows, process, format, wanted);
  };
  thread_team alone(1);
  const loaded_events events = loaded_events::read({"input", open}, channel_for(choice), {true, true}, alone);
  for (const double component : events.table.momenta) {
    if (!std::isfinite(component)) std::abort();
  }
}

void read_as_checkpoint(const std::string& bytes) {
  const auto path = std::filesystem::temp_directory_path() / ("amp-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << bytes;
  try {
    checkpoint_file(path).discard();
  } catch (const input_error&) {
    remove(path);
  }
}

void read_as_name(const std::string& name) {
  if (markup_text(name).find_first_of("<>\"") != std::string::npos) std::abort();
  latex_text(name);
  particle_label(name);
  invariant::named(name, channel_for(0));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string bytes(data + 1, data + size);
  try {
    if (data[0] == 255) {
      read_as_checkpoint(bytes);
    } else if (data[0] == 254) {
      read_as_name(bytes);
    } else {
      read_as_events(bytes, data[0]);
    }
  } catch (const input_error&) {
    return 0;
  }
  return 0;
}
