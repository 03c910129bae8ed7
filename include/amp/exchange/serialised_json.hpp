// The JSON of a serialised model, whose every fault is reported with its place.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <amp/core/limits.hpp>

namespace amp::detail {

/// Refuses what the parser would take: a key that stands twice, and nesting that a recursion could not follow.
class json_inspector final : public nlohmann::json_sax<nlohmann::json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t size) override { return start_array(size); }
  bool end_object() override { return end_array(); }

  bool start_array(std::size_t /*size*/) override {
    if (keys_.size() == limits::nesting) throw input_error(fmt::format("it is nested over {} deep", limits::nesting));
    keys_.emplace_back();
    return true;
  }
  bool end_array() override {
    keys_.pop_back();
    return true;
  }
  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second)
      throw input_error(fmt::format("an object has the key \"{:.60}\" twice", name));
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view text = error.what();
    const std::string_view cause = text.substr(0, text.find("; last read"));
    throw input_error(fmt::format("this is not JSON: {:.300}", cause.substr(cause.find(' ') + 1)));
  }

 private:
  std::vector<std::set<std::string>> keys_;
};

inline nlohmann::json parsed_json(std::string_view text) {
  limits::require(text.size(), limits::serialised_bytes, "bytes");
  if (text.starts_with("\x1f\x8b")) throw input_error("it is compressed; unpack it with gunzip");
  if (text.substr(0, 4).find('\0') != std::string_view::npos)
    throw input_error("it is binary, or in UTF-16; JSON must be saved as UTF-8");
  json_inspector inspector;
  nlohmann::json::sax_parse(text, &inspector);
  return nlohmann::json::parse(text);
}

/// A value with its place, such as "functions[3].mass". The document outlives it.
class json_field {
 public:
  explicit json_field(const nlohmann::json& value, std::string place = {}) : value_(&value), place_(std::move(place)) {}

  [[noreturn]] void refuse(const std::string& fault) const {
    throw input_error((place_.empty() ? "the document" : place_) + " " + fault);
  }

  [[nodiscard]] const nlohmann::json& value() const { return *value_; }
  [[nodiscard]] const std::string& place() const { return place_; }

  /// None for null too.
  [[nodiscard]] std::optional<json_field> find(const std::string& key) const {
    if (!value_->is_object()) expect("an object");
    const auto found = value_->find(key);
    if (found == value_->end() || found->is_null()) return {};
    return json_field(*found, place_.empty() ? key : place_ + "." + key);
  }

  json_field operator[](const std::string& key) const {
    const std::optional<json_field> found = find(key);
    if (!found) refuse("lacks \"" + key + "\"");
    return *found;
  }

  [[nodiscard]] std::vector<json_field> entries(std::size_t least = 0, std::size_t most = 20'000) const {
    if (!value_->is_array()) expect("a list");
    if (value_->size() < least || value_->size() > most)
      refuse(fmt::format("has {} entries, and amp takes {}", value_->size(),
                         least == most ? std::to_string(most) : fmt::format("{} to {}", least, most)));
    std::vector<json_field> all;
    for (const nlohmann::json& entry : *value_) all.emplace_back(entry, fmt::format("{}[{}]", place_, all.size()));
    return all;
  }

  /// Those of a list that may be absent.
  [[nodiscard]] std::vector<json_field> entries_of(const std::string& key) const {
    const std::optional<json_field> list = find(key);
    return list ? list->entries() : std::vector<json_field>{};
  }

  [[nodiscard]] const std::string& text() const {
    if (!value_->is_string()) expect("a string");
    return value_->get_ref<const std::string&>();
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string text_of(const std::string& key) const {
    const std::optional<json_field> found = find(key);
    return found ? found->text() : "";
  }

  /// A number, or a string such as "1.5 - 2e-3i".
  [[nodiscard]] std::complex<double> complex_number() const {
    if (value_->is_number()) return value_->get<double>();
    const std::string all = compact_text();
    std::string_view rest = all;
    const std::optional<double> first = taken_number(rest);
    const auto is_unit = [&] { return rest == "i" || rest == "im" || rest == "j"; };
    if (first && (rest.empty() || is_unit())) return rest.empty() ? std::complex(*first) : std::complex(0.0, *first);
    const bool has_sign = rest.starts_with('+') || rest.starts_with('-');
    const std::optional<double> second = taken_number(rest);
    if (!first || !has_sign || !second || !is_unit()) expect("a complex number such as \"1.5 - 2.0i\"");
    return {*first, *second};
  }

  /// A number, or a string such as "1.5" or "-3/2".
  [[nodiscard]] double number(double least = -1e100, double most = 1e100) const {
    const std::string all = compact_text();
    std::string_view rest = all;
    std::optional<double> found = value_->is_number() ? value_->get<double>() : taken_number(rest);
    if (!found || !(rest.empty() || rest == "/2")) expect("a number");
    *found /= rest.empty() ? 1 : 2;
    if (!(*found >= least && *found <= most)) expect(fmt::format("from {} to {}", least, most));
    return *found;
  }

  [[nodiscard]] int whole_number(int least, int most) const {
    const double found = number(least, most);
    if (found != std::round(found)) expect("a whole number");
    return static_cast<int>(found);
  }

  /// A spin or a helicity.
  [[nodiscard]] double halves(double least, double most) const {
    const double found = number(least, most);
    if (2 * found != std::round(2 * found)) expect("a multiple of 1/2");
    return found + 0.0;
  }

  [[noreturn]] void expect(const std::string& wanted) const {
    refuse(fmt::format("is {:.60}, and must be {}", value_->dump(-1, ' ', true), wanted));
  }

 private:
  /// Without blanks beside a sign or at the ends.
  [[nodiscard]] std::string compact_text() const {
    std::string all;
    const std::string given = value_->is_string() ? boost::replace_all_copy(text(), "−", "-") : "";
    const auto is_digit = [](char c) { return (c >= '0' && c <= '9') || c == '.'; };
    for (std::size_t k = 0; k < given.size(); ++k) {
      const bool parts_digits = !all.empty() && is_digit(all.back()) && is_digit(given[k + 1]);
      if (given[k] != ' ' || parts_digits) all += given[k];
    }
    return all;
  }

  static std::optional<double> taken_number(std::string_view& rest) {
    if (rest.starts_with('+')) rest.remove_prefix(1);
    double found = 0;
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), found);
    if (fault != std::errc{} || !std::isfinite(found)) return {};
    rest.remove_prefix(end - rest.data());
    return found;
  }

  const nlohmann::json* value_;
  std::string place_;
};

/// The entries of a list, by their names.
class named_fields {
 public:
  named_fields(const std::vector<json_field>& entries, std::string kind) : kind_(std::move(kind)) {
    for (const json_field& entry : entries) {
      const json_field name = entry["name"];
      if (name.text().empty() || name.text().size() > 200) name.expect("a name of 1 to 200 bytes");
      const auto [known, is_new] = by_name_.emplace(name.text(), entry);
      if (!is_new && known->second.value() != entry.value())
        entry.refuse(fmt::format("and {} are both called '{}'", known->second.place(), name.text()));
      if (is_new) names_.push_back(name.text());
    }
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const { return by_name_.contains(name); }
  const json_field& operator[](const std::string& name) const { return by_name_.at(name); }

  /// The one that a field names.
  [[nodiscard]] const json_field& named_by(const json_field& name) const {
    if (!has(name.text()))
      throw input_error(name.place() + ": " + unknown_name(kind_, fmt::format("{:.200}", name.text()), names_).what());
    return by_name_.at(name.text());
  }

 private:
  std::string kind_;
  std::vector<std::string> names_;
  std::map<std::string, json_field> by_name_;
};

}  // namespace amp::detail
