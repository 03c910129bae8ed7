// A table, and its three forms.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/core/text_table.hpp>
#include <amp/report/escaping.hpp>

namespace amp::detail {

/// As many as show two digits of the error.
inline int decimals_for(double error, int most_decimals = 10) {
  if (!(error > 0 && error < HUGE_VAL)) return std::min(most_decimals, 4);
  return std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 0, most_decimals);
}

/// Never "-0.0".
inline std::string fixed_point(double value, int decimals) {
  return fmt::format("{:.{}f}", std::abs(value) < 0.5 * std::pow(10.0, -decimals) ? 0 : value, decimals);
}

/// An error that is 0, or too small to show, is left out.
inline std::string with_error(double value, double error, int most_decimals = 10) {
  const int decimals = decimals_for(error, most_decimals);
  const bool shown = error >= 0.5 * std::pow(10.0, -decimals) && error < HUGE_VAL;
  return fixed_point(value, decimals) + (shown ? " ± " + fixed_point(error, decimals) : "");
}

/// "1.23 -0.11 +0.14".
inline std::string with_interval(double value, double lower, double upper, int most_decimals = 10) {
  const int decimals = decimals_for(std::max(std::min(lower, upper), 0.1 * std::max(lower, upper)), most_decimals);
  return fmt::format("{} -{} +{}", fixed_point(value, decimals), fixed_point(lower, decimals),
                     fixed_point(upper, decimals));
}

/// A cell of numbers, with the sides of any interval above each other.
inline std::string latex_number(const std::string& text) {
  const std::size_t minus = text.find(" -");
  const std::size_t plus = minus == std::string::npos ? minus : text.find(' ', minus + 1);
  if (plus == std::string::npos || text[plus + 1] != '+') return latex_text(printed_number(text));
  const std::size_t end = std::min(text.find(' ', plus + 1), text.size());
  return fmt::format("{}$^{{{}}}_{{{}}}${}", latex_number(text.substr(0, minus)), text.substr(plus + 1, end - plus - 1),
                     text.substr(minus + 1, plus - minus - 1), latex_number(text.substr(end)));
}

/// A terminal has room for less than a page.
enum class shown { everywhere, on_the_terminal, on_the_page };

struct table {
  std::string file_name = {};  ///< Without an extension.
  std::string title = {};
  std::vector<std::string> heading = {};
  std::size_t text_columns = 1;  ///< The columns after them hold numbers.
  std::string caption = {};
  std::vector<std::vector<std::string>> rows = {};
  shown where = shown::everywhere;

  /// Removes the columns that are empty in every row.
  void drop_empty_columns() {
    for (std::size_t c = heading.size(); c-- > 1;) {
      if (std::ranges::any_of(rows, [&](const auto& row) { return !row[c].empty(); })) continue;
      text_columns -= c < text_columns ? 1 : 0;
      heading.erase(heading.begin() + static_cast<std::ptrdiff_t>(c));
      for (auto& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(c));
    }
  }

  [[nodiscard]] std::string text() const {
    if (rows.empty() || where == shown::on_the_page) return {};
    text_table lines(text_columns);
    for (std::size_t r = std::ranges::all_of(heading, &std::string::empty) ? 1 : 0; r <= rows.size(); ++r) {
      auto row = r == 0 ? heading : rows[r - 1];
      row[0].insert(0, "  ");
      lines.add(row);
    }
    return "\n" + title + '\n' + lines.text() + (caption.empty() ? "" : "  " + caption + '\n');
  }

  [[nodiscard]] std::string html() const {
    std::string out = "<h3>" + markup_text(title) + "</h3>\n<div class=\"wide\"><table>\n";
    for (std::size_t r = 0; r <= rows.size(); ++r) {
      out += "<tr>";
      for (std::size_t c = 0; c < heading.size(); ++c) {
        out += fmt::format("<{0}{1}>{2}</{0}>", r == 0 ? "th" : "td", c < text_columns ? " class=\"text\"" : "",
                           markup_text(cell(r, c)));
      }
      out += "</tr>\n";
    }
    return out + "</table></div>\n" +
           (caption.empty() ? "" : "<p class=\"caption\">" + markup_text(caption) + "</p>\n");
  }

  /// A `tabular`, for the user's own `table` and caption.
  [[nodiscard]] std::string latex() const {
    std::string out = "% " + latex_text(title + ". " + caption) + "\n\\begin{tabular}{" +
                      std::string(text_columns, 'l') + std::string(heading.size() - text_columns, 'r') + "}\n\\hline\n";
    for (std::size_t r = 0; r <= rows.size(); ++r) {
      for (std::size_t c = 0; c < heading.size(); ++c)
        out += (c == 0 ? "" : " & ") +
               (r > 0 && c >= text_columns ? latex_number(rows[r - 1][c]) : latex_text(cell(r, c)));
      out += r == 0 || r == rows.size() ? " \\\\\n\\hline\n" : " \\\\\n";
    }
    return out + "\\end{tabular}\n";
  }

 private:
  /// Row 0 is the heading.
  [[nodiscard]] std::string cell(std::size_t r, std::size_t c) const {
    if (r == 0) return heading[c];
    return c < text_columns ? rows[r - 1][c] : printed_number(rows[r - 1][c]);
  }
};

}  // namespace amp::detail
