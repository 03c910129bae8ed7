#pragma once

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace support {

inline std::filesystem::path data_file(const std::string& name) {
  return std::filesystem::path(AMP_SOURCE_DIR) / "tests" / "data" / name;
}

inline std::string read_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// A clean CSV file of numbers, read without amp's own reader. An empty cell is NaN.
inline std::map<std::string, std::vector<double>> read_columns(const std::filesystem::path& path) {
  std::istringstream text(read_text(path));
  std::map<std::string, std::vector<double>> columns;
  std::vector<std::string> names;
  for (std::string line; std::getline(text, line);) {
    const bool header = names.empty();
    std::istringstream cells(line + ",");
    std::size_t c = 0;
    for (std::string cell; std::getline(cells, cell, ','); ++c) {
      header ? names.push_back(cell) : columns[names.at(c)].push_back(cell.empty() ? NAN : std::stod(cell));
    }
  }
  return columns;
}

/// A folder that lasts as long as this object.
class scratch_folder {
 public:
  scratch_folder() {
    std::string name = std::filesystem::temp_directory_path() / "amp-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] auto file_count() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  std::string write(const std::string& name, const std::string& text) const {  // NOLINT(modernize-use-nodiscard)
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace support
