// The header of NumPy's .npy format, versions 1 to 3: a Python dictionary of 'descr', 'fortran_order' and 'shape'.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include <amp/core/limits.hpp>

namespace amp::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// One number of a record.
struct npy_field {
  std::string name;
  char kind;  ///< 'f', 'i', 'u' or 'b'. Anything else reads as NaN.
  std::size_t bytes;
  bool is_swapped;
  std::size_t offset;

  [[nodiscard]] double value_at(const char* place) const {
    if (bytes > sizeof(double)) return NAN;
    std::array<char, sizeof(double)> copy{};
    is_swapped ? std::reverse_copy(place, place + bytes, copy.begin()) : std::copy_n(place, bytes, copy.begin());
    const auto word = std::bit_cast<std::uint64_t>(copy);
    if (kind == 'f' && bytes == 8) return std::bit_cast<double>(word);
    if (kind == 'f' && bytes == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(word));
    if (kind == 'u' || kind == 'b') return static_cast<double>(word);
    const std::size_t unused = 64 - 8 * bytes;
    return kind == 'i' ? static_cast<double>(static_cast<std::int64_t>(word << unused) >> unused) : NAN;
  }
};

class npy_header {
 public:
  static_assert(std::endian::native == std::endian::little);

  std::size_t rows = 0;
  std::vector<npy_field> fields;  ///< Of a row: the array's further axes are flattened, the last running fastest.
  std::size_t row_bytes = 0;
  /// Whether a whole column precedes the next. A field's `offset` is then to be multiplied by `rows`.
  bool by_columns = false;

  /// Leaves the stream at the data.
  explicit npy_header(std::istream& stream) {
    std::array<char, 8> start{};
    std::uint32_t length = 0;
    stream.read(start.data(), start.size());
    if (start[6] < 1 || start[6] > 3) throw input_error("this version of the .npy format is unknown");
    stream.read(reinterpret_cast<char*>(&length), start[6] == 1 ? 2 : 4);
    limits::require(length, limits::line_bytes, "bytes in the header");
    std::string text(length, ' ');
    if (!stream.read(text.data(), length)) throw input_error("the file ends in its header");
    try {
      take(nlohmann::json::parse(as_json(text)));
    } catch (const nlohmann::json::exception&) {
      throw input_error("its header is not that of a NumPy array");
    }
  }

 private:
  /// Python's literals, as far as NumPy writes them.
  static std::string as_json(std::string_view python) {
    std::string text;
    for (bool quoted = false; const char c : python) {
      if (c == '\'') quoted = !quoted;
      if (c == '\'' || quoted) {
        text += c == '\'' ? '"' : c;
        continue;
      }
      if ((c == ')' || c == '}' || c == ']') && text.ends_with(',')) text.pop_back();
      const std::size_t place = std::string_view("()TF").find(c);
      if (c != ' ' && c != 'L') text += place == std::string_view::npos ? c : "[]tf"[place];
    }
    return text;
  }

  static std::size_t size_of(const nlohmann::json& number) {
    if (!number.is_number_unsigned()) throw input_error("its shape is not made of whole numbers");
    return number.get<std::size_t>();
  }

  /// The product of the sizes from `first` on.
  static std::size_t count_of(const nlohmann::json& shape, std::size_t first) {
    std::size_t count = 1;
    for (std::size_t axis = first; axis < shape.size(); ++axis) {
      limits::require(size_of(shape.at(axis)), limits::columns,
                      "numbers an event (an event is a row, so transpose the array)");
      limits::require(count *= size_of(shape.at(axis)), limits::columns, "numbers an event");
    }
    return count;
  }

  void add_fields(const std::string& name, const std::string& type, std::size_t count) {
    const std::size_t digits = type.size() < 3 ? 0 : std::min(type.find_first_not_of("0123456789", 2), type.size()) - 2;
    if (digits == 0 || digits > 4 || type[1] == 'O')
      throw input_error("it holds Python objects or other things that are no numbers ('" + type + "')");
    const std::size_t bytes = std::stoul(type.substr(2, digits)) * (type[1] == 'U' ? 4 : 1);
    const bool is_readable =
        (type[1] == 'f' && (bytes == 4 || bytes == 8)) ||
        (std::string_view("iub").find(type[1]) != std::string_view::npos && bytes >= 1 && bytes <= 8);
    if (name.empty() && type[1] != 'V' && !is_readable)
      throw input_error("its numbers are of the type '" + type + "'; save them as float64 or float32");
    limits::require(fields.size() + count, limits::columns, "numbers an event");
    for (std::size_t k = 0; k < count; ++k, row_bytes += bytes) {
      if (type[1] != 'V')
        fields.push_back({name.empty() || count == 1 ? name : name + "_" + std::to_string(k),
                          is_readable ? type[1] : '?', bytes, type[0] == '>', row_bytes});
    }
  }

  void take(const nlohmann::json& header) {
    const nlohmann::json& shape = header.at("shape");
    const nlohmann::json& types = header.at("descr");
    if (!shape.is_array() || shape.empty()) throw input_error("it holds a single number");
    rows = size_of(shape.at(0));
    if (types.is_string()) {
      add_fields("", types.get<std::string>(), count_of(shape, 1));
    } else if (shape.size() == 1) {
      for (const auto& field : types)
        add_fields(field.at(0).get<std::string>(), field.at(1).get<std::string>(),
                   field.size() > 2 ? count_of(field.at(2), 0) : 1);
    } else {
      throw input_error("an array with named fields must have one axis");
    }
    if (fields.empty() || row_bytes == 0) throw input_error("its rows are empty");
    limits::require(row_bytes, limits::line_bytes, "bytes an event");
    limits::require(rows, SIZE_MAX / 2 / row_bytes, "rows");
    by_columns = header.at("fortran_order").get<bool>() && shape.size() > 1;
    for (std::size_t c = 0; by_columns && c < fields.size(); ++c) {
      std::size_t place = 0;  // with the first of the further axes running fastest
      for (std::size_t axis = shape.size(), rest = c; axis-- > 1; rest /= size_of(shape[axis]))
        place = place * size_of(shape[axis]) + rest % size_of(shape[axis]);
      fields[c].offset = place * fields[c].bytes;
    }
  }
};

}  // namespace amp::detail
