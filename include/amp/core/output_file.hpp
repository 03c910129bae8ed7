#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

#include <amp/core/error.hpp>
#include <amp/core/part_files.hpp>

namespace amp::detail {

/// A file that appears whole or not at all. Until `commit` the text goes to a temporary file beside it, and an earlier
/// file of the same name stays as it is. A device or a pipe is written directly.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path) : name_(path.string()) {
    if (path.empty()) throw input_error("a file's name is empty");
    std::error_code ignored;
    if (!exists(path, ignored) || is_regular_file(path, ignored)) {
      target_ = exists(path, ignored) ? canonical(path) : path;  // through a symbolic link, not over it
      temporary_ = target_.string() + "." + std::to_string(getpid()) + ".part";
      listed_.emplace(temporary_.c_str());
    }
    file_.open(temporary_.empty() ? path : temporary_, std::ios::binary);
    check();
  }
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() {
    std::error_code ignored;
    if (!temporary_.empty()) remove(temporary_, ignored);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// For another program to write. Empty for a device or a pipe.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  void write(std::string_view text) {
    file_ << text;
    check();
  }

  void commit() {
    file_.close();
    check();
    if (!temporary_.empty()) rename(temporary_, target_);
    listed_.reset();
    temporary_.clear();
  }

 private:
  void check() const {
    if (!file_) throw input_error("cannot write " + name_ + ": " + std::generic_category().message(errno));
  }

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::optional<listed_part> listed_;
  std::ofstream file_;
};

inline void write_whole(const std::filesystem::path& path, std::string_view content) {
  output_file file(path);
  file.write(content);
  file.commit();
}

}  // namespace amp::detail
