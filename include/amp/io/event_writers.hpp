#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/parallel.hpp>
#include <amp/io/column_names.hpp>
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

struct written_table {
  std::vector<std::string> names;
  std::size_t size;
  /// The numbers of up to chunk_size rows from `first` on, row by row. Several threads may call it.
  std::function<std::vector<double>(std::size_t first)> rows;
  std::span<const std::string> labels = {};
};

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

inline void write_csv(output_file& file, const written_table& table, std::size_t threads) {
  std::vector<std::string> header(table.names.size());
  std::ranges::transform(table.names, header.begin(), csv_field);
  file.write((table.labels.empty() ? "" : "name,") + joined(header, ",") + '\n');
  for (std::size_t r = 0; r < table.labels.size(); ++r) {
    std::vector<double> numbers = table.rows(r);
    numbers.resize(header.size());
    file.write(csv_field(table.labels[r]) + ',' + csv_lines(numbers, header.size()));
  }
  if (!table.labels.empty()) return;
  thread_team team(threads);
  pipeline::run(team, [&, taken = std::size_t{0}]() mutable -> parallel_step {
    if (taken >= table.size) return {};
    return [&, first = std::exchange(taken, taken + chunk_size)](std::size_t /*worker*/) -> commit_step {
      return [&file, text = csv_lines(table.rows(first), header.size())] { file.write(text); };
    };
  });
}

inline void write_npy(output_file& file, const written_table& table) {
  constexpr std::size_t alignment = 64;
  std::string header = fmt::format("{{'descr': [('{}', '<f8')], 'fortran_order': False, 'shape': ({},), }}",
                                   joined(table.names, "', '<f8'), ('"), table.size);
  header.append(alignment - 1 - (header.size() + npy_magic.size() + 4) % alignment, ' ') += '\n';
  file.write(std::string(npy_magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
             static_cast<char>(header.size() / 256) + header);
  for (std::size_t first = 0; first < table.size; first += chunk_size)
    file.write(root_protocol::bytes_of(table.rows(first)));
}

inline void write_root(const output_file& file, const written_table& table) {
  if (file.temporary().empty()) throw input_error(file.name() + ": a ROOT file cannot go to a device or a pipe");
  const root_process root(file.name(), {"write", file.temporary().string()});
  root.send(root_protocol::kind::names, joined(table.names, "\n") + '\n');
  for (std::size_t first = 0; first < table.size; first += chunk_size)
    root.send(root_protocol::kind::rows, root_protocol::bytes_of(table.rows(first)));
  root.send(root_protocol::kind::rows, {});
  static_cast<void>(root.receive());
}

inline void write_by_extension(const std::filesystem::path& path, const written_table& table, std::size_t threads) {
  const std::string extension = lower_case(path.extension().string());
  const bool is_binary = extension == ".root" || extension == ".npy";
  const auto is_awkward = [](const std::string& name) { return name.find_first_of("'\\\n/") != std::string::npos; };
  if (is_binary && std::ranges::any_of(table.names, is_awkward))
    throw input_error(path.string() + ": only CSV can have columns called " + joined(table.names, ", "));
  output_file file(path);
  if (extension == ".root") write_root(file, table);
  if (extension == ".npy") write_npy(file, table);
  if (!is_binary) write_csv(file, table, threads);
  file.commit();
}

}  // namespace amp::detail
