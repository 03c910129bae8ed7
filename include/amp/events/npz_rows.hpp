// NumPy's .npz as a table: its arrays side by side. One with a single axis is the column of its name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/npy_rows.hpp>
#include <amp/events/zip_archive.hpp>

namespace amp::detail {

class joined_arrays final : public row_source {
 public:
  void add(std::unique_ptr<row_source> array, const std::string& name) {
    parts_.push_back({nullptr, names.size(), {}});
    for (std::size_t c = 0; const std::string& own : array->names) {
      const std::string numbered = array->names.size() == 1 ? name : fmt::format("{}_{}", name, c++);
      // NumPy numbers the arrays that were given no name.
      names.push_back(own.empty() && !name.starts_with("arr_") ? numbered : own);
    }
    parts_.back().rows = std::move(array);
  }

  raw_rows first_rows(const column_list& columns, std::size_t most) override {
    std::vector<raw_rows> found;
    for (const part& each : parts_) found.push_back(each.rows->first_rows(each.own(columns), most));
    return side_by_side(std::move(found));
  }

  row_decoder next(const column_list& columns) override {
    std::vector<row_decoder> decoders;
    for (part& each : parts_) {
      if (!has_begun_) each.wanted = each.own(columns);
      each.rows->share = share;
      decoders.push_back(each.rows->next(each.wanted));
    }
    has_begun_ = true;
    if (!decoders.front()) return {};
    return [decoders = std::move(decoders)] {
      std::vector<raw_rows> found;
      for (const row_decoder& decode : decoders) found.push_back(decode());
      return side_by_side(std::move(found));
    };
  }

 private:
  struct part {
    std::unique_ptr<row_source> rows;
    std::size_t first_column;
    column_list wanted;

    [[nodiscard]] column_list own(const column_list& columns) const {
      column_list found;
      for (const std::size_t c : columns) {
        if (c - first_column < rows->names.size()) found.push_back(c - first_column);
      }
      return found;
    }
  };

  static raw_rows side_by_side(std::vector<raw_rows> all) {
    for (raw_rows& more : std::span(all).subspan(1))
      std::ranges::move(more.columns, std::back_inserter(all[0].columns));
    return std::move(all[0]);
  }

  std::vector<part> parts_;
  bool has_begun_ = false;
};

/// `chosen` names one array, or is empty for all.
inline std::unique_ptr<row_source> npz_rows(const std::string& file, const std::string& chosen, const reaction& process,
                                            const event_format& format) {
  std::vector<zip_member> members = zip_reader(file).members();
  std::size_t bytes = 0;
  for (const zip_member& each : members) bytes += each.bytes;
  limits::require_expansion(std::filesystem::file_size(file), bytes, file);
  std::vector<std::string> names;
  std::vector<std::string> lengths;
  std::vector<std::size_t> rows;
  std::erase_if(members, [&](zip_member& each) {
    if (!each.name.ends_with(".npy"))
      throw input_error(file + ": this is a ZIP archive, such as .xlsx, and no .npz; unpack it, or save it as CSV");
    each.name = names.emplace_back(each.name.substr(0, each.name.size() - 4));
    if (!chosen.empty() && each.name != chosen) return true;
    member_stream start(file, each);
    const npy_header header = in_file(file + ':' + each.name, [&] { return npy_header(start); });
    if (header.is_scalar) return true;
    lengths.push_back(fmt::format("{} ({} rows)", each.name, rows.emplace_back(header.rows)));
    return false;
  });
  if (members.empty() && !chosen.empty()) throw input_error(file + ": " + unknown_name("array", chosen, names).what());
  if (members.empty()) throw empty_file(file + ": it holds no array");
  if (std::ranges::count(rows, rows[0]) != std::ssize(rows))
    throw input_error(
        fmt::format("{0}: its arrays differ in length: {1}; choose one as {0}:NAME", file, joined(lengths, ", ")));

  const auto open = [&](const zip_member& member, const reaction& of) {
    const auto stream = [file, member] { return std::make_unique<member_stream>(file, member); };
    return std::make_unique<npy_rows>(stream(), stream, file, of, format);
  };
  if (members.size() == 1) {
    if (auto only = open(members[0], process); only->names.size() > 1) return only;
  }
  auto all = std::make_unique<joined_arrays>();
  for (const zip_member& each : members) all->add(open(each, {}), each.name);
  return all;
}

}  // namespace amp::detail
