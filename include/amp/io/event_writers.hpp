#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <amp/core/parallel.hpp>
#include <amp/io/exact_text.hpp>
#include <amp/io/npy_header.hpp>
#include <amp/io/output_file.hpp>
#include <amp/io/root_process.hpp>
#include <amp/kinematics/event_source.hpp>

namespace amp::detail {

/// Identical particles are numbered: pi_plus_1, pi_plus_2.
inline std::vector<std::string> written_names(const event_table& events, const reaction& process) {
  std::vector<std::string> names;
  const auto& all = process.final_state;
  for (auto particle = all.begin(); particle != all.end(); ++particle) {
    std::string label(particle->name);
    if (std::ranges::count(all, particle->name, &particle_properties::name) > 1) {
      label +=
          fmt::format("_{}", std::ranges::count(all.begin(), particle + 1, particle->name, &particle_properties::name));
    }
    for (const char* component : {"_E", "_px", "_py", "_pz"}) names.push_back(label + component);
  }
  if (!events.background.empty()) names.emplace_back("background");
  if (!events.weights.empty()) names.emplace_back("weight");
  return names;
}

/// The numbers of up to chunk_size events from `first` on, row by row.
inline std::vector<double> written_rows(const event_table& events, std::size_t first) {
  const std::size_t components = 4 * events.particles;
  std::vector<double> numbers;
  numbers.reserve(chunk_size * (components + 2));
  for (std::size_t e = first; e < std::min(first + chunk_size, events.size()); ++e) {
    numbers.insert(numbers.end(), &events.momenta[e * components], &events.momenta[e * components] + components);
    if (!events.background.empty()) numbers.push_back(events.background.at(e));
    if (!events.weights.empty()) numbers.push_back(events.weights.at(e));
  }
  return numbers;
}

inline std::string csv_lines(const std::vector<double>& numbers, std::size_t width) {
  std::string text(numbers.size() * (longest_field + 1), ' ');
  char* end = text.data();
  for (std::size_t first = 0; first < numbers.size(); first += width) {
    for (std::size_t k = first; k < first + width; ++k) {
      end = write_exact(end, numbers[k]);
      *end++ = ',';
    }
    end[-1] = '\n';
  }
  text.resize(end - text.data());
  return text;
}

inline void write_csv(output_file& file, const event_table& events, const std::vector<std::string>& names,
                      std::size_t threads) {
  file.write(joined(names, ",") + '\n');
  thread_team team(threads);
  pipeline::run(team, [&, taken = std::size_t{0}]() mutable -> parallel_step {
    if (taken >= events.size()) return {};
    return [&, first = std::exchange(taken, taken + chunk_size)](std::size_t /*worker*/) -> commit_step {
      return [&file, text = csv_lines(written_rows(events, first), names.size())] { file.write(text); };
    };
  });
}

inline void write_npy(output_file& file, const event_table& events, const std::vector<std::string>& names) {
  constexpr std::size_t alignment = 64;
  std::string header = fmt::format("{{'descr': [('{}', '<f8')], 'fortran_order': False, 'shape': ({},), }}",
                                   joined(names, "', '<f8'), ('"), events.size());
  header.append(alignment - 1 - (header.size() + npy_magic.size() + 4) % alignment, ' ') += '\n';
  file.write(std::string(npy_magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
             static_cast<char>(header.size() / 256) + header);
  for (std::size_t first = 0; first < events.size(); first += chunk_size)
    file.write(root_protocol::bytes_of(written_rows(events, first)));
}

inline void write_root(const output_file& file, const event_table& events, const std::vector<std::string>& names) {
  if (file.temporary().empty()) throw input_error(file.name() + ": a ROOT file cannot go to a device or a pipe");
  const root_process root(file.name(), {"write", file.temporary().string()});
  root.send(root_protocol::kind::names, joined(names, "\n") + '\n');
  for (std::size_t first = 0; first < events.size(); first += chunk_size)
    root.send(root_protocol::kind::rows, root_protocol::bytes_of(written_rows(events, first)));
  root.send(root_protocol::kind::rows, {});
  static_cast<void>(root.receive());
}

}  // namespace amp::detail
