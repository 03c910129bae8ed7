// Whether a comma in a number is a decimal mark or groups thousands.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <amp/core/fields.hpp>

namespace amp::detail {

/// "31,957" or "1,020,300.5", without its groups. None if `mark` does not group its thousands.
inline std::optional<double> parse_grouped(std::string_view field, char mark) {
  const char decimal_mark = mark == ',' ? '.' : ',';
  std::string_view digits = field.substr(0, field.find(decimal_mark));
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits[0] == '0') return {};
  for (std::size_t k = 0; k < digits.size(); ++k) {
    if ((digits[k] == mark) != ((digits.size() - k) % 4 == 0)) return {};
  }
  std::string plain(field);
  std::erase(plain, mark);
  return parse_number(plain, decimal_mark);
}

class number_marks {
 public:
  /// Takes in the fields of one line. The first with `several` fractions settles the decimal mark for the whole file: a
  /// comma in a weight alone could group thousands. Fractions that could be groups settle it only for the time being.
  void see(const std::vector<std::string_view>& fields, std::ptrdiff_t several) {
    const auto count = [&](char mark, bool only_certain) {
      return std::ranges::count_if(fields, [&](std::string_view field) {
        return field.find(mark) != std::string_view::npos && parse_number(field, mark) &&
               !(only_certain && parse_grouped(field, mark));
      });
    };
    if (is_certain_ || count('.', false) + count(',', false) < several) return;
    is_certain_ = count('.', true) + count(',', true) > 0;
    if (is_certain_ || !has_a_guess_) decimal_ = count(',', is_certain_) > count('.', is_certain_) ? ',' : '.';
    has_a_guess_ = true;
  }

  [[nodiscard]] bool is_certain() const { return is_certain_; }

  /// Of an event, whose numbers are never grouped.
  [[nodiscard]] std::optional<double> plain(std::string_view field) const { return parse_number(field, decimal_); }

  /// Of a table as a paper prints it. None for a number such as 1,020 if the file does not show what its comma is,
  /// unless it `counts` events.
  [[nodiscard]] std::optional<double> printed(std::string_view field, bool counts) const {
    const auto by_commas = parse_grouped(field, ',');
    if (!is_certain_ && by_commas) return counts || !parse_number(field, ',') ? by_commas : std::nullopt;
    if (!is_certain_) return parse_number(field);
    const auto value = plain(field);
    return value ? value : parse_grouped(field, decimal_ == '.' ? ',' : '.');
  }

 private:
  char decimal_ = '.';
  bool has_a_guess_ = false;
  bool is_certain_ = false;
};

}  // namespace amp::detail
