// A device's loop over events, written from what symbols say of one event.
//
// Each thread takes every so-manyth event. It keeps the plain sums in variables. A Hessian has too many sums for that,
// but all are of products of few factors. The loop stores those as rows, and a second kernel multiplies them out in
// tiles: see device_queue.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/core/matrix.hpp>
#include <amp/core/symbol.hpp>

namespace amp::detail {

/// The sum over events of some products. The first factor of each is a weight, which many products share.
struct product_sums {
  std::vector<std::array<symbol, 3>> products;

  product_sums& operator+=(const product_sums& more) {
    append(products, more.products);
    return *this;
  }
};

struct event_kernel {
  static constexpr std::size_t tile_size = 8;

  /// factor times a plain sum, or an entry of a tile.
  struct share {
    bool is_of_tile;
    std::size_t index;
    double factor;
  };

  std::string source;
  std::size_t sums = 0;
  std::size_t rows = 0;
  real_vector tiles = {};  ///< For each, the row of its weight, and the first rows of its two sides.
  std::vector<std::vector<share>> results = {};

  [[nodiscard]] std::size_t tile_count() const { return tiles.size() / 3; }
};

/// The results come in the order in which they are added.
class kernel_writer {
 public:
  kernel_writer() = default;
  kernel_writer(const kernel_writer&) = delete;
  kernel_writer& operator=(const kernel_writer&) = delete;
  ~kernel_writer() = default;

  symbol column(std::size_t c) { return {statements_, fmt::format("event[{}]", c * block_size)}; }
  complex<symbol> complex_column(std::size_t first) { return {column(first), column(first + 1)}; }

  /// The next of the numbers that each evaluation is given.
  symbol next_given() { return {statements_, fmt::format("given[{}]", given_++)}; }
  std::vector<complex<symbol>> next_given(std::size_t count) {
    std::vector<complex<symbol>> all;
    while (all.size() < count) {
      const symbol real_part = next_given();
      all.emplace_back(real_part, next_given());
    }
    return all;
  }
  /// The one so far past a place that the event decides.
  static symbol given_at(const symbol& place, std::size_t further = 0) {
    return symbol::written(fmt::format("given[(int){{}} + {}]", further), {place});
  }

  void add_result(const symbol& each_event) {
    auto& shares = kernel_.results.emplace_back();
    if (each_event.is_zero()) return;
    const auto [entry, is_new] = sums_.try_emplace(each_event.variable, sums_.size());
    if (is_new) statements_.effect(fmt::format("s{} += {};", entry->second, name_of(entry->first)), entry->first);
    shares.push_back({false, entry->second, each_event.factor});
  }

  void add_result(const product_sums& sums) {
    auto& shares = kernel_.results.emplace_back();
    for (const auto& [weight, a, b] : sums.products) {
      const double factor = weight.factor * a.factor * b.factor;
      if (factor == 0) continue;
      // Products of two factors can all share the weight 1, and so their tiles.
      std::array parts{weight.variable, a.variable, b.variable};
      if (std::ranges::count(parts, 0U) > 0) std::swap(*std::ranges::find(parts, 0U), parts[0]);
      const std::array rows{row_of(parts[1]), row_of(parts[2])};
      const auto [first, second] = std::ranges::minmax(rows);
      const std::size_t tile = tiles_.try_emplace({parts[0], first / size, second / size}, tiles_.size()).first->second;
      shares.push_back({true, (tile * size + first % size) * size + second % size, factor});
    }
  }

  /// The lower triangle, row by row, of the matrix with these entries.
  void add_symmetric(std::size_t count, const std::invocable<std::size_t, std::size_t> auto& entry) {
    for (std::size_t r = 0; r < count; ++r) {
      for (std::size_t c = 0; c <= r; ++c) add_result(product_sums(entry(r, c)));
    }
  }

  [[nodiscard]] event_kernel finish() {
    kernel_.tiles.resize(3 * tiles_.size());
    for (const auto& [key, tile] : tiles_) {
      const std::array places{row_of(key[0]), key[1] * size, key[2] * size};
      std::ranges::transform(places, &kernel_.tiles[3 * tile],
                             [](std::size_t row) { return static_cast<double>(row); });
    }
    kernel_.sums = sums_.size();
    kernel_.rows = (rows_.size() + size - 1) / size * size;
    std::string start;
    std::string end;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      start += fmt::format("  double s{} = 0;\n", k);
      end += fmt::format("  parts[{0} * threads] = s{0} + (adds ? parts[{0} * threads] : 0);\n", k);
    }
    kernel_.source =
        fmt::format(R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void sum_events(global const double* restrict columns, ulong width, ulong first_block, ulong events,
                       global const double* restrict given, ulong given_size, ulong points,
                       global double* restrict parts, ulong adds, global double* restrict rows) {{
  const size_t point = get_group_id(0) % points;
  const size_t threads = get_global_size(0) / points;
  const size_t thread = get_group_id(0) / points * get_local_size(0) + get_local_id(0);
  given += point * given_size;
  parts += point * {sums} * threads + thread;
{start}  for (size_t e = thread; e < events; e += threads) {{
    global const double* event = columns + (first_block + e / {block}) * width * {block} + e % {block};
    global double* row = rows + e / {block} * {rows} * {block} + e % {block};
{body}  }}
{end}}}
)",
                    fmt::arg("sums", kernel_.sums), fmt::arg("rows", kernel_.rows), fmt::arg("block", block_size),
                    fmt::arg("start", start), fmt::arg("body", statements_.text()), fmt::arg("end", end));
    return kernel_;
  }

 private:
  static constexpr std::size_t size = event_kernel::tile_size;

  static std::string name_of(std::size_t variable) { return variable == 0 ? "1" : fmt::format("v{}", variable); }

  std::size_t row_of(std::size_t variable) {
    const auto [entry, is_new] = rows_.try_emplace(variable, rows_.size());
    if (is_new)
      statements_.effect(fmt::format("row[{}] = {};", entry->second * block_size, name_of(variable)), variable);
    return entry->second;
  }

  statement_list statements_;
  event_kernel kernel_;
  std::size_t given_ = 0;
  std::map<std::size_t, std::size_t> sums_;  // by variable, as are the rows
  std::map<std::size_t, std::size_t> rows_;
  std::map<std::array<std::size_t, 3>, std::size_t> tiles_;  // by the weight's variable and the two sides
};

/// Takes a kernel's results in their order.
class result_reader {
 public:
  explicit result_reader(real_vector results) : results_(std::move(results)) {}

  double next() { return results_.at(taken_++); }

  std::complex<double> next_complex() { return {next(), next()}; }

  /// See kernel_writer::add_symmetric.
  real_matrix next_symmetric(std::size_t count) {
    real_matrix whole(count, count);
    for (std::size_t r = 0; r < count; ++r) {
      for (std::size_t c = 0; c <= r; ++c) whole(r, c) = whole(c, r) = next();
    }
    return whole;
  }

 private:
  real_vector results_;
  std::size_t taken_ = 0;
};

/// For kernel_writer::next_given.
inline void append_parts(real_vector& given, std::span<const std::complex<double>> numbers) {
  for (const std::complex<double>& z : numbers) given.insert(given.end(), {z.real(), z.imag()});
}

}  // namespace amp::detail
