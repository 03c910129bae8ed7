#pragma once

#include <memory>
#include <utility>

#include <fmt/core.h>

#include <amp/core/parallel.hpp>
#include <amp/io/csv_layout.hpp>
#include <amp/io/event_file.hpp>
#include <amp/io/exact_text.hpp>
#include <amp/io/output_file.hpp>

namespace amp {
namespace detail {

/// Identical particles are numbered: pi_plus_1, pi_plus_2.
inline std::string event_header(const event_table& events, const reaction& process) {
  std::string header;
  const auto& all = process.final_state;
  for (auto particle = all.begin(); particle != all.end(); ++particle) {
    std::string label(particle->name);
    if (std::ranges::count(all, particle->name, &particle_properties::name) > 1) {
      label +=
          fmt::format("_{}", std::ranges::count(all.begin(), particle + 1, particle->name, &particle_properties::name));
    }
    header += fmt::format("{0}_E,{0}_px,{0}_py,{0}_pz,", label);
  }
  if (!events.background.empty()) header += "background,";
  if (!events.weights.empty()) header += "weight,";
  header.back() = '\n';
  return header;
}

inline std::string event_lines(const event_table& events, std::size_t first, std::size_t last) {
  const std::size_t components = 4 * events.particles;
  std::string text((last - first) * (components + 2) * longest_field, ' ');
  char* end = text.data();
  const auto put = [&](double value) {
    end = write_exact(end, value);
    *end++ = ',';
  };
  for (std::size_t e = first; e < last; ++e) {
    for (std::size_t k = 0; k < components; ++k) put(events.momenta[e * components + k]);
    if (!events.background.empty()) put(events.background.at(e));
    if (!events.weights.empty()) put(events.weights.at(e));
    end[-1] = '\n';
  }
  text.resize(end - text.data());
  return text;
}

}  // namespace detail

AMP_INLINE event_source event_file(const std::filesystem::path& path, const std::vector<std::string>& particles) {
  using namespace detail;
  const auto open = [path, particles](const reaction& process, optional_columns wanted) {
    auto reader = std::make_shared<line_reader>(path);
    auto layout =
        std::make_shared<csv_layout>(csv_layout::from_header(*reader, path.string(), process, particles, wanted));
    auto next = [reader, layout, first = true]() mutable -> chunk_filler {
      text_lines text = reader->take(chunk_size, holds_values);
      if (text.lines.empty()) return {};
      if (std::exchange(first, false)) layout->settle_decimal_mark(text);
      return [layout, text = std::move(text)](event_chunk& chunk) { layout->decode(text, chunk); };
    };
    return event_stream{.has = layout->has(), .next = next, .labels = layout->labels(), .notes = layout->notes()};
  };
  return {.name = path.string(), .open = open};
}

AMP_INLINE void write_events(const std::filesystem::path& path, const event_table& events, const reaction& process,
                             std::size_t threads) {
  using namespace detail;
  if (events.particles != process.size()) throw input_error("these events are not of " + process.text());
  output_file file(path);
  file.write(event_header(events, process));
  thread_team team(threads);
  pipeline::run(team, [&, taken = std::size_t{0}]() mutable -> parallel_step {
    if (taken == events.size()) return {};
    const std::size_t first = std::exchange(taken, std::min(taken + chunk_size, events.size()));
    return [&, first, last = taken](std::size_t /*worker*/) -> commit_step {
      return [&file, text = event_lines(events, first, last)] { file.write(text); };
    };
  });
  file.commit();
}

}  // namespace amp
