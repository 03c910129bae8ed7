#pragma once

#include <array>
#include <functional>
#include <iomanip>
#include <regex>
#include <string>
#include <vector>

#include <amp/amplitude/likelihood.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/events/event_file.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/files.hpp"
#include "support/models.hpp"

namespace support {

/// Weighted events of Ds → K π π, to be saved in many ways.
class saved_sample {
 public:
  using momenta = std::array<four_vector<double>, 3>;

  explicit saved_sample(std::size_t count = 12) : events(generate(model, count)) {
    for (std::size_t e = 0; e < count; ++e) events.weights.push_back(1.5 + static_cast<double>(e % 3));
    clean = text_of(events);
  }

  amplitude_model model = three_terms();
  event_table events;
  std::string clean;

  [[nodiscard]] std::string text_of(const event_table& table) const {
    write_events(folder_ / "clean.csv", table, model.process());
    return read_text(folder_ / "clean.csv");
  }

  [[nodiscard]] double nll(const event_source& data) const {
    likelihood function(model, {{data, events}});
    return function(function.start());
  }

  [[nodiscard]] double nll(const std::string& text, const event_format& format = {}) const {
    return nll(event_file(folder_.write("events.csv", text), format));
  }

  [[nodiscard]] std::string changed(const std::string& pattern, const std::string& replacement) const {
    return std::regex_replace(clean, std::regex(pattern), replacement);
  }

  /// A line for each event, of the numbers that `row` makes of its momenta and its weight.
  [[nodiscard]] std::string table(const std::string& header,
                                  const std::function<std::vector<double>(const momenta&, double)>& row,
                                  const char* delimiter = ",") const {
    std::ostringstream text;
    text << header << (header.empty() ? "" : "\n") << std::setprecision(17);
    for (std::size_t e = 0; e < events.size(); ++e) {
      const char* before = "";
      for (const double value :
           row({events.momentum(e, 0), events.momentum(e, 1), events.momentum(e, 2)}, events.weights[e])) {
        std::isnan(value) ? text << '\n' : text << before << value;  // NaN starts a new line
        before = std::isnan(value) ? "" : delimiter;
      }
      text << '\n';
    }
    return text.str();
  }

  [[nodiscard]] std::string notes(const std::string& text, const event_format& format = {}) const {
    std::vector<std::string> all;
    read_events(event_file(folder_.write("events.csv", text), format), model.process(), &all);
    return detail::joined(all, "\n");
  }

  [[nodiscard]] event_table unweighted() const { return {3, events.momenta}; }

  /// The clean text with another line at `row`.
  [[nodiscard]] std::string with_row(int row, const std::string& line) const {
    std::size_t start = 0;
    for (int k = 1; k < row; ++k) start = clean.find('\n', start) + 1;
    return clean.substr(0, start) + line + clean.substr(clean.find('\n', start));
  }

 private:
  scratch_folder folder_;
};

}  // namespace support
