// An output's format follows its name. One that promises another format than amp would write is refused.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <amp/events/column_names.hpp>

namespace amp::detail {

/// Throws if the name ends as that of a known format does, and that is none of `own`. `kinds` says what they are.
inline void require_format(const std::filesystem::path& path, std::initializer_list<std::string_view> own,
                           const char* kinds) {
  static constexpr auto known = std::to_array<std::string_view>(
      {".arrow", ".bz2",     ".c",       ".cc",   ".cpp",  ".cxx", ".h",    ".hpp",  ".py",  ".sh",
       ".csv",   ".feather", ".gz",      ".h5",   ".hdf5", ".htm", ".html", ".json", ".mat", ".md",
       ".npy",   ".npz",     ".parquet", ".pdf",  ".pkl",  ".png", ".pq",   ".root", ".svg", ".tex",
       ".toml",  ".tsv",     ".xls",     ".xlsx", ".xml",  ".xz",  ".yaml", ".yml",  ".zip", ".zst"});
  const std::string extension = lower_case(path.extension().string());
  if (std::ranges::count(known, extension) != 0 && std::ranges::count(own, extension) == 0)
    throw input_error(fmt::format("{}: this output is {}, and cannot be {}", path.string(), kinds, extension));
}

/// Of a table.
struct output_format {
  enum class kind : std::uint8_t { text, npy, npz, parquet, root };

  kind type = kind::text;
  char delimiter = ',';
  bool is_gzipped = false;

  static output_format of(const std::filesystem::path& path) {
    const bool packs = lower_case(path.extension().string()) == ".gz";
    const std::filesystem::path inner = packs ? std::filesystem::path(path).replace_extension() : path;
    if (packs) require_format(inner, {".csv", ".tsv"}, "gzipped text");
    require_format(inner, {".csv", ".tsv", ".npy", ".npz", ".parquet", ".pq", ".root"},
                   "a table (.csv, .tsv, .csv.gz, .npy, .npz, .parquet or .root)");
    const std::string extension = lower_case(inner.extension().string());
    if (extension == ".npy" || extension == ".npz") return {extension == ".npy" ? kind::npy : kind::npz};
    if (extension == ".parquet" || extension == ".pq") return {kind::parquet};
    if (extension == ".root") return {kind::root};
    return {kind::text, extension == ".tsv" ? '\t' : ',', packs};
  }
};

}  // namespace amp::detail
