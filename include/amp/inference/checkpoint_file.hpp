// A checkpoint as a text file that only grows: a line for each finished task, with its key, a tab, and its numbers to
// the last bit. A last line without its end is what a killed run left, and is dropped.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/inference/monitor.hpp>

namespace amp {

/// A task's key holds the model's values and the seed, but not the code of a variation: after a change of the program,
/// take a new file.
class checkpoint_file final : public checkpoint {
 public:
  /// Reads the file if there is one. Tasks are written at most once in `interval`, so quick work never makes a file.
  AMP_INLINE explicit checkpoint_file(std::filesystem::path path,
                                      std::chrono::milliseconds interval = std::chrono::milliseconds(500));

  AMP_INLINE std::optional<std::vector<double>> recall(const std::string& task) override;
  AMP_INLINE void keep(const std::string& task, const std::vector<double>& numbers) override;

  /// The tasks that the file had at the start.
  [[nodiscard]] std::size_t size() const { return earlier_.size(); }
  /// Deletes the file, once the result is safe.
  AMP_INLINE void discard();
  /// For a blind fit: no number is then written in decimal.
  void hide_numbers() { is_blind_ = true; }

 private:
  std::filesystem::path path_;
  std::chrono::milliseconds interval_;
  std::chrono::steady_clock::time_point written_ = std::chrono::steady_clock::now();
  std::map<std::string, std::vector<double>> earlier_;
  std::string pending_;
  bool is_blind_ = false;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/checkpoint_file.ipp>
#endif
