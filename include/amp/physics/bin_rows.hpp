// The order of the signed bins in tables: 1, −1, 2, −2, …
#pragma once

#include <cstddef>
#include <cstdlib>
#include <string>

namespace amp::detail {

inline int bin_in_row(std::size_t row) { return static_cast<int>(row / 2 + 1) * (row % 2 == 0 ? 1 : -1); }
inline std::size_t row_of_bin(int bin) { return 2 * (std::abs(bin) - 1) + (bin < 0 ? 1 : 0); }

inline std::string row_name(std::size_t row) { return std::to_string(bin_in_row(row)); }
inline std::string row_name(std::size_t first, std::size_t second) { return row_name(first) + '/' + row_name(second); }

}  // namespace amp::detail
