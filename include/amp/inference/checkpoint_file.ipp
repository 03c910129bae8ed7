#pragma once

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include <amp/core/error.hpp>
#include <amp/core/fields.hpp>
#include <amp/inference/checkpoint_file.hpp>
#include <amp/inference/stored_number.hpp>

namespace amp {
namespace detail {

inline constexpr std::string_view checkpoint_heading = "amp checkpoint 1";

}  // namespace detail

AMP_INLINE checkpoint_file::checkpoint_file(std::filesystem::path path, std::chrono::milliseconds interval)
    : path_(std::move(path)), interval_(interval) {
  std::ifstream file(path_, std::ios::binary);
  const auto damaged = [&] {
    return input_error(path_.string() + ": this is no checkpoint of amp, or a damaged one; delete it to start anew");
  };
  std::size_t whole = 0;
  std::vector<std::string_view> fields;
  std::string line;
  for (; std::getline(file, line) && !file.eof(); whole += line.size() + 1) {
    if (whole == 0 && line != detail::checkpoint_heading) throw damaged();
    if (whole == 0) continue;
    detail::split_fields(line, '\t', fields);
    std::vector<double> numbers;
    for (std::size_t k = 1; k < fields.size(); ++k) {
      const auto number = detail::parse_stored_number(fields[k]);
      if (!number) throw damaged();
      numbers.push_back(*number);
    }
    earlier_[std::string(fields[0])] = std::move(numbers);
  }
  if (whole == 0 && !detail::checkpoint_heading.starts_with(line)) throw damaged();
  if (file.is_open()) resize_file(path_, whole);
  if (whole == 0) pending_ = std::string(detail::checkpoint_heading) + '\n';
}

AMP_INLINE std::optional<std::vector<double>> checkpoint_file::recall(const std::string& task) {
  const auto found = earlier_.find(task);
  return found != earlier_.end() ? std::optional(found->second) : std::nullopt;
}

AMP_INLINE void checkpoint_file::keep(const std::string& task, const std::vector<double>& numbers) {
  pending_ += task;
  for (const double number : numbers) pending_ += '\t' + detail::stored_number(number, is_blind_);
  pending_ += '\n';
  const auto now = std::chrono::steady_clock::now();
  if (now - written_ < interval_) return;
  std::ofstream file(path_, std::ios::binary | std::ios::app);
  if (!(file << pending_ << std::flush))
    throw input_error("cannot write " + path_.string() + ": " + std::generic_category().message(errno));
  pending_.clear();
  written_ = now;
}

AMP_INLINE void checkpoint_file::discard() {
  std::error_code ignored;
  remove(path_, ignored);
  pending_ = std::string(detail::checkpoint_heading) + '\n';
}

}  // namespace amp
