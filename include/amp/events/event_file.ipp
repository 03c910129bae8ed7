#pragma once

#include <memory>
#include <utility>

#include <amp/core/named_files.hpp>
#include <amp/events/event_file.hpp>
#include <amp/events/event_writers.hpp>
#include <amp/events/file_rows.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp {
AMP_INLINE event_source event_file(const std::filesystem::path& path, const event_format& format) {
  using namespace detail;
  const auto alive = std::make_shared<const bool>();
  named_files::add(path.string(), alive);
  const auto open = [path, format, alive](const reaction& process, const optional_columns& wanted) {
    const auto files = files_in(path.string());
    std::vector<std::string> names;
    for (const auto& file : files) names.push_back(file.path);
    return table_stream::of(
        names, [=](std::size_t k) { return rows_of(files[k], process, format); }, process, format, wanted);
  };
  return {.name = path.string(),
          .open = open,
          .refuses_repeats = !format.allow_repeats,
          .may_cut_phase_space = may_name_invariants(format.cut)};
}

AMP_INLINE event_table read_events(const event_source& source, const reaction& process, std::vector<std::string>* notes,
                                   std::size_t threads) {
  detail::thread_team team(threads);
  detail::loaded_events events = detail::loaded_events::read(source, process, {true, true, true}, team);
  if (notes != nullptr) *notes = std::move(events.notes);
  return std::move(events.table);
}

AMP_INLINE void write_events(const std::filesystem::path& path, const event_table& events, const reaction& process,
                             std::size_t threads) {
  detail::write_by_extension(path, detail::written(events, process), threads);
}

}  // namespace amp
