// The header of NumPy's .npy format, versions 1 to 3: a Python dictionary of 'descr', 'fortran_order' and 'shape'.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <istream>
#include <span>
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

  /// Fills `values` from every `step`-th byte on.
  void read(const char* first, std::ptrdiff_t step, std::span<double> values) const {
    const auto copy = [&](auto number) {
      for (std::ptrdiff_t e = 0; e < std::ssize(values); ++e) {
        std::memcpy(&number, first + e * step, sizeof number);
        values[e] = number;
      }
    };
    if (kind == 'f' && !is_swapped) return bytes == sizeof(double) ? copy(double{}) : copy(float{});
    for (std::ptrdiff_t e = 0; e < std::ssize(values); ++e) values[e] = value_at(first + e * step);
  }

  [[nodiscard]] double value_at(const char* index) const {
    if (bytes > sizeof(double)) return NAN;
    std::array<char, sizeof(double)> copy{};
    is_swapped ? std::reverse_copy(index, index + bytes, copy.begin()) : std::copy_n(index, bytes, copy.begin());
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
  bool is_scalar = false;  ///< It then has no rows.
  std::size_t bytes = 0;   ///< Of the header itself.

  /// Leaves the stream at the data.
  explicit npy_header(std::istream& stream) {
    std::array<char, 8> start{};
    std::uint32_t length = 0;
    stream.read(start.data(), start.size());
    if (!std::string_view(start.data(), start.size()).starts_with(npy_magic)) throw input_error("it is no NumPy array");
    if (start[6] < 1 || start[6] > 3) throw input_error("this version of the .npy format is unknown");
    stream.read(reinterpret_cast<char*>(&length), start[6] == 1 ? 2 : 4);
    limits::require(length, limits::line_bytes, "bytes in the header");
    std::string text(length, ' ');
    if (!stream.read(text.data(), length)) throw input_error("the file ends in its header");
    bytes = start.size() + (start[6] == 1 ? 2 : 4) + length;
    try {
      take(nlohmann::json::parse(as_json(text, start[6] < 3)));
    } catch (const nlohmann::json::exception&) {
      throw input_error("its header is not that of a NumPy array");
    }
  }

 private:
  /// Python's literals, as far as NumPy writes them.
  static std::string as_json(std::string_view python, bool is_latin_1) {
    std::string text;
    char quote = 0;
    for (std::size_t k = 0; k < python.size(); ++k) {
      const char c = python[k];
      if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
        quote = quote == 0 ? c : '\0';
        text += '"';
        continue;
      }
      if (quote != 0) {
        const auto letter = static_cast<unsigned char>(c == '\\' && k + 1 < python.size() ? python[++k] : c);
        text +=
            letter < 0x80 || is_latin_1 ? fmt::format("\\u{:04x}", letter) : std::string(1, static_cast<char>(letter));
        continue;
      }
      if ((c == ')' || c == '}' || c == ']') && text.ends_with(',')) text.pop_back();
      const std::size_t index = std::string_view("()TF").find(c);
      if (c != ' ' && c != 'L') text += index == std::string_view::npos ? c : "[]tf"[index];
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
    const std::size_t size = std::stoul(type.substr(2, digits)) * (type[1] == 'U' ? 4 : 1);
    const bool is_readable =
        (type[1] == 'f' && (size == 4 || size == 8)) ||
        (std::string_view("iub").find(type[1]) != std::string_view::npos && size >= 1 && size <= 8);
    if (name.empty() && type[1] != 'V' && !is_readable)
      throw input_error("its numbers are of the type '" + type + "'; save them as float64 or float32");
    limits::require(fields.size() + count, limits::columns, "numbers an event");
    for (std::size_t k = 0; k < count; ++k, row_bytes += size) {
      if (type[1] != 'V')
        fields.push_back({name.empty() || count == 1 ? name : name + "_" + std::to_string(k),
                          is_readable ? type[1] : '?', size, type[0] == '>', row_bytes});
    }
  }

  /// The members of a nested field are called FIELD_MEMBER.
  void add_record(const nlohmann::json& types, const std::string& prefix, std::size_t depth = 0) {
    limits::require(depth, 8, "levels of nested fields");
    for (const auto& field : types) {
      const std::string name =
          prefix + (field.at(0).is_array() ? field.at(0).at(1) : field.at(0)).get<std::string>();  // after its title
      const std::size_t count = field.size() > 2 ? count_of(field.at(2), 0) : 1;
      if (field.at(1).is_string()) add_fields(name, field.at(1).get<std::string>(), count);
      for (std::size_t k = 0; !field.at(1).is_string() && k < count; ++k) {
        limits::require(++records_, limits::columns, "nested fields");
        add_record(field.at(1), count == 1 ? name + '_' : fmt::format("{}_{}_", name, k), depth + 1);
      }
    }
  }

  void take(const nlohmann::json& header) {
    const nlohmann::json& shape = header.at("shape");
    const nlohmann::json& types = header.at("descr");
    is_scalar = !shape.is_array() || shape.empty();
    if (is_scalar) return;
    rows = size_of(shape.at(0));
    if (types.is_string()) {
      add_fields("", types.get<std::string>(), count_of(shape, 1));
    } else if (shape.size() == 1) {
      add_record(types, "");
    } else {
      throw input_error("an array with named fields must have one axis");
    }
    if (fields.empty() || row_bytes == 0) throw input_error("its rows are empty");
    limits::require(row_bytes, limits::line_bytes, "bytes an event");
    limits::require(rows, SIZE_MAX / 2 / row_bytes, "rows");
    by_columns = header.at("fortran_order").get<bool>() && shape.size() > 1;
    for (std::size_t c = 0; by_columns && c < fields.size(); ++c) {
      std::size_t index = 0;  // with the first of the further axes running fastest
      for (std::size_t axis = shape.size(), rest = c; axis-- > 1; rest /= size_of(shape[axis]))
        index = index * size_of(shape[axis]) + rest % size_of(shape[axis]);
      fields[c].offset = index * fields[c].bytes;
    }
  }

  std::size_t records_ = 0;
};

}  // namespace amp::detail
