#include <Eigen/Core>

#include <amp/events/event_columns.hpp>

#include "support/saved_sample.hpp"

namespace {

/// As NumPy's description of the format has it.
template <class Number>
std::string npy_file(const std::string& type, bool by_columns, const std::string& shape,
                     const std::vector<Number>& values) {
  const std::string header = "{'descr': " + type + ", 'fortran_order': " + (by_columns ? "True" : "False") +
                             ", 'shape': " + shape + ", }   \n";
  std::string bytes = std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size() % 256) +
                      static_cast<char>(header.size() / 256) + header;
  for (const Number value : values) {
    auto own = std::bit_cast<std::array<char, sizeof(Number)>>(value);
    if (type.find('>') != std::string::npos) std::ranges::reverse(own);
    bytes.append(own.data(), own.size());
  }
  return bytes;
}

}  // namespace

TEST_CASE("NumPy arrays of every shape, type and order are read", "[io]") {
  constexpr std::size_t count = 2100;
  const support::saved_sample file(count);
  const std::vector<double>& all = file.events.momenta;
  const double expected = file.nll(file.unweighted());
  for (const char* shape : {"(2100, 12)", "(2100, 3, 4)", "(6300, 4)"})
    CHECK(file.nll(npy_file("'<f8'", false, shape, all)) == expected);
  CHECK_THAT(file.nll(npy_file("'>f4'", false, "(2100, 12)", std::vector<float>(all.begin(), all.end()))),
             WithinAbs(expected, 1e-3));
  std::vector<double> by_columns(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) by_columns[k / 12 + count * (k % 12 / 4 + 3 * (k % 4))] = all[k];
  CHECK(file.nll(npy_file("'<f8'", true, "(2100, 3, 4)", by_columns)) == expected);
  CHECK(file.nll(npy_file("[('K', '<f8', (4,)), ('a', '<f8', (4,)), ('b', '<f8', (4,))]", false, "(2100,)", all)) ==
        expected);

  const support::scratch_folder folder;
  write_events(folder / "own.npy", file.events, file.model.process());
  CHECK(file.nll(event_file(folder / "own.npy")) == file.nll(file.events));

  const auto refusal = [&](const std::string& bytes, const std::string& message) {
    CHECK_THROWS_WITH(file.nll(bytes), has_text("events.csv" + message));
  };
  refusal(npy_file("'<f8'", false, "(2101, 12)", all), ", row 2101: the file ends here");
  refusal(npy_file("'<f8'", false, "(2000, 12)", all), ": more follows");
  refusal(npy_file("'|O'", false, "(2100,)", all), ": it holds Python objects");
  refusal(npy_file("'<c16'", false, "(2100, 6)", all), ": its numbers are of the type '<c16'");
  refusal(npy_file("'<f8'", false, "(12, 2000000)", all), ": there are 2000000 numbers an event");
  refusal(npy_file("'<f8'", false, "(0, 12)", std::vector<double>{}), ": there are no events");
  refusal(npy_file("", false, "(1, 12)", all), ": its header is not that of a NumPy array");
}

TEST_CASE("spans and Eigen matrices are read in place, in any layout", "[io]") {
  const support::saved_sample file(2100);
  std::vector<std::vector<float>> values(3);
  for (std::size_t e = 0; e < 2100; ++e) {
    values[0].push_back(static_cast<float>(support::mass2_of(file.events, e, {0, 1})));
    values[1].push_back(static_cast<float>(support::mass2_of(file.events, e, {0, 2})));
  }
  const std::span<const double> weights = file.events.weights;
  CHECK_THAT(file.nll(event_columns({{"s12", values[0]}, {"s13", values[1]}, {"weight", weights}})),
             WithinAbs(file.nll(file.events), 1e-3));
  CHECK_THROWS_WITH(file.nll(event_columns({{"s12", values[0]}, {"s13", values[2]}})), has_text("'s13' has 0 numbers"));

  const Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, 12, Eigen::RowMajor>> rows(file.events.momenta.data(),
                                                                                          2100, 12);
  std::vector<double> storage(2100L * 14);
  Eigen::Map<Eigen::MatrixXd> wider(storage.data(), 2100, 14);
  wider.middleCols(1, 12) = 1000 * rows;
  CHECK(file.nll(event_matrix(rows)) == file.nll(file.unweighted()));
  CHECK_THAT(file.nll(event_matrix(wider.middleCols(1, 12))), WithinAbs(file.nll(file.unweighted()), 1e-8));
}

TEST_CASE("several files are one sample, each in its own form", "[io]") {
  const support::saved_sample file(30);
  const support::scratch_folder folder;
  folder.write("run1.csv", file.clean);
  folder.write("run2.csv", file.clean.substr(0, file.clean.find('\n') + 1));
  folder.write("run3.csv", file.changed(",", ";"));
  for (const std::string& list : {folder / "run*.csv", folder / "run1.csv," + folder / "run3.csv"})
    CHECK_THAT(file.nll(event_file(list, {.allow_repeats = true})), WithinAbs(2 * file.nll(file.events), 1e-9));
  const auto refusal = [&](const std::string& text, const std::string& message) {
    folder.write("run4.csv", text);
    CHECK_THROWS_WITH(file.nll(event_file(folder / "run?.csv")), has_text(message));
  };
  refusal(file.with_row(9, "1,2"), "run4.csv, row 9");
  refusal(file.with_row(9, "1,0,0,0,1,0,0,0,1,0,0,0,1"), "run4.csv, row 9: particle 1");
  refusal(file.changed("weight", "other"), "has the column 'weight'");
  CHECK_THROWS_WITH(file.nll(event_file(folder / "run1.csv," + folder / "run*.csv")), has_text("run1.csv twice"));
}

TEST_CASE("sizes beyond the limits are refused", "[io]") {
  const support::saved_sample file;
  CHECK_THROWS_WITH(file.nll(std::string().append(20'000'000, '1')), has_text("longer than 16 MB"));
  std::string wide;
  for (int k = 0; k < 100'001; ++k) wide += "1.5,";
  CHECK_THROWS_WITH(file.nll(wide), has_text("at most 100000"));
  CHECK_THROWS_WITH(generate(file.model, 20'000'000'000), has_text("at most 10000000000"));
}
