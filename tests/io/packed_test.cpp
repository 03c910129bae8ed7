// Gzipped text, .npz, and the files that other programs write.
#include <cstdlib>

#include <fmt/format.h>

#include <amp/events/zip_archive.hpp>

#include "support/programs.hpp"
#include "support/saved_sample.hpp"

namespace {

/// Cut short anywhere, or with bytes overwritten in the middle, the file is refused by name.
void check_damage_is_refused(const support::saved_sample& file, const std::filesystem::path& whole) {
  const support::scratch_folder folder;
  const std::string name = "damaged" + whole.filename().string();
  std::string bytes = support::read_text(whole);
  for (const double share : {0.001, 0.3, 0.9, 0.9999}) {
    INFO(name << " to " << share);
    const std::string start = bytes.substr(0, static_cast<std::size_t>(share * static_cast<double>(bytes.size())));
    CHECK_THROWS_WITH(file.nll(event_file(folder.write(name, start))), has_text(name));
  }
  bytes.replace(bytes.size() / 2, 300, 300, 'x');
  CHECK_THROWS_WITH(file.nll(event_file(folder.write(name, bytes))), has_text(name));
}

void check_round_trip(const std::string& name, const std::string& first_bytes) {
  const support::saved_sample file(5000);
  const support::scratch_folder folder;
  write_events(folder / name, file.events, file.model.process());
  CHECK(folder.file_count() == 1);
  CHECK(support::read_text(folder / name).starts_with(first_bytes));
  CHECK(file.nll(event_file(folder / name)) == file.nll(file.events));
  check_damage_is_refused(file, folder / name);
}

/// Each file that tests/foreign/write_files.py makes, and whose name ends so, has the events of the CSV file.
void check_foreign_files(const std::vector<std::string>& extensions) {
  const support::saved_sample file(3000);
  const support::scratch_folder folder;
  const std::string command =
      fmt::format("\"$AMP_PYTHON\" {} {} {}", support::shell_word(AMP_SOURCE_DIR "/tests/foreign/write_files.py"),
                  support::shell_word(folder.write("clean.csv", file.clean)), detail::joined(extensions, " "));
  REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  REQUIRE(folder.file_count() > 3);
  for (const auto& entry : std::filesystem::directory_iterator(folder / "")) {
    INFO(entry.path());
    const std::string name = entry.path().filename().string();
    if (name.starts_with("bomb")) {
      CHECK_THROWS_WITH(file.nll(event_file(entry.path())), has_text("bomb.npz: it expands over"));
      continue;
    }
    if (name.starts_with("empty")) {
      CHECK(file.nll(event_file(entry.path().string() + ',' + folder / "clean.csv")) == file.nll(file.events));
      continue;
    }
    CHECK_THAT(file.nll(event_file(entry.path())),
               WithinAbs(file.nll(file.events), name.starts_with("floats") ? 1e-2 : 1e-9));
    if (name.starts_with("frame") && !name.ends_with(".csv")) check_damage_is_refused(file, entry.path());
  }
}

}  // namespace

TEST_CASE("gzipped text and .npz read back to the same bits, and are refused when damaged", "[io]") {
  check_round_trip("a.csv.gz", "\x1F\x8B");
  check_round_trip("a.npz", "PK");
}

TEST_CASE("so does Parquet", "[.][parquet]") { check_round_trip("a.parquet", "PAR1"); }

TEST_CASE("the files of NumPy and pandas give the clean file's result", "[.][foreign]") {
  check_foreign_files({"npy", "npz", "gz", "csv"});
}

TEST_CASE("the Parquet files of pandas and pyarrow give the clean file's result", "[.][foreign_parquet]") {
  check_foreign_files({"parquet"});
}

TEST_CASE("the trees and RNTuples of uproot give the clean file's result", "[.][foreign_root]") {
  check_foreign_files({"root"});
}

TEST_CASE("a small file that expands without end is refused", "[io]") {
  const support::saved_sample file;
  const support::scratch_folder folder;
  const std::size_t second = file.clean.find('\n') + 1;
  const std::string row = file.clean.substr(second, file.clean.find('\n', second) + 1 - second);
  for (const std::string& part : {row, std::string("\n"), std::string("# comment\n"), std::string("0")}) {
    std::string text;
    while (text.size() < 2'000'000) text += part;
    std::string packed = detail::gzipped(file.clean);
    const std::string member = detail::gzipped(text);
    for (int k = 0; k < 300; ++k) packed += member;
    CHECK_THROWS_WITH(file.nll(event_file(folder.write("a.csv.gz", packed))), has_text("a.csv.gz"));
  }
}

TEST_CASE("without its component a Parquet file gets a message that says what to install", "[io]") {
  const support::scratch_folder folder;
  const std::string command = "AMP_PARQUET_PROGRAM=absent " +
                              support::shell_word(std::filesystem::path(AMP_EXAMPLES_DIR) / "../starter/model") +
                              " read " + support::shell_word(folder.write("a.parquet", "PAR1")) + " 2>" +
                              support::shell_word(folder / "errors");
  CHECK(WEXITSTATUS(std::system(command.c_str())) == 2);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  CHECK_THAT(support::read_text(folder / "errors"),
             has_text("a.parquet: Parquet files need") && has_text("libparquet"));
}
