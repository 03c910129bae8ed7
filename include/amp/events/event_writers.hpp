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

#include <amp/core/output_file.hpp>
#include <amp/core/parallel.hpp>
#include <amp/core/utf8.hpp>
#include <amp/events/column_names.hpp>
#include <amp/events/event_source.hpp>
#include <amp/events/exact_text.hpp>
#include <amp/events/helper_process.hpp>
#include <amp/events/npy_header.hpp>
#include <amp/events/output_format.hpp>
#include <amp/events/zip_archive.hpp>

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
  append(names, mapped(events.columns, &data_column::name));
  if (!events.background.empty()) names.emplace_back("background");
  if (!events.weights.empty()) names.emplace_back("weight");
  if (!events.generator_density.empty()) names.emplace_back("genPdf");
  return names;
}

/// The numbers of up to chunk_size events from `first` on, row by row.
inline std::vector<double> written_rows(const event_table& events, std::size_t first) {
  const std::size_t components = 4 * events.particles;
  std::vector<double> numbers;
  numbers.reserve(chunk_size * (components + events.columns.size() + 3));
  for (std::size_t e = first; e < std::min(first + chunk_size, events.size()); ++e) {
    numbers.insert(numbers.end(), &events.momenta[e * components], &events.momenta[e * components] + components);
    for (const data_column& each : events.columns) numbers.push_back(each.values.at(e));
    if (!events.background.empty()) numbers.push_back(events.background.at(e));
    if (!events.weights.empty()) numbers.push_back(events.weights.at(e));
    if (!events.generator_density.empty()) numbers.push_back(events.generator_density.at(e));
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

/// It refers to the events.
inline written_table written(const event_table& events, const reaction& process) {
  if (events.particles != process.size()) throw input_error("these events are not of " + process.text());
  return {written_names(events, process), events.size(),
          [&events](std::size_t first) { return written_rows(events, first); }};
}

/// It refers to the table.
inline written_table written(const data_table& table) {
  const auto rows = [&table](std::size_t first) {
    real_vector numbers;
    for (std::size_t r = first; r < std::min(first + chunk_size, table.size()); ++r) {
      for (const data_column& each : table.columns) numbers.push_back(each.values.at(r));
    }
    return numbers;
  };
  return {mapped(table.columns, &data_column::name), table.size(), rows, table.labels};
}

inline std::string csv_lines(const std::vector<double>& numbers, std::size_t width, char delimiter) {
  std::string text(numbers.size() * (longest_field + 1), ' ');
  char* end = text.data();
  for (std::size_t first = 0; first < numbers.size(); first += width) {
    for (std::size_t k = first; k < first + width; ++k) {
      end = write_exact(end, numbers[k]);
      *end++ = delimiter;
    }
    end[-1] = '\n';
  }
  text.resize(end - text.data());
  return text;
}

inline std::string csv_header(const std::vector<std::string>& names, char delimiter) {
  std::vector<std::string> fields(names.size());
  std::ranges::transform(names, fields.begin(), csv_field);
  return joined(fields, std::string(1, delimiter)) + '\n';
}

inline void write_text(output_file& file, const written_table& table, const output_format& format,
                       std::size_t threads) {
  const auto packed = [&](std::string text) { return format.is_gzipped ? gzipped(std::move(text)) : text; };
  std::string start =
      (table.labels.empty() ? "" : std::string("name") + format.delimiter) + csv_header(table.names, format.delimiter);
  for (std::size_t r = 0; r < table.labels.size(); ++r) {
    std::vector<double> numbers = table.rows(r);
    numbers.resize(table.names.size());
    start += csv_field(table.labels[r]) + format.delimiter + csv_lines(numbers, numbers.size(), format.delimiter);
  }
  file.write(packed(start));
  if (!table.labels.empty()) return;
  thread_team team(threads);
  pipeline::run(team, [&, taken = std::size_t{0}]() mutable -> parallel_step {
    if (taken >= table.size) return {};
    return [&, first = std::exchange(taken, taken + chunk_size)](std::size_t /*worker*/) -> commit_step {
      return [&file, text = packed(csv_lines(table.rows(first), table.names.size(), format.delimiter))] {
        file.write(text);
      };
    };
  });
}

/// Version 3 only where a name needs it. `types` is a Python literal.
inline std::string npy_start(const std::string& types, std::size_t rows) {
  constexpr std::size_t alignment = 64;
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}", types, rows);
  const std::size_t length_bytes = is_ascii(header) && header.size() + alignment < 0x10000 ? 2 : 4;
  header.append(alignment - 1 - (header.size() + npy_magic.size() + 2 + length_bytes) % alignment, ' ') += '\n';
  std::string start = std::string(npy_magic) + static_cast<char>(length_bytes - 1) + '\0';
  for (std::size_t k = 0; k < length_bytes; ++k) start += static_cast<char>(header.size() >> (8 * k));
  return start + header;
}

inline void write_npy(output_file& file, const written_table& table) {
  std::vector<std::string> fields;
  for (const std::string& name : table.names) fields.push_back("(" + nlohmann::json(name).dump() + ", '<f8')");
  file.write(npy_start("[" + joined(fields, ", ") + "]", table.size));
  for (std::size_t first = 0; first < table.size; first += chunk_size)
    file.write(helper_protocol::bytes_of(table.rows(first)));
}

/// An array for each column.
inline void write_npz(const output_file& file, const written_table& table) {
  zip_writer archive(file.temporary().string(), file.name());
  for (std::size_t c = 0; c < table.names.size(); ++c) {
    archive.begin(table.names[c] + ".npy");
    archive.write(npy_start("'<f8'", table.size));
    for (std::size_t first = 0; first < table.size; first += chunk_size) {
      std::vector<double> values = table.rows(first);
      const std::size_t count = values.size() / table.names.size();
      for (std::size_t r = 0; r < count; ++r) values[r] = values[r * table.names.size() + c];
      values.resize(count);
      archive.write(helper_protocol::bytes_of(values));
    }
    archive.end();
  }
  archive.close();
}

inline void write_through(const helper& program, const output_file& file, const written_table& table) {
  using namespace helper_protocol;
  const helper_process writer(program, file.name(), {"write", file.temporary().string()});
  writer.send(kind::names, lines_of(table.names));
  for (std::size_t first = 0; first < table.size; first += chunk_size)
    writer.send(kind::rows, bytes_of(table.rows(first)));
  writer.send(kind::rows, {});
  static_cast<void>(writer.receive());
}

inline void write_by_extension(const std::filesystem::path& path, const written_table& table, std::size_t threads) {
  using enum output_format::kind;
  const output_format format = output_format::of(path);
  const auto require_writable = [&](const std::string& name, const char* forbidden) {
    if (!is_utf8(name) || name.find_first_of(forbidden) != std::string::npos)
      throw input_error(
          fmt::format("{}: this format cannot hold the name '{}', or it is not in UTF-8", path.string(), name));
  };
  for (const std::string& name : table.names) require_writable(name, format.type == root ? "\n/[]:" : "\n");
  for (const std::string& label : table.labels) require_writable(label, "\n");
  output_file file(path);
  if (format.type != text && format.type != npy && file.temporary().empty())
    throw input_error(file.name() + ": a file of this format cannot go to a device or a pipe");
  if (format.type == root || format.type == parquet)
    write_through(format.type == root ? root_helper : parquet_helper, file, table);
  if (format.type == npz) write_npz(file, table);
  if (format.type == npy) write_npy(file, table);
  if (format.type == text) write_text(file, table, format, threads);
  file.commit();
}

}  // namespace amp::detail
