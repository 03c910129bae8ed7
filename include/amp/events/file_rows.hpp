// The rows of a file of any format.
#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/events/file_list.hpp>
#include <amp/events/held_tables.hpp>
#include <amp/events/helper_rows.hpp>
#include <amp/events/npz_rows.hpp>
#include <amp/events/table_stream.hpp>

namespace amp::detail {

enum class file_kind : std::uint8_t { root, parquet, zip, other };

/// By its first bytes, or else by its name, so that a damaged file is called so.
inline file_kind kind_of(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  std::string start(5, ' ');
  if (std::error_code ignored; is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const std::string extension = lower_case(path.extension().string());
  if (start.starts_with(zip_magic) || extension == ".npz") return file_kind::zip;
  if (start == "PAR1\x15" || extension == ".parquet" || extension == ".pq") return file_kind::parquet;
  return start == "root\0"sv || extension == ".root" ? file_kind::root : file_kind::other;
}

/// Those that pass the format's cut. A table that holds no momenta has a reaction without particles.
inline std::unique_ptr<row_source> rows_of(const listed_file& file, const reaction& process,
                                           const event_format& format) {
  if (file.path.empty()) throw input_error("a file's name is empty");
  std::vector<std::string> cuts = conditions_of(format.cut);
  if (format.held && format.held->by_name.contains(file.path))
    return with_cuts(std::make_unique<held_rows>(format.held->by_name.at(file.path), file.path, 0), cuts, file.path,
                     process, format);
  const auto open = [path = file.path] {
    auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
    if (!*stream) throw input_error(path + ": " + std::generic_category().message(errno));
    return stream;
  };
  auto stream = open();
  std::error_code ignored;
  const bool is_regular = std::filesystem::is_regular_file(file.path, ignored);
  if (is_regular && std::filesystem::file_size(file.path) == 0) throw empty_file(file.path + ": the file is empty");
  const std::string& table = file.tree.empty() ? format.tree : file.tree;
  std::unique_ptr<row_source> rows;
  if (const file_kind kind = kind_of(file.path); kind == file_kind::zip) {
    rows = npz_rows(file.path, file.tree, process, format);
  } else if (kind == file_kind::other) {
    rows = rows_of(std::move(stream), file.path, process, format, is_regular ? stream_opener(open) : nullptr);
  } else {
    rows = std::make_unique<helper_rows>(kind == file_kind::root ? root_helper : parquet_helper, file.path, table, cuts,
                                         format.drop_bad_events);
    if (rows->names.empty()) throw empty_file(file.path + ": it has no columns");
  }
  return with_cuts(std::move(rows), cuts, file.path, process, format);
}

}  // namespace amp::detail
