// The rows of a file of any format.
#pragma once

#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <utility>

#include <amp/io/file_list.hpp>
#include <amp/io/root_rows.hpp>
#include <amp/io/table_stream.hpp>

namespace amp::detail {

inline bool is_root_file(const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) == ".root") return true;
  std::array<char, 5> start{};
  std::error_code ignored;
  return is_regular_file(path, ignored) && std::ifstream(path, std::ios::binary).read(start.data(), start.size()) &&
         start == std::array{'r', 'o', 'o', 't', '\0'};
}

/// A table that holds no momenta has a reaction without particles.
inline std::unique_ptr<row_source> rows_of(const listed_file& file, const reaction& process,
                                           const event_format& format) {
  auto stream = std::make_unique<std::ifstream>(file.path, std::ios::binary);
  if (!*stream) throw input_error(file.path + ": " + std::generic_category().message(errno));
  if (is_root_file(file.path))
    return std::make_unique<root_rows>(file.path, file.tree.empty() ? format.tree : file.tree, format.cut);
  if (!format.cut.empty())
    throw input_error(file.path + ": only a ROOT tree can take a cut" +
                      (process.size() > 0 ? "; for other files there is --veto" : ""));
  return rows_of(std::move(stream), file.path, process, format);
}

}  // namespace amp::detail
