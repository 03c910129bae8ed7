// A helper's side of amp/events/helper_protocol.hpp, for any format. An array has a column for each of the elements
// that it has in the first entry: NAME_0, NAME_1 and so on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/heap_policy.hpp>
#include <amp/events/helper_protocol.hpp>

namespace amp::helpers {

namespace protocol = detail::helper_protocol;
using entry_list = std::span<const std::int64_t>;

/// Its text follows the file's name in a message.
struct fault : std::runtime_error {
  explicit fault(const std::string& cause) : std::runtime_error(": " + cause) {}
  fault(std::int64_t entry, const std::string& cause)
      : std::runtime_error(", row " + std::to_string(entry) + ": " + cause) {}
};

struct no_table : fault {
  using fault::fault;
};

/// Of some entries, one after another.
struct field_values {
  std::vector<double> values;
  std::vector<std::size_t> ends;  ///< For an array: where each entry's values end.
};

/// A number or an array of numbers in each entry, or else text.
struct field {
  std::string name;
  /// The entries ascend. Without it the field's column is NaN.
  std::function<void(entry_list, field_values&)> read = {};
  bool is_array = false;
  std::string suffix = {};  ///< Follows an element's number.
  std::function<std::string(std::int64_t entry)> text = {};
};

class table {
 public:
  table() = default;
  table(const table&) = delete;
  table& operator=(const table&) = delete;
  virtual ~table() = default;

  std::vector<field> fields;
  std::int64_t size = 0;
  double weight = 1;

  /// Gives those that it cannot apply.
  virtual std::vector<std::string> take_cuts(const std::vector<std::string>& cuts) { return cuts; }
  virtual bool passes(std::int64_t /*entry*/) { return true; }
};

inline void send(protocol::kind what, std::string_view content) {
  if (!protocol::send(protocol::descriptor, what, content)) std::_Exit(0);
}

class table_server {
 public:
  explicit table_server(table& source) : table_(&source) {}

  void serve(const std::vector<std::string>& cuts) {
    const std::vector<std::string> left = table_->take_cuts(cuts);
    send(protocol::kind::names, protocol::lines_of(find_columns()));
    send(protocol::kind::names, protocol::lines_of(left));
    send(protocol::kind::rows, protocol::bytes_of({table_->weight}));
    while (const auto request = protocol::receive(protocol::descriptor))
      request->kind == protocol::kind::labels ? send_labels(request->numbers()) : send_rows(request->numbers());
  }

 private:
  static constexpr std::size_t longest_array = 64;

  struct column {
    const field* of;
    std::size_t element;
    std::size_t elements;
  };

  /// Up to `most` that pass the cuts, from `next` on, which moves past them.
  std::vector<std::int64_t> entries_from(std::int64_t& next, std::int64_t end, std::size_t most) {
    std::vector<std::int64_t> entries;
    for (; next < end && entries.size() < most; ++next) {
      if (table_->passes(next)) entries.push_back(next);
    }
    return entries;
  }

  /// Nothing, if it cannot be read and that is tolerated.
  static field_values values_of(const field& source, entry_list entries, bool tolerates_faults) {
    field_values found;
    found.values.reserve(entries.size());
    try {
      if (source.read) source.read(entries, found);
    } catch (const std::exception&) {
      if (!tolerates_faults) throw;
      found = {};
    }
    if (source.is_array) found.ends.resize(entries.size(), found.values.size());
    if (!source.is_array) found.values.resize(entries.size(), NAN);
    return found;
  }

  std::vector<std::string> find_columns() {
    std::int64_t next = 0;
    std::vector<std::int64_t> first = entries_from(next, table_->size, 1);
    if (first.empty() && table_->size > 0) first = {0};
    std::vector<std::string> names;
    for (const field& each : table_->fields) {
      const std::size_t count =
          each.is_array ? std::max<std::size_t>(values_of(each, first, true).values.size(), 1) : 1;
      for (std::size_t k = 0; count <= longest_array && k < count; ++k) {
        columns_.push_back({&each, k, count});
        names.push_back(each.name + (each.is_array ? "_" + std::to_string(k) : "") + each.suffix);
      }
    }
    return names;
  }

  /// An array of which several elements are wanted holds the particles, and must keep its length. One of which a single
  /// element is wanted holds alternatives, and need only have that one.
  static void append(std::vector<double>& rows, const column& wanted, const field_values& found, entry_list entries,
                     bool keeps_its_length, protocol::leniency allowed) {
    if (!wanted.of->is_array)
      return static_cast<void>(rows.insert(rows.end(), found.values.begin(), found.values.end()));
    for (std::size_t r = 0, first = 0; r < entries.size(); first = found.ends[r++]) {
      const std::size_t count = found.ends[r] - first;
      const bool is_good = keeps_its_length ? count == wanted.elements : count > wanted.element;
      if (!is_good && allowed == protocol::leniency::none) {
        throw fault(entries[r], "the array of " + wanted.of->name + "_" + std::to_string(wanted.element) + " has " +
                                    std::to_string(count) + " elements, and " + std::to_string(wanted.elements) +
                                    " in the first entry; select by its length with --cut, or give --drop-bad-events");
      }
      rows.push_back(is_good ? found.values[first + wanted.element] : NAN);
    }
  }

  void send_rows(const std::vector<double>& request) {
    const auto start_of = [&](double share) {
      return table_->size * static_cast<std::int64_t>(share) / static_cast<std::int64_t>(request.at(2));
    };
    const auto allowed = static_cast<protocol::leniency>(request.at(3));
    const bool is_a_probe = allowed == protocol::leniency::all;
    std::vector<column> wanted;
    std::map<const field*, std::size_t> elements;
    for (const double c : std::span(request).subspan(4))
      ++elements[wanted.emplace_back(columns_.at(static_cast<std::size_t>(c))).of];
    std::int64_t next = start_of(request[1]);
    std::vector<double> rows;
    for (double left = request[0]; left > 0;) {
      const auto entries = entries_from(next, start_of(request[1] + 1),
                                        static_cast<std::size_t>(std::min<double>(left, protocol::rows_per_message)));
      if (entries.empty()) break;
      left -= static_cast<double>(entries.size());
      rows.assign(entries.begin(), entries.end());
      std::map<const field*, field_values> arrays;
      for (const column& each : wanted) {
        if (!arrays.contains(each.of)) arrays[each.of] = values_of(*each.of, entries, is_a_probe);
        append(rows, each, arrays[each.of], entries, !is_a_probe && elements[each.of] > 1, allowed);
        if (elements[each.of] == 1) arrays.erase(each.of);
      }
      send(protocol::kind::rows, protocol::bytes_of(rows));
    }
    send(protocol::kind::rows, {});
  }

  void send_labels(const std::vector<double>& request) {
    const field& source = *columns_.at(static_cast<std::size_t>(request.at(0))).of;
    std::vector<std::string> labels;
    for (std::int64_t entry = 0; source.text && entry < table_->size; ++entry) labels.push_back(source.text(entry));
    send(protocol::kind::names, protocol::lines_of(labels));
  }

  table* table_;
  std::vector<column> columns_;
};

/// Gives the next rows to write, row by row; none at the end.
using row_feed = std::function<std::vector<double>()>;

struct file_format {
  const char* name;
  /// It calls `use` with the table of this name, or with the file's only one.
  void (*open)(const std::string& path, const std::string& table_name, const std::function<void(table&)>& use);
  void (*write)(const std::string& path, const std::vector<std::string>& names, const row_feed& next);
  /// It sends the histogram of this name, or the file's only one.
  void (*histogram)(const std::string& path, const std::string& name) = nullptr;
};

inline int run(const file_format& format, const std::vector<std::string>& words) {
  const bool wants_histogram = words.size() == 3 && words[0] == "histogram" && format.histogram != nullptr;
  const bool reads = wants_histogram || (words.size() >= 3 && words[0] == "read");
  if (!reads && (words.size() != 2 || words[0] != "write")) {
    std::cerr << "This program is started by amp, to read and write " << format.name << " files.\n";
    return 2;
  }
  detail::keep_freed_memory();
  const auto next = [&] {
    auto message = protocol::receive(protocol::descriptor);
    if (message) return *std::move(message);
    static_cast<void>(std::remove(words[1].c_str()));  // amp was interrupted
    std::_Exit(0);
  };
  try {
    if (wants_histogram) {
      format.histogram(words[1], words[2]);
    } else if (reads) {
      format.open(words[1], words[2],
                  [&](table& source) { table_server(source).serve({words.begin() + 3, words.end()}); });
    } else {
      format.write(words[1], next().names(), [&] { return next().numbers(); });
      send(protocol::kind::rows, {});
    }
  } catch (const no_table& error) {
    send(protocol::kind::no_table, error.what());
  } catch (const fault& error) {
    send(protocol::kind::fault, error.what());
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    send(protocol::kind::fault, (reads ? ": it is damaged, or cannot be read: " : ": it cannot be written: ") +
                                    cause.substr(0, cause.find('\n')));
  }
  return 0;
}

}  // namespace amp::helpers
