#pragma once

#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <utility>

#include <amp/io/event_file.hpp>
#include <amp/io/event_writers.hpp>
#include <amp/io/file_list.hpp>
#include <amp/io/root_rows.hpp>
#include <amp/io/table_stream.hpp>
#include <amp/kinematics/held_events.hpp>

namespace amp {
namespace detail {

inline bool is_root_file(const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) == ".root") return true;
  std::array<char, 5> start{};
  std::error_code ignored;
  return is_regular_file(path, ignored) && std::ifstream(path, std::ios::binary).read(start.data(), start.size()) &&
         start == std::array{'r', 'o', 'o', 't', '\0'};
}

inline std::unique_ptr<row_source> rows_of(const listed_file& file, const reaction& process,
                                           const event_format& format) {
  auto stream = std::make_unique<std::ifstream>(file.path, std::ios::binary);
  if (!*stream) throw input_error(file.path + ": " + std::generic_category().message(errno));
  if (is_root_file(file.path))
    return std::make_unique<root_rows>(file.path, file.tree.empty() ? format.tree : file.tree, format.cut);
  if (!format.cut.empty())
    throw input_error(file.path + ": only a ROOT tree can take a cut; for other files there is --veto");
  return rows_of(std::move(stream), file.path, process, format);
}

}  // namespace detail

AMP_INLINE event_source event_file(const std::filesystem::path& path, const event_format& format) {
  using namespace detail;
  const auto open = [path, format](const reaction& process, optional_columns wanted) {
    const auto files = files_in(path.string());
    std::vector<std::string> names;
    for (const auto& file : files) names.push_back(file.path);
    return table_stream::of(
        names, [=](std::size_t k) { return rows_of(files[k], process, format); }, process, format, wanted);
  };
  return {.name = path.string(), .open = open};
}

AMP_INLINE event_table read_events(const event_source& source, const reaction& process, std::vector<std::string>* notes,
                                   std::size_t threads) {
  detail::thread_team team(threads);
  detail::held_events events = detail::held_events::read(source, process, {.weight = true, .background = true}, team);
  if (notes != nullptr) *notes = std::move(events.notes);
  return std::move(events.table);
}

AMP_INLINE void write_events(const std::filesystem::path& path, const event_table& events, const reaction& process,
                             std::size_t threads) {
  using namespace detail;
  if (events.particles != process.size()) throw input_error("these events are not of " + process.text());
  const auto names = written_names(events, process);
  const std::string extension = lower_case(path.extension().string());
  output_file file(path);
  if (extension == ".root") {
    write_root(file, events, names);
  } else if (extension == ".npy") {
    write_npy(file, events, names);
  } else {
    write_csv(file, events, names, threads);
  }
  file.commit();
}

}  // namespace amp
